#pragma once

#include <filesystem>
#include <memory>
#include <optional>
#include <string>

#include "rotorgas/config/cost.hpp"
#include "rotorgas/config/sweep.hpp"
#include "storage/file_store.hpp"

namespace rotorgas {

std::filesystem::path replica_file(const std::filesystem::path& folder, const SweepPoint& point,
                                   std::size_t number);

/// Beside a replica's file, the reason why its last attempt failed.
std::filesystem::path failure_note(const std::filesystem::path& file);

/// The cost of one replica of a point, at the length that it has so far.
Cost replica_cost(const Config& point);

/// One run of an ensemble, and what the folder has of it.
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

  /// Why it is not finished, if it was tried and failed.
  std::optional<std::string> failure() const;

  std::filesystem::path file;
  Config config;
  State state = State::absent;
  std::unique_ptr<storage::ArrayFile> stored;  ///< if finished
  std::string damage;
};

}  // namespace rotorgas
