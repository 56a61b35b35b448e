#pragma once

#include <filesystem>
#include <functional>
#include <list>
#include <memory>
#include <mutex>
#include <optional>
#include <set>
#include <string>
#include <vector>

#include "rotorgas/model/config.hpp"
#include "rotorgas/storage/stored_run.hpp"
#include "storage/file_store.hpp"

namespace rotorgas {

namespace storage {
class PackFile;
}

/// The finished replicas of one point of an earlier ensemble, in run files or in packs, for any
/// number of threads.
class EarlierReplicas {
 public:
  /// Throws InputError unless the point has a finished replica 0.
  EarlierReplicas(std::filesystem::path folder, std::string point, storage::FileStore files = {});
  /// Those that a config starts from.
  explicit EarlierReplicas(const InitialConfig& start, storage::FileStore files = {});
  ~EarlierReplicas();

  /// A replica, with at least its last frame. Throws InputError unless it ended with replica 0.
  StoredRun open(std::size_t number);
  /// Replaces the bodies of a start from these by those of `initial.from_replica`.
  void load_bodies(Config& config);

 private:
  /// Every finished copy of a replica, until `accepts` takes one.
  std::optional<StoredRun> find(std::size_t number,
                                const std::function<bool(const StoredRun&)>& accepts);
  [[noreturn]] void refuse(std::size_t number) const;

  std::filesystem::path folder_;
  std::string point_;
  storage::FileStore files_;
  std::set<std::size_t> run_files_;
  std::vector<std::size_t> packs_;  ///< the first number of each
  double time_ = 0;
  Physics gas_;
  std::mutex mutex_;
  std::list<storage::PackFile> recent_;
};

}  // namespace rotorgas
