#include "spatial/point_hash.hpp"

#include <algorithm>

namespace rotorgas {

PointHash::PointHash(const Box& box, std::span<const Vec3> points, double typical_range,
                     double time)
    : box_(box),
      points_(points),
      grid_(box, typical_range, points.size()),
      sorted_(sort_by_slice(grid_, points.size(), [&](std::size_t i) { return points[i]; })) {
  sorted_.order.resize(points.size() + stretch);
  if (box.flat()) box_.periodic[2] = false;
  if (box.sheared()) {
    box_.periodic[1] = false;
    slide_ = box.slide(time);
    for (const Vec3& point : points) {
      lowest_ = std::min(lowest_, point.y);
      highest_ = std::max(highest_, point.y);
    }
  }
  for (std::size_t k = 0; k < 3; ++k) {
    if (!box_.periodic[k]) continue;
    period_[k] = box.size[k];
    per_period_[k] = 1 / box.size[k];
    least_half_period_ = std::min(least_half_period_, box.size[k] / 2);
  }
}

}  // namespace rotorgas
