#pragma once

#include <filesystem>
#include <list>
#include <memory>
#include <mutex>

#include "ensemble/pack.hpp"
#include "ensemble/point_folder.hpp"
#include "storage/file_store.hpp"

namespace rotorgas {

/// The replicas of one point, wherever they are stored, for any number of threads. A batch is read
/// from run files if each of its replicas has one, and else from its pack.
class PointRuns {
 public:
  /// `point` must outlive this.
  PointRuns(std::filesystem::path folder, const SweepPoint& point, storage::FileStore files);

  const SweepPoint& point() const { return point_; }
  const PointFolder& names() const { return names_; }
  /// The sums of a batch, or of the first part of one. What cannot be read counts as failed.
  Batch read(ReplicaRange batch) const;
  /// Whether each of its replicas has finished or failed.
  bool has_ended(ReplicaRange batch) const;
  /// Whether a replica is finished. With `or_shorter`, it may have yet to be extended.
  bool has(std::size_t replica, bool or_shorter) const;
  /// The pack that a replica belongs in; null if there is nothing of it. Throws as Pack does.
  std::shared_ptr<const Pack> pack_for(std::size_t replica) const;
  /// Lets go of the packs that it has open.
  void close() const;

 private:
  Batch read_files(ReplicaRange batch) const;
  Batch read_packed(ReplicaRange batch) const;
  Batch run_again(const Pack& pack, ReplicaRange batch) const;

  std::filesystem::path folder_;
  const SweepPoint& point_;
  storage::FileStore files_;
  PointFolder names_;
  mutable std::mutex mutex_;
  mutable std::list<std::pair<std::size_t, std::shared_ptr<const Pack>>> recent_;
};

}  // namespace rotorgas
