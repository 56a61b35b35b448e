#pragma once

// What a gas must obey, stated once. validate() applies it to a gas built in code, and the config
// reader applies it key by key, so that its messages have lines.

#include <array>
#include <cstddef>
#include <optional>
#include <string>

#include "rotorgas/model/physics.hpp"

namespace rotorgas {

/// As a config spells it.
constexpr const char* shape_name(Shape shape) {
  return std::array{"sphere", "rotor", "cluster", "capsule"}[static_cast<std::size_t>(shape)];
}

}  // namespace rotorgas

namespace rotorgas::rules {

struct Bounds {
  double least;
  double most;
};

inline constexpr Bounds restitution{0, 1};
inline constexpr Bounds stickiness{0, 1};
inline constexpr Bounds tangential_restitution{-1, 1};

/// The greatest extent of a body.
double body_length(const Species& kind);
/// A periodic axis along which a body could touch its own image.
std::optional<std::size_t> too_short_axis(const Species& kind, const Box& box);
/// Whether bodies with point ends can meet a law that grips, which would spin them infinitely fast.
bool points_meet_friction(const Physics& physics, std::size_t species_index);
/// What is wrong with a cluster's spheres or a capsule's length; empty if nothing is.
std::string impossible_shape(const Species& kind);
/// Why no body can have the given moments of inertia; empty if one can.
std::string impossible_inertia(const Species& kind);
/// Whether the given moments need mass outside the body's surface.
bool inertia_exceeds_shape(const Species& kind);

}  // namespace rotorgas::rules
