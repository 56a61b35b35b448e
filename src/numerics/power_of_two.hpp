#pragma once

#include <cmath>

namespace rotorgas {

/// The greatest power of two that is at most `value`. Its multiples are exact, so they make a grid
/// of times that no rounding can shift.
inline double power_of_two_below(double value) { return std::ldexp(1.0, std::ilogb(value)); }

}  // namespace rotorgas
