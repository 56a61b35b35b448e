#pragma once

#include <cstdint>
#include <filesystem>
#include <functional>
#include <map>
#include <string>
#include <vector>

#include "rotorgas/arrays/named_arrays.hpp"
#include "rotorgas/ensemble/sweep.hpp"
#include "rotorgas/observe/estimate.hpp"

namespace rotorgas {

/// The averages over the finished replicas of one point.
struct PointResults {
  std::string id;
  std::vector<Parameter> parameters;
  Config config;
  std::size_t replicas = 0;                   ///< that were averaged; if none, the rest is empty
  std::vector<std::size_t> missing;           ///< not started, or not finished
  std::map<std::size_t, std::string> failed;  ///< with the reason
  std::string state_hash;                     ///< a digest of those of the replicas, in order
  std::int64_t impacts = 0;                   ///< of all replicas together
  std::int64_t wall_impacts = 0;
  double energy_drift = 0;  ///< the worst of any replica
  double deepest_overlap = 0;
  Estimates estimates;  ///< of the sums of all replicas together, without theory
  /// A run's series, distributions and curves under the same paths. Counts are pooled; times and
  /// edges are a replica's; any other X is the mean, beside its standard error X_error.
  NamedArrays arrays;
  std::vector<TargetResult> targets;
  TimeSpan span;             ///< that `estimates` were asked to cover
  double equilibration = 0;  ///< the time that they leave out
  double guarded_share = 0;  ///< of all impacts, walls included
};

/// Whether `path` is an ensemble's folder or its ensemble.h5.
bool is_ensemble(const std::filesystem::path& path);

/// Shows `visit` each point in the order of the sweep. For a folder, those are the averages of the
/// runs that are there now, so shards need no merging first. Averages whose runs are gone come from
/// ensemble.h5.
void for_each_point(const std::filesystem::path& ensemble,
                    const std::function<void(PointResults)>& visit);
/// The same with estimates over another span. That needs the runs.
void for_each_point(const std::filesystem::path& ensemble, const TimeSpan& span,
                    const std::function<void(PointResults)>& visit);
/// The same, but a point may lack its `arrays` whenever `wants_arrays` says no, which is quicker.
void for_each_point(const std::filesystem::path& ensemble, const TimeSpan& span,
                    const std::function<bool()>& wants_arrays,
                    const std::function<void(PointResults)>& visit);

}  // namespace rotorgas
