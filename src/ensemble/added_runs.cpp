#include "ensemble/added_runs.hpp"

#include <algorithm>
#include <cmath>
#include <utility>

#include "config/target.hpp"
#include "ensemble/stages.hpp"

namespace rotorgas {
namespace {

std::string absent_estimate(const PointResults& point) {
  for (const TargetResult& result : point.targets) {
    if (point.estimates.contains(result.path)) continue;
    return absent_estimate_text(point.config.target.contains(result.path) ? "run" : "ensemble",
                                result.path, "the runs" + at_point(point) + " have",
                                point.estimates);
  }
  return {};
}

double greatest_excess(const std::vector<TargetResult>& results) {
  double excess = 0;
  for (const TargetResult& result : results) {
    excess = std::max(excess, result.reached.value_or(HUGE_VAL) / result.wanted);
  }
  return excess;
}

}  // namespace

// Shards that begin at different lengths deal the first replicas differently. So where the length
// is to be found, those are given out here too if they are still missing.
AddedRuns::AddedRuns(EnsemblePlan& plan, const std::filesystem::path& folder,
                     std::vector<double>& seconds, Shard shard)
    : plan_(plan), folder_(folder), seconds_(seconds), shard_(shard) {
  for (const SweepPoint& point : plan.points) {
    points_.push_back({finds_length(point.config) ? 0 : plan.replicas,
                       target_of(plan, point.config).errors.empty()});
  }
}

void AddedRuns::set_length(std::size_t p, double time) {
  double& own = plan_.points[p].config.time;
  if (time <= own) return;
  seconds_[p] *= time / std::exchange(own, time);
  points_[p].stage = 0;
}

PointResults AddedRuns::follow_stages(std::size_t p, const storage::FileStore& files) {
  for (const SweepPoint& point = plan_.points[p];;) {
    PointResults found =
        average_stages(folder_, plan_, point, std::max(points_[p].stage, plan_.replicas), files);
    if (found.replicas > 0 && greatest_excess(found.targets) >= greatest_excess(furthest_)) {
      furthest_ = found.targets;
    }
    const std::optional<double> length = next_length(plan_, found);
    if (!length) return found;
    set_length(p, lengthen_runs(folder_, point.id, *length));
  }
}

std::deque<RunIndex> AddedRuns::next(const storage::FileStore& files, int threads) {
  constexpr double seconds_in_a_queue = 60;
  std::deque<RunIndex> runs;
  std::vector<RunIndex> of_others;
  double others_seconds = 0;
  furthest_.clear();
  if (shard_.count > 1 && std::ranges::any_of(plan_.points, finds_length, &SweepPoint::config)) {
    const EnsemblePlan stored = read_plan(folder_);
    for (std::size_t p = 0; p < std::min(points_.size(), stored.points.size()); ++p) {
      if (stored.points[p].id == plan_.points[p].id) set_length(p, stored.points[p].config.time);
    }
  }
  for (std::size_t p = 0; p < points_.size(); ++p) {
    Point& point = points_[p];
    if (point.settled) continue;
    const PointResults found = follow_stages(p, files);
    const std::size_t stage = planned_replicas(found);
    point.settled = found.replicas == stage;
    if (point.settled && fault_.empty()) fault_ = absent_estimate(found);
    const auto is_own = [&](std::size_t k) { return (k + p) % shard_.count == shard_.index; };
    for (std::size_t k = point.stage; k < stage; ++k) {
      const bool due = k >= plan_.replicas || std::ranges::binary_search(found.missing, k);
      if (due && is_own(k)) runs.push_back({p, k});
    }
    point.deferred = 0;
    for (const std::size_t k : found.missing) {
      if ((k < plan_.replicas && !finds_length(found.config)) || is_own(k)) continue;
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
