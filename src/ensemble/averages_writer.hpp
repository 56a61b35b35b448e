#pragma once

#include <filesystem>
#include <functional>

#include "ensemble/current_averages.hpp"
#include "ensemble/merge.hpp"

namespace rotorgas {

/// Adds one of the plan's points to the `counts` of a merge.
void count_point(const EnsemblePlan& plan, const PointResults& point, EnsembleProgress& counts);

/// Writes ensemble.h5, whose lock the caller holds. If `stop` says so, it leaves the file so far in
/// the cache, and goes on with that when it is next given the same averages.
Merge write_averages(const std::filesystem::path& folder, const EnsemblePlan& plan,
                     const FolderAverages& current, const std::function<bool()>& stop);

}  // namespace rotorgas
