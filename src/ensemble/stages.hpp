#pragma once

// Under a target, a point gets its replicas in stages. How many the next stage has follows from the
// averages of all replicas so far, once every one of them is finished. So the count is a function
// of the config, which each shard and each reader works out alike, and it is stored nowhere.

#include <filesystem>
#include <string>
#include <vector>

#include "ensemble/plan.hpp"
#include "rotorgas/ensemble/results.hpp"
#include "storage/file_store.hpp"

namespace rotorgas {

/// The replicas that a point is to have, given the averages over a whole stage. It is the same
/// number again if that stage is the last.
std::size_t next_stage(const Target& target, const PointResults& stage);

/// The averages of the last stage that the finished runs call for, starting from the one that has
/// `replicas`.
PointResults average_stages(const std::filesystem::path& folder, const EnsemblePlan& plan,
                            const SweepPoint& point, std::size_t replicas,
                            const storage::FileStore& files);

std::vector<TargetResult> target_results(const Target& target, const Estimates& estimates);
/// Sets the point's `targets`, and gives a warning to each estimate that falls short.
void judge_targets(const Target& target, PointResults& point);

/// Those that were averaged, the missing and the failed.
inline std::size_t planned_replicas(const PointResults& point) {
  return point.replicas + point.missing.size() + point.failed.size();
}

/// A sentence for each target that the point has not met.
std::vector<std::string> unmet_targets(const PointResults& point);

}  // namespace rotorgas
