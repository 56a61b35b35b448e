#pragma once

// How long a run is, where a target or the mean free time decides that.

#include "config/reading.hpp"
#include "cost/run_size.hpp"

namespace rotorgas {

/// The time beyond which the run cannot go.
inline double latest_end(const Config& config) {
  return config.target.empty() ? config.time : config.max_time;
}

/// Fills in the times and intervals that the config leaves out. `wanted` is the target that decides
/// how long the run is, or those of an ensemble; it is empty if `run.time` does.
void choose_times(const Section& run, const Section& output, Use use,
                  const std::map<std::string, double>& wanted, Config& config);

/// Turns the times of a config that counts mean free times into the user's own units.
void apply_time_unit(const Section& run, Config& config);

/// Gives such a config the times that it would have had with another estimate of the `unit`.
void change_time_unit(Config& config, double unit);

}  // namespace rotorgas
