// An end's height over a wall is a straight line plus a sinusoid. The search takes the same safe
// steps as the one for two rotors, which rotor_contact.cpp explains.

#include "collision/contact.hpp"

namespace rotorgas {

Touch wall_contact(const Form& form, Flight flight, const Box& box, std::size_t face,
                   double horizon) {
  const std::size_t k = face / 2;
  const double inward = face % 2 == 0 ? 1 : -1;
  const Motion& motion = flight.motion;
  const double height = face % 2 == 0 ? motion.position[k] : box.size[k] - motion.position[k];
  const double drift = inward * motion.velocity[k];
  const double resolution = speed_resolution(form, flight);
  const Orbit orbit = form.rotor ? flight.rotation.orbit(flight.rotation.axis) : Orbit{};
  const double rate = form.rotor ? flight.rotation.angular_rate() : 0;

  Touch first;
  for (std::uint32_t end = 0; end < (form.rotor ? 2 : 1); ++end) {
    const double arm = inward * form.arm[end];
    const double mean_gap = height + arm * orbit.centre[k] - form.radius[end];
    const double start = arm * orbit.start[k];
    const double quarter = arm * orbit.quarter[k];
    const double swing = std::sqrt(start * start + quarter * quarter);
    const double pull = swing * rate * rate;
    const double diameter = 2 * form.radius[end];
    const double sink = resting_depth * diameter;

    double age = 0;
    if (pull == 0) {
      const double gap = mean_gap + start;
      age = drift < (gap > 0 ? 0 : -resolution) ? std::max(gap, 0.0) / -drift : never;
    } else {
      if (mean_gap > swing) age = drift < 0 ? (mean_gap - swing) / -drift : never;
      while (motion.birth + age < std::min(horizon, first.time)) {
        const auto [sine, cosine] = flight.rotation.turn(age);
        const double level = mean_gap + drift * age;
        const double gap = level + (start * cosine + quarter * sine);
        const double opening = drift + rate * (quarter * cosine - start * sine);
        if (drift >= 0 && level > swing) {
          age = never;
        } else if (opening < -resolution) {
          const double room = std::max(gap, 0.0);
          const double step = 2 * room / (std::sqrt(opening * opening + 2 * pull * room) - opening);
          age += step;
          if (pull * step * step <= gap_tolerance * diameter) break;
        } else {
          const double root = std::sqrt(std::max(opening * opening + 2 * pull * (gap + sink), 0.0));
          age += std::max(opening + root, std::sqrt(2 * pull * sink)) / pull;
        }
      }
    }
    if (motion.birth + age < std::min(horizon, first.time)) first = {motion.birth + age, end};
  }
  return first;
}

}  // namespace rotorgas
