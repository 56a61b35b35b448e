#pragma once

#include <algorithm>
#include <deque>
#include <filesystem>
#include <string>
#include <vector>

#include "ensemble/plan.hpp"
#include "ensemble/shard.hpp"
#include "rotorgas/ensemble/results.hpp"
#include "storage/file_store.hpp"

namespace rotorgas {

/// The runs that a target adds for one shard, round by round. Which shard a run belongs to depends
/// on no count, since shards learn of the stages at different times.
class AddedRuns {
 public:
  /// `seconds` are those of one replica of each point. The first three must outlive this, and it
  /// keeps the plan's lengths and those seconds up to date.
  AddedRuns(EnsemblePlan& plan, const std::filesystem::path& folder, std::vector<double>& seconds,
            Shard shard);

  /// The runs that those finished so far call for, and that no earlier call gave. A shard takes the
  /// others' too, if its `threads` do them sooner than a queue would start another job.
  std::deque<Task> next(const storage::FileStore& files, int threads);
  /// About the seconds of this shard's runs that later calls will give.
  double seconds_to_come() const;
  /// How many unfinished runs are left to other shards.
  std::size_t deferred() const;
  /// The targets of the point that was furthest from them.
  const std::vector<TargetResult>& furthest() const { return furthest_; }
  /// Throws InputError if the finished runs of a point lack an estimate of the target.
  void require_estimates() const;
  /// How many replicas a point is to have, as far as is known.
  std::size_t planned(std::size_t p) const { return std::max(points_[p].stage, plan_.replicas); }

 private:
  struct Point {
    std::size_t stage;  ///< the replicas that have been given out at its length
    bool settled = false;
    double expected = 0;  ///< the replicas of its present length that the target will take
    /// Whether this shard took on the others' runs of the stage. Any that are still missing then
    /// are in the hands of a live process.
    bool took_all = false;
    std::size_t deferred = 0;
  };

  /// Takes over the length of a point of the folder's plan, if that is greater.
  void lengthen(std::size_t p, const SweepPoint& stored);
  /// The averages of a point, once its length is one that they do not call to raise.
  PointResults follow_stages(std::size_t p, const storage::FileStore& files);

  EnsemblePlan& plan_;
  const std::filesystem::path& folder_;
  std::vector<double>& seconds_;
  Shard shard_;
  std::vector<Point> points_;
  std::vector<TargetResult> furthest_;
  std::string fault_;
};

}  // namespace rotorgas
