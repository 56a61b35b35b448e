#pragma once

#include <filesystem>
#include <functional>

#include "config/earlier_replicas.hpp"
#include "rotorgas/run/run.hpp"
#include "storage/file_store.hpp"

namespace rotorgas {

/// How a run fits in with others. The default is a run that has the machine to itself.
struct RunPolicy {
  using Executor = std::function<void(const std::function<void()>&)>;

  /// Whether the run makes sure of its memory and disk. An ensemble does so once, for all.
  bool checks_resources = true;
  /// Whether a small run may write on a thread of its own. A large one always does.
  bool has_spare_core = true;
  /// Whether the stored results keep their warnings. An ensemble's errors come from the spread of
  /// its replicas, whose files are cheapest when they differ only in their values.
  bool stores_warnings = true;
  /// Whether a run that ends before its first checkpoint waits for the disk. For a replica it is
  /// cheaper to be run again after a power cut.
  bool syncs_short_run = true;
  storage::FileStore files;
  /// Gives a start from an ensemble its bodies.
  std::function<void(Config&)> load_bodies = [](Config& config) {
    EarlierReplicas(config.initial).load_bodies(config);
  };
  /// Does each stretch of the work, at most about a second of it, on threads of its choice.
  Executor execute = [](const std::function<void()>& work) { work(); };
};

/// run(), under a `policy`.
RunStatus run_with_policy(const Config& config, const std::filesystem::path& output,
                          const RunOptions& options, const RunPolicy& policy);

/// Has `write` make the file that `copy` leads to, under its lock. Throws InputError as copy_run()
/// does if that may not be written.
void make_copy(const std::filesystem::path& copy, bool replace,
               const std::function<void(const std::filesystem::path&)>& write);

}  // namespace rotorgas
