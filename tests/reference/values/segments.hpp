#pragma once

#include <algorithm>

#include "vec.hpp"

namespace reference {

/// The shortest vector from the segment along b to that along a. Each reaches `half` to either side
/// of its centre, the axes have unit length, and `apart` runs from b's centre to a's.
inline Vec between_segments(Vec apart, Vec a, Vec b, double half) {
  const auto within = [half](double s) { return std::min(std::max(s, -half), half); };
  const double cosine = dot(a, b);
  const double along_a = dot(apart, a);
  const double along_b = dot(apart, b);
  const double sine_squared = std::max(1 - cosine * cosine, 1e-14);
  const double on_b =
      within(along_b + cosine * within((cosine * along_b - along_a) / sine_squared));
  return apart + a * within(cosine * on_b - along_a) - b * on_b;
}

/// Of a capsule of diameter 1, whose cylinder has this length.
inline double capsule_volume(double cylinder) { return pi / 6 + pi / 4 * cylinder; }

}  // namespace reference
