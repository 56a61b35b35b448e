#include "rotorgas/cost/cost.hpp"

#include <gmock/gmock.h>

#include "config/sample.hpp"
#include "cost/resources.hpp"
#include "cost/run_size.hpp"

namespace rotorgas {
namespace {

TEST(Cost, DefaultOutputIsASmallShareOfALongRun) {
  for (const int count : {100, 4000, 100000, 1000000}) {
    const auto lasting = [&](double time) {
      return sample_with({"species.sphere.count=0", "species.rotor.count=" + std::to_string(count),
                          "box.packing_fraction=0.3", "run.time=" + std::to_string(time)});
    };
    const double minute = 60 * 0.5e6 / estimate_cost(lasting(1)).impacts;
    const Cost cost = estimate_cost(lasting(minute));
    EXPECT_LT(count * (0.15e-6 * cost.samples + 1.5e-6 * (cost.frames - 1)), 0.055 * 60) << count;
    EXPECT_GE(cost.samples, count <= 4000 ? 1000 : 10);
  }
  EXPECT_EQ(estimate_cost(sample_with({"run.time=0.01"})).samples, 201);
}

TEST(Cost, StagesAddUpOnOneClock) {
  const Config plain = sample_with({});
  Config staged = plain;
  staged.stages = {{.physics = plain.physics, .time = 30}, {.physics = plain.physics}};
  EXPECT_EQ(expected_time(staged), 10);
  EXPECT_EQ(whole_time(staged), 40);
  EXPECT_EQ(whole_time(plain), 10);
  EXPECT_NEAR(estimate_cost(staged).impacts / estimate_cost(plain).impacts, 4, 1e-9);
  EXPECT_NEAR(default_sample_interval(staged, false) / default_sample_interval(plain, false), 4,
              1e-9);
}

TEST(Cost, UnderAPressureDoesNotDependOnWhereTheBoxStarts) {
  const auto impacts = [](const std::string& size) {
    return estimate_cost(
               sample_with({"box.boundary=periodic", "box.pressure=2", "box.size=" + size}))
        .impacts;
  };
  EXPECT_NEAR(impacts("10") / impacts("100"), 1, 1e-6);
  EXPECT_GT(impacts("10"), 5 * estimate_cost(sample_with({"box.boundary=periodic"})).impacts);
}

TEST(Cost, OnlyKickedBodiesCount) {
  const auto impacts = [](const std::string& species) {
    return estimate_cost(sample_with({"thermostat.temperature=1", "thermostat.rate=100",
                                      "thermostat.species=" + species}))
        .impacts;
  };
  EXPECT_NEAR(impacts(R"(["rotor", "sphere"])") - impacts(R"(["rotor"])"), 30 * 100 * 10, 1e-6);
}

TEST(Cost, MoreThanTheMachineHasIsRefused) {
  using testing::HasSubstr;
  EXPECT_THAT(refusal([] { require_resources({.memory = 1e18}, "."); }), HasSubstr("memory"));
  EXPECT_THAT(refusal([] { require_resources({.disk = 1e20}, "not/yet/made"); }),
              HasSubstr("disk"));
}

}  // namespace
}  // namespace rotorgas
