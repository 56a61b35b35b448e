#pragma once

// The values that each kind of physical quantity may take.

#include "config/limits.hpp"
#include "input/section.hpp"

namespace rotorgas {

/// A length, a mass or a bath's temperature.
inline constexpr Range positive_quantity{1 / limits::magnitude, limits::magnitude};
inline constexpr Range quantity_or_zero{1 / limits::magnitude, limits::magnitude, true};
/// Times, rates and velocities are built from those, so they need twice the decades.
inline constexpr double derived_magnitude = limits::magnitude * limits::magnitude;
inline constexpr Range duration{1 / derived_magnitude, derived_magnitude};
inline constexpr Range duration_or_zero{1 / derived_magnitude, derived_magnitude, true};
/// A moment of inertia is a mass times the square of a length.
inline constexpr double moment_magnitude = derived_magnitude * limits::magnitude;
inline constexpr Range moment_or_zero{1 / moment_magnitude, moment_magnitude, true};
inline constexpr Range any_component{-derived_magnitude, derived_magnitude};

}  // namespace rotorgas
