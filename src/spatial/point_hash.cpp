#include "spatial/point_hash.hpp"

#include <algorithm>

namespace rotorgas {

PointHash::PointHash(const Box& box, std::span<const Vec3> points, double typical_range)
    : box_(box),
      points_(points),
      grid_(box, typical_range, points.size()),
      sorted_(sort_by_slice(grid_, points.size(), [&](std::size_t i) { return points[i]; })) {
  for (std::size_t k = 0; k < 3; ++k) {
    if (box.periodic[k]) least_half_period_ = std::min(least_half_period_, box.size[k] / 2);
  }
}

}  // namespace rotorgas
