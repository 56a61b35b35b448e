#pragma once

// What all impacts between two bodies have in common, be they free or held.

#include <algorithm>
#include <cmath>

#include "collision/contact/piece.hpp"
#include "collision/response/guard.hpp"
#include "collision/response/push.hpp"

namespace rotorgas {

/// Ends that spin presses together may sink a little at each of endless impacts. Past this depth,
/// in diameters, they part fast enough to climb out.
inline constexpr float sunk = 1e-10F;

/// The Coriolis acceleration with which a turning rod closes on a body that slides along it.
inline double sliding_pull(const Side& rod, const Side& other) {
  if (!rod.shape.rod) return 0;
  const double swing = other.shape.longest_arm * other.state.rotation.angular_rate();
  const double sliding = norm(rod.state.motion.velocity - other.state.motion.velocity) + swing;
  return 2 * rod.state.rotation.angular_rate() * sliding;
}

/// Moves the sphere that stands for a capsule to where the impact is.
inline void slide_along_rods(Side& first, Side& second, std::uint32_t ends, Vec3 separation) {
  const auto whole = [](const Side& side) {
    return WholeFlight{side.shape, side.state.motion, side.state.rotation,
                       side.state.extras.roll_axis};
  };
  const auto [first_arm, second_arm] = pressed_arms(whole(first), whole(second), ends, separation);
  if (first.shape.rod) first.arm = first_arm;
  if (second.shape.rod) second.arm = second_arm;
}

/// The speed at which sides that have `sunk` must part.
inline double climbing_speed(const Side& first, const Side& second, float overlap,
                             double diameter) {
  return std::sqrt(4 * (most_pull(first) + most_pull(second)) * overlap * diameter);
}

}  // namespace rotorgas
