#pragma once

// Where a molecule's particles are, each from the other, in a periodic box that may lean.

#include <functional>
#include <vector>

#include "import/molecules.hpp"
#include "model/axes.hpp"

namespace rotorgas {

/// From one particle to another, by their images or to the nearest image, whichever is `expected`
/// long. A long bond need not lead to the nearest image.
Vec3 arm_between(const Snapshot& snapshot, const Atom& from, const Atom& to, double expected);

/// Unit vectors at right angles: x along `along`, and y towards `aside`.
Axes triad(Vec3 along, Vec3 aside);

/// Some spheres, and the three of them that settle a body's orientation.
struct SiteFrame {
  /// Spheres lie on a line if none is further from it than `straight` times its length.
  explicit SiteFrame(std::vector<Site> spheres, double straight = 1e-6);

  Vec3 arm(std::size_t e) const { return sites[e].position - sites[0].position; }
  Axes axes() const { return triad(arm(far), arm(aside)); }

  std::vector<Site> sites;
  std::size_t far = 0;    ///< the furthest from the first; 0 if there is no other
  std::size_t aside = 0;  ///< the furthest from the line through those two; 0 if all lie on it
};

/// For each of the `wanted` spheres, which of the `found` lies as it does among the rest and
/// `suits` it. The order is kept where it can be. Empty if there is no such match.
std::vector<std::size_t> matching_order(const std::vector<Vec3>& found,
                                        const std::vector<Site>& wanted,
                                        const std::function<bool(std::size_t, std::size_t)>& suits);

/// The mean place of each end of some like molecules: in the frame of their central particles, or
/// else in one that their own spheres give. 0.99999 is 1 if they differ by more.
std::vector<Vec3> mean_places(const Snapshot& snapshot, const std::vector<Molecule*>& molecules,
                              bool flat);

}  // namespace rotorgas
