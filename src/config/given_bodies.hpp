#pragma once

// Bodies that the user gives: by hand, in a table, or as the last frame of a simulation.

#include <vector>

#include "import/start_file.hpp"
#include "input/diagnostics.hpp"
#include "rotorgas/model/config.hpp"

namespace rotorgas {

/// In a start from an ensemble, replaces the bodies by those of `initial.from_replica`.
void load_replica_bodies(Config& config);

/// The bodies species by species, with unit axes and wrapped into the box. Any that overlap or lie
/// in a wall go to `diagnostics`, unless they are to `fit` and can be pushed apart, or do so by no
/// more than their file's rounding.
std::vector<Body> checked_bodies(GivenBodies given, const Physics& physics,
                                 Diagnostics& diagnostics, bool fit = false);

}  // namespace rotorgas
