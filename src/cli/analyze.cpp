#include <fmt/core.h>

#include "cli/command.hpp"
#include "report/ensemble_summary.hpp"
#include "report/summary.hpp"
#include "rotorgas/setup/config.hpp"
#include "rotorgas/storage/stored_run.hpp"

namespace rotorgas::cli {
namespace {

Status analyze(const Arguments& arguments) {
  const bool json = arguments.has("--json");
  const bool csv = arguments.has("--csv");
  if (json && csv) throw InputError("give one of --json and --csv, not both");
  if (const std::string path = arguments.text("FILE_OR_DIR"); is_ensemble(path)) {
    const EnsembleSummary points = summarize_ensemble(path);
    fmt::print("{}", (json ? ensemble_json : csv ? ensemble_csv : ensemble_text)(points));
    if (json || csv) fmt::print(stderr, "{}", absent_runs_text(points));
    return Status::done;
  }
  const StoredRun run(arguments.text("FILE_OR_DIR"));
  const Summary summary = summarize(parse_stored_config(run.config_text()), run, run.state_hash());
  fmt::print("{}", (json ? summary_json : csv ? summary_csv : summary_text)(summary));
  return Status::done;
}

}  // namespace

Command analyze_command() {
  return {"analyze",
          "Print results with error bars, beside theory",
          {"rotorgas analyze mixture.h5md", "rotorgas analyze mixture.h5md --json",
           "rotorgas analyze sweep --csv > sweep.csv"},
          {{"FILE_OR_DIR", Option::Kind::required,
            "A run's file, finished or not, or an ensemble's folder"},
           {"--json", Option::Kind::flag, "Print JSON, with every digit"},
           {"--csv", Option::Kind::flag, "Print CSV, with every digit"}},
          analyze};
}

}  // namespace rotorgas::cli
