#pragma once

#include <algorithm>
#include <cmath>
#include <cstdint>
#include <cstring>
#include <span>
#include <utility>

#include "model/axes.hpp"
#include "spatial/grid.hpp"
#include "spatial/slice_order.hpp"

namespace rotorgas {

/// Points sorted into the spatial hash, to find those near a place. Searches only read, so any
/// number may run at a time, and they report in an order that depends on the points alone.
class PointHash {
 public:
  /// `points` may lie outside the box, and must outlive the hash. Searches are fastest for ranges
  /// near `typical_range`. Under shear, the images are those at `time`.
  PointHash(const Box& box, std::span<const Vec3> points, double typical_range, double time = 0);

  /// The indices of all points. Searches around them in this order find most of them in cache.
  std::span<const std::uint32_t> by_place() const { return {sorted_.order.data(), points_.size()}; }

  /// Calls `found(index, separation)` for each point, and each periodic image of it, nearer to
  /// `place` than `range`. `separation` is the image less `place`.
  template <class Found>
  void for_each_near(Vec3 place, double range, Found&& found) const {
    if (!box_.sheared()) return search(place, range, found);
    // Each layer of sliding images is searched apart, as a box that does not repeat along y.
    const double size = box_.size.y;
    const auto first = static_cast<int>(std::ceil((place.y - range - highest_) / size));
    for (int layer = first; layer * size <= place.y + range - lowest_; ++layer) {
      search(place - Vec3{layer * slide_, layer * size, 0}, range, found);
    }
  }

 private:
  /// A search reads this many indices at a time, so as many spare ones follow the last.
  static constexpr std::uint32_t stretch = 8;

  template <class Found>
  void search(Vec3 place, double range, Found&& found) const {
    std::array<CellRange, 3> cells;
    for (std::size_t k = 0; k < 3; ++k) {
      cells[k] = grid_.range(k, place[k] - range, place[k] + range);
    }
    // Runs are short, so they are joined into one list, and the points in range are picked out of
    // that. Neither has a branch to mispredict.
    std::array<std::uint32_t, 16 * stretch> listed;
    std::size_t count = 0;
    const auto report = [&] {
      std::size_t near = 0;
      for (const std::uint32_t index : std::span(listed.data(), std::exchange(count, 0))) {
        const Vec3 apart = points_[index] - place;
        const Vec3 rough = less_boxes(apart, each_times(apart, per_period_));
        listed[near] = index;
        near += dot(rough, rough) < range * range * (1 + 0x1p-20) ? 1 : 0;
      }
      for (const std::uint32_t index : std::span(listed.data(), near)) {
        const Vec3 separation = nearest_image(points_[index] - place);
        if (!(dot(separation, separation) < range * range)) continue;
        if (range <= least_half_period_) {
          found(index, separation);
        } else {
          for_each_image(separation, range, [&](Vec3 image) { found(index, image); });
        }
      }
    };
    for_each_run(grid_, sorted_.starts.data(), cells, [&](std::uint32_t begin, std::uint32_t end) {
      do {
        std::memcpy(&listed[count], &sorted_.order[begin], stretch * sizeof(std::uint32_t));
        count += std::min(end - begin, stretch);
        if (count + stretch > listed.size()) report();
        begin += stretch;
      } while (begin < end);
    });
    report();
  }

  /// Takes off the whole numbers of boxes that are nearest to `boxes`. In a small box they are as
  /// likely as not to be 0, so no branch asks.
  [[gnu::always_inline]] Vec3 less_boxes(Vec3 apart, Vec3 boxes) const {
    using elementary::nearest_integer;
    return apart - each_times(box_.size, {nearest_integer(boxes.x), nearest_integer(boxes.y),
                                          nearest_integer(boxes.z)});
  }

  /// Only a division puts half a period exactly at one half.
  [[gnu::always_inline]] Vec3 nearest_image(Vec3 apart) const {
    return less_boxes(apart, {apart.x / period_.x, apart.y / period_.y, apart.z / period_.z});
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
  Vec3 period_{HUGE_VAL, HUGE_VAL, HUGE_VAL};  ///< infinite along an axis that does not repeat
  Vec3 per_period_;
  double least_half_period_ = HUGE_VAL;
  double slide_ = 0;
  double lowest_ = 0;  ///< under shear, bounds on the points' y
  double highest_ = 0;
  std::span<const Vec3> points_;
  Grid grid_;
  SliceOrder sorted_;
};

}  // namespace rotorgas
