#pragma once

#include <array>
#include <cstddef>
#include <span>
#include <vector>

#include "model/axes.hpp"
#include "rotorgas/model/physics.hpp"

namespace rotorgas {

inline constexpr std::size_t most_cluster_spheres = 256;

/// By rows.
using InertiaTensor = std::array<Vec3, 3>;

double total_mass(std::span<const Site> sites);

/// The tensor of the spheres' centres about the origin, added to `own`.
InertiaTensor tensor_of_centres(std::span<const Site> sites, InertiaTensor own = {});

/// Spheres joined rigidly, with all that follows from them.
struct Cluster {
  /// `inertia` is empty, a tensor by rows, or if `flat` the moment about z. A flat cluster's
  /// spheres are discs, and its roll axis is z.
  Cluster(std::vector<Site> spheres, bool solid, std::span<const double> inertia,
          bool flat = false);

  /// The rotation from the species' frame to the world, of a body with these axes.
  Quaternion orientation(const Axes& axes) const;

  std::vector<Site> given;  ///< in the species' frame
  std::vector<Site> sites;  ///< in the body's own frame
  Axes principal;           ///< the body's own axes, in the species' frame
  Vec3 moments;             ///< about them; those of a top fall from x to z
  double mass = 0;
  double volume = 0;
  double reach = 0;
  double longest_arm = 0;  ///< from the centre of mass to a sphere's centre
  Vec3 levers;             ///< likewise from each axis
  double length = 0;       ///< its greatest extent
  /// How far its spheres lie from its axis, over the furthest that one is from the centre of mass.
  double bend = 0;
  bool top = false;        ///< its spheres, or its inertia, are not symmetric about the axis
  int smooth_freedom = 0;  ///< the components of spin that smooth impacts can change
  /// The fewest and shortest links that join all spheres, for programs that draw or unwrap them.
  std::vector<std::array<int, 2>> bonds;
};

/// The pairs of ends that are drawn joined.
std::vector<std::array<int, 2>> bonds_of(const Species& species);

/// The moments of a uniform solid capsule, or of a flat one.
Vec3 capsule_moments(const Species& capsule);

/// The volume of the union of some spheres, exact to rounding.
double union_volume(std::span<const Site> spheres);
/// The same for discs in the plane z = 0.
double union_area(std::span<const Site> discs);

}  // namespace rotorgas
