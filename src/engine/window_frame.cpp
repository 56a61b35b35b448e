#include "engine/window_frame.hpp"

#include <algorithm>

namespace rotorgas {

WindowFrame::WindowFrame(const Grid& space, double unit, double from, double until)
    : grid(space),
      begin(from),
      middle(from + (until - from) / 2),
      end(until),
      // The floor keeps a window of a few denormal instants from overflowing.
      inverse_length_(1 / std::max(until - from, std::numeric_limits<double>::min())),
      inverse_unit_(1 / unit),
      travel_scale_((until - from) / unit) {
  for (std::size_t k = 0; k < 3; ++k) {
    const double period = grid.period(k) / unit;
    step[k] = static_cast<float>(period * 0x1p-32);
    steps_per_unit_[k] = 1 / step[k];
    shortest_period_ = std::min(shortest_period_, static_cast<float>(period));
    margin_ += 2 * step[k];
    quarter_period_[k] = static_cast<float>(period * 0.235);
  }
  quarter_period_[3] = std::numeric_limits<float>::infinity();
}

void WindowFrame::follow_ends(const Form& form, Flight flight, double from, Probe& probe) const {
  const auto body = ProxyHalves::load(probe.body);
  probe.swept_radius = swept_radius(body);
  // The axis follows the tangent to its circle at half time, drawn in by half the most that the
  // circle leaves it. In a turn too long for that, the whole body stands for each end.
  const Rotation& rotation = flight.rotation;
  const double half_time = from + (end - from) / 2;
  const auto angle = static_cast<float>(rotation.angular_rate() * (end - half_time));
  const float bend = angle * angle / 4;
  const float slack = bend + bend * angle * (2.0F / 3) + 0x1p-9F;
  const auto turn = static_cast<float>(rotation.angular_rate() * (end - begin));
  // Within this reach, an end's offset from the centre fits in 31 bits.
  const bool near = body.radius() * (1 + turn / 2) < shortest_period_ / 2;
  if (!form.rotor || !(slack < 1 && turn < 16 && near)) {
    for (Proxy& each : probe.ends) body.store(each);
    return;
  }

  // A rough sine and cosine, in lanes 0 and 1, are within the slack's last term.
  const double turns = 0.5 * rotation.half_turn_rate * (half_time - flight.motion.birth);
  const auto phase = static_cast<float>(turns - elementary::nearest_integer(turns));
  const float from_peak = std::abs(phase - 0.25F);
  const Floats x = (0.25F - Floats{std::min(from_peak, 1 - from_peak), std::abs(phase)}) *
                   (2 * std::numbers::pi_v<float>);
  const Floats q = x * x;
  const Floats wave = x * ((1 - q * (1.0F / 6)) +
                           q * q * ((1.0F / 120 - q * (1.0F / 5040)) + q * q * (1.0F / 362880)));

  const Floats axis = narrowed(rotation.axis);
  const Floats pole = narrowed(rotation.momentum * rotation.inverse_momentum);
  const auto rolled = [](Floats a) { return Floats{a[1], a[2], a[0], a[3]}; };
  const Floats product = pole * axis;
  const Floats centre = pole * (product[0] + product[1] + product[2]);
  const Floats start = axis - centre;
  const Floats quarter = rolled(pole * rolled(axis) - rolled(pole) * axis);
  const Floats turning = (quarter * wave[1] - start * wave[0]) * turn;
  const Floats rod =
      centre + (start * wave[1] + quarter * wave[0]) * (1 - bend) - turning * moment(half_time);
  for (std::size_t k = 0; k < 2; ++k) {
    const auto arm = static_cast<float>(form.arm[k] * inverse_unit_);
    const Floats steps = rod * arm * steps_per_unit_;
    padded(body.place + std::bit_cast<Words>(__builtin_convertvector(steps, SignedWords)),
           body.travel() + turning * arm,
           static_cast<float>(form.radius[k] * inverse_unit_) + slack * std::abs(arm), body.rest[3])
        .store(probe.ends[k]);
  }
}

}  // namespace rotorgas
