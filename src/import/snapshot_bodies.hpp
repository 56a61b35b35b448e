#pragma once

#include "import/match_species.hpp"

namespace rotorgas {

/// Rigid bodies of the species in `physics`, from the places and velocities of their particles.
/// `shear_rate` is the one that those were under. With `fit`, a molecule may be out of shape.
GivenBodies snapshot_bodies(const Snapshot& snapshot, const std::vector<SpeciesGroup>& groups,
                            const Physics& physics, double shear_rate, bool fit,
                            Diagnostics& diagnostics);

}  // namespace rotorgas
