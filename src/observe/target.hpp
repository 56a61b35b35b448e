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

/// target_results(), with a warning on each value that falls short. `after` ends its text, as in
/// "after 10 replicas".
std::vector<TargetResult> judge_target(const WantedErrors& wanted, Estimates& estimates,
                                       const std::string& after, std::int64_t replicas = 0);
/// A sentence for each result that is not met. `at` follows its name.
std::vector<std::string> shortfalls(const std::vector<TargetResult>& results,
                                    const Estimates& estimates, const std::string& after,
                                    const std::string& at = {});
/// The `after` of a single run.
std::string at_time(double time);

/// "compressibility ±0.31% for 0.1%", for each result.
std::string progress_text(const std::vector<TargetResult>& results);

}  // namespace rotorgas
