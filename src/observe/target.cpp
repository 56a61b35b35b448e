#include "observe/target.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>

#include "observe/register.hpp"
#include "observe/transport/estimates.hpp"
#include "observe/warnings.hpp"

namespace rotorgas {
namespace {

std::string shortfall_text(const TargetResult& result, const Estimates& estimates,
                           const std::string& after) {
  if (result.reached) {
    return fmt::format("the target is not met: the relative error is {:.3g}, not {:g}, {}",
                       *result.reached, result.wanted, after);
  }
  const auto found = estimates.find(result.path);
  if (found == estimates.end())
    return "the target is not met, since no finished run has this estimate";
  return fmt::format("the target is not met, since it has no value {}: {}", after,
                     found->second.reason);
}

}  // namespace

std::string target_name(std::string path) {
  std::ranges::replace(path, '/', '.');
  return path;
}

std::vector<TargetResult> target_results(const WantedErrors& wanted, const Estimates& estimates) {
  std::vector<TargetResult> results;
  for (const auto& [path, error] : wanted) {
    TargetResult& result = results.emplace_back(TargetResult{path, error});
    const auto found = estimates.find(path);
    if (found == estimates.end() || found->second.withheld()) continue;
    const Estimate& estimate = found->second;
    result.reached = estimate.error == 0 ? 0 : estimate.error / std::abs(estimate.mean);
  }
  return results;
}

bool gains_from_length(const Config& config, const std::string& path, const Estimate& estimate) {
  if (estimate.withheld()) return estimate.needed_time.has_value();
  // Fluctuations take over from the fit to a decay.
  return !find_quantity(path).from_start ||
         (transport_key.value(config.observe) != 0 && transport_obstacle(config.physics).empty());
}

std::vector<TargetResult> judge_target(const WantedErrors& wanted, Estimates& estimates,
                                       const std::string& after, std::int64_t replicas) {
  std::vector<TargetResult> results = target_results(wanted, estimates);
  for (const TargetResult& result : results) {
    if (result.met() || !result.reached) continue;
    const std::string text = shortfall_text(result, estimates, after);
    estimates.at(result.path)
        .warnings.push_back({std::string(target_not_met_kind), text, false, replicas});
  }
  return results;
}

std::vector<std::string> shortfalls(const std::vector<TargetResult>& results,
                                    const Estimates& estimates, const std::string& after,
                                    const std::string& at) {
  std::vector<std::string> lines;
  for (const TargetResult& result : results) {
    if (result.met()) continue;
    lines.push_back(target_name(result.path) + at + ": " +
                    shortfall_text(result, estimates, after));
  }
  return lines;
}

std::string at_time(double time) { return fmt::format("at time {:g}", time); }

std::string progress_text(const std::vector<TargetResult>& results) {
  std::string text;
  for (const TargetResult& result : results) {
    const std::string reached =
        result.reached ? fmt::format("±{:.2g}%", 100 * *result.reached) : "no value";
    text += fmt::format("{}{} {} for {:.2g}%", text.empty() ? "" : ", ", target_name(result.path),
                        reached, 100 * result.wanted);
  }
  return text;
}

}  // namespace rotorgas
