#pragma once

// What `run` and `ensemble` share: their options, their threads, and the reasons to stop.

#include <atomic>
#include <chrono>
#include <functional>
#include <optional>
#include <string>
#include <thread>
#include <vector>

#include "cli/command.hpp"

namespace rotorgas::cli {

/// `own`, followed by --set, --threads, --walltime, --force and --quiet.
std::vector<Option> with_job_options(std::vector<Option> own, const std::string& force_help);

/// Does `work` on as many threads as --threads says, or on all that this process may use.
void on_threads(const Arguments& arguments, const std::function<void()>& work);

/// Turns SIGINT, SIGTERM, SIGUSR1 and the end of --walltime into a request to stop.
class StopRequest {
 public:
  explicit StopRequest(const Arguments& arguments);

  /// Whether to stop. The walltime counts only once something has been `gained`, so that a job
  /// which is resubmitted with too short a limit still comes to an end.
  bool wanted(bool gained) const;
  /// "SIGTERM" or the like, once wanted().
  static std::string reason();

  /// While this is false, there is nothing to lose and maybe nobody to ask wanted(), as during a
  /// long placement of bodies. A request that goes unanswered then ends the program by itself.
  std::atomic<bool> has_work_to_save = false;
  /// While this is true, only a signal does that. The work is such as the next call would have to
  /// begin again, so it must be let to reach a point where it can stop.
  std::atomic<bool> outlasts_walltime = false;

 private:
  using Clock = std::chrono::steady_clock;

  std::optional<Clock::time_point> deadline_;
  std::jthread watcher_;
};

}  // namespace rotorgas::cli
