#include "migrate/format_1.hpp"

#include <algorithm>
#include <cmath>

#include "migrate/format_1_blocks.hpp"
#include "observe/blocks/schedule.hpp"
#include "observe/register.hpp"
#include "observe/stored_series.hpp"
#include "observe/tables.hpp"

namespace rotorgas::migrate {
namespace {

/// What BlockStore saves of each table. Its running totals are the sums of its blocks.
void open_tables(const Blocks& blocks, Archive& archive) {
  for (const auto& [name, table] : blocks.tables) {
    const bool grows = table.kind->from_samples != nullptr;
    std::vector<double> state{static_cast<double>(table.keys.size()),
                              grows ? static_cast<double>(table.width) : 0};
    state.resize(2 + (grows || table.kind->timeless ? table.row_size() : 0));
    for (std::size_t k = 0; k < table.sums.size() && state.size() > 2; ++k) {
      state[2 + k % table.row_size()] += table.sums[k];
    }
    archive.rows("open_" + name, state, 1);
  }
}

}  // namespace

bool is_current(const ArraySource& stored) { return stored.contains(block_times_path); }

CurrentRun::CurrentRun(const Config& config, const ArraySource& stored) : stored_(stored) {
  if (!is_current(stored)) added_ = format_1_blocks(config, stored, HUGE_VAL).arrays();
}

void upgrade_checkpoint(const Config& config, const ArraySource& run, NamedArrays& state) {
  const auto samples = state.value<std::int64_t>("observe/samples");
  const auto sampled = state.value<double>("observe/sample_time");
  const double now = state.at("engine/clock").as<double>().at(0);
  Blocks blocks;
  double temperature = 1;
  double potential = 0;
  if (samples > 0) {
    const StoredSeries series(config, run, {.until = sampled});
    blocks = format_1_blocks(config, run, sampled);
    temperature = format_1_temperature(series);
    if (config.physics.box.has_gravity()) potential = series.column("potential_energy").back();
  }
  state.arrays.merge(blocks.arrays().arrays);

  Archive archive = Archive::saving(state);
  BlockSchedule schedule(config.physics, temperature, config.equilibration.value_or(0));
  schedule.follow(blocks.times, now);
  schedule.serialize(archive);
  open_tables(blocks, archive);
  const auto& counts = state.get<std::int64_t>("engine/counts", 3);
  const std::int64_t events = counts[0] + counts[1] + counts[2];
  state.put<std::int64_t>("observe/event_counts",
                          {samples > 0 ? 1 : 0, events, events + counts[0], events});
  state.put_value("observe/pressure_time", sampled);
  state.put_value("observe/fall_potential", potential);
  state.put_value("observe/opening_steps", -1.0);

  // The correlators keep their lags, and start from new origins.
  state.put_value("observe/correlation_step", config.sample_interval);
  state.put<std::int64_t>("observe/correlation_plan", {samples, 0, 1, events});
  state.put<std::int64_t>("observe/correlation_origins", {});
  state.put<double>("observe/correlation_frames", {});
  state.put<double>("observe/transport_history", {});
}

}  // namespace rotorgas::migrate
