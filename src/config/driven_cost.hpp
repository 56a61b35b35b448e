#pragma once

#include "rotorgas/model/config.hpp"

namespace rotorgas {

/// About how many events a run has under gravity or a drive. `thin_rate` is that of the impacts
/// between bodies in a uniform gas at kT = 1, leaving out crowding.
double driven_events(const Config& config, double thin_rate);

}  // namespace rotorgas
