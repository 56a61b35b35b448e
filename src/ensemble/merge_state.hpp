#pragma once

// Whether an ensemble needs merging. ensemble.h5 is given, as its time of modification, the time at
// which the last of its runs had changed. That says what it was made from, and yet equal ensembles
// have equal bytes.

#include <cstdint>
#include <filesystem>
#include <string>
#include <vector>

#include "ensemble/plan.hpp"

namespace rotorgas {

/// When the last run of the plan's points changed, in nanoseconds by the file system's clock.
std::int64_t last_change(const std::filesystem::path& folder, const EnsemblePlan& plan);
void stamp_averages(const std::filesystem::path& folder, std::int64_t change);

/// What ensemble.h5 records of the plan, if it has these `points`.
std::string merged_plan_text(const EnsemblePlan& plan, std::vector<SweepPoint> points);

/// is_merged(), under the plan that was read.
bool holds_averages(const std::filesystem::path& folder, const EnsemblePlan& plan);

}  // namespace rotorgas
