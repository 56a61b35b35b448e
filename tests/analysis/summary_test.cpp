// Summaries and checks, through the public headers alone.

#include <gmock/gmock.h>

#include "analysis/summary.hpp"
#include "config/role.hpp"
#include "rotorgas/analysis/check.hpp"
#include "rotorgas/ensemble/ensemble.hpp"
#include "run/small_run.hpp"

namespace rotorgas {
namespace {

using testing::HasSubstr;
using Summaries = SmallRun;

TEST_F(Summaries, ARunHasTheSameResultsInEveryForm) {
  run_gas();
  const StoredRun stored(file);
  const Summary summary = summarize(stored);
  EXPECT_EQ(summary.time, 20);
  EXPECT_EQ(summary.counts.impacts, stored.read("series/impacts").as<std::int64_t>().back());
  const Estimate& temperature = summary.estimates.at("temperature");
  EXPECT_EQ(temperature.mean, stored.read("results/temperature").as<double>().at(0));
  EXPECT_THAT(summary_text(summary), HasSubstr(estimate_text(temperature)));
  for (const auto form : {brief_text, summary_text, summary_json, summary_csv}) {
    EXPECT_THAT(form(summary), HasSubstr(stored.state_hash()));
  }
}

TEST_F(Summaries, AnEnsembleReadsTheSameFromItsRunsAndFromItsAverages) {
  const auto study = folder / "study";
  run_ensemble(Sweep::parse(gas + "ensemble.replicas = 3\n[sweep]\n\"box.size\" = [8, 9]\n"),
               study);
  EXPECT_EQ(merge_ensemble(study).finished, 6U);
  const EnsembleSummary points = summarize_ensemble(study);
  ASSERT_EQ(points.size(), 2U);
  EXPECT_EQ(points[1].replicas, 3U);
  EXPECT_EQ(ensemble_json(points), ensemble_json(summarize_ensemble(averages_file(study))));
}

TEST_F(Summaries, ACheckAddsUpAllRunsAndPrintsAConfig) {
  const ConfigCheck one = check_config_text(gas);
  const ConfigCheck many = check_config_text(gas, "gas", {.overrides = {"ensemble.replicas=4"}});
  EXPECT_GT(one.cost.impacts, 0);
  EXPECT_DOUBLE_EQ(many.cost.impacts, 4 * one.cost.impacts);
  EXPECT_LT(many.cost.memory, 1.5 * one.cost.memory);
  EXPECT_TRUE(differences(parse_config(check_text(one)), one.config).empty());
}

}  // namespace
}  // namespace rotorgas
