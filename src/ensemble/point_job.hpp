#pragma once

#include <atomic>
#include <filesystem>
#include <functional>
#include <map>
#include <memory>
#include <mutex>
#include <optional>
#include <string>

#include "config/earlier_replicas.hpp"
#include "ensemble/current_averages.hpp"
#include "ensemble/pack_job.hpp"
#include "ensemble/progress_tally.hpp"
#include "ensemble/shard.hpp"

namespace rotorgas {

/// What all tasks of one shard have in common.
struct ShardJob {
  bool is_stopping() const { return disk_full || (options.stop && options.stop()); }

  const std::filesystem::path& folder;
  const EnsemblePlan& plan;
  const EnsembleOptions& options;
  RunPolicy policy;
  ProgressTally tally{options};
  std::atomic<std::size_t> failures = 0;
  std::atomic<bool> was_stopped = false;
  std::atomic<bool> disk_full = false;
  std::string full_disk_message;
};

/// Does a shard's tasks of one point at one length, on any number of threads. No call throws: what
/// goes wrong is counted, and told.
class PointJob {
 public:
  /// One replica takes about so many `seconds`. `shard` must outlive this.
  PointJob(ShardJob& shard, const SweepPoint& point, double seconds);

  void run(const Task& task);
  /// Saves what was run for the pack of a `replica`, once its tasks have ended. The point is to
  /// have so many `replicas`.
  void close_pack(std::size_t replica, std::size_t replicas);
  /// Brings the point's cached averages up to date, if all its tasks have ended well.
  void average();

 private:
  using Outcome = ProgressTally::Outcome;
  struct OpenPack {
    std::mutex mutex;
    std::unique_ptr<PackJob> job;
    bool is_overtaken = false;  ///< another shard has gone on to longer runs
  };

  /// The point's folder as the first task found it.
  const PointFolder& survey();
  /// Whether another shard has gone on to longer runs.
  bool was_lengthened() const;
  RunOptions options_for(
      ProgressTally::Account& account, bool fresh, const std::function<void()>& tick = [] {}) const;
  /// How `work` on the replicas from `first` on ended. It leaves any reason for a `failure`.
  Outcome attempt(std::size_t first, const std::function<Outcome()>& work, std::string& failure);
  /// Returns whether to go on.
  bool run_file(std::size_t number);
  Outcome finish_file(std::size_t number, ProgressTally::Account& account);
  /// Null if it is overtaken.
  PackJob* open_pack(std::size_t replica);
  bool is_stored(const PackJob& pack, ReplicaRange batch) const;
  /// Takes off `left` the replicas that it has counted.
  void run_batch(PackJob& pack, ReplicaRange& left);
  Outcome run_packed(PackJob& pack, Batch& batch, ProgressTally::Account& account,
                     const std::function<void()>& tick);

  ShardJob& shard_;
  const SweepPoint& point_;
  double seconds_;
  RunPolicy policy_;
  std::atomic<bool> is_flawed_ = false;  ///< some replica is not finished

  std::mutex mutex_;  ///< for making the members below
  std::optional<CurrentAverages> found_;
  bool was_whole_ = false;
  std::optional<EarlierReplicas> earlier_;
  std::map<std::size_t, OpenPack> packs_;
};

}  // namespace rotorgas
