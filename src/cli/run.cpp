#include "rotorgas/run/run.hpp"

#include <fmt/core.h>

#include <chrono>
#include <cstdio>

#include "analysis/summary.hpp"
#include "cli/command.hpp"
#include "cli/job.hpp"
#include "cli/progress.hpp"
#include "observe/target.hpp"
#include "rotorgas/cost/cost.hpp"
#include "rotorgas/storage/stored_run.hpp"

namespace rotorgas::cli {
namespace {

std::filesystem::path output_of(const Arguments& arguments) {
  const std::filesystem::path config = arguments.text("CONFIG");
  std::filesystem::path output =
      arguments.text("--output", config.filename().replace_extension(".h5md"));
  std::error_code different;
  if (std::filesystem::equivalent(config, output, different)) {
    throw InputError("the output would replace the config; name another file with -o");
  }
  return output;
}

IfExists if_exists(const Arguments& arguments) {
  if (arguments.has("--resume") && arguments.has("--force")) {
    throw InputError("--resume carries a run on and --force starts it again; choose one");
  }
  if (arguments.has("--resume")) return IfExists::resume;
  return arguments.has("--force") ? IfExists::replace : IfExists::refuse;
}

Status run_one(const Arguments& arguments) {
  const auto began = std::chrono::steady_clock::now();
  const bool quiet = arguments.has("--quiet");
  RunOptions options{.if_exists = if_exists(arguments)};
  StopRequest request(arguments);
  const std::filesystem::path output = output_of(arguments);
  const std::string file = arguments.text("CONFIG");
  const Config config = options.if_exists == IfExists::resume
                            ? load_config_to_resume(file, arguments.list("--set"), output)
                            : load_config(file, arguments.list("--set"));
  for (const std::string& warning : config.warnings) print_warning(warning);

  ProgressLine line(quiet);
  line.closing = estimate_cost(config).closing;
  RunProgress first;
  RunProgress latest;
  const std::function<std::string()> place = [&] {
    if (config.target.empty()) return fmt::format("time {:.6g} of {:g}", latest.time, latest.end);
    return fmt::format("time {:.4g}{}{}", latest.time, latest.targets.empty() ? "" : "  ",
                       progress_text(latest.targets));
  };
  options.warn = [&](const std::string& warning) {
    line.clear();
    print_warning(warning);
  };
  options.placing = [&](const std::string& state) { line.prepare(state); };
  options.stop = [&] { return request.wanted(latest.time > first.time); };
  options.progress = [&](const RunProgress& now) {
    if (!request.has_work_to_save) {
      request.has_work_to_save = true;
      first = now;
    }
    latest = now;
    line.update(now.time > 0 ? now.time / now.end : 0, static_cast<double>(now.impacts), place);
  };
  RunStatus status{};
  on_threads(arguments, [&] { status = run(config, output, options); });
  request.has_work_to_save = true;
  line.clear();

  if (status == RunStatus::stopped) {
    std::fprintf(stderr, "Stopped by %s at %s. The same command with --resume%s carries on.\n",
                 StopRequest::reason().c_str(), place().c_str(),
                 arguments.has("--force") ? " for --force" : "");
    return Status::stopped;
  }
  const double seconds =
      std::chrono::duration<double>(std::chrono::steady_clock::now() - began).count();
  const double impacts_per_second = static_cast<double>(latest.impacts - first.impacts) / seconds;
  if (quiet && config.target.empty() && !arguments.has("--json")) return Status::done;
  const Summary summary = summarize(StoredRun(output));
  for (const std::string& unmet : unmet_targets(summary)) print_warning(unmet);
  if (arguments.has("--json")) fmt::print("{}", run_json(summary, seconds, impacts_per_second));
  if (quiet || arguments.has("--json")) return Status::done;
  fmt::print("{}", brief_text(summary));
  if (status == RunStatus::already_finished) {
    fmt::print("{} was already finished; a {} extends it.\n", output.string(),
               config.target.empty() ? "larger run.time" : "tighter run.target");
  } else {
    fmt::print("Wrote {} in {}, at {} impacts/s.\n", output.string(), duration_text(seconds),
               amount_text(impacts_per_second));
  }
  return Status::done;
}

}  // namespace

Command run_command() {
  return {"run",
          "Simulate one config, and write its frames, series and results to an HDF5 file",
          {"rotorgas run configs/mixture.toml",
           "rotorgas run configs/mixture.toml -o small.h5md --set species.rotor.count=500",
           "rotorgas run long.toml --resume --walltime 3500",
           "rotorgas run long.toml --resume --set run.time=2000"},
          with_job_options(
              {{"CONFIG", Option::Kind::required, "The TOML config"},
               {"-o,--output", Option::Kind::value,
                "By default the config's name with .h5md, in the current folder", "FILE"},
               {"--json", Option::Kind::flag, "Print the summary and the speed as JSON"},
               {"--resume", Option::Kind::flag,
                "Carry on from the last checkpoint, if any; a larger run.time extends a run"}},
              "Replace an existing output, once the new one is whole"),
          run_one};
}

}  // namespace rotorgas::cli
