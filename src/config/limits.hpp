#pragma once

// What input may ask for. docs/config.md states the same figures.

#include <cstddef>

#include "import/limits.hpp"

namespace rotorgas::limits {

inline constexpr std::size_t config_bytes = 64'000'000;
inline constexpr std::size_t bodies = 1'000'000'000;
inline constexpr std::size_t sized_bodies = 100'000'000;  ///< of a species with a spread of sizes
inline constexpr std::size_t dimensions = 100;            ///< of a single impact
inline constexpr double frames = 1e7;
inline constexpr double samples = 1e7;
inline constexpr double file_bytes = 1e14;
inline constexpr double impacts = 1e18;  ///< counters have 63 bits
inline constexpr std::size_t sweep_points = 100'000;
inline constexpr std::size_t ensemble_runs = 10'000'000;

/// Lengths, masses and temperatures lie between this and its inverse, so that no product of them
/// that the simulation forms can overflow.
inline constexpr double magnitude = 1e40;
/// The box's width over the smallest diameter, beyond which a double cannot place a body.
inline constexpr double box_diameters = 1e9;
/// Given bodies may overlap by this many diameters, as those of a run can from round-off.
inline constexpr double overlap = 1e-9;
/// The densest packing of equal spheres: no random start gets there.
inline constexpr double random_packing = 0.74;
inline constexpr double random_plane_packing = 0.9;
inline constexpr std::size_t stages = 1000;

}  // namespace rotorgas::limits
