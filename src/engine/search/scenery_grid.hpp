#pragma once

// Where the fixed bodies are. It is made once, and all domains only read it.
//
// Each cell lists every ball that comes within a *margin* of it, periodic images included. So a
// short stretch of a flight looks into one cell alone, and compares itself with a vector of balls
// at a time. A ball of any size is simply listed wherever it reaches.

#include <array>
#include <cstdint>
#include <vector>

#include "collision/response/event_rules.hpp"

namespace rotorgas {

struct SceneryGrid {
  /// Stands for an end where a ball is not itself a sphere that stands still.
  static constexpr std::uint32_t any_end = 0xffffffff;
  /// Covers all rounding to floats, as a share of the lengths that go into it.
  static constexpr double rounding = 0x1p-18;

  /// A sphere that stands still, a stretch of a capsule, or all that a turning body sweeps.
  struct Ball {
    Vec3 centre;
    double radius;
    std::uint32_t place;  ///< in Scenery::bodies
    std::uint32_t end;
  };
  /// Balls as one cell sees them, from its centre and in diameters. The radius of one that has
  /// `any_end` is negative. Slots that are not in use lie far away.
  struct alignas(64) Page {
    static constexpr std::uint32_t slots = 16;

    std::array<std::array<float, slots>, 3> place;
    std::array<float, slots> radius;
  };
  struct Slot {
    std::uint32_t ball;  ///< those of one capsule all have its first
    std::array<std::int32_t, 3> image;
  };
  using Cell = std::array<std::int64_t, 3>;

  explicit SceneryGrid(const EventRules& rules);

  /// The cell of a point along one axis. It may lie beyond the grid, or in a periodic image of it.
  std::int64_t cell_along(std::size_t axis, double coordinate) const {
    const double share = (coordinate - low[axis]) * per_width[axis];
    const auto whole = static_cast<std::int64_t>(share);
    return whole - static_cast<std::int64_t>(share < static_cast<double>(whole));
  }
  Vec3 centre_of(const Cell& cell) const {
    const auto along = [&](std::size_t k) {
      return low[k] + (static_cast<double>(cell[k]) + 0.5) * width[k];
    };
    return {along(0), along(1), along(2)};
  }
  /// The number of a cell, and the image of the grid that it lies in.
  std::size_t number_of(Cell cell, std::array<std::int32_t, 3>& image) const {
    for (std::size_t k = 0; k < 3; ++k) {
      image[k] = 0;
      if (cell[k] >= 0 && cell[k] < cells[k]) [[likely]]
        continue;
      image[k] = static_cast<std::int32_t>((cell[k] - (cell[k] < 0 ? cells[k] - 1 : 0)) / cells[k]);
      cell[k] -= image[k] * cells[k];
    }
    return static_cast<std::size_t>((cell[2] * cells[1] + cell[1]) * cells[0] + cell[0]);
  }
  /// Calls `each(cell)` for those within `reach` of a point along every axis.
  template <class Each>
  void for_each_cell(Vec3 point, double reach, Each&& each) const {
    Cell first;
    Cell last;
    for (std::size_t k = 0; k < 3; ++k) {
      first[k] = cell_along(k, point[k] - reach);
      last[k] = cell_along(k, point[k] + reach);
      if (repeats[k]) continue;
      first[k] = std::max<std::int64_t>(first[k], 0);
      last[k] = std::min(last[k], cells[k] - 1);
    }
    for (std::int64_t z = first[2]; z <= last[2]; ++z) {
      for (std::int64_t y = first[1]; y <= last[1]; ++y) {
        for (std::int64_t x = first[0]; x <= last[0]; ++x) each(Cell{x, y, z});
      }
    }
  }

  std::vector<Ball> balls;
  bool all_spheres = true;  ///< no ball has `any_end`
  double margin = 0;
  double per_unit;  ///< the inverse of the diameter
  /// Along an axis with walls, no contact lies within the margin of a point outside these corners.
  Vec3 low, high;
  Vec3 width, per_width;
  Cell cells{1, 1, 1};
  std::array<bool, 3> repeats{};
  std::vector<std::uint32_t> first_pages;  ///< by cell, and one more
  std::vector<Page> pages;
  std::vector<Slot> slots;  ///< of all pages

 private:
  void add_balls(const EventRules& rules);
  /// Lays out cells of about this side, for bodies whose pieces have about that radius.
  void set_cells(const Physics& physics, double side, double usual_radius);
  void choose_cells(const EventRules& rules);
  void fill_pages();
};

}  // namespace rotorgas
