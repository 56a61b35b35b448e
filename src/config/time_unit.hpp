#pragma once

#include "input/section.hpp"
#include "rotorgas/model/config.hpp"

namespace rotorgas {

/// Turns the times of a config that counts mean free times into the user's own units.
void apply_time_unit(const Section& run, Config& config);

/// Gives such a config the times that it would have had with another estimate of the `unit`.
void change_time_unit(Config& config, double unit);

}  // namespace rotorgas
