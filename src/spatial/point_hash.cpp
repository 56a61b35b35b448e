#include "spatial/point_hash.hpp"

namespace rotorgas {

PointHash::PointHash(const Box& box, std::span<const Vec3> points, double typical_range)
    : box_(box),
      points_(points),
      grid_(box, typical_range, points.size()),
      sorted_(sort_by_slice(grid_, points.size(), [&](std::size_t i) { return points[i]; })) {}

}  // namespace rotorgas
