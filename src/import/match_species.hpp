#pragma once

// From a file's molecules to species and bodies, in four steps that have a source file each.

#include <optional>
#include <string>
#include <vector>

#include "import/body_sizes.hpp"
#include "import/molecules.hpp"

namespace rotorgas {

/// The molecules of one species.
struct SpeciesGroup {
  std::string name;
  std::vector<Molecule*> molecules;
  const PartSpecies* stated = nullptr;  ///< what the config says of it, if anything
  const Species* own = nullptr;         ///< what it was in the run that we exported
  Vec3 axis{0, 0, 1};                   ///< of a rod that is one particle, in that one's frame
};

/// A molecule is of the config's species that its types name; else of the only one that suits it;
/// else of a new one. Two kinds of molecule never become one species by a guess.
std::vector<SpeciesGroup> match_species(const Snapshot& snapshot, std::vector<Molecule>& molecules,
                                        const StatedGas& stated, const std::optional<Physics>& own,
                                        const Diagnostics& diagnostics);

/// If the molecules of a group differ in size, gives each its scale, and its particles the sizes
/// and masses that they would have at a scale of 1. Refuses masses that follow no rule.
std::optional<MassRule> divide_out_sizes(Snapshot& snapshot, SpeciesGroup& group, bool flat,
                                         const Diagnostics& diagnostics);

/// The species that a group of molecules describes. Puts their ends in that species' order, and
/// refuses molecules that are not of one shape.
PartSpecies molecule_species(const Snapshot& snapshot, SpeciesGroup& group, bool flat,
                             Diagnostics& diagnostics);

/// Rigid bodies of the species in `physics`, from the places and velocities of their particles.
/// `shear_rate` is the one that those were under. With `fit`, a molecule may be out of shape.
GivenBodies snapshot_bodies(const Snapshot& snapshot, const std::vector<SpeciesGroup>& groups,
                            const Physics& physics, double shear_rate, bool fit,
                            Diagnostics& diagnostics);

}  // namespace rotorgas
