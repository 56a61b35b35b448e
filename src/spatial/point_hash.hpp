#pragma once

#include <cmath>
#include <cstdint>
#include <span>
#include <utility>

#include "spatial/grid.hpp"
#include "spatial/slice_order.hpp"

namespace rotorgas {

/// Points sorted into the spatial hash, to find those near a place. Searches only read, so any
/// number may run at a time, and they report in an order that depends on the points alone.
class PointHash {
 public:
  /// `points` may lie outside the box, and must outlive the hash. Searches are fastest for ranges
  /// near `typical_range`.
  PointHash(const Box& box, std::span<const Vec3> points, double typical_range);

  /// The indices of all points. Searches around them in this order find most of them in cache.
  std::span<const std::uint32_t> by_place() const { return sorted_.order; }

  /// Calls `found(index, separation)` for each point, and each periodic image of it, nearer to
  /// `place` than `range`. `separation` is the image less `place`.
  template <class Found>
  void for_each_near(Vec3 place, double range, Found&& found) const {
    std::array<CellRange, 3> cells;
    for (std::size_t k = 0; k < 3; ++k) {
      cells[k] = grid_.range(k, place[k] - range, place[k] + range);
    }
    // Points in range are picked out first, with no branch to mispredict.
    std::array<std::uint32_t, 64> near;
    std::size_t count = 0;
    const auto report = [&] {
      for (const std::uint32_t index : std::span(near.data(), std::exchange(count, 0))) {
        const Vec3 separation = nearest_image(points_[index] - place);
        if (range <= least_half_period_) {
          found(index, separation);
        } else {
          for_each_image(separation, range, [&](Vec3 image) { found(index, image); });
        }
      }
    };
    for_each_run(grid_, sorted_.starts.data(), cells, [&](std::uint32_t begin, std::uint32_t end) {
      for (std::uint32_t slot = begin; slot < end; ++slot) {
        near[count] = sorted_.order[slot];
        const Vec3 separation = nearest_image(points_[near[count]] - place);
        count += dot(separation, separation) < range * range ? 1 : 0;
        if (count == near.size()) report();
      }
    });
    report();
  }

 private:
  Vec3 nearest_image(Vec3 separation) const {
    if (dot(separation, separation) < least_half_period_ * least_half_period_) return separation;
    for (std::size_t k = 0; k < 3; ++k) {
      const double size = box_.size[k];
      if (box_.periodic[k] && 2 * std::abs(separation[k]) > size) {
        separation[k] -= size * elementary::nearest_integer(separation[k] / size);
      }
    }
    return separation;
  }

  template <class Found>
  void for_each_image(Vec3 nearest, double range, Found&& found) const {
    std::array<int, 3> extra{};
    for (std::size_t k = 0; k < 3; ++k) {
      if (!box_.periodic[k] || 2 * range <= box_.size[k]) continue;
      extra[k] = static_cast<int>(std::lround(range / box_.size[k]));
    }
    for (int x = -extra[0]; x <= extra[0]; ++x) {
      for (int y = -extra[1]; y <= extra[1]; ++y) {
        for (int z = -extra[2]; z <= extra[2]; ++z) {
          const Vec3 image = nearest + Vec3{x * box_.size.x, y * box_.size.y, z * box_.size.z};
          if (dot(image, image) < range * range) found(image);
        }
      }
    }
  }

  Box box_;
  double least_half_period_ = HUGE_VAL;
  std::span<const Vec3> points_;
  Grid grid_;
  SliceOrder sorted_;
};

}  // namespace rotorgas
