#pragma once

// The fixed bodies of a gas. No impact ends their flights, so they are no part of the population
// that the engine schedules. Like walls, they are only looked at.

#include <cstdint>
#include <vector>

#include "model/flight/flight.hpp"

namespace rotorgas {

struct Scenery {
  explicit Scenery(const Physics& physics);

  /// The number of a body among the fixed ones, if it is one, and else among the others.
  std::uint32_t place_of(std::uint32_t id, std::uint32_t species) const {
    return id - passed_over[species];
  }

  std::vector<HeldState> bodies;
  std::vector<std::uint32_t> turning;      ///< the places of those whose spheres move
  std::vector<std::uint32_t> passed_over;  ///< by species: the earlier bodies of the other sort
};

/// Where a fixed body's sphere is, if it does not turn.
inline Vec3 still_centre(const BodyShape& shape, const HeldState& fixed, std::uint32_t end) {
  const Vec3 axis = fixed.rotation.axis;
  return fixed.motion.position +
         (shape.top ? Axes::of(axis, fixed.extras.roll_axis).to_world(shape.sites[end].position)
                    : axis * shape.arm_of(end));
}

/// Whether a fixed body's spheres stand still, whatever its surface does.
inline bool stands_still(const BodyShape& shape, const HeldState& fixed) {
  return !shape.turns || fixed.rotation.momentum == Vec3{};
}

}  // namespace rotorgas
