#include "config/run_length.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>

#include "model/fate.hpp"
#include "numerics/elementary.hpp"
#include "observe/register.hpp"

namespace rotorgas {
namespace {

constexpr double most_target_impacts = 1e10;
constexpr double first_replicas = 10;
/// The least length, in flight times, that gives a plateau a value.
constexpr double plateau_flights = 500;

void choose_intervals(const Section& output, Use use, double length, Config& config) {
  const double time = std::exchange(config.time, length);
  if (!output.has("snapshot_interval") && use != Use::ensemble) {
    config.snapshot_interval = default_snapshot_interval(config);
  }
  if (!output.has("sample_interval"))
    config.sample_interval = default_sample_interval(config, use == Use::ensemble);
  config.time = time;
}

}  // namespace

void choose_times(const Section& run, const Section& output, Use use,
                  const std::map<std::string, double>& wanted, Config& config) {
  if (wanted.empty()) return choose_intervals(output, use, config.time, config);
  const double flight = flight_time(config);
  const double start = config.equilibration.value_or(0);
  const double runs = use == Use::ensemble && config.target.empty() ? first_replicas : 1;
  const bool has_limit = config.max_time > 0;
  if (!has_limit) {
    // A gas that cools would take for ever over so many impacts.
    const double flights =
        fate_of(config.stages.empty() ? config.physics : config.stages.back().physics) ==
                Fate::cools
            ? 0x1p16
            : 2 * most_target_impacts / runs / static_cast<double>(config.physics.body_count());
    const double length = 2 * elementary::power_of_two_below(std::max(flights, plateau_flights) *
                                                             flight / std::sqrt(2.0));
    config.max_time = std::max(config.time, start + length);
  }
  if (use == Use::ensemble && config.time == 0) {
    const bool plateau = std::ranges::any_of(
        wanted, [](const auto& entry) { return find_quantity(entry.first).noise > 0; });
    const double length = (plateau ? plateau_flights : settling_flights) * flight;
    config.time = std::min(start + 2 * elementary::power_of_two_below(length / std::sqrt(2.0)),
                           config.max_time);
  }

  // The run may prove far longer than expected, so it gets fewer frames.
  const double length = use == Use::ensemble ? config.time : expected_time(config);
  choose_intervals(output, use, length, config);
  if (!output.has("snapshot_interval") && use != Use::ensemble) {
    config.snapshot_interval = std::max(config.snapshot_interval, length / 10);
  }
  for (const auto& [key, interval] : {std::pair{"snapshot_interval", &config.snapshot_interval},
                                      std::pair{"sample_interval", &config.sample_interval}}) {
    const double least = config.max_time / std::min(limits::frames, limits::samples);
    if (*interval == 0) continue;
    if (!output.has(key)) {
      *interval = elementary::power_of_two_below(std::max(*interval, 2 * least));
    } else if (*interval < least && !has_limit) {
      config.max_time = std::max(config.time, 0.5 * config.max_time * (*interval / least));
    }
  }
  if (!(config.max_time > start && config.max_time <= duration.most)) {
    run.error("max_time", fmt::format("must be given for this gas, and be more than {:g}", start));
  }
}

}  // namespace rotorgas
