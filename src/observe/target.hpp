#pragma once

// How estimates stand against the relative errors that are wanted of them.

#include <map>
#include <string>
#include <vector>

#include "rotorgas/model/config.hpp"
#include "rotorgas/observe/estimate.hpp"

namespace rotorgas {

using WantedErrors = std::map<std::string, double>;

/// An estimate's path as a config spells it, with dots.
std::string target_name(std::string path);

std::vector<TargetResult> target_results(const WantedErrors& wanted, const Estimates& estimates);

/// Whether a longer run could lower the error of the estimate at `path`, or give it a value.
bool gains_from_length(const Config& config, const std::string& path, const Estimate& estimate);

/// Why the target is not met. `after` ends the sentence, as in "after 10 replicas".
std::string shortfall_text(const TargetResult& result, const Estimates& estimates,
                           const std::string& after);

/// The results of `run.target` at `time`. Each value that falls short gets a warning.
std::vector<TargetResult> judge_run_target(const Config& config, double time, Estimates& estimates);

/// "compressibility ±0.31% for 0.1%", for each result.
std::string progress_text(const std::vector<TargetResult>& results);

}  // namespace rotorgas
