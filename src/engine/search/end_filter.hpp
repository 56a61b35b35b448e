#pragma once

#include <array>
#include <cstdint>
#include <span>

#include "model/flight/flight.hpp"

namespace rotorgas {

/// Two rotors, or a rotor and a sphere, whose bounding spheres may meet between two times.
struct alignas(16) WholePair {
  std::array<double, 4> arms;  ///< of the first body's ends, and then of the second's
  std::array<double, 4> radii;
  Vec3 shift;  ///< of the second
  double from;
  double until;
  std::size_t group;
  std::array<const Motion*, 2> motion;
  std::array<const Rotation*, 2> rotation;
};

/// Writes for each pair a bit for each two ends that may be the first to touch, numbered as in an
/// EndPair. Up to a whole vector more is written. Floats count lengths and speeds in these units.
void meet_ends(std::span<const WholePair> pairs, double unit_length, double unit_speed,
               std::uint32_t* ends);

}  // namespace rotorgas
