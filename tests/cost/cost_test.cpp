#include "rotorgas/cost/cost.hpp"

#include <gmock/gmock.h>

#include "config/sample.hpp"
#include "cost/resources.hpp"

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

TEST(Cost, MoreThanTheMachineHasIsRefused) {
  using testing::HasSubstr;
  EXPECT_THAT(refusal([] { require_resources({.memory = 1e18}, "."); }), HasSubstr("memory"));
  EXPECT_THAT(refusal([] { require_resources({.disk = 1e20}, "not/yet/made"); }),
              HasSubstr("disk"));
}

}  // namespace
}  // namespace rotorgas
