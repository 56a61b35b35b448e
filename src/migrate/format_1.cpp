#include "migrate/format_1.hpp"

#include <algorithm>

#include "observe/blocks/schedule.hpp"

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

Blocks upgrade_format_1(const Config& config, const ArraySource& run, NamedArrays& state) {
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

  // Release 0.1 kept no sum of the changes of the kinetic tensor, and its bins of g(r) stopped at
  // half of the shortest side. Where a checkpoint states either, merging leaves it as it is.
  NamedArrays unsaid;
  const Vec3 size = config.physics.box.size;
  unsaid.put_value<std::int64_t>("observe/kinetic_trapezoid", 1);
  unsaid.put_value("observe/pair_distribution_limit", std::min({size.x, size.y, size.z}) / 2);
  state.arrays.merge(unsaid.arrays);
  return blocks;
}

// Neither release recorded which output the run may replace.
storage::SegmentChain format_1_segments(const storage::ArrayFile& state) {
  if (!state.contains("parts/segments")) {
    return {state.values<std::int64_t>("parts/numbers"), state.value<std::int64_t>("parts/marks")};
  }
  // Release 0.1 had no marks, and listed its segments as a range.
  const auto range = state.values<std::int64_t>("parts/segments");
  storage::SegmentChain chain;
  for (auto number = range.at(0); number < range.at(1); ++number) chain.numbers.push_back(number);
  if (chain.numbers == std::vector<std::int64_t>{0}) {
    const storage::FileReader whole(storage::segment_file(state.name().parent_path(), 0));
    chain.mark = storage::SegmentChain::of(whole).mark;
  }
  return chain;
}

}  // namespace rotorgas::migrate
