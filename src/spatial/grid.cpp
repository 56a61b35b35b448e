#include "spatial/grid.hpp"

#include <algorithm>
#include <cmath>

namespace rotorgas {

Grid::Grid(const Box& box, double width, std::size_t most_cells) {
  for (std::size_t k = 0; k < 3; ++k) {
    // A narrow slit gets a longer period, or all its bodies would seem to touch their own images.
    period_[k] = box.periodic[k] ? box.size[k] : std::max(box.size[k], 4 * width);
    // A plane is one cell deep, and that so deep that no body nears its image.
    if (k >= box.dimensions) period_[k] = std::max(period_[0], period_[1]);
    inverse_period_[k] = 1 / period_[k];
  }
  const auto along = [&](std::size_t k) {
    return k >= box.dimensions ? 1 : std::clamp(std::floor(period_[k] / width), 1.0, 0x1p22);
  };
  const double limit = std::clamp(static_cast<double>(most_cells), 1.0, 0x1p29);
  while (along(0) * along(1) * along(2) > limit) width *= 1.05;
  for (std::size_t k = 0; k < 3; ++k) cells_[k] = static_cast<std::uint32_t>(along(k));
}

CellRange Grid::range(std::size_t axis, double low, double high) const {
  const std::uint32_t count = axis == 2 ? slices_per_column() : cells_[axis];
  const double rounding = 0x1p-31;  // of point()
  const double from = (low * inverse_period_[axis] - rounding) * count;
  const double until = (high * inverse_period_[axis] + rounding) * count;
  if (!(std::abs(from) < 0x1p52 && std::abs(until) < 0x1p52)) return {0, count};
  const auto floor_of = [](double x) {
    const auto whole = static_cast<std::int64_t>(x);
    return whole - (static_cast<double>(whole) > x ? 1 : 0);
  };
  std::int64_t first = floor_of(from);
  const std::int64_t span = floor_of(until) - first + 1;
  if (span >= count) return {0, count};
  if (first < 0 || first >= count) first = (first % count + count) % count;
  return {static_cast<std::uint32_t>(first), static_cast<std::uint32_t>(span)};
}

}  // namespace rotorgas
