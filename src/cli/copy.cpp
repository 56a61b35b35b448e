#include <fmt/core.h>

#include <cstdio>

#include "cli/command.hpp"
#include "cli/job.hpp"
#include "cli/progress.hpp"
#include "config/limits.hpp"
#include "rotorgas/ensemble/replicas.hpp"
#include "storage/disk.hpp"
#include "storage/ensemble_paths.hpp"

namespace rotorgas::cli {
namespace {

/// Returns false if it is stopped.
bool copy_replica(const Arguments& arguments) {
  const auto number = arguments.integer("--replica", 0, limits::ensemble_runs - 1);
  StoredReplicas replicas(arguments.text("FILE"));
  if (!number) throw InputError("an ensemble has many runs; name one with --replica K");
  StopRequest request(arguments);
  request.has_work_to_save = true;  // it has its checkpoints to remove
  ProgressLine line(false);
  const RunOptions options{
      .if_exists = arguments.has("--force") ? IfExists::replace : IfExists::refuse,
      .stop = [&] { return request.wanted(true); },
      .progress =
          [&](const RunProgress& now) {
            line.update(now.time / now.end, static_cast<double>(now.impacts),
                        [&] { return fmt::format("time {:.6g} of {:g}", now.time, now.end); });
          },
      .warn =
          [&](const std::string& warning) {
            line.clear();
            print_warning(warning);
          }};
  const bool is_whole = replicas.copy(arguments.text("--point"), static_cast<std::size_t>(*number),
                                      arguments.text("--output"), options);
  line.clear();
  return is_whole;
}

Status copy_so_far(const Arguments& arguments) {
  const std::string source = arguments.text("FILE");
  const std::string copy = arguments.text("--output");
  if (!arguments.has("--replica") && !arguments.has("--point") &&
      !storage::is_present(storage::plan_path(source))) {
    copy_run(source, copy, arguments.has("--force"));
  } else if (!copy_replica(arguments)) {
    fmt::print(stderr, "Stopped by {}; nothing was written.\n", StopRequest::reason());
    return Status::stopped;
  }
  const StoredRun stored(copy);
  fmt::print("Wrote {}: {} frames, up to time {:g}{}.\n", copy, stored.frame_count(), stored.time(),
             stored.finished() ? "" : " of an unfinished run");
  return Status::done;
}

}  // namespace

Command copy_command() {
  return {
      "copy",
      "Copy what a run has so far, or one replica of an ensemble, into an ordinary file",
      {"rotorgas copy long.h5md -o so-far.h5md",
       "rotorgas copy sweep --point 016fc78cfc3f0fd7 --replica 5000 -o one.h5md"},
      {{"FILE", Option::Kind::required, "The output that the run or the ensemble was given"},
       {"-o,--output", Option::Kind::required, "The copy", "COPY"},
       {"--point", Option::Kind::value, "The id of an ensemble's point, if it has several", "ID"},
       {"--replica", Option::Kind::value,
        "The number of its replica, which is computed again if it is packed", "K"},
       {"--force", Option::Kind::flag, "Replace an existing copy"}},
      copy_so_far};
}

}  // namespace rotorgas::cli
