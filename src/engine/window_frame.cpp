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
      travel_scale_((until - from) / unit),
      radius_scale_((1 + 0x1p-14) / unit) {
  for (std::size_t k = 0; k < 3; ++k) {
    const double period = grid.period(k) / unit;
    step[k] = static_cast<float>(period * 0x1p-32);
    margin_ += period * 0x1p-32;
    quarter_period_[k] = period * 0.2499;
  }
}

void WindowFrame::end_proxies(const Form& form, Flight flight, double from, std::uint32_t owner,
                              Proxy* ends) const {
  const Motion& motion = flight.motion;
  if (!form.rotor) {
    ends[0] = ends[1] = proxy(form, motion, owner);
    return;
  }
  // The axis follows the tangent to its circle at half time, drawn in by half the most that the
  // circle leaves it. In a turn too long for that, it stays within its circle's radius of the
  // centre.
  const Orbit orbit = flight.rotation.orbit(flight.rotation.axis);
  const double rate = flight.rotation.angular_rate();
  const double half_time = from + (end - from) / 2;
  const double angle = rate * (end - half_time);
  const double bend = angle * angle / 4;
  double slack = bend + bend * angle * (2.0 / 3);
  Vec3 axis = orbit.centre;
  Vec3 turning;
  if (slack < 1) {
    const auto [sine, cosine] = flight.rotation.turn(half_time - motion.birth);
    turning = (orbit.quarter * cosine - orbit.start * sine) * rate;
    axis +=
        (orbit.start * cosine + orbit.quarter * sine) * (1 - bend) + turning * (middle - half_time);
  } else {
    slack = 1;
  }
  for (std::size_t k = 0; k < 2; ++k) {
    ends[k] = proxy(motion.at(middle) + axis * form.arm[k], motion.velocity + turning * form.arm[k],
                    form.radius[k] + slack * std::abs(form.arm[k]), owner);
  }
}

}  // namespace rotorgas
