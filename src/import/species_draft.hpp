#pragma once

// From the spheres and the inertia that a file gives a body to a species.

#include <optional>
#include <string>
#include <vector>

#include "import/start_file.hpp"
#include "model/shapes/inertia.hpp"

namespace rotorgas {

/// Whether two radii, masses or moments are the same, to the digits that files keep.
bool about_equal(double a, double b);

/// Whether a file's radius or mass is not a species' own. Either may be 0, for unknown.
bool contradicts(double given, double own);

struct SpeciesDraft {
  std::string shape = Design{}.kind;
  std::vector<Site> sites;  ///< a radius or mass of 0 is unknown
  bool has_places = true;   ///< if not, they are the config's
  /// About the centre of mass, and in the frame of `sites`.
  std::optional<InertiaTensor> inertia;
  bool point_masses = false;
};

/// A body that the file gives as one particle of a radius and a mass, either of which may be 0. Any
/// other shape than a sphere is the config's, and lies along `axis`.
SpeciesDraft lone_draft(double radius, double mass, const PartSpecies* stated,
                        Vec3 axis = {0, 0, 1});

/// Scales the masses to `total`, and then changes them as little as puts their centre at the
/// origin. Where no positive masses can, they become unknown.
void share_mass(std::vector<Site>& sites, double total);

/// Nothing if the inertia has not the symmetry of the shape.
std::optional<PartSpecies> drafted_species(const std::string& name, SpeciesDraft draft,
                                           const PartSpecies* stated, bool flat);

/// One of our own species, as far as it can be of the shape that the config states.
PartSpecies own_species(const Species& own, const PartSpecies* stated, bool flat);

}  // namespace rotorgas
