// The keys above the first table, and the tables [run], [output] and [ensemble].

#include <fmt/core.h>

#include "config/reading.hpp"
#include "config/values.hpp"

namespace rotorgas {
namespace {

void read_time_unit(const Section& run, Config& config, const Config&) {
  config.counts_mean_free_times = run.choice("time_unit", {"own", "mean free time"}) == 1U;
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
       {.always_written = true, .required = "say how long the run lasts, as in [run] time = 100"}},
      {"equilibration",
       &Config::equilibration,
       value::Number{duration_or_zero},
       Role::averaging,
       {.always_written = true}},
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
      {"sample_interval",
       &Config::sample_interval,
       value::Number{duration},
       Role::interval,
       {.always_written = true}},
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
  };
  return keys;
}

void read_schedule(const Section& run, const Section& output, Config& config) {
  run_keys().read(run, config, config);
  if (config.time > 0 && config.equilibration >= config.time) {
    run.error("equilibration",
              fmt::format("must be less than run.time ({:g}), which includes it", config.time));
  }
  output_keys().read(output, config, config);

  const auto limit = [&](const Section& table, const char* key, double interval, double most,
                         const char* what) {
    if (interval == 0 || config.time / interval <= most) return;
    table.error(key, fmt::format("makes {:.3g} {}, and the limit is {:g}", config.time / interval,
                                 what, most));
  };
  limit(output, "snapshot_interval", config.snapshot_interval, limits::frames, "frames");
  limit(output, "sample_interval", config.sample_interval, limits::samples, "samples");
  limit(run, "window", config.tuning.window.value_or(0), 1e12, "windows");
}

}  // namespace rotorgas
