#include "ensemble/stages.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>

#include "config/target.hpp"
#include "ensemble/point_average.hpp"

namespace rotorgas {
namespace {

std::string shortfall_text(const TargetResult& result, const PointResults& point) {
  if (!result.reached) return "the target is not met, since no finished run has this estimate";
  return fmt::format("the target is not met: the relative error is {:.3g}, not {:g}, {}",
                     *result.reached, result.wanted,
                     point.replicas < planned_replicas(point)
                         ? "while runs are missing"
                         : fmt::format("after {} replicas", point.replicas));
}

}  // namespace

std::vector<TargetResult> target_results(const Target& target, const Estimates& estimates) {
  std::vector<TargetResult> results;
  for (const auto& [path, wanted] : target.errors) {
    TargetResult& result = results.emplace_back(TargetResult{path, wanted});
    if (const auto found = estimates.find(path); found != estimates.end()) {
      const Estimate& estimate = found->second;
      result.reached = estimate.error == 0 ? 0 : estimate.error / std::abs(estimate.mean);
    }
  }
  return results;
}

// To stop as soon as the error is under the target would favour samples whose spread is small by
// chance. So the error must be under it by its own uncertainty, and each stage aims further still:
// then nearly every point stops where it was meant to, whatever that stage's spread.
std::size_t next_stage(const Target& target, const PointResults& stage) {
  const auto count = static_cast<double>(stage.replicas);
  const double uncertainty = 1 / std::sqrt(2 * (count - 1));  // of a spread, as a share of it
  double growth = 1;
  for (const TargetResult& result : target_results(target, stage.estimates)) {
    if (!result.reached) return stage.replicas;
    const double excess = *result.reached / result.wanted;
    if (excess * (1 + uncertainty) <= 1) continue;
    const double aim = excess * (1 + 2 * uncertainty);
    // A rough early spread must not commit much work.
    growth = std::max(growth, aim < 2 ? std::max(aim * aim, 1.25) : 4);
  }
  const auto wanted = static_cast<std::size_t>(std::ceil(count * growth));
  return std::max(stage.replicas, std::min(wanted, target.max_replicas));
}

PointResults average_stages(const std::filesystem::path& folder, const EnsemblePlan& plan,
                            const SweepPoint& point, std::size_t replicas,
                            const storage::FileStore& files) {
  PointResults results = average_point(folder, point, replicas, files);
  while (results.replicas == replicas && next_stage(plan.target, results) > replicas) {
    replicas = next_stage(plan.target, results);
    results = average_point(folder, point, replicas, files);
  }
  judge_targets(plan.target, results);
  return results;
}

void judge_targets(const Target& target, PointResults& point) {
  point.targets = target_results(target, point.estimates);
  for (const TargetResult& result : point.targets) {
    if (result.met() || !result.reached) continue;
    point.estimates.at(result.path)
        .warnings.push_back({.kind = "target_not_met",
                             .text = shortfall_text(result, point),
                             .replicas = static_cast<std::int64_t>(point.replicas)});
  }
}

std::vector<std::string> unmet_targets(const PointResults& point) {
  const std::string at = point.parameters.empty() ? "" : " at " + parameters_text(point.parameters);
  std::vector<std::string> lines;
  for (const TargetResult& result : point.targets) {
    if (result.met()) continue;
    lines.push_back(
        fmt::format("{}{}: {}", target_name(result.path), at, shortfall_text(result, point)));
  }
  return lines;
}

}  // namespace rotorgas
