#pragma once

#include <string>

#include "rotorgas/model/config.hpp"

namespace rotorgas {

/// What one run takes, roughly. It follows from the config alone, so every machine agrees on it.
struct Cost {
  double impacts = 0;  ///< between bodies and on walls, and the thermostat's kicks
  double seconds = 0;  ///< on one core of today
  double frames = 0;
  double samples = 0;
  double memory = 0;   ///< bytes, at the peak, with the program's own
  double disk = 0;     ///< bytes, in the finished file
  std::string doubt;   ///< why `impacts` and `seconds` may be far off; empty if they should not be
  double closing = 0;  ///< those of the `seconds` that come after the last impact
};

Cost estimate_cost(const Config& config);

}  // namespace rotorgas
