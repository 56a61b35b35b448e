#pragma once

#include <filesystem>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "rotorgas/ensemble/results.hpp"
#include "rotorgas/ensemble/sweep.hpp"
#include "run/run_policy.hpp"
#include "storage/file_store.hpp"

namespace rotorgas {

/// The numbers of the replicas that `point` averages, in order.
std::vector<std::size_t> averaged_numbers(const PointResults& point);

/// Beside a replica's file, the reason why its last attempt failed.
std::filesystem::path failure_note(const std::filesystem::path& file);

/// What the configs of a point's replicas have in common.
Config common_config(Config point);
/// That of one replica. If it starts from an ensemble, it lacks its bodies.
Config replica_config(const SweepPoint& point, std::size_t number);
/// How a replica is run, whether as a file or for a pack.
RunPolicy replica_policy(const storage::FileStore& files);

/// One run of an ensemble, and what the folder has of it as a run file.
struct Replica {
  enum class State {
    absent,
    unfinished,  ///< it has a checkpoint to carry on from
    finished,
    outdated,  ///< it has another config than the plan's, and must start again
    damaged,
  };

  /// Looks at the files. Throws InputError for one that is not ours to replace.
  Replica(const std::filesystem::path& folder, const SweepPoint& point, std::size_t number,
          const storage::FileStore& files);

  /// Whether its files stand in the way of the run that the plan wants.
  bool is_in_the_way() const { return state == State::outdated || state == State::damaged; }
  /// Why it is not finished, if it was tried and failed.
  std::optional<std::string> failure() const;

  std::filesystem::path file;
  Config config;
  State state = State::absent;
  std::unique_ptr<storage::ArrayFile> stored;  ///< if finished
  std::string damage;
};

/// Sets aside those files of a replica that are in the way, and returns a warning for each.
std::vector<std::string> clear_the_way(const std::filesystem::path& folder, const SweepPoint& point,
                                       std::size_t number, const storage::FileStore& files);

}  // namespace rotorgas
