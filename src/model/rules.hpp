#pragma once

// What a gas must obey, stated once. validate() applies it to a gas built in code, and the config
// reader applies it key by key, so that its messages have lines.

#include <cstddef>
#include <optional>
#include <string>

#include "rotorgas/model/physics.hpp"

namespace rotorgas::rules {

struct Bounds {
  double least;
  double most;
};

inline constexpr Bounds restitution{0, 1};
inline constexpr Bounds stickiness{0, 1};
inline constexpr Bounds tangential_restitution{-1, 1};

/// A periodic axis along which a body could touch its own image.
std::optional<std::size_t> too_short_axis(const Species& kind, const Box& box);
/// Whether bodies with point ends can meet a law that grips, which would spin them infinitely fast.
bool points_meet_friction(const Physics& physics, std::size_t species_index);
/// What is wrong with the key that places a shape's spheres; empty if nothing is.
std::string impossible_shape(const Shape& shape);
/// Whether the given moments need mass outside the body's surface.
bool inertia_exceeds_shape(const Shape& shape, bool flat);

}  // namespace rotorgas::rules
