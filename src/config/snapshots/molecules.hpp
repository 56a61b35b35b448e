#pragma once

// From another program's loose particles to the ends of bodies.

#include <cstddef>
#include <string>
#include <vector>

#include "config/snapshots/snapshot.hpp"
#include "input/diagnostics.hpp"
#include "rotorgas/model/physics.hpp"

namespace rotorgas {

/// The particles of one body.
struct Molecule {
  std::vector<const Atom*> ends;  ///< in the order of the species' own
  std::size_t species = 0;

  /// For messages: "particle 7", or "the molecule of particle 7".
  std::string name() const;
};

/// Joins particles by their bonds and molecule ids, and finds each body's species. Throws
/// InputError, through `diagnostics`, where that is in doubt.
std::vector<Molecule> find_molecules(const Snapshot& snapshot, const std::vector<Species>& species,
                                     Diagnostics& diagnostics);

}  // namespace rotorgas
