// A lattice in a round container, or among obstacles. It has the widest spacing that leaves enough
// sites, where a site counts if it is half a spacing from every wall and obstacle.

#include <fmt/core.h>

#include <algorithm>
#include <cmath>

#include "model/axes.hpp"
#include "model/plane.hpp"
#include "rotorgas/model/errors.hpp"
#include "start/interruption.hpp"
#include "start/lattice.hpp"
#include "start/placement.hpp"

namespace rotorgas {
namespace {

class LatticeCutter {
 public:
  LatticeCutter(const LatticeCell& cell, const Physics& physics, const Obstacles* obstacles)
      : cell_(cell), box_(physics.box), walls_(boundaries(physics)), obstacles_(obstacles) {}

  /// Calls `each(place, axis)` for the sites that count, until it returns false. `offset` is where
  /// the container's centre lies in a cell, in fractions of its size.
  void for_each_site(double spacing, Vec3 offset, auto&& each) const {
    Vec3 size;
    Vec3 origin;
    std::array<std::size_t, 3> cells{1, 1, 1};
    for (std::size_t k = 0; k < box_.dimensions; ++k) {
      size[k] = spacing * cell_.size[k];
      if (box_.periodic[k]) {
        cells[k] = std::max<std::size_t>(1, box_.size[k] / size[k] * (1 + 1e-12));
        size[k] = box_.size[k] / static_cast<double>(cells[k]);
        origin[k] = offset[k] * size[k];
      } else {
        const double half = std::ceil(box_.size[k] / (2 * size[k])) + 1;
        cells[k] = 2 * static_cast<std::size_t>(half);
        origin[k] = box_.size[k] / 2 - (half + offset[k]) * size[k];
      }
    }
    for (std::size_t n = 0; n < cells[0] * cells[1] * cells[2]; ++n) {
      const std::array index{n % cells[0], n / cells[0] % cells[1], n / cells[0] / cells[1]};
      const Vec3 corner{static_cast<double>(index[0]), static_cast<double>(index[1]),
                        static_cast<double>(index[2])};
      for (std::size_t site = 0; site < cell_.basis.size(); ++site) {
        const Vec3 place = origin + each_times(corner + cell_.basis[site], size);
        const Vec3 axis = cell_.axes[site];
        const Ends::Rod room{axis * (cell_.bond * spacing / 2), spacing / 2 * (1 - 1e-12)};
        if (is_clear(place, room) && !each(place, axis)) return;
      }
    }
  }

  bool holds(std::size_t count, double spacing, Vec3 offset) const {
    InterruptibleStart::check(count, "still to add");
    for_each_site(spacing, offset, [&](Vec3, Vec3) { return --count > 0; });
    return count == 0;
  }

  /// Between `low`, which holds them, and `high`.
  double widest_spacing(std::size_t count, double low, double high, Vec3 offset) const {
    while (high > low * (1 + 1e-4)) {
      const double middle = std::sqrt(low * high);
      (holds(count, middle, offset) ? low : high) = middle;
    }
    return low;
  }

 private:
  bool is_clear(Vec3 place, const Ends::Rod& room) const {
    for (const Boundary& wall : walls_) {
      if (std::min(wall.distance(place + room.half), wall.distance(place - room.half)) <
          room.radius) {
        return false;
      }
    }
    return obstacles_ == nullptr || !obstacles_->touches(place, room);
  }

  const LatticeCell& cell_;
  const Box& box_;
  std::vector<Boundary> walls_;
  const Obstacles* obstacles_;
};

/// A site, a gap or a place between those at the centre, along the last axis and across it.
std::vector<Vec3> lattice_offsets(const Box& box) {
  std::vector<Vec3> offsets;
  for (const double across : {0.0, 0.5, 0.25}) {
    for (const double up : {0.0, 0.5, 0.25})
      offsets.push_back(box.flat() ? Vec3{across, up, 0} : Vec3{across, across, up});
  }
  return offsets;
}

}  // namespace

std::vector<Body> cut_lattice_bodies(Lattice lattice, const Physics& physics,
                                     const Obstacles* obstacles, bool may_overlap) {
  const LatticeCell cell = lattice_cell(lattice, physics);
  const LatticeCutter cutter(cell, physics, obstacles);
  const std::size_t count = physics.body_count();
  const double site_volume =
      cell.size.x * cell.size.y * cell.size.z / static_cast<double>(cell.basis.size());
  const double even =
      side_of(physics.box, physics.volume() / (static_cast<double>(count) * site_volume));
  const double least = may_overlap ? std::min(cell.diameter, even) / 2 : cell.diameter;
  double spacing = 0;
  Vec3 offset;
  // Walls take sites away, so each round asks for less, down to the least that will do.
  for (double tried = HUGE_VAL; spacing == 0 && tried > least;) {
    const double too_wide = std::min(tried, 1.25 * even);
    tried = std::max(0.7 * too_wide, least);
    for (const Vec3 other : lattice_offsets(physics.box)) {
      const double low = std::max(tried, spacing * 1.001);
      if (!cutter.holds(count, low, other)) continue;
      spacing = cutter.widest_spacing(count, low, too_wide, other);
      offset = other;
    }
  }
  if (spacing == 0) {
    std::size_t most = 0;
    for (const Vec3 other : lattice_offsets(physics.box)) {
      std::size_t sites = 0;
      cutter.for_each_site(least, other, [&](Vec3, Vec3) { return ++sites > 0; });
      most = std::max(most, sites);
    }
    throw InputError(
        fmt::format("initial.lattice: there is room for {} bodies on this lattice, and not for {}, "
                    "once it is cut to the container and around the other bodies; lower the count, "
                    "or raise box.size",
                    most, count));
  }
  std::vector<Body> sites;
  cutter.for_each_site(spacing, offset, [&](Vec3 place, Vec3 axis) {
    sites.push_back({.position = into_box(physics.box, place), .axis = axis});
    return true;
  });
  return bodies_on_sites(physics, sites);
}

}  // namespace rotorgas
