#pragma once

// What a file of bodies may hold. docs/config.md states the same figures.

#include <cstddef>

namespace rotorgas::limits {

inline constexpr std::size_t table_bytes = 4'000'000'000;
inline constexpr std::size_t species = 1000;
/// The scale of a body lies between this and its inverse.
inline constexpr double scale = 1e3;

}  // namespace rotorgas::limits
