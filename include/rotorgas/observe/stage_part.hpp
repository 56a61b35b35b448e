#pragma once

#include <vector>

#include "rotorgas/model/config.hpp"
#include "rotorgas/observe/estimate.hpp"

namespace rotorgas {

/// What was found in one stage of a run, or of an ensemble's point. Times are on the one clock.
struct StagePart {
  Config config;  ///< of the stage as a run of its own, with its box as it ended
  double start = 0;
  double time = 0;           ///< its length
  double equilibration = 0;  ///< where its averages begin
  Estimates estimates;
};

/// The stages that have begun, from `estimates` that have theirs under "stages/K/".
std::vector<StagePart> stage_parts(const Config& config, const Estimates& estimates);

}  // namespace rotorgas
