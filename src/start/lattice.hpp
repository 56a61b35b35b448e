#pragma once

// Crystals. A lattice is a block of rectangular cells, with one body on each site.

#include <array>
#include <cstddef>
#include <vector>

#include "rotorgas/model/config.hpp"

namespace rotorgas {

class Obstacles;

/// How a lattice fills a box. It follows from the box and the species alone, so a resolved config,
/// which has a size in place of a packing fraction, gives the same one.
struct LatticePlan {
  std::array<std::size_t, 3> cells{1, 1, 1};
  std::size_t sites = 0;
  Vec3 cell_size;
  Vec3 origin;              ///< of the first cell
  std::vector<Vec3> basis;  ///< the sites of a cell, from its corner
  std::vector<Vec3> axes;   ///< of the body on each of those
  double strain = 0;        ///< how much more one axis is stretched than another, as a fraction
  Vec3 unstrained_size;     ///< a box of the same volume that these cells suit
  bool fits = false;        ///< whether the largest body could stand on every site
  double densest = 0;       ///< the packing fraction up to which they surely do
  /// The nearest counts, below and above, that leave no vacancy; 0 if there is none below.
  std::array<std::size_t, 2> full_counts{};
};

/// The size of a box that has the lattice's proportions and this packing fraction.
Vec3 lattice_box(Lattice lattice, const Physics& physics, double packing_fraction);

LatticePlan plan_lattice(Lattice lattice, const Physics& physics);

/// Whether the bodies are so alike that a plan which does not fit is sure to overlap.
bool fills_sites_alike(const Physics& physics);

/// Bodies on the sites, with vacancies spread evenly and species mixed at random.
std::vector<Body> lattice_bodies(const LatticePlan& plan, const Physics& physics);

/// One cell of an endless lattice on which bodies lean as they do in close packing. Its lengths are
/// in spacings.
struct LatticeCell {
  Vec3 size;
  std::vector<Vec3> basis;  ///< in fractions of the size
  std::vector<Vec3> axes;
  double bond = 0;      ///< the length of the room that a site has, between its round ends
  double diameter = 0;  ///< the spacing at which the largest bodies touch
};

LatticeCell lattice_cell(Lattice lattice, const Physics& physics);

/// Bodies on as many of `sites` as they need, with the vacancies spread evenly along that list.
std::vector<Body> bodies_on_sites(const Physics& physics, const std::vector<Body>& sites);

/// Bodies on a lattice that is cut to a round container, and around any obstacles. Unless they
/// `may_overlap`, it throws InputError if there are too few sites.
std::vector<Body> cut_lattice_bodies(Lattice lattice, const Physics& physics,
                                     const Obstacles* obstacles, bool may_overlap);

}  // namespace rotorgas
