#include "ensemble/added_runs.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "config/target.hpp"
#include "ensemble/stages.hpp"
#include "input/text.hpp"

namespace rotorgas {
namespace {

std::string absent_estimate(const PointResults& point) {
  const auto absent = [](const TargetResult& result) { return !result.reached; };
  const auto found = std::ranges::find_if(point.targets, absent);
  if (found == point.targets.end()) return {};
  std::vector<std::string> known;
  known.reserve(point.estimates.size());
  for (const auto& entry : point.estimates) known.push_back(target_name(entry.first));
  return fmt::format("ensemble.target.{}: the runs{}{} have no such estimate; {}",
                     target_name(found->path), point.parameters.empty() ? "" : " at ",
                     parameters_text(point.parameters),
                     suggestion(target_name(found->path), known));
}

}  // namespace

AddedRuns::AddedRuns(const EnsemblePlan& plan, const std::filesystem::path& folder,
                     const std::vector<double>& seconds, Shard shard)
    : plan_(plan),
      folder_(folder),
      seconds_(seconds),
      shard_(shard),
      points_(plan.points.size(), {plan.replicas, plan.target.errors.empty()}) {}

std::deque<RunIndex> AddedRuns::next(const storage::FileStore& files, int threads) {
  constexpr double seconds_in_a_queue = 60;
  std::deque<RunIndex> runs;
  std::vector<RunIndex> of_others;
  double others_seconds = 0;
  for (std::size_t p = 0; p < points_.size(); ++p) {
    Point& point = points_[p];
    if (point.settled) continue;
    const PointResults found = average_stages(folder_, plan_, plan_.points[p], point.stage, files);
    const std::size_t stage = planned_replicas(found);
    point.settled = found.replicas == stage;
    if (point.settled && fault_.empty()) fault_ = absent_estimate(found);
    const auto is_own = [&](std::size_t k) { return (k + p) % shard_.count == shard_.index; };
    for (std::size_t k = point.stage; k < stage; ++k) {
      if (is_own(k)) runs.push_back({p, k});
    }
    point.deferred = 0;
    for (const std::size_t k : found.missing) {
      if (k < plan_.replicas || is_own(k)) continue;
      ++point.deferred;
      if (k < point.stage) continue;
      of_others.push_back({p, k});
      others_seconds += seconds_[p];
    }
    point.stage = stage;
  }
  if (others_seconds <= seconds_in_a_queue * threads) {
    runs.insert(runs.end(), of_others.begin(), of_others.end());
  }
  std::ranges::stable_sort(runs, std::greater{}, [&](RunIndex run) { return seconds_[run.point]; });
  return runs;
}

std::size_t AddedRuns::deferred() const {
  std::size_t count = 0;
  for (const Point& point : points_) count += point.deferred;
  return count;
}

void AddedRuns::require_estimates() const {
  if (!fault_.empty()) throw InputError(fault_);
}

}  // namespace rotorgas
