#include "ensemble/replica_estimates.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "observe/statistics/drift.hpp"
#include "observe/warnings.hpp"

namespace rotorgas {

void ReplicaEstimates::add(const Estimate& estimate) {
  if (!std::isfinite(estimate.mean)) return;
  if (empty()) first_error_ = estimate.error;
  values_.add(estimate.mean);
  for (std::size_t k = 0; k < shifts_.size(); ++k) shifts_[k].add(estimate.shifts[k]);
  for (const Warning& warning : estimate.warnings) {
    auto known = std::ranges::find(warnings_, warning.kind, &Warning::kind);
    if (known == warnings_.end()) known = warnings_.insert(known, warning);
    ++known->replicas;
  }
}

/// Whether the replicas change in step, by more than so many standard errors.
bool ReplicaEstimates::has_shifted(double errors) const {
  return std::ranges::any_of(shifts_, [&](const RunningMean& shift) {
    return std::abs(shift.mean) > errors * shift.error();
  });
}

// Among many replicas a few will warn by chance, so a warning needs a share of them, unless it is
// of an overlap. A bias too
// small for any one to notice shows in their mean, or in their agreement.
std::vector<Warning> ReplicaEstimates::biases(const Estimate* of_means) const {
  const auto count = static_cast<std::int64_t>(values_.count);
  std::vector<Warning> kept;
  for (Warning warning : warnings_) {
    const bool common = warning.kind == drift_warning.name
                            ? warning.replicas >= 2 && 4 * warning.replicas >= count
                            : 5 * warning.replicas >= count || warning.kind == "overlap";
    if (!warning.bias || !common) continue;
    warning.text += fmt::format(" (in {} of {} replicas)", warning.replicas, count);
    kept.push_back(std::move(warning));
  }
  const auto add_shared = [&](Warning warning) {
    if (std::ranges::count(kept, warning.kind, &Warning::kind) > 0) return;
    warning.text += fmt::format(" (in the mean of {} replicas)", count);
    warning.replicas = count;
    kept.push_back(std::move(warning));
  };
  if (has_shifted(rare_deviation(static_cast<std::size_t>(count)))) add_shared(drift_warning());
  if (of_means == nullptr) return kept;
  const bool has_shifts = std::ranges::any_of(shifts_, &RunningMean::squares);
  for (const Warning& warning : of_means->warnings) {
    const bool belied = warning.kind == drift_warning.name && has_shifts && !has_shifted(2.5);
    if (warning.bias && !belied) add_shared(warning);
  }
  return kept;
}

Estimate ReplicaEstimates::combined(const Estimate* of_means, std::size_t planned,
                                    bool identical) const {
  const auto count = static_cast<std::int64_t>(values_.count);
  Estimate estimate{values_.value(), values_.error()};
  if (values_.count < static_cast<double>(planned)) {
    estimate.warnings.push_back({std::string(missing_replicas_kind),
                                 fmt::format("from only {} of the {} replicas", count, planned),
                                 false, count});
  }
  std::vector<Warning> more = warnings_;
  if (count == 1 || identical) {
    estimate.error = first_error_;
    estimate.warnings.push_back(count == 1 ? one_replica_warning() : same_replicas_warning());
    estimate.warnings.back().replicas = count;
  } else if (of_means != nullptr && of_means->pooled) {
    estimate.mean = of_means->mean;
    estimate.error = of_means->error;
    more = of_means->warnings;
    for (Warning& warning : more) warning.replicas = count;
  } else {
    more = biases(of_means);
  }
  estimate.warnings.insert(estimate.warnings.end(), more.begin(), more.end());
  return estimate;
}

}  // namespace rotorgas
