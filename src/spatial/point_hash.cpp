#include "spatial/point_hash.hpp"

#include <numeric>

#include "spatial/shares.hpp"

namespace rotorgas {

PointHash::PointHash(const Box& box, std::span<const Vec3> points, double typical_range)
    : box_(box),
      points_(points),
      grid_(box, typical_range, points.size()),
      starts_(grid_.slice_count() + 2),
      order_(points.size()) {
  std::vector<std::uint32_t> slices(points.size());
  for_each_share(points.size(), share_count(points.size()), [&](auto begin, auto end) {
    for (std::size_t i = begin; i < end; ++i) {
      slices[i] = grid_.slice_index(grid_.slice_of(grid_.point(points[i])));
    }
  });
  for (const std::uint32_t slice : slices) ++starts_[slice + 2];
  std::partial_sum(starts_.begin(), starts_.end(), starts_.begin());
  for (std::uint32_t i = 0; i < slices.size(); ++i) order_[starts_[slices[i] + 1]++] = i;
}

}  // namespace rotorgas
