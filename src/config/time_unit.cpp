#include "config/run_length.hpp"

#include <fmt/core.h>

#include <cmath>
#include <vector>

#include "config/stages.hpp"
#include "input/text.hpp"
#include "theory/impact_rate.hpp"

namespace rotorgas {
namespace {

std::vector<double*> times_of(Config& config) {
  std::vector<double*> times{&config.time, &config.max_time, &config.snapshot_interval,
                             &config.sample_interval};
  if (config.equilibration) times.push_back(&*config.equilibration);
  if (config.tuning.window) times.push_back(&*config.tuning.window);
  for (Stage& stage : config.stages) {
    times.push_back(&stage.time);
    if (stage.equilibration) times.push_back(&*stage.equilibration);
  }
  return times;
}

/// A count is taken to 15 digits, which survive being multiplied by a unit and divided again.
void recount(Config& config, double old_unit, double new_unit) {
  for (double* const time : times_of(config)) {
    if (time == &config.time && ends_by_compression(config)) continue;
    *time = parse_number(fmt::format("{:.14e}", *time / old_unit)).value_or(0) * new_unit;
  }
  config.mean_free_time = new_unit;
}

}  // namespace

void apply_time_unit(const Section& run, Config& config) {
  if (!config.counts_mean_free_times) return;
  const double unit = config.mean_free_time > 0 ? config.mean_free_time : mean_free_time(config);
  if (!std::isfinite(unit) || unit <= 0) {
    return run.error("time_unit",
                     "this gas has no mean free time, since it starts at rest or with one body");
  }
  recount(config, 1, unit);
  for (const double* const time : times_of(config)) {
    if (*time == 0 || (*time >= duration.least && *time <= duration.most)) continue;
    return run.error("time_unit", fmt::format("gives a time of {:g}, outside {:g} to {:g}", *time,
                                              duration.least, duration.most));
  }
}

void change_time_unit(Config& config, double unit) {
  if (config.counts_mean_free_times && unit > 0 && unit != config.mean_free_time) {
    recount(config, config.mean_free_time, unit);
  }
}

}  // namespace rotorgas
