#include "ensemble/added_runs.hpp"

#include <algorithm>
#include <cmath>

#include "config/target.hpp"
#include "ensemble/current_averages.hpp"
#include "ensemble/point_cost.hpp"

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
                       target_of(plan, point.config).errors.empty(),
                       expected_replicas(plan, point)});
  }
}

void AddedRuns::lengthen(std::size_t p, const SweepPoint& stored) {
  if (stored.config.time <= plan_.points[p].config.time) return;
  plan_.points[p].config.time = stored.config.time;
  plan_.points[p].largest_batch = stored.largest_batch;
  seconds_[p] = replica_seconds(plan_.points[p].config);
  points_[p].stage = 0;
}

PointResults AddedRuns::follow_stages(std::size_t p, const storage::FileStore& files) {
  for (const SweepPoint& point = plan_.points[p];;) {
    PointResults found = CurrentAverages(folder_, plan_, point, files).update(false, planned(p));
    if (found.replicas > 0 && greatest_excess(found.targets) >= greatest_excess(furthest_)) {
      furthest_ = found.targets;
    }
    const std::optional<double> length = next_length(plan_, found);
    if (!length) return found;
    lengthen(p, lengthen_runs(folder_, point.id, *length));
  }
}

std::deque<Task> AddedRuns::next(const storage::FileStore& files, int threads) {
  constexpr double seconds_in_a_queue = 60;
  std::deque<Task> runs;
  std::vector<Task> of_others;
  double others_seconds = 0;
  furthest_.clear();
  if (shard_.count > 1 && std::ranges::any_of(plan_.points, finds_length, &SweepPoint::config)) {
    const EnsemblePlan stored = read_plan(folder_);
    for (std::size_t p = 0; p < std::min(points_.size(), stored.points.size()); ++p) {
      if (stored.points[p].id == plan_.points[p].id) lengthen(p, stored.points[p]);
    }
  }
  for (std::size_t p = 0; p < points_.size(); ++p) {
    Point& point = points_[p];
    if (point.settled) continue;
    const PointResults found = follow_stages(p, files);
    const std::size_t stage = planned_replicas(found);
    point.settled = found.replicas == stage;
    point.expected = expected_replicas(plan_, plan_.points[p], found);
    if (point.settled && fault_.empty()) fault_ = absent_estimate(found);
    point.deferred = 0;
    for (std::size_t k = 0; k < stage;) {
      const std::size_t given = std::min(point.stage, stage);
      const Task task = task_at(plan_, p, k,
                                k < given            ? given
                                : k < plan_.replicas ? plan_.replicas
                                                     : stage);
      const auto missing =
          static_cast<std::size_t>(std::ranges::lower_bound(found.missing, task.replicas.end) -
                                   std::ranges::lower_bound(found.missing, k));
      const std::size_t number = task.is_packed ? k / batch_of(plan_.points[p], k).size() : k;
      if ((number + p) % shard_.count == shard_.index) {
        if (k >= given && (k >= plan_.replicas || missing > 0)) runs.push_back(task);
      } else if (missing > 0 && (k >= plan_.replicas || finds_length(found.config))) {
        if (k >= given || !point.took_all) point.deferred += missing;
        if (k >= given) {
          of_others.push_back(task);
          others_seconds += seconds_[p] * static_cast<double>(missing);
        }
      }
      k = task.replicas.end;
    }
    point.stage = stage;
  }
  const bool takes_all = others_seconds <= seconds_in_a_queue * threads;
  for (const Task& task : of_others) points_[task.point].took_all = takes_all;
  if (takes_all) runs.insert(runs.end(), of_others.begin(), of_others.end());
  std::ranges::stable_sort(runs, std::greater{}, [&](Task run) { return seconds_[run.point]; });
  return runs;
}

double AddedRuns::seconds_to_come() const {
  double seconds = 0;
  for (std::size_t p = 0; p < points_.size(); ++p) {
    if (points_[p].settled) continue;
    seconds += seconds_[p] * std::max(points_[p].expected - static_cast<double>(planned(p)), 0.0);
  }
  return seconds / static_cast<double>(shard_.count);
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
