// An end's height over a wall is a straight line plus a sinusoid. The search takes the same safe
// steps as the one for two rotors, which rotor_contact.cpp explains.

#include "collision/contact/contact.hpp"
#include "collision/contact/moving_wall.hpp"

namespace rotorgas {

Touch wall_contact(const BodyShape& shape, Flight flight, const Face& wall, double horizon) {
  const std::size_t k = wall.axis;
  const double inward = wall.inward;
  const Motion& motion = flight.motion;
  const double height = wall.height_of(motion.position[k], motion.birth);
  const double drift = wall.rise_of(motion.velocity[k]);
  const double resolution = speed_resolution(shape, flight);
  const Orbit orbit = shape.turns ? flight.rotation.orbit(flight.rotation.axis) : Orbit{};
  const double rate = shape.turns ? flight.rotation.angular_rate() : 0;

  Touch first;
  for (std::uint32_t end = 0; end < shape.end_count(); ++end) {
    const double arm = inward * shape.arm_of(end);
    const double mean_gap = height + arm * orbit.centre[k] - shape.radius_of(end);
    const double start = arm * orbit.start[k];
    const double quarter = arm * orbit.quarter[k];
    const double swing = std::sqrt(start * start + quarter * quarter);
    const double pull = swing * rate * rate;
    const double diameter = 2 * shape.radius_of(end);
    const double sink = resting_depth * diameter;

    double age = 0;
    if (!wall.still()) {
      const auto turning = [&](double lapse) -> Face::Lift {
        if (pull == 0) return {start, 0};
        const auto [sine, cosine] = flight.rotation.turn(lapse);
        return {start * cosine + quarter * sine, rate * (quarter * cosine - start * sine)};
      };
      age = moving_wall_contact(wall,
                                {motion.birth, mean_gap, drift, swing, pull, diameter, resolution},
                                std::min(horizon, first.time), turning);
    } else if (pull == 0) {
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
          const double clearance = std::max(gap, 0.0);
          const double step =
              2 * clearance / (std::sqrt(opening * opening + 2 * pull * clearance) - opening);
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
