#pragma once

// Under a target, a point gets its replicas in stages. How many the next stage has follows from the
// averages of all replicas so far, once every one of them is finished. So the count is a function
// of the config, which each shard and each reader works out alike, and it is stored nowhere.
//
// A whole stage may instead call for longer runs. Its averages cannot be had again once those are
// extended, so the new length goes into the plan, and the stages start again from the first.

#include <optional>
#include <string>
#include <vector>

#include "ensemble/plan.hpp"
#include "ensemble/point_runs.hpp"
#include "rotorgas/ensemble/results.hpp"

namespace rotorgas {

/// Whether a target decides how long the runs of a point are.
inline bool finds_length(const Config& config) { return config.max_time > 0; }

/// The plan's target, with the point's own `run.target`.
Target target_of(const EnsemblePlan& plan, const Config& config);

/// The length that a point's runs are to have next, if these averages are of a whole stage that
/// calls for longer ones.
std::optional<double> next_length(const EnsemblePlan& plan, const PointResults& stage);

/// About how many replicas the stages end with, if they begin with so many `replicas`, and `needed`
/// would just reach the target.
double foreseen_replicas(double replicas, double needed);

/// The averages of the last stage that the finished runs call for, starting from the one that has
/// `replicas`.
PointResults average_stages(const EnsemblePlan& plan, const PointRuns& runs, std::size_t replicas);

/// Sets the point's `targets`, and gives a warning to each value that falls short.
void judge_targets(const EnsemblePlan& plan, PointResults& point);

/// Those that were averaged, the missing and the failed.
inline std::size_t planned_replicas(const PointResults& point) {
  return point.replicas + point.missing.size() + point.failed.size();
}

/// A sentence for each target that the point has not met.
std::vector<std::string> unmet_targets(const PointResults& point);

/// Averages the finished ones among a point's `replicas`. They are read in parallel and added in
/// order of number, so the result depends on no thread or shard, and memory on no count.
PointResults average_point(const PointRuns& runs, std::size_t replicas, const TimeSpan& span = {});

}  // namespace rotorgas
