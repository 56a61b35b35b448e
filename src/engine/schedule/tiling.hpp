#pragma once

// Tiles are boxes of cells, coloured like a chessboard along each axis that is cut. A tile is
// solved once its neighbours of lower colour are done. While it runs it owns a region: itself, and
// the nearer half of each neighbour. Regions of tiles that are not neighbours never overlap, so
// there are no locks.

#include <array>
#include <cstdint>
#include <functional>
#include <span>
#include <vector>

#include "engine/schedule/workers.hpp"
#include "engine/search/broadphase.hpp"

namespace rotorgas {

/// A box of cells on the torus, with z counted in slices.
struct Region {
  CellBox extent;
  std::array<std::uint32_t, 3> period;  ///< cells, or slices, around each axis

  static Region whole(const Grid& grid);

  bool holds(std::size_t axis, CellRange range) const {
    if (extent[axis].count == period[axis]) return true;
    return wrapped(range.first + period[axis] - extent[axis].first, period[axis]) + range.count <=
           extent[axis].count;
  }
  bool holds(const CellBox& other) const {
    return holds(0, other[0]) && holds(1, other[1]) && holds(2, other[2]);
  }
  bool holds(Cell slice) const {
    return holds({CellRange{slice[0], 1}, CellRange{slice[1], 1}, CellRange{slice[2], 1}});
  }
  /// Whether the two have a slice in common.
  bool overlaps(const Region& other) const;
  /// The part whose neighbouring cells are all inside too.
  Region interior() const;
};

struct Tile {
  Region own;
  Region region;
  Region unseen;  ///< the part of `own` that no later tile borders on
  bool first;     ///< no neighbour is solved before it
  bool alone;     ///< it is the only tile
};

/// Into how many tiles each axis is cut: 1, or an even number.
using Cuts = std::array<std::uint32_t, 3>;

/// The cuts that solve `bodies` soonest on `threads`, or that come nearest to `tiles` if given.
Cuts choose_cuts(const Grid& grid, std::size_t bodies, std::size_t threads,
                 std::optional<int> tiles);

class Tiling {
 public:
  /// Lays out the tiles, so that those along each axis hold equal shares of the sorted bodies.
  void lay_out(const Broadphase& broadphase, Cuts cuts);
  std::size_t size() const { return std::size_t{cuts_[0]} * cuts_[1] * cuts_[2]; }
  /// Calls `solve` for each tile, in parallel where colours allow.
  void for_each(Workers& workers, const std::function<void(const Tile&)>& solve) const;

  Tile tile(std::size_t index) const;
  std::vector<Tile> tiles() const;
  /// Asserts, unless NDEBUG is set, that those of `all` that may run at once own nothing in common.
  void assert_regions_apart(std::span<const Tile> all) const;

 private:
  Cell place_of(std::size_t index) const;
  std::size_t index_of(Cell place) const {
    return (std::size_t{place[0]} * cuts_[1] + place[1]) * cuts_[2] + place[2];
  }
  /// Calls `each(index, colour)` for the neighbours of a tile, some twice on an axis of two tiles.
  template <class Each>
  void for_each_neighbour(std::size_t index, Each&& each) const;

  Cuts cuts_{1, 1, 1};
  Region whole_{};
  std::array<std::vector<std::uint32_t>, 3> edges_;  ///< in cells, from 0 to their count
};

}  // namespace rotorgas
