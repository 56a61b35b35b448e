#pragma once

// From a file's loose particles to the ends of bodies.

#include <cstddef>
#include <string>
#include <vector>

#include "import/snapshot.hpp"
#include "input/diagnostics.hpp"

namespace rotorgas {

/// The particles of one body.
struct Molecule {
  std::vector<const Atom*> ends;  ///< in the end, in the order of the species' own
  const Atom* central = nullptr;  ///< among `ends` only if it is one of the body's spheres too
  std::size_t index = 0;          ///< among all molecules
  double scale = 1;  ///< its particles have their places at this scale, and all else at that of 1

  bool is_lone() const { return ends.size() == 1 && central == nullptr; }
  /// For messages: "particle 7", or "the molecule of particle 7".
  std::string name() const;
  [[noreturn]] void refuse(const Diagnostics& diagnostics, const std::string& message) const;
};

/// Joins particles by their bonds and molecule ids, in the order of their first particles.
std::vector<Molecule> find_molecules(const Snapshot& snapshot, const StatedGas& stated);

/// The most telling name of a particle's type; empty if the file has no types.
std::string type_name(const Snapshot& snapshot, const Atom& atom);

/// How many of the radii and masses of `sites` the file contradicts. Those that are 0 are unknown.
int mismatches(const Molecule& molecule, const std::vector<Site>& sites, bool reversed = false);
/// A species' spheres, with 0 for each radius and mass that has no source.
std::vector<Site> known_sites(const PartSpecies& species);

}  // namespace rotorgas
