#include <gtest/gtest.h>

#include <cmath>
#include <numbers>

#include "model/flight/top_flight.hpp"
#include "numerics/random.hpp"

namespace rotorgas {
namespace {

/// Euler's equations and the axes' own, by small Runge-Kutta steps.
TopPose integrated_top(Vec3 inverse_moments, TopPose pose, double time, int steps) {
  const auto rate = [&](const TopPose& at) {
    const Vec3 spin = each_times(inverse_moments, at.momentum);
    const Vec3 world = at.axes.to_world(spin);
    return TopPose{{cross(world, at.axes.x), cross(world, at.axes.y), cross(world, at.axes.z)},
                   cross(at.momentum, spin)};
  };
  const auto plus = [](const TopPose& a, const TopPose& b, double h) {
    return TopPose{{a.axes.x + b.axes.x * h, a.axes.y + b.axes.y * h, a.axes.z + b.axes.z * h},
                   a.momentum + b.momentum * h};
  };
  const double h = time / steps;
  for (int step = 0; step < steps; ++step) {
    const TopPose first = rate(pose);
    const TopPose second = rate(plus(pose, first, h / 2));
    const TopPose third = rate(plus(pose, second, h / 2));
    const TopPose fourth = rate(plus(pose, third, h));
    pose = plus(plus(plus(plus(pose, first, h / 6), second, h / 3), third, h / 3), fourth, h / 6);
  }
  return pose;
}

/// Asymmetric, symmetric, spherical and nearly so, each spinning near and far from every axis.
template <class Each>
void for_each_top(Each&& each) {
  Random random(3, 0, Purpose::test, 0);
  for (const Vec3 moments : {Vec3{3, 2, 1}, Vec3{2, 2, 1}, Vec3{2, 1, 1}, Vec3{1, 1, 1},
                             Vec3{2, 2 - 1e-15, 1}, Vec3{2, 1 + 1e-9, 1}, Vec3{1.05, 1, 0.05}}) {
    const Vec3 inverse{1 / moments.x, 1 / moments.y, 1 / moments.z};
    for (const double small : {1.0, 1e-3, 1e-9, 1e-25, 0.0}) {
      for (const Vec3 sizes : {Vec3{1, small, small}, Vec3{small, 1, small}, Vec3{small, small, 1},
                               Vec3{small, 1, 1}, Vec3{1, 1, small}}) {
        const Quaternion turn{random.normal(), random.normal(), random.normal(), random.normal()};
        const Vec3 spin = each_times(random.normal_vector(), sizes);
        each(inverse, TopPose{Axes::of(turn), each_times(moments, spin)});
      }
    }
  }
}

TEST(Top, MatchesAKnownSolution) {
  // I = (1, 2, 3) and w = (1, 1, 1), with the axes in the order z, -y, x.
  const Vec3 inverse{1.0 / 3, 0.5, 1};
  const TopPose start{{}, {3, -2, 1}};
  for (const TopPose& end :
       {integrated_top(inverse, start, 10, 40000), TopFlight(inverse, start).at(10)}) {
    const Vec3 spin = each_times(inverse, end.momentum);
    EXPECT_NEAR(spin.z, -0.60347042309, 1e-11);
    EXPECT_NEAR(-spin.y, -1.27899313855, 1e-11);
    EXPECT_NEAR(spin.x, 0.88772678822, 1e-11);
  }
}

TEST(Top, FollowsEulersEquations) {
  for_each_top([](Vec3 inverse, const TopPose& start) {
    const TopPose expected = integrated_top(inverse, start, 4, 2000);
    const TopPose found = TopFlight(inverse, start).at(4);
    EXPECT_LT(norm(found.axes.x - expected.axes.x) + norm(found.axes.y - expected.axes.y) +
                  norm(found.axes.z - expected.axes.z) + norm(found.momentum - expected.momentum),
              1e-8);
  });
}

TEST(Top, KeepsItsEnergyAndMomentumOverAHundredThousandTurns) {
  for_each_top([](Vec3 inverse, const TopPose& start) {
    const auto energy = [&](const TopPose& at) {
      return dot(at.momentum, each_times(inverse, at.momentum));
    };
    const double period = 2 * std::numbers::pi / norm(each_times(inverse, start.momentum));
    TopPose pose = start;
    for (int leg = 0; leg < 200; ++leg) {
      pose = TopFlight(inverse, pose).at(500.3 * period);
      const Vec3 axis = normalized(pose.axes.z);
      pose.axes = Axes::of(axis, normalized(pose.axes.x - axis * dot(axis, pose.axes.x)));
    }
    EXPECT_NEAR(energy(pose) / energy(start), 1, 1e-12);
    EXPECT_LT(norm(pose.axes.to_world(pose.momentum) - start.axes.to_world(start.momentum)),
              1e-12 * norm(start.momentum));
  });
}

TEST(Top, NoPointAcceleratesBeyondItsBound) {
  Random random(4, 0, Purpose::test, 0);
  for_each_top([&](Vec3 inverse, const TopPose& start) {
    const TopFlight flight(inverse, start);
    for (int trial = 0; trial < 200; ++trial) {
      Vec3 offset = random.direction();
      if (trial % 2 == 0) offset[trial % 3] = 100;
      const Vec3 momentum = flight.at(300 * random.uniform()).momentum;
      const Vec3 spin = each_times(inverse, momentum);
      const Vec3 change = each_times(inverse, cross(momentum, spin));
      EXPECT_LE(norm(cross(spin, cross(spin, offset)) + cross(change, offset)),
                flight.pulls().at(offset) + 1e-12 * dot(spin, spin));
    }
  });
}

}  // namespace
}  // namespace rotorgas
