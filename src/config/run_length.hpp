#pragma once

// How long a run is, where a target decides that.

#include "config/reading.hpp"

namespace rotorgas {

/// The time beyond which the run cannot go.
inline double latest_end(const Config& config) {
  return config.target.empty() ? config.time : config.max_time;
}

/// `time`, or about how long the run will take to meet its target.
double expected_time(const Config& config);

/// Fills in the times and intervals that the config leaves out. `wanted` is the target that decides
/// how long the run is, or those of an ensemble; it is empty if `run.time` does.
void choose_times(const Section& run, const Section& output, Use use,
                  const std::map<std::string, double>& wanted, Config& config);

}  // namespace rotorgas
