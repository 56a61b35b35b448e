#include "rotorgas/ensemble/ensemble.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <charconv>
#include <chrono>
#include <cstdio>

#include "analysis/summary.hpp"
#include "cli/command.hpp"
#include "cli/job.hpp"
#include "cli/progress.hpp"
#include "config/limits.hpp"
#include "ensemble/merge.hpp"
#include "ensemble/shard.hpp"
#include "input/text.hpp"
#include "observe/target.hpp"

namespace rotorgas::cli {
namespace {

Shard shard_of(const Arguments& arguments) {
  const std::string text = arguments.text("--shard", "0/1");
  const char* const end = text.data() + text.size();
  Shard shard;
  const auto index = std::from_chars(text.data(), end, shard.index);
  if (index.ec == std::errc{} && *index.ptr == '/') {
    const auto count = std::from_chars(index.ptr + 1, end, shard.count);
    if (count.ec == std::errc{} && count.ptr == end && shard.index < shard.count) return shard;
  }
  throw InputError(fmt::format("--shard needs I/N with I from 0 to N - 1, not '{}'", text));
}

std::string origin_of(const Arguments& arguments) {
  return arguments.text("--origin", arguments.text("CONFIG"));
}

Status prepare_slurm(const Arguments& arguments, const Sweep& sweep) {
  const std::filesystem::path script = write_slurm_script(
      sweep, arguments.text("--output"),
      {.program = std::filesystem::read_symlink("/proc/self/exe"),
       .config = origin_of(arguments),
       .overrides = arguments.list("--set"),
       .tasks =
           static_cast<std::size_t>(arguments.integer("--slurm", 1, 1'000'000'000).value_or(1)),
       .threads = static_cast<std::size_t>(arguments.integer("--threads", 1, 4096).value_or(1)),
       .walltime = arguments.number("--walltime", 0),
       .replace = arguments.has("--force"),
       .warn = print_warning});
  fmt::print("{}\n", script.string());
  if (!arguments.has("--quiet")) {
    fmt::print(stderr, "Submit it with: sbatch {}\n", shell_quoted(script.string()));
  }
  return Status::done;
}

Status status_of(const EnsembleProgress& counts, const std::string& folder) {
  if (counts.was_cut_short) {
    fmt::print(stderr, "Stopped by {} while merging. The same command goes on with that.\n",
               StopRequest::reason());
    return Status::stopped;
  }
  const std::size_t missing = counts.runs - counts.finished - counts.failed;
  if (counts.failed > 0) {
    fmt::print(stderr, "rotorgas: error: {} of {} runs failed; 'rotorgas analyze {}' names them\n",
               counts.failed, counts.runs, shell_quoted(folder));
  }
  if (missing > 0) {
    fmt::print(stderr, "{} of {} runs are unfinished. Running the ensemble again finishes them.\n",
               missing, counts.runs);
  }
  return missing > 0 ? Status::stopped : counts.failed > 0 ? Status::failed : Status::done;
}

EnsembleProgress merge(const Arguments& arguments, StopRequest& request) {
  const std::string folder = arguments.text("--output");
  request.outlasts_walltime = true;
  auto [counts, merged] = merge_points(folder, [&] { return request.wanted(true); });
  if (counts.was_cut_short) return counts;
  for (const std::string& warning : counts.warnings) print_warning(warning);
  constexpr std::size_t most_shown = 10;
  for (std::size_t k = 0; k < std::min(counts.unmet_targets.size(), most_shown); ++k) {
    print_warning(counts.unmet_targets[k]);
  }
  const EnsembleSummary points = with_theory(std::move(merged));
  if (arguments.has("--quiet")) {
    for (const std::string& line : doubtful_results(points)) print_warning(line);
  } else {
    fmt::print("{}\n{} {}.\n", ensemble_text(points),
               counts.wrote_averages ? "Wrote" : "Nothing has changed in",
               averages_file(folder).string());
  }
  return counts;
}

Status run_share(const Arguments& arguments, const Sweep& sweep, StopRequest& request) {
  const auto began = std::chrono::steady_clock::now();
  const std::string folder = arguments.text("--output");
  EnsembleOptions options{.shard = shard_of(arguments), .replace = arguments.has("--force")};
  ProgressLine line(arguments.has("--quiet"));
  std::atomic<bool> gained = false;
  options.stop = [&] { return request.wanted(gained); };
  options.warn = [&](const std::string& warning) {
    line.clear();
    print_warning(warning);
  };
  options.progress = [&](const EnsembleProgress& now) {
    gained = now.done > 0 || now.averaged > 0;
    request.outlasts_walltime = now.placing == 0;
    request.has_work_to_save = now.running > 0;
    line.closing = now.closing;
    line.update(now.done, static_cast<double>(now.impacts), [&] {
      return fmt::format("{} of {} runs{}{}{}", now.finished, now.runs,
                         now.failed > 0 ? fmt::format(", {} failed", now.failed) : "",
                         now.targets.empty() ? "" : "  ", progress_text(now.targets));
    });
  };
  EnsembleProgress share;
  request.outlasts_walltime = true;
  try {
    share = run_ensemble(sweep, folder, options);
  } catch (const ShareBusy& busy) {
    if (!arguments.has("--unless-busy")) throw;
    print_warning(std::string(busy.what()) + ", so it is left to that one");
    return Status::done;
  }
  line.clear();

  if (share.finished + share.failed < share.runs) {
    if (request.wanted(true)) fmt::print(stderr, "Stopped by {}.\n", StopRequest::reason());
    return status_of(share, folder);
  }
  const bool whole = options.shard.count == 1;
  const bool merges = whole || (has_ended(folder) && !is_merged(folder));
  const EnsembleProgress all = merges ? merge(arguments, request) : share;
  if (all.was_cut_short) return status_of(all, folder);
  if (share.deferred > 0) {
    fmt::print(stderr,
               "The target needs {} more runs of the other shards. Run every shard again once all "
               "have ended.\n",
               share.deferred);
  }
  if (!arguments.has("--quiet")) {
    const double seconds =
        std::chrono::duration<double>(std::chrono::steady_clock::now() - began).count();
    fmt::print("Ran {} and reused {} of {} runs in {}, at {} impacts/s.\n",
               share.finished - share.reused, share.reused, share.runs, duration_text(seconds),
               amount_text(static_cast<double>(share.impacts) / seconds));
  }
  return status_of(whole && all.failed >= share.failed ? all : share, folder);
}

Status ensemble(const Arguments& arguments) {
  const auto& given = arguments.given;
  if (given.count("--shard") + given.count("--slurm") + given.count("--merge") > 1) {
    throw InputError("give only one of --shard, --slurm and --merge");
  }
  const auto load = [&] {
    Sweep sweep = Sweep::parse(read_bytes(arguments.text("CONFIG"), limits::config_bytes),
                               origin_of(arguments), arguments.list("--set"));
    for (const std::string& warning : sweep.warnings()) print_warning(warning);
    return sweep;
  };
  if (arguments.has("--slurm")) return prepare_slurm(arguments, load());
  StopRequest request(arguments);
  Status status{};
  on_threads(arguments, [&] {
    status = arguments.has("--merge")
                 ? status_of(merge(arguments, request), arguments.text("--output"))
                 : run_share(arguments, load(), request);
  });
  return status;
}

}  // namespace

Command ensemble_command() {
  return {
      "ensemble",
      "Run the replicas of every point of a sweep, and average them; run again to finish",
      {"rotorgas ensemble configs/equation-of-state.toml -o sweep",
       "rotorgas ensemble configs/relaxation.toml -o relax --set ensemble.replicas=1000",
       "rotorgas ensemble big.toml -o big --shard 0/4",
       "rotorgas ensemble big.toml -o big --slurm 100 --threads 8 --walltime 3600"},
      with_job_options(
          {{"CONFIG", Option::Kind::required, "The TOML config, with [ensemble] and [sweep]"},
           {"-o,--output", Option::Kind::required, "The folder for all results", "DIR"},
           {"--shard", Option::Kind::value, "Run only share I of N, counting from 0", "I/N"},
           {"--unless-busy", Option::Kind::flag,
            "Exit with 0 if another process runs the same share"},
           {"--slurm", Option::Kind::value,
            "Run nothing; write DIR/slurm.sh, a job array of N shards", "N"},
           {"--origin", Option::Kind::value,
            "The file that CONFIG is a copy of; relative paths start beside it", "FILE"},
           {"--merge", Option::Kind::flag, "Run nothing; average what DIR has into ensemble.h5"}},
          "Do finished runs again, and replace an ensemble of other physics"),
      ensemble};
}

}  // namespace rotorgas::cli
