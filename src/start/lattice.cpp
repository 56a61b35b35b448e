// The geometry of lattices. Lengths of a pattern are in spacings: the distance between neighbours.
//
// Every lattice is a stack of layers along its last axis. Rotors stand upright on it while they
// have room. Denser, the layers move apart by a bond, and the rotors of alternate layers lean to
// opposite sides, each as far as its neighbours allow. Ends that touch then make a lattice of their
// own, so rotors reach close packing too.

#include "start/lattice.hpp"

#include <algorithm>
#include <cmath>
#include <numbers>
#include <optional>
#include <utility>

#include "model/axes.hpp"
#include "model/plane.hpp"

namespace rotorgas {
namespace {

using CellCounts = std::array<std::size_t, 3>;

struct UnitCell {
  Vec3 size;
  /// In fractions of the size. The last is a neighbour of the first, in the layer above, if any.
  std::vector<Vec3> basis;
  std::size_t dimensions = 3;
};

UnitCell unit_cell(Lattice lattice) {
  using std::numbers::sqrt2;
  using std::numbers::sqrt3;
  switch (lattice) {
    case Lattice::bcc:
      return {Vec3{2, 2, 2} / sqrt3, {{}, {0.5, 0.5, 0.5}}};
    case Lattice::fcc:
      return {{sqrt2, sqrt2, sqrt2}, {{}, {0.5, 0.5, 0}, {0, 0.5, 0.5}, {0.5, 0, 0.5}}};
    case Lattice::hcp:
      return {{1, sqrt3, 2 * sqrt2 / sqrt3},
              {{}, {0.5, 0.5, 0}, {0, 2.0 / 3, 0.5}, {0.5, 1.0 / 6, 0.5}}};
    case Lattice::square:
      return {{1, 1, 1}, {{}}, 2};
    case Lattice::hexagonal:
      return {{1, sqrt3, 1}, {{}, {0.5, 0.5, 0}}, 2};
    default:
      return {{1, 1, 1}, {{}}};
  }
}

/// The room that a site must have: two equal spheres, a bond apart.
struct SiteRoom {
  double diameter = 0;
  double bond = 0;
  bool solid = false;  ///< the room between them counts too, so bodies cannot lean into gaps
};

SiteRoom site_room(const Physics& physics) {
  SiteRoom room;
  for (const Species& kind : physics.species) {
    if (kind.count == 0) continue;
    const Shape::Hull& hull = kind.shape->hull;
    const double scale = kind.greatest_scale();
    room = {std::max(room.diameter, 2 * hull.radius * scale),
            std::max(room.bond, hull.length * scale),
            room.solid || (hull.length > 0 && kind.shape->is_compound())};
  }
  return room;
}

/// A lattice with its rotors upright or leaning, for the bodies and boundaries of one gas.
class LatticePattern {
 public:
  LatticePattern(Lattice lattice, const Physics& physics, bool leaning)
      : physics_(physics), cell_(unit_cell(lattice)), room_(site_room(physics)) {
    const std::size_t up = cell_.dimensions - 1;
    const double bond = room_.bond / room_.diameter;
    Vec3 lean = each_times(cell_.basis.back(), cell_.size) *
                (leaning && !room_.solid ? std::min(bond, 1.0) : 0);
    lean[up] = 0;
    Vec3 rise;
    rise[up] = std::sqrt(1 - dot(lean, lean));
    if (leaning) cell_.size += rise * (cell_.basis.back()[up] > 0 ? 2 * bond : bond);
    for (const Vec3 site : cell_.basis) {
      axes_.push_back(site[up] > 0 ? rise - lean : rise + lean);
      for (std::size_t k = 0; k < 3; ++k) last_site_[k] = std::max(last_site_[k], site[k]);
    }
    for (std::size_t k = 0; k < 3; ++k) body_width_[k] = 1 + bond * axes_[0][k];
  }

  LatticeCell cell() const {
    return {cell_.size, cell_.basis, axes_, room_.bond / room_.diameter, room_.diameter};
  }

  /// The cells of a box that is as near to a cube as the count allows.
  CellCounts free_cells() const {
    const CellCounts grown = grow({1, 1, 1}, physics_.body_count());
    return cell_.size.x == cell_.size.y && cell_.size.y == cell_.size.z
               ? grown
               : exact_cells(physics_.body_count()).value_or(grown);
  }

  Vec3 box_for(const CellCounts& cells, double volume) const {
    const Vec3 size{length(0, cells[0]), length(1, cells[1]), length(2, cells[2])};
    Vec3 box = size * side_of(physics_.box, volume / (size.x * size.y * size.z));
    if (physics_.box.flat()) box.z = 1;
    return box;
  }

  LatticePlan plan(Vec3 box) const {
    const std::size_t count = physics_.body_count();
    LatticePlan plan{.cells = cells_in(box, count), .axes = axes_};
    plan.sites = sites(plan.cells);
    const auto [least, most] = spacing_range(box, plan.cells);
    plan.strain = most / least - 1;
    plan.fits = true;
    for (std::size_t k = 0; k < cell_.dimensions; ++k) {
      const double spacing = box[k] / length(k, plan.cells[k]);
      plan.cell_size[k] = spacing * cell_.size[k];
      const double span = static_cast<double>(plan.cells[k] - 1) + last_site_[k];
      plan.origin[k] = (box[k] - span * plan.cell_size[k]) / 2;
      plan.fits = plan.fits && (physics_.box.periodic[k] || clears(spacing));
    }
    for (const Vec3 site : cell_.basis) plan.basis.push_back(each_times(site, plan.cell_size));
    plan.fits = plan.fits && clears(nearest_ends(plan));
    plan.unstrained_size = box_for(plan.cells, box.x * box.y * box.z);
    plan.densest = physics_.packing_fraction();
    for (std::size_t k = 0; k < cell_.dimensions; ++k) plan.densest *= least / room_.diameter;
    plan.full_counts = {full_count_below(count), sites(grow({1, 1, 1}, count))};
    return plan;
  }

 private:
  std::size_t sites(const CellCounts& cells) const {
    return cell_.basis.size() * cells[0] * cells[1] * cells[2];
  }

  bool clears(double distance) const { return distance >= room_.diameter * (1 - 1e-12); }

  /// Between walls, the outer bodies are half as far from a wall as from each other.
  double length(std::size_t k, std::size_t cells) const {
    const auto count = static_cast<double>(cells);
    if (physics_.box.periodic[k]) return count * cell_.size[k];
    return (count - 1 + last_site_[k]) * cell_.size[k] + body_width_[k];
  }

  std::pair<double, double> spacing_range(Vec3 box, const CellCounts& cells) const {
    std::pair range{HUGE_VAL, 0.0};
    for (std::size_t k = 0; k < cell_.dimensions; ++k) {
      const double spacing = box[k] / length(k, cells[k]);
      range = {std::min(range.first, spacing), std::max(range.second, spacing)};
    }
    return range;
  }

  /// Adds a layer of cells where that leaves the widest spacing.
  void add_layer(Vec3 box, CellCounts& cells) const {
    std::size_t best = 0;
    for (std::size_t k = 1; k < cell_.dimensions; ++k) {
      if (box[k] / length(k, cells[k] + 1) >= box[best] / length(best, cells[best] + 1)) best = k;
    }
    ++cells[best];
  }

  CellCounts grow(Vec3 box, std::size_t count) const {
    CellCounts cells{1, 1, 1};
    while (sites(cells) < count) add_layer(box, cells);
    return cells;
  }

  std::size_t full_count_below(std::size_t count) const {
    std::size_t below = 0;
    for (CellCounts cells{1, 1, 1}; sites(cells) < count; add_layer({1, 1, 1}, cells)) {
      below = sites(cells);
    }
    return below;
  }

  /// Vacancies are better than a lattice far out of shape, so an axis that nearly has room for one
  /// more layer gets it.
  CellCounts cells_in(Vec3 box, std::size_t count) const {
    CellCounts cells = grow(box, count);
    const auto [least, most] = spacing_range(box, cells);
    if (sites(cells) == count && most < 1.1 * least) return cells;
    for (std::size_t k = 0; k < cell_.dimensions; ++k) {
      if (box[k] / least > length(k, cells[k] + 1) - 0.1 * cell_.size[k]) ++cells[k];
    }
    return cells;
  }

  /// The most compact block with just `count` sites, unless it is twice as long as it is wide.
  std::optional<CellCounts> exact_cells(std::size_t count) const {
    const CellCounts near = grow({1, 1, 1}, count);
    std::optional<CellCounts> best;
    double best_aspect = 2;
    for (std::size_t x = 1; x <= 2 * near[0]; ++x) {
      for (std::size_t y = 1; y <= 2 * near[1]; ++y) {
        const std::size_t layer = sites({x, y, 1});
        const CellCounts cells{x, y, cell_.dimensions == 3 ? count / layer : 1};
        if (sites(cells) != count) continue;
        const auto [least, most] = spacing_range({1, 1, 1}, cells);
        if (most >= best_aspect * least) continue;
        best_aspect = most / least;
        best = cells;
      }
    }
    return best;
  }

  /// The least distance between the ends of two bodies, in an endless lattice.
  double nearest_ends(const LatticePlan& plan) const {
    std::vector<Vec3> ends;
    for (std::size_t site = 0; site < plan.basis.size(); ++site) {
      for (const double side : {0.5, -0.5}) {
        ends.push_back(plan.basis[site] + axes_[site] * (side * room_.bond));
      }
    }
    double nearest = HUGE_VAL;
    for (std::size_t a = 0; a < ends.size(); ++a) {
      for (std::size_t b = 0; b < ends.size(); ++b) {
        Vec3 apart = ends[a] - ends[b];
        double next = HUGE_VAL;  // how much further the next image is, squared
        bool shifted = false;
        for (std::size_t k = 0; k < cell_.dimensions; ++k) {
          const double size = plan.cell_size[k];
          const double turns = std::round(apart[k] / size);
          apart[k] -= turns * size;
          shifted = shifted || turns != 0;
          next = std::min(next, size * (size - 2 * std::abs(apart[k])));
        }
        const bool own = a / 2 == b / 2 && !shifted;
        nearest = std::min(nearest, std::sqrt(dot(apart, apart) + (own ? next : 0)));
      }
    }
    return nearest;
  }

  const Physics& physics_;
  UnitCell cell_;
  SiteRoom room_;
  std::vector<Vec3> axes_;
  Vec3 last_site_;   ///< the largest fraction of the basis along each axis
  Vec3 body_width_;  ///< with its share of the gaps
};

}  // namespace

Vec3 lattice_box(Lattice lattice, const Physics& physics, double packing_fraction) {
  Physics unit = physics;
  unit.box.size = {1, 1, 1};
  const double volume = unit.packing_fraction() / packing_fraction;
  const LatticePattern upright(lattice, physics, false);
  const Vec3 box = upright.box_for(upright.free_cells(), volume);
  const SiteRoom room = site_room(physics);
  if (room.bond == 0 || (!room.solid && upright.plan(box).fits)) return box;
  const LatticePattern leaning(lattice, physics, true);
  const std::size_t count = physics.body_count();
  const Vec3 compact = leaning.box_for(leaning.free_cells(), volume);
  // A count that fills the upright lattice must fill this one too, however long the box gets.
  const Vec3 long_box = leaning.box_for(upright.free_cells(), volume);
  const std::size_t sites = leaning.plan(compact).sites;
  return sites > count && leaning.plan(long_box).sites < sites ? long_box : compact;
}

LatticePlan plan_lattice(Lattice lattice, const Physics& physics) {
  LatticePlan upright = LatticePattern(lattice, physics, false).plan(physics.box.size);
  if (site_room(physics).bond == 0) return upright;
  LatticePlan leaning = LatticePattern(lattice, physics, true).plan(physics.box.size);
  leaning.full_counts = upright.full_counts;
  const bool better = leaning.fits && leaning.strain < std::min(upright.strain, 1e-9);
  if (site_room(physics).solid) return leaning;
  return upright.fits && !better ? upright : leaning;
}

LatticeCell lattice_cell(Lattice lattice, const Physics& physics) {
  return LatticePattern(lattice, physics, true).cell();
}

bool fills_sites_alike(const Physics& physics) {
  const SiteRoom room = site_room(physics);
  return std::ranges::all_of(physics.species, [&](const Species& kind) {
    return kind.count == 0 ||
           (!kind.sizes && !kind.shape->is_compound() && kind.shape->hull.length == room.bond &&
            2 * kind.smallest_radius() == room.diameter);
  });
}

}  // namespace rotorgas
