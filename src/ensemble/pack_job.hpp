#pragma once

// A process holds the batches that it has run for a pack in memory. Every so often, and when it has
// no more to run for that pack, it saves them as a part. Whoever then finds every batch there joins
// the parts into the pack. A pack that one process fills quickly is written in one step.
//
// No result depends on the lock. Equal batches have equal bits, so any copy of one serves, and a
// part is removed only once the pack that holds it is on the disk.

#include <atomic>
#include <chrono>
#include <filesystem>
#include <map>
#include <memory>
#include <mutex>
#include <set>
#include <string>
#include <vector>

#include "ensemble/pack.hpp"
#include "ensemble/plan.hpp"
#include "ensemble/point_folder.hpp"

namespace rotorgas {

/// One process's work on one pack, for any number of threads.
class PackJob {
 public:
  using Clock = std::chrono::steady_clock;

  /// For the pack of this `replica`. All references must outlive this. Throws as Pack does.
  PackJob(const std::filesystem::path& folder, const EnsemblePlan& plan, const SweepPoint& point,
          const PointFolder& names, std::size_t replica);

  /// Whether the pack or a part has another config than the plan's, and is no shorter.
  bool has_foreign_files() const;
  /// Sets aside the files that are in the way, and returns a warning for each.
  std::vector<std::string> clear_the_way();

  /// What the disk had when this was made.
  const Pack& stored() const { return *stored_; }
  /// Where a replica goes that has to make a checkpoint, and whether it has been there before.
  std::filesystem::path spare_file(std::size_t replica) const;
  bool has_spare(std::size_t replica) const { return spares_.contains(replica); }

  /// How long finished work waits here. It should reach here in a quarter of that.
  Clock::duration patience() const;
  /// Takes a batch, or a further copy of one.
  void add(Batch batch);
  /// Saves a part if its batches have waited long enough, or take much memory.
  void save_if_due();
  /// Saves the rest, of a point that is to have so many `replicas`. No other call may be under way.
  void close(std::size_t replicas);
  /// How many finished replicas a failed close() has lost.
  std::size_t unsaved() const;

 private:
  using Batches = std::map<std::size_t, FlatBatch>;

  bool is_in_the_way(const Pack::Stray& stray) const;
  bool covers(const std::map<std::size_t, Pack::Outline>& outlines, std::size_t replicas) const;
  void write_part(const Batches& batches) const;
  /// Of all that waits.
  void save_part();
  /// Does nothing unless that makes the pack whole.
  void join(std::size_t replicas);

  const std::filesystem::path& folder_;
  const EnsemblePlan& plan_;
  const SweepPoint& point_;
  const PointFolder& names_;
  ReplicaRange range_;
  std::unique_ptr<Pack> stored_;
  std::set<std::size_t> spares_;

  std::mutex mutex_;  ///< for the members below
  Batches waiting_;
  std::size_t waiting_bytes_ = 0;
  std::map<std::size_t, Pack::Outline> known_;  ///< stored, or added here
  std::atomic<Clock::time_point> due_ = Clock::time_point::max();
};

}  // namespace rotorgas
