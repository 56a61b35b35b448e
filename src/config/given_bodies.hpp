#pragma once

// Bodies that the user gives: by hand, in a table, or as the last frame of a simulation.

#include "import/start_file.hpp"
#include "input/diagnostics.hpp"
#include "rotorgas/model/config.hpp"

namespace rotorgas {

/// `v` at length 1, or nothing if it is zero. A unit vector keeps its bits, so that a resolved
/// config reads back exactly.
std::optional<Vec3> unit_vector(Vec3 v);

/// Gives them the scales that their species have, which must have counted them.
void take_scales(const Physics& physics, GivenBodies& given);

/// Makes them the config's start: species by species, with unit axes and wrapped into the box. Any
/// that overlap or lie in a wall go to `diagnostics`, unless initial.fit can push them apart, or
/// they do so by no more than their file's rounding.
void take_checked_bodies(GivenBodies given, Diagnostics& diagnostics, Config& config);

}  // namespace rotorgas
