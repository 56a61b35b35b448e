#pragma once

#include <cstdint>
#include <filesystem>
#include <functional>
#include <string>
#include <string_view>
#include <vector>

#include "rotorgas/config/config.hpp"
#include "rotorgas/observe/estimate.hpp"

namespace rotorgas {

/// What to do about an output that exists, finished or not.
enum class IfExists {
  refuse,
  resume,   ///< carry it on, or extend it to a later `run.time` or a tighter target
  replace,  ///< start again, and replace it once the new result is whole
};

struct RunProgress {
  double time = 0;
  std::int64_t impacts = 0;           ///< since time 0, those on walls included
  double end = 0;                     ///< `run.time`, or about when the target will be met
  std::vector<TargetResult> targets;  ///< as they were last tested
};

/// Each function is optional, and is called by one thread at a time.
struct RunOptions {
  IfExists if_exists = IfExists::refuse;
  /// Asked many times a second. Once it says yes, the run makes a checkpoint and returns.
  std::function<bool()> stop;
  /// Told when the bodies are in place, and then as often as `stop` is asked.
  std::function<void(const RunProgress&)> progress;
  /// Told of what a user should know but need not act on.
  std::function<void(const std::string&)> warn;
  /// Told, in words and many times a second, how far the placing of the bodies has come.
  std::function<void(const std::string&)> placing;
};

enum class RunStatus { finished, already_finished, stopped };

/// Runs `config` on the calling thread's TBB arena, and writes `output` as docs/output.md
/// describes. Throws InputError if the output may not be written or resumed, and RunError if the
/// run fails; its last checkpoint is then still there.
RunStatus run(const Config& config, const std::filesystem::path& output,
              const RunOptions& options = {});

/// As parse_config(), for a run that is to carry `output` on. Once that has a checkpoint, the file
/// of `initial.from` may have changed or gone: the config then has no bodies, and serves only to
/// resume.
Config parse_config_to_resume(std::string_view text, const std::filesystem::path& origin,
                              const std::vector<std::string>& overrides,
                              const std::filesystem::path& output);

/// The same for a file.
Config load_config_to_resume(const std::filesystem::path& file,
                             const std::vector<std::string>& overrides,
                             const std::filesystem::path& output);

/// Writes what the run at `source` has so far to one ordinary file, even while it is running.
void copy_run(const std::filesystem::path& source, const std::filesystem::path& copy,
              bool replace = false);

}  // namespace rotorgas
