#pragma once

// The geometry of a PointHash. Space is always a torus: a coordinate is a 32-bit fraction of
// its axis's period, so integer subtraction finds the nearest periodic image for free, and is as
// precise at the far end of a huge box as at the origin. An axis with walls wraps too. That only
// adds a few false candidates, which exact tests in true coordinates reject.

#include <array>
#include <bit>
#include <cstddef>
#include <cstdint>

#include "numerics/elementary.hpp"
#include "rotorgas/model/physics.hpp"

namespace rotorgas {

/// A place on the torus.
using GridPoint = std::array<std::uint32_t, 3>;
/// A cell's number along each axis.
using Cell = std::array<std::uint32_t, 3>;

/// Consecutive cells along one axis, which may wrap past the last.
struct CellRange {
  std::uint32_t first;
  std::uint32_t count;
};

/// Cells over a box. Along z each is cut again into thin slices, and the slices of a column are
/// numbered in a row, so that a search reads one tight run of entries from each column.
class Grid {
 public:
  static constexpr std::uint32_t slices_per_cell = 4;

  Grid() = default;
  /// Cells at least `width` wide where the box allows, and no more than about `most_cells`.
  Grid(const Box& box, double width, std::size_t most_cells);

  const std::array<std::uint32_t, 3>& cells() const { return cells_; }
  std::size_t cell_count() const { return std::size_t{cells_[0]} * cells_[1] * cells_[2]; }
  std::uint32_t slices_per_column() const { return cells_[2] * slices_per_cell; }
  std::size_t slice_count() const { return cell_count() * slices_per_cell; }
  double period(std::size_t axis) const { return period_[axis]; }

  GridPoint point(Vec3 position) const {
    const auto fraction = [](double x) {
      const double rounded = x + elementary::rounding_shift;
      return static_cast<std::uint32_t>(std::bit_cast<std::uint64_t>(rounded));
    };
    // Whole periods come off first, so that a position many boxes away cannot overflow.
    const auto along = [&](std::size_t k, double x) {
      const double turns = x * inverse_period_[k];
      return fraction((turns - elementary::nearest_integer(turns)) * 0x1p32);
    };
    return {along(0, position.x), along(1, position.y), along(2, position.z)};
  }

  /// The cell of a point along x and y, and its slice along z.
  Cell slice_of(GridPoint point) const {
    const auto scale = [](std::uint64_t x, std::uint32_t count) {
      return static_cast<std::uint32_t>((x * count) >> 32U);
    };
    return {scale(point[0], cells_[0]), scale(point[1], cells_[1]),
            scale(point[2], slices_per_column())};
  }

  /// The number of a slice among all of them.
  std::uint32_t slice_index(Cell slice) const {
    return (slice[0] * cells_[1] + slice[1]) * slices_per_column() + slice[2];
  }

  /// The cells (for z, the slices) that the coordinates from `low` to `high` touch, each once.
  CellRange range(std::size_t axis, double low, double high) const;

 private:
  std::array<std::uint32_t, 3> cells_{1, 1, 1};
  std::array<double, 3> period_{1, 1, 1};
  std::array<double, 3> inverse_period_{1, 1, 1};
};

/// `index`, which is less than twice `count`, brought below `count`.
inline std::uint32_t wrapped(std::uint32_t index, std::uint32_t count) {
  return index >= count ? index - count : index;
}

/// Calls `run(begin, end)` for each stretch of sorted entries within `ranges`, where `starts`
/// gives the first entry of each slice, and the count of all entries last.
template <class Run>
void for_each_run(const Grid& grid, const std::uint32_t* starts,
                  const std::array<CellRange, 3>& ranges, Run&& run) {
  const std::uint32_t slices = grid.slices_per_column();
  const std::uint32_t end = ranges[2].first + ranges[2].count;
  for (std::uint32_t i = 0; i < ranges[0].count; ++i) {
    const std::uint32_t x = wrapped(ranges[0].first + i, grid.cells()[0]);
    for (std::uint32_t j = 0; j < ranges[1].count; ++j) {
      const std::uint32_t y = wrapped(ranges[1].first + j, grid.cells()[1]);
      const std::uint32_t* column = starts + grid.slice_index({x, y, 0});
      run(column[ranges[2].first], column[end > slices ? slices : end]);
      if (end > slices) run(column[0], column[end - slices]);
    }
  }
}

}  // namespace rotorgas
