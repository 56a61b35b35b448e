#include "ensemble/stages.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>

#include "observe/target.hpp"

namespace rotorgas {
namespace {

/// Where it is free to, a target takes longer runs rather than more replicas than this.
constexpr double most_wanted_replicas = 200;
/// Or than replicas that spend more of their time on settling.
constexpr double most_wasted_share = 0.3;

std::string after_replicas(const PointResults& point) {
  return point.replicas < planned_replicas(point)
             ? "while runs are missing"
             : fmt::format("after {} replicas", point.replicas);
}

// To stop as soon as the error is under the target would favour samples whose spread is small by
// chance. So the error must be under it by its own uncertainty, and each stage aims further still:
// then nearly every point stops where it was meant to, whatever that stage's spread.
/// By how much the replicas must grow for this result, whose error comes from so many `batches`; 1
/// if it is met, or has no value.
double wanted_growth(const TargetResult& result, double batches) {
  // A few replicas pool their own errors, which are worth some twenty more.
  const double uncertainty = 1 / std::sqrt(2 * std::max(batches - 1, 20.0));
  const double excess = result.reached.value_or(0) / result.wanted;
  if (excess * (1 + uncertainty) <= 1) return 1;
  const double aim = excess * (1 + 3 * uncertainty);
  return std::max(aim * aim, 1.25);
}

bool lacks_an_estimate(const Target& target, const PointResults& stage) {
  return std::ranges::any_of(
      target.errors, [&](const auto& entry) { return !stage.estimates.contains(entry.first); });
}

/// The replicas that a point is to have, given the averages over a whole stage. It is the same
/// number again if that stage is the last at its length.
std::size_t next_stage(const EnsemblePlan& plan, const SweepPoint& point,
                       const PointResults& stage) {
  const Target target = target_of(plan, stage.config);
  if (lacks_an_estimate(target, stage) || next_length(plan, stage)) return stage.replicas;
  const double batches = effective_batches(point, stage.replicas);
  double growth = 1;
  for (const TargetResult& result : target_results(target.errors, stage.estimates)) {
    growth = std::max(growth, std::min(wanted_growth(result, batches), 4.0));
  }
  if (growth == 1) return stage.replicas;
  const auto wanted =
      static_cast<std::size_t>(std::ceil(static_cast<double>(stage.replicas) * growth));
  // A stage that ended within a batch could not be averaged again once that is whole.
  return std::max(stage.replicas, std::min(batch_of(point, wanted - 1).end, target.max_replicas));
}

}  // namespace

Target target_of(const EnsemblePlan& plan, const Config& config) {
  Target target = plan.target;
  target.errors.insert(config.target.begin(), config.target.end());
  target.max_replicas = std::max(target.max_replicas, plan.replicas);
  return target;
}

std::optional<double> next_length(const EnsemblePlan& plan, const PointResults& stage) {
  const Config& config = stage.config;
  const Target target = target_of(plan, config);
  if (config.time >= config.max_time || stage.replicas < planned_replicas(stage) ||
      lacks_an_estimate(target, stage)) {
    return std::nullopt;
  }
  const auto replicas = static_cast<double>(stage.replicas);
  const double most =
      std::min(static_cast<double>(target.max_replicas), std::max(most_wanted_replicas, replicas));
  double factor = 1;
  for (const TargetResult& result : target_results(target.errors, stage.estimates)) {
    const Estimate& estimate = stage.estimates.at(result.path);
    if (result.met() || !gains_from_length(config, result.path, estimate)) continue;
    const double growth = wanted_growth(result, replicas);
    if (estimate.withheld()) {
      factor = std::max({factor, 2.0, estimate.needed_time.value_or(0) / config.time});
    } else if (replicas * growth > most) {
      factor = std::max({factor, 2.0, replicas * growth / most});
    } else if (growth > 3 && stage.equilibration > most_wasted_share * config.time) {
      factor = std::max(factor, 2.0);
    }
  }
  if (factor == 1) return std::nullopt;
  // Doublings keep the end on the grid of the samples. A rough guess must not commit much work.
  return std::min(config.time * (factor > 5 ? 8 : factor > 2.5 ? 4 : 2), config.max_time);
}

double foreseen_replicas(double replicas, double needed) {
  for (;;) {
    const double growth =
        wanted_growth({.wanted = 1, .reached = std::sqrt(needed / replicas)}, replicas);
    if (growth == 1) return replicas;
    replicas *= std::min(growth, 4.0);
  }
}

PointResults average_stages(const EnsemblePlan& plan, const PointRuns& runs, std::size_t replicas) {
  PointResults results = average_point(runs, replicas);
  while (results.replicas == replicas) {
    replicas = next_stage(plan, runs.point(), results);
    if (replicas == results.replicas) break;
    results = average_point(runs, replicas);
  }
  judge_targets(plan, results);
  return results;
}

void judge_targets(const EnsemblePlan& plan, PointResults& point) {
  point.targets = judge_target(target_of(plan, point.config).errors, point.estimates,
                               after_replicas(point), static_cast<std::int64_t>(point.replicas));
}

std::vector<std::string> unmet_targets(const PointResults& point) {
  return shortfalls(point.targets, point.estimates, after_replicas(point), at_point(point));
}

}  // namespace rotorgas
