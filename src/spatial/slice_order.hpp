#pragma once

#include <cstdint>
#include <vector>

#include "spatial/grid.hpp"
#include "spatial/shares.hpp"

namespace rotorgas {

/// Indices sorted by slice, and rising within each, whatever the threads.
struct SliceOrder {
  /// Sorts the indices of `slices`, whose values are below `slice_count`.
  SliceOrder(const std::vector<std::uint32_t>& slices, std::size_t slice_count);

  std::vector<std::uint32_t> starts;  ///< where each slice begins in `order`, and the last ends
  std::vector<std::uint32_t> order;
};

/// Sorts the points `place(0)` to `place(count - 1)` into `grid`.
template <class Place>
SliceOrder sort_by_slice(const Grid& grid, std::size_t count, Place&& place) {
  std::vector<std::uint32_t> slices(count);
  for_each_share(count, share_count(count), [&](std::size_t begin, std::size_t end) {
    for (std::size_t i = begin; i < end; ++i) {
      slices[i] = grid.slice_index(grid.slice_of(grid.point(place(i))));
    }
  });
  return {slices, grid.slice_count()};
}

}  // namespace rotorgas
