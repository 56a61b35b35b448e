#pragma once

#include <cstddef>
#include <cstdint>
#include <filesystem>
#include <functional>
#include <optional>
#include <string>
#include <vector>

#include "rotorgas/ensemble/sweep.hpp"
#include "rotorgas/observe/estimate.hpp"

namespace rotorgas {

/// Share `index`, from 0, of `count` shares of about equal cost.
struct Shard {
  std::size_t index = 0;
  std::size_t count = 1;
};

/// What has become of a shard's runs.
struct EnsembleProgress {
  std::size_t runs = 0;      ///< all of them
  std::size_t finished = 0;  ///< now or earlier
  std::size_t reused = 0;    ///< finished earlier
  std::size_t failed = 0;
  std::size_t running = 0;   ///< runs with their bodies in place, and packs: work to save
  std::size_t placing = 0;   ///< that have been at placing their bodies for a while
  std::size_t averaged = 0;  ///< points whose averages this call has brought up to date
  double done = 0;           ///< the share of this call's work, as far as a target can be foreseen
  double closing = 0;        ///< about the seconds that the merge will take after that
  std::int64_t impacts = 0;  ///< in this call
  /// The runs that a target has added, and that this shard has left to the others.
  std::size_t deferred = 0;
  std::vector<std::string> unmet_targets;  ///< of a merge: a sentence for each
  /// The targets of the point that is furthest from them, at its last whole stage.
  std::vector<TargetResult> targets;
  std::vector<std::string> warnings;  ///< of a merge: what it kept or set aside
  bool wrote_averages = false;        ///< whether a merge has written ensemble.h5
  bool was_cut_short = false;         ///< whether a merge has stopped, and counted nothing
};

struct EnsembleOptions {
  Shard shard;
  /// Do finished runs again, and take over a folder that was made from other physics.
  bool replace = false;
  /// As in RunOptions, but asked by several threads at a time.
  std::function<bool()> stop;
  /// These two are called by one thread at a time.
  std::function<void(const EnsembleProgress&)> progress;
  std::function<void(const std::string&)> warn;
};

/// Records `sweep` as the plan of `folder`. Unless told to `replace`, it throws InputError if the
/// folder was made from other physics, or if averages whose runs are gone would lose their place.
///
/// Then it finishes the shard's runs on the calling thread's TBB arena. A run that fails is
/// counted, and the others go on; a full disk stops them all with a RunError. It adds replicas and
/// length as the target asks, and throws InputError if the runs lack an estimate that it names.
EnsembleProgress run_ensemble(const Sweep& sweep, const std::filesystem::path& folder,
                              const EnsembleOptions& options = {});

/// Whether every run in the folder's plan has ended, well or not.
bool has_ended(const std::filesystem::path& folder);

/// Whether `folder`/ensemble.h5 holds the averages of the plan and the runs as they are now.
bool is_merged(const std::filesystem::path& folder);

/// Averages the finished runs into `folder`/ensemble.h5, unless is_merged(), and counts them and
/// the others. Averages whose runs are gone stay in the file. Once it has gained something, it
/// gives way to `stop`, and the next merge goes on from there.
EnsembleProgress merge_ensemble(const std::filesystem::path& folder,
                                const std::function<bool()>& stop = {});

/// The file that merge_ensemble() writes.
std::filesystem::path averages_file(const std::filesystem::path& folder);

/// How a Slurm job array is to run an ensemble. Its tasks call the rotorgas program.
struct SlurmOptions {
  std::filesystem::path program;
  std::filesystem::path config;        ///< the file that the sweep was loaded from
  std::vector<std::string> overrides;  ///< that it was loaded with
  std::size_t tasks = 1;
  std::size_t threads = 1;         ///< of each task
  std::optional<double> walltime;  ///< of each task, in seconds
  bool replace = false;            ///< as in EnsembleOptions
  std::function<void(const std::string&)> warn;
};

/// Records the plan, and writes a batch script that runs and merges it. Returns the script's path.
std::filesystem::path write_slurm_script(const Sweep& sweep, const std::filesystem::path& folder,
                                         const SlurmOptions& options);

}  // namespace rotorgas
