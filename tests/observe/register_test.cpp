#include "observe/register.hpp"

#include <gtest/gtest.h>

#include <cmath>
#include <stdexcept>
#include <tuple>

#include "observe/archive.hpp"
#include "observe/averages.hpp"
#include "observe/release_0_1.hpp"
#include "observe/run_outputs.hpp"
#include "observe/warnings.hpp"

namespace rotorgas {
namespace {

TEST(Register, PatternsMatchWholeParts) {
  EXPECT_TRUE(matches("a/{species}/*/counts", "a/b_error/speed/counts"));
  EXPECT_FALSE(matches("a/{species}/counts", "a/b/c/counts"));
  EXPECT_FALSE(matches("a/{species}", "a"));
  EXPECT_FALSE(matches("a/b", "a/b_error"));
}

TEST(Register, ASpeciesNameDecidesNothing) {
  EXPECT_EQ(declared_output("series/counts/rotational_temperature").combine, Combine::mean);
  EXPECT_EQ(declared_output("distributions/b_error/speed/counts").combine, Combine::sum);
  EXPECT_FALSE(find_quantity("species/a/impact_rate_with/b_time").headline);
  EXPECT_TRUE(find_quantity("species/b_time/diffusion").headline);
  EXPECT_THROW(declared_output("series/enregy"), std::logic_error);
}

TEST(Register, RefusesADatasetBesideTheFoldersOfSpecies) {
  EXPECT_EQ(colliding_pattern({"series/{species}/x", "series/energy", "stress/series"}), "");
  EXPECT_EQ(colliding_pattern({"series/{species}/x", "series/stress"}), "series/stress");
}

TEST(Register, StillDeclaresEveryReleasedPattern) {
  for (const std::string_view pattern : release_0_1::outputs()) {
    EXPECT_EQ(declared_output(pattern).pattern, pattern);
  }
}

TEST(Register, AKeyAtItsDefaultLeavesNoTrace) {
  constexpr ObserveKey key = flag_key("rates", true);
  ObserveConfig observe;
  EXPECT_EQ(key.value(observe), 1);
  key.set(observe, 0);
  EXPECT_EQ(key.value(observe), 0);
  key.set(observe, 1);
  EXPECT_TRUE(observe.others.empty());
}

TEST(OlderFiles, ARunKeepsTheObservablesThatItBeganWith) {
  const ObservableKind added{.outputs = {{"added/series"}}};
  NamedArrays saved;
  EXPECT_FALSE(RunOutputs(saved).wants(added));
  RunOutputs fresh;
  ASSERT_TRUE(fresh.wants(added));
  fresh.add(added);
  fresh.save(saved);
  EXPECT_TRUE(RunOutputs(saved).wants(added));
}

TEST(OlderFiles, NewStateMayBeAbsentButReleasedStateMayNot) {
  const NamedArrays saved;
  Archive archive = Archive::restoring(saved);
  double value = 3;
  archive.value("added", value);
  EXPECT_EQ(value, 3);
  EXPECT_THROW(archive.value("sampled_overlap", value), InputError);
}

TEST(StoredWarnings, ComeBackAsTheyWere) {
  Estimates estimates{{"a", {1, 2}}, {"b", {3, 4, {{"odd", "x; y", true, 7}, drift_warning()}}}};
  NamedArrays arrays = result_arrays(estimates);
  const Estimates back = take_estimates(arrays);
  EXPECT_TRUE(arrays.arrays.empty());
  EXPECT_TRUE(back.at("a").warnings.empty());
  EXPECT_EQ(back.at("b").warnings, estimates["b"].warnings);
}

TEST(StoredEstimates, AWithheldOneComesBackWithItsReason) {
  Estimates estimates{{"a", {1, 2}}, {"b", withheld("too soon", 40)}, {"c", withheld("never")}};
  estimates["c"].lower_bound = 3;
  estimates["c"].last = -4;
  NamedArrays arrays = result_arrays(estimates);
  const Estimates back = take_estimates(arrays);
  EXPECT_TRUE(arrays.arrays.empty());
  for (const auto& [path, estimate] : estimates) {
    const Estimate& other = back.at(path);
    EXPECT_EQ(std::isnan(other.mean), estimate.withheld());
    EXPECT_EQ(std::tie(other.reason, other.needed_time, other.lower_bound, other.last),
              std::tie(estimate.reason, estimate.needed_time, estimate.lower_bound, estimate.last));
  }
}

TEST(StoredWarnings, ThoseOfTheFirstReleaseGetTheirKinds) {
  const std::string text = "from only 3 of the 4 replicas; still drifting after equilibration";
  NamedArrays arrays;
  arrays.put("results/a", std::vector{1.0, 2.0}, {},
             "The mean of a, and its standard error. Warning: " + text);
  const Estimate estimate = take_estimates(arrays).at("a");
  EXPECT_EQ(estimate.warning(), text);
  EXPECT_TRUE(estimate.has_warning(drift_warning.name));
  EXPECT_EQ(estimate.warnings.at(0).replicas, 3);
}

}  // namespace
}  // namespace rotorgas
