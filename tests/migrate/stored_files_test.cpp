#include "migrate/stored_files.hpp"

#include <gmock/gmock.h>

#include <algorithm>

#include "migrate/format_1.hpp"
#include "observe/estimate.hpp"
#include "observe/register.hpp"
#include "observe/run_outputs.hpp"
#include "observe/warnings.hpp"
#include "rotorgas/config/config.hpp"
#include "rotorgas/storage/stored_run.hpp"
#include "storage/run_writer.hpp"

namespace rotorgas::migrate {
namespace {

using testing::ElementsAre;

std::filesystem::path stored_by(const std::string& release, const std::string& name) {
  return ROTORGAS_SOURCE_DIR "/tests/cases/release-" + release + "/" + name;
}

Config config_of(const storage::ArrayFile& file) {
  return parse_stored_config(file.text("parameters/config"));
}

TEST(Format1, ItsBlocksAddUpToItsSeries) {
  for (const std::string release : {"0.1", "0.2"}) {
    for (const std::string name : {"everything.h5md", "killed.h5md"}) {
      SCOPED_TRACE(stored_by(release, name));
      const StoredRun run(stored_by(release, name));
      ASSERT_EQ(run.format(), 1);
      const Config config = parse_stored_config(run.config_text());
      const Blocks blocks = read_blocks(config, run, run.format());
      const StoredSeries series(config, run);
      EXPECT_EQ(blocks.sampled.until, series.times().back());
      EXPECT_EQ(blocks.sampled.is_raw, release == "0.1");
      double events = 0;
      for (const std::string kind : {"impacts", "wall_impacts", "kicks"}) {
        if (run.contains("series/" + kind)) events += series.column(kind).back();
      }
      const std::vector<double>& sums = blocks.tables.at(events_table.name).sums;
      for (std::size_t k = EventColumn::events; k < sums.size(); k += EventColumn::count) {
        events -= sums[k];
      }
      EXPECT_EQ(events, 0);
    }
  }
}

TEST(Format1, OneReplicaOfRawSamplesMarksTheWholePoint) {
  const StoredRun run(stored_by("0.1", "everything.h5md"));
  const Blocks old = read_blocks(parse_stored_config(run.config_text()), run, run.format());
  Blocks added = old;
  added.sampled = {};
  for (auto [pooled, other] : {std::pair(old, added), std::pair(added, old)}) {
    pooled.add(other);
    EXPECT_TRUE(pooled.sampled.is_raw);
    EXPECT_EQ(pooled.sampled.until, old.sampled.until);
  }
}

TEST(Format1, OnlyTheStatedFormatHasBlocksMade) {
  const StoredRun run(stored_by("0.2", "everything.h5md"));
  EXPECT_THROW(read_blocks(parse_stored_config(run.config_text()), run, 2), InputError);
}

TEST(Format1, AKilledRunListsItsSegments) {
  for (const std::string release : {"0.1", "0.2"}) {
    const auto chain =
        segments_of(storage::FileReader(stored_by(release, "killed.h5md.parts/state.h5")));
    EXPECT_THAT(chain.numbers, ElementsAre(1, 2));
    EXPECT_EQ(chain.mark == 0, release == "0.1");
    EXPECT_EQ(chain.origin, storage::unknown_mark);
  }
}

TEST(Format1, ACheckpointGainsWhatItLeftUnsaidAndKeepsWhatItSaid) {
  const storage::FileReader first(stored_by("0.1", "everything.h5md"));
  const Checkpoint gained = read_checkpoint(config_of(first), first);
  const Vec3 size = first.header().box_size;
  EXPECT_EQ(gained.state.value<std::int64_t>("observe/kinetic_trapezoid"), 1);
  EXPECT_EQ(gained.state.value<double>("observe/pair_distribution_limit"),
            std::min({size.x, size.y, size.z}) / 2);
  EXPECT_TRUE(gained.may_lack("kinetic_trace"));
  EXPECT_FALSE(gained.may_lack("virial"));

  const storage::FileReader second(stored_by("0.2", "walled.h5md"));
  const Checkpoint kept = read_checkpoint(config_of(second), second);
  for (const char* path : {"observe/kinetic_trapezoid", "observe/pair_distribution_limit"}) {
    EXPECT_EQ(kept.state.at(path), storage::load_checkpoint(second).at(path));
  }

  const ObservableKind energy{.outputs = {{"series/energy"}}};
  const ObservableKind kurtosis{.outputs = {{"series/{species}/kurtosis"}}};
  EXPECT_TRUE(RunOutputs(gained.state).wants(energy));
  EXPECT_FALSE(RunOutputs(gained.state).wants(kurtosis));
  EXPECT_TRUE(RunOutputs(kept.state).wants(energy));
  EXPECT_TRUE(RunOutputs(kept.state).wants(kurtosis));
}

TEST(Format1, EveryReleasedPatternIsStillDeclared) {
  for (const std::string& pattern : release_0_1_outputs()) {
    EXPECT_EQ(declared_output(pattern).pattern, pattern);
  }
}

TEST(Format1, WarningsInDescriptionsGetTheirKinds) {
  const std::string text = "from only 3 of the 4 replicas; still drifting after equilibration";
  const auto estimate_of = [&](std::int64_t format) {
    NamedArrays arrays;
    arrays.put("results/a", std::vector{1.0, 2.0}, {},
               "The mean of a, and its standard error. Warning: " + text);
    upgrade_averages(arrays, format);
    return take_estimates(arrays).at("a");
  };
  const Estimate estimate = estimate_of(1);
  EXPECT_EQ(estimate.mean, 1);
  EXPECT_EQ(estimate.warning(), text);
  EXPECT_TRUE(estimate.has_warning(drift_warning.name));
  EXPECT_EQ(estimate.warnings.at(0).replicas, 3);
  EXPECT_TRUE(estimate_of(2).warnings.empty());
}

TEST(Format1, ATableOfWarningsIsKept) {
  const Estimates estimates{{"a", {1, 2, {{"odd", "x; y", true, 7}}}}};
  NamedArrays arrays = result_arrays(estimates);
  upgrade_averages(arrays, 1);
  EXPECT_EQ(take_estimates(arrays).at("a").warnings, estimates.at("a").warnings);
}

}  // namespace
}  // namespace rotorgas::migrate
