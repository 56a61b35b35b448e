#include <fmt/core.h>

#include "analysis/summary.hpp"
#include "cli/command.hpp"
#include "rotorgas/model/errors.hpp"
#include "rotorgas/storage/stored_run.hpp"

namespace rotorgas::cli {
namespace {

Status analyze(const Arguments& arguments) {
  const bool json = arguments.has("--json");
  const bool csv = arguments.has("--csv");
  if (json && csv) throw InputError("give one of --json and --csv, not both");
  const TimeSpan span{arguments.number("--from", 0), arguments.number("--until", 0)};
  const std::vector<std::string> paths = arguments.list("FILE_OR_DIR");
  if (arguments.has("--curves")) {
    if (paths.size() > 1 || csv || arguments.has("--by")) {
      throw InputError("--curves prints JSON for one run or ensemble, and takes no --csv or --by");
    }
    fmt::print("{}", curves_json(paths[0], span));
    return Status::done;
  }
  if (paths.size() > 1 || is_ensemble(paths[0])) {
    EnsembleSummary points = paths.size() > 1 ? summarize_files({paths.begin(), paths.end()}, span)
                                              : summarize_ensemble(paths[0], span);
    if (arguments.has("--by")) points = sorted_by(std::move(points), arguments.text("--by"));
    fmt::print("{}", (json ? ensemble_json : csv ? ensemble_csv : ensemble_text)(points));
    if (json || csv) fmt::print(stderr, "{}", absent_runs_text(points));
    return Status::done;
  }
  if (arguments.has("--by")) throw InputError("--by is for an ensemble, and this is one run");
  const Summary summary = summarize(StoredRun(paths[0]), span);
  fmt::print("{}", (json ? summary_json : csv ? summary_csv : summary_text)(summary));
  return Status::done;
}

}  // namespace

Command analyze_command() {
  return {"analyze",
          "Print results with error bars, beside theory",
          {"rotorgas analyze mixture.h5md", "rotorgas analyze mixture.h5md --json",
           "rotorgas analyze sweep --csv > sweep.csv", "rotorgas analyze a.h5md b.h5md --from 50"},
          {{"FILE_OR_DIR", Option::Kind::several,
            "A run's file, finished or not, or an ensemble's folder; several give one table"},
           {"--from", Option::Kind::value, "Average from this time, not from run.equilibration",
            "TIME"},
           {"--until", Option::Kind::value, "Average up to this time, not to the end", "TIME"},
           {"--by", Option::Kind::value, "Take this swept key as the axis of the table", "KEY"},
           {"--curves", Option::Kind::flag, "Print g(r), profiles and the other curves, as JSON"},
           {"--json", Option::Kind::flag, "Print JSON, with every digit"},
           {"--csv", Option::Kind::flag, "Print CSV, with every digit"}},
          analyze};
}

}  // namespace rotorgas::cli
