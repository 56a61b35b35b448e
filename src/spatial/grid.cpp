#include "spatial/grid.hpp"

#include <algorithm>
#include <cmath>

namespace rotorgas {

Grid::Grid(const Box& box, double width, std::size_t most_cells) {
  for (std::size_t k = 0; k < 3; ++k) {
    // A narrow slit gets a longer period, or all its bodies would seem to touch their own images.
    period_[k] = box.periodic[k] ? box.size[k] : std::max(box.size[k], 4 * width);
    inverse_period_[k] = 1 / period_[k];
  }
  const auto along = [&](std::size_t k) {
    return std::clamp(std::floor(period_[k] / width), 1.0, 0x1p22);
  };
  const double limit = std::clamp(static_cast<double>(most_cells), 1.0, 0x1p29);
  while (along(0) * along(1) * along(2) > limit) width *= 1.05;
  for (std::size_t k = 0; k < 3; ++k) cells_[k] = static_cast<std::uint32_t>(along(k));
}

CellRange Grid::range(std::size_t axis, double low, double high) const {
  const std::uint32_t count = axis == 2 ? slices_per_column() : cells_[axis];
  const double rounding = 0x1p-31;  // of point()
  const double first = std::floor((low * inverse_period_[axis] - rounding) * count);
  const double span = std::floor((high * inverse_period_[axis] + rounding) * count) - first + 1;
  if (!(span < count && std::abs(first) < 0x1p52)) return {0, count};
  const std::int64_t rest = static_cast<std::int64_t>(first) % count;
  return {static_cast<std::uint32_t>(rest < 0 ? rest + count : rest),
          static_cast<std::uint32_t>(span)};
}

}  // namespace rotorgas
