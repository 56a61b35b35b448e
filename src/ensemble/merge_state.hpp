#pragma once

// Whether an ensemble needs merging. ensemble.h5 is given, as its time of modification, the time at
// which the last of its runs had changed. That says what it was made from, and yet equal ensembles
// have equal bytes.

#include <cstdint>
#include <filesystem>
#include <string>

#include "ensemble/plan.hpp"

namespace rotorgas {

/// When the last run of the plan's points changed, in nanoseconds by the file system's clock.
std::int64_t last_change(const std::filesystem::path& folder, const EnsemblePlan& plan);
void stamp_averages(const std::filesystem::path& folder, std::int64_t change);

/// The part of the plan that ensemble.h5 records.
std::string merged_plan_text(const EnsemblePlan& plan);
/// The group of ensemble.h5 that holds a point.
std::string group_of_point(std::size_t index);

/// is_merged(), under the plan that was read.
bool holds_averages(const std::filesystem::path& folder, const EnsemblePlan& plan);

}  // namespace rotorgas
