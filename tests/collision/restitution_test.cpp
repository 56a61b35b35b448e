// Viscoelastic restitution, against values that were integrated apart from it, and its two limits.

#include "rotorgas/collision/restitution.hpp"

#include <gtest/gtest.h>

#include <cmath>
#include <limits>
#include <utility>

namespace rotorgas {
namespace {

Restitution viscoelastic(double restitution, double speed) {
  return Restitution({.restitution = restitution, .restitution_speed = speed});
}

TEST(Restitution, FollowsTheTableOfDampings) {
  const Restitution law = viscoelastic(0.3939306, 1);  // a damping of 1
  for (const auto& [damping, expected] : {std::pair{0.01, 0.9885474},
                                          {0.1, 0.8928589},
                                          {0.3, 0.7220854},
                                          {3.0, 0.1337166},
                                          {10.0, 0.0250957}}) {
    EXPECT_NEAR(law.at(std::pow(damping, 5)), expected, 2e-7) << damping;
  }
}

TEST(Restitution, IsTheStatedOneAtTheStatedSpeed) {
  for (const double stated : {1e-30, 1e-6, 0.2, 0.9, 1 - 1e-6, 1 - 1e-13}) {
    for (const double speed : {1e-40, 0.3, 1e40}) {
      EXPECT_NEAR(viscoelastic(stated, speed).at(speed) / stated, 1, 1e-9) << stated;
    }
  }
}

TEST(Restitution, FallsSteadilyFromOneToZero) {
  const Restitution law = viscoelastic(0.9, 1);
  EXPECT_EQ(law.at(0), 1);
  EXPECT_EQ(law.at(std::numeric_limits<double>::denorm_min()), 1);
  double last = 1;
  for (int step = -7000; step <= 7000; ++step) {
    const double now = law.at(std::exp(step * 0.0193));
    ASSERT_LE(now, last) << step;
    ASSERT_GT(now, 0) << step;
    last = now;
  }
  // A slow impact loses as the fifth root of its speed, and a fast one keeps as the cube root.
  EXPECT_NEAR((1 - law.at(32e-20)) / (1 - law.at(1e-20)), 2, 1e-4);
  EXPECT_NEAR(law.at(1e25) / law.at(8e25), 2, 1e-4);
}

TEST(Restitution, IsConstantWithoutASpeedOrWithNothingToVary) {
  EXPECT_EQ(Restitution({.restitution = 0.7}).at(5), 0.7);
  for (const double stated : {0.0, 1.0}) EXPECT_EQ(viscoelastic(stated, 1).at(5), stated);
}

}  // namespace
}  // namespace rotorgas
