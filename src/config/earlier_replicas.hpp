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

#include "import/start_file.hpp"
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
  /// Replaces the bodies of a start from these by those of `initial.from_replica`. Without
  /// `initial.own_boxes`, those of a replica that ended in another box than replica 0 are fitted.
  void load_bodies(Config& config);
  /// What to tell the user if that is so for this replica; else empty.
  std::string box_note(std::size_t number);
  /// Whether the finished replicas ended in different boxes.
  bool boxes_differ();
  /// That of replica 0.
  const Box& box() const { return gas_.box; }

 private:
  /// Every finished copy of a replica, until `accepts` takes one.
  std::optional<StoredRun> find(std::size_t number,
                                const std::function<bool(const StoredRun&)>& accepts);
  /// A replica as a file to start from, which knows its gas.
  std::unique_ptr<StartFile> open_start(std::size_t number);
  [[noreturn]] void refuse(std::size_t number) const;

  std::filesystem::path folder_;
  std::string point_;
  storage::FileStore files_;
  std::set<std::size_t> run_files_;
  std::vector<std::size_t> packs_;  ///< the first number of each
  double length_ = 0;               ///< of the last stage
  bool resized_ = false;            ///< whether each replica found its box for itself
  Physics gas_;                     ///< of replica 0
  std::mutex mutex_;
  std::list<storage::PackFile> recent_;
};

/// Among InitialConfig::sources if the only stage is there for the sake of `initial.own_boxes`.
inline constexpr const char* lent_stage_key = "initial.own_boxes.stage";

/// Turns `initial.own_boxes` off if only its default turned it on, for the sake of runs that were
/// stored without it. Returns whether it did.
bool forgo_own_boxes(Config& config);

}  // namespace rotorgas
