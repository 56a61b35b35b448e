#include "observe/register.hpp"

#include <gtest/gtest.h>

#include <cmath>
#include <stdexcept>
#include <tuple>

#include "observe/archive.hpp"
#include "observe/averages.hpp"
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

TEST(Register, AKeyThatIsNotSetHasItsDefault) {
  constexpr ObserveKey key = flag_key("rates", true);
  EXPECT_EQ(key.value({{"other", 0}}), 1);
  EXPECT_EQ(key.value({{"rates", 0}}), 0);
}

TEST(Checkpoints, ARunKeepsTheObservablesThatItBeganWith) {
  const ObservableKind added{.outputs = {{"added/series"}}};
  NamedArrays saved;
  EXPECT_THROW(RunOutputs{saved}, InputError);
  RunOutputs fresh;
  fresh.save(saved);
  EXPECT_FALSE(RunOutputs(saved).wants(added));
  ASSERT_TRUE(fresh.wants(added));
  fresh.add(added);
  fresh.save(saved);
  EXPECT_TRUE(RunOutputs(saved).wants(added));
}

TEST(Checkpoints, StateMayBeAbsentOnlyWhereThatIsAllowed) {
  const NamedArrays saved;
  double value = 3;
  EXPECT_THROW(Archive::restoring(saved).value("added", value), InputError);
  Archive archive =
      Archive::restoring(saved, [](const std::string& name) { return name == "added"; });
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

}  // namespace
}  // namespace rotorgas
