#pragma once

#include <filesystem>
#include <string>

#include "rotorgas/config/config.hpp"

namespace rotorgas {

/// What one run takes, roughly. It follows from the config alone, so every machine agrees on it.
struct Cost {
  double impacts = 0;  ///< between bodies and on walls, and the thermostat's kicks
  double seconds = 0;  ///< on one core of today
  double frames = 0;
  double samples = 0;
  double memory = 0;  ///< bytes, at the peak
  double disk = 0;    ///< bytes, in the finished file
  std::string doubt;  ///< why `impacts` and `seconds` may be far off; empty if they should not be
};

Cost estimate_cost(const Config& config);
/// The estimated impacts between bodies in a unit of time, in the whole gas as it starts.
double starting_impact_rate(const Config& config);

/// The bytes of memory that this process may use: the machine's, or less under a limit.
double usable_memory();

/// How many of the `cores` in sight this process may keep busy: fewer under a container's CPU quota
/// or in a Slurm job.
int usable_threads(int cores);

/// Throws InputError if `cost.memory` exceeds usable_memory(), or `cost.disk` the free space in
/// `folder`, which need not exist yet.
void require_resources(const Cost& cost, const std::filesystem::path& folder);

/// A number of bytes for people, such as "1.5 GB".
std::string bytes_text(double bytes);

}  // namespace rotorgas
