// The keys above the first table, and the tables [run], [output] and [ensemble].

#include <fmt/core.h>

#include <algorithm>

#include "config/reading.hpp"
#include "config/target.hpp"
#include "config/values.hpp"

namespace rotorgas {
namespace {

void read_time_unit(const Section& run, Config& config, const Config&) {
  config.counts_mean_free_times = run.choice("time_unit", {"own", "mean free time"}) == 1U;
}

void read_equilibration(const Section& run, Config& config, const Config&) {
  const Node& given = *run.find("equilibration");
  if (given.kind != Node::Kind::text || parse_number(given.text)) {
    config.equilibration = run.number("equilibration", duration_or_zero);
  } else if (lower_case(given.text) != "auto") {
    run.error("equilibration", "must be a time, or \"auto\"");
  }
}

std::optional<std::string> write_equilibration(const Config& config, const Config&) {
  return config.equilibration ? real_text(*config.equilibration) : in_quotes("auto");
}

void read_run_target(const Section& run, Config& config, const Config&) {
  config.target = read_wanted_errors(run);
}

std::optional<std::string> write_run_target(const Config& config, const Config&) {
  return wanted_errors_text(config.target);
}

void read_run_files(const Section& table, EnsembleConfig& ensemble, const Config&) {
  const Node& given = *table.find("run_files");
  if (given.kind != Node::Kind::text || parse_number(given.text)) {
    ensemble.run_files = table.integer("run_files", 0, limits::ensemble_runs);
  } else if (lower_case(given.text) == "all") {
    ensemble.run_files = limits::ensemble_runs;
  } else {
    table.error("run_files", "must be a number of replicas, or \"all\"");
  }
}

}  // namespace

const Keys<Config>& top_keys() {
  static const Keys<Config> keys{
      {"seed", &Physics::seed, value::Integer{}, Role::physics, {.always_written = true}},
      {"stream", &Physics::stream, value::Integer{}, Role::physics},
  };
  return keys;
}

const Keys<Config>& run_keys() {
  static const Keys<Config> keys{
      {"time",
       &Config::time,
       value::Number{duration},
       Role::free,
       {.applies = [](const Config& config, const Config&) { return config.stages.empty(); }}},
      {"equilibration",
       read_equilibration,
       write_equilibration,
       Role::averaging,
       {.always_written = true}},
      {"target", read_run_target, write_run_target, Role::free},
      {"max_time", &Config::max_time, value::Number{duration}, Role::free},
      {"window", &Tuning::window, value::Number{duration}, Role::free},
      {"tiles", &Tuning::tiles, value::Integer{1, 65536}, Role::free},
      // The resolved text has every time in the user's own units, and so no time_unit.
      {"time_unit", read_time_unit, nullptr, Role::free},
      {"mean_free_time", &Config::mean_free_time, value::Number{duration}, Role::free},
  };
  return keys;
}

const Keys<Config>& output_keys() {
  static const Keys<Config> keys{
      {"snapshot_interval",
       &Config::snapshot_interval,
       value::Number{duration_or_zero},
       Role::interval,
       {.always_written = true}},
      {"sample_interval", &Config::sample_interval, value::Number{duration}, Role::interval},
      {"checkpoint_seconds",
       &Config::checkpoint_seconds,
       value::Number{{1e-6, 1e9}},
       Role::free,
       {.always_written = true}},
  };
  return keys;
}

const Keys<EnsembleConfig>& ensemble_keys() {
  static const Keys<EnsembleConfig> keys{
      {"replicas", &EnsembleConfig::replicas, value::Integer{1, limits::ensemble_runs}, Role::free},
      {"target", nullptr, nullptr, Role::free},  // read_target() reads it
      {"max_replicas", &EnsembleConfig::max_replicas, value::Integer{1, limits::ensemble_runs},
       Role::free},
      {"run_files", read_run_files, nullptr, Role::free},
  };
  return keys;
}

void read_schedule(const Section& run, const Section& output, Config& config) {
  run_keys().read(run, config, config);
  // A target may go on past run.time.
  const bool open = !config.target.empty() || config.max_time > 0;
  const double end = open ? config.max_time : config.time;
  if (end > 0 && config.equilibration >= end) {
    run.error("equilibration", fmt::format("must be less than run.{} ({:g}), which includes it",
                                           open ? "max_time" : "time", end));
  }
  if (config.max_time > 0 && config.max_time < config.time) {
    run.error("max_time", fmt::format("must be at least run.time ({:g})", config.time));
  }
  output_keys().read(output, config, config);
  check_intervals(run, output, config, std::max(config.time, config.max_time));
}

void check_intervals(const Section& run, const Section& output, const Config& config,
                     double length) {
  const auto limit = [&](const Section& table, const char* key, double interval, double most,
                         const char* what) {
    if (interval == 0 || length / interval <= most) return;
    table.error(
        key, fmt::format("makes {:.3g} {}, and the limit is {:g}", length / interval, what, most));
  };
  limit(output, "snapshot_interval", config.snapshot_interval, limits::frames, "frames");
  limit(output, "sample_interval", config.sample_interval, limits::samples, "samples");
  limit(run, "window", config.tuning.window.value_or(0), 1e12, "windows");
}

}  // namespace rotorgas
