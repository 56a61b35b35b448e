#include "engine/window_frame.hpp"

#include <algorithm>

namespace rotorgas {
namespace {

/// A rotor's axis is `centre + radial`, within `rough_error`.
struct RoughAxis {
  Floats radial;
  Floats tangent;  ///< its change per radian
  Floats centre;   ///< of its circle
};

constexpr float rough_error = 0x1p-9F;

[[gnu::always_inline]] inline RoughAxis rough_axis_at(Flight flight, double time) {
  const Rotation& rotation = flight.rotation;
  const double turns = 0.5 * rotation.half_turn_rate * (time - flight.motion.birth);
  const auto phase = static_cast<float>(turns - elementary::nearest_integer(turns));
  const float from_peak = std::abs(phase - 0.25F);
  // The sine and the cosine are in lanes 0 and 1.
  const Floats x = (0.25F - Floats{std::min(from_peak, 1 - from_peak), std::abs(phase)}) *
                   (2 * std::numbers::pi_v<float>);
  const Floats q = x * x;
  const Floats wave = x * ((1 - q * (1.0F / 6)) +
                           q * q * ((1.0F / 120 - q * (1.0F / 5040)) + q * q * (1.0F / 362880)));

  const Floats axis = narrowed(rotation.axis);
  const Floats pole = narrowed(rotation.momentum * rotation.inverse_momentum);
  const auto rolled = [](Floats a) { return Floats{a[1], a[2], a[0], a[3]}; };
  const Floats centre = pole * sum_of_three(pole * axis);
  const Floats start = axis - centre;
  const Floats quarter = rolled(pole * rolled(axis) - rolled(pole) * axis);
  return {start * wave[1] + quarter * wave[0], quarter * wave[1] - start * wave[0], centre};
}

}  // namespace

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
  const float slack = bend + bend * angle * (2.0F / 3) + rough_error;
  const auto turn = static_cast<float>(rotation.angular_rate() * (end - begin));
  // Within this reach, an end's offset from the centre fits in 31 bits.
  const bool near = body.radius() * (1 + turn / 2) < shortest_period_ / 2;
  if (!form.rotor || !(slack < 1 && turn < 16 && near)) {
    for (Proxy& each : probe.ends) body.store(each);
    return;
  }

  const RoughAxis axis = rough_axis_at(flight, half_time);
  const Floats turning = axis.tangent * turn;
  const Floats rod = axis.centre + axis.radial * (1 - bend) - turning * moment(half_time);
  for (std::size_t k = 0; k < 2; ++k) {
    const float arm = in_units(form.arm[k]);
    end_proxy(body, rod * arm, turning * arm, in_units(form.radius[k]) + slack * std::abs(arm))
        .store(probe.ends[k]);
  }
}

Floats WindowFrame::rough_axis(Flight flight, double time) {
  const RoughAxis axis = rough_axis_at(flight, time);
  return axis.centre + axis.radial;
}

void WindowFrame::envelop_ends(const Form& form, std::span<const Corner> corners, float sag,
                               Probe& probe) const {
  const auto body = ProxyHalves::load(probe.body);
  probe.swept_radius = swept_radius(body);
  if (!form.rotor || !(body.radius() < shortest_period_ / 2)) {
    for (Proxy& each : probe.ends) body.store(each);
    return;
  }
  const Floats rod = (corners.front().axis + corners.back().axis) * 0.5F;
  const Floats turning = corners.front().axis - corners.back().axis;
  const std::array arms{in_units(form.arm[0]), in_units(form.arm[1])};
  std::array<float, 2> furthest{};
  for (const Corner& corner : corners.subspan(1, corners.size() - 2)) {
    const Floats centre = narrowed(corner.centre * inverse_unit_);
    const Floats axis = corner.axis - rod - turning * moment(corner.time);
    for (std::size_t k = 0; k < 2; ++k) {
      const Floats off = centre + axis * arms[k];
      furthest[k] = std::max(furthest[k], sum_of_three(off * off));
    }
  }
  for (std::size_t k = 0; k < 2; ++k) {
    const float slack = std::sqrt(furthest[k]) + (sag + rough_error) * std::abs(arms[k]);
    end_proxy(body, rod * arms[k], turning * arms[k], in_units(form.radius[k]) + slack)
        .store(probe.ends[k]);
  }
}

inline ProxyHalves WindowFrame::end_proxy(ProxyHalves body, Floats offset, Floats travel,
                                          float radius) const {
  const auto steps = __builtin_convertvector(offset * steps_per_unit_, SignedWords);
  return padded(body.place + std::bit_cast<Words>(steps), body.travel() + travel, radius,
                body.rest[3]);
}

}  // namespace rotorgas
