#pragma once

#include <cmath>
#include <numbers>

namespace rotorgas {

/// The angle of a point in half turns, from -1 to 1, with the same bits everywhere.
inline double half_turns_of(double y, double x) {
  if (x < 0) return (y < 0 ? -1 : 1) - half_turns_of(y, -x);
  if (y == 0) return 0;
  // Four halvings bring the tangent under 0.1.
  for (int k = 0; k < 4; ++k) x += std::sqrt(x * x + y * y);
  const double tangent = y / x;
  double series = 0;
  for (int k = 17; k > 0; k -= 2) series = 1.0 / k - series * (tangent * tangent);
  return 16 * tangent * series * std::numbers::inv_pi;
}

}  // namespace rotorgas
