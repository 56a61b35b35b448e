// A gridless sieve against a comparison of all boxes in doubles.

#include <gtest/gtest.h>
#include <hwy/targets.h>

#include <cmath>
#include <map>
#include <set>
#include <vector>

#include "numerics/random.hpp"
#include "spatial/sieve.hpp"

namespace rotorgas {
namespace {

using BallPairs = std::set<std::pair<std::uint32_t, std::uint32_t>>;

/// The last axis is left out.
constexpr std::array<double, 2> periods{7.3, 19};

struct SweptBox {
  std::array<double, 2> centre, half;
};

/// Each second box touches the one before it along an axis. Some are wider than the period.
std::vector<SweptBox> touching_boxes(std::size_t count, Random& random) {
  std::vector<SweptBox> boxes(count);
  for (std::size_t ball = 0; ball < count; ++ball) {
    SweptBox& box = boxes[ball];
    for (std::size_t k = 0; k < 2; ++k) {
      box.half[k] = random.uniform() * (random.bits() % 10 == 0 ? periods[k] : 0.7);
      box.centre[k] = ball % 2 == 0 ? random.uniform() * periods[k] : boxes[ball - 1].centre[k];
    }
    const std::size_t k = random.bits() % 2;
    // A face on the edge between two bytes leaves only the margin to keep the pair.
    const double step = periods[k] / 256;
    if (ball % 2 == 1) {
      SweptBox& before = boxes[ball - 1];
      const double face = (std::floor((before.centre[k] + before.half[k]) / step) + 1.5) * step;
      before.half[k] = face - before.centre[k];
      box.centre[k] = std::fmod(face + box.half[k], periods[k]);
    }
  }
  return boxes;
}

/// The widest gap between two boxes along any axis, in steps of a byte.
double steps_apart(const SweptBox& a, const SweptBox& b) {
  double most = -HUGE_VAL;
  for (std::size_t k = 0; k < 2; ++k) {
    const double apart = std::abs(std::remainder(a.centre[k] - b.centre[k], periods[k]));
    most = std::max(most, (apart - a.half[k] - b.half[k]) * 256 / periods[k]);
  }
  return most;
}

/// Gives each box a turn, and returns the later and the earlier of each pair that passes.
BallPairs sifted_pairs(const std::vector<SweptBox>& boxes) {
  SieveLevel level{.gridless = true};
  BallBatch balls;
  balls.resize(boxes.size());
  for (std::size_t k = 0; k < 3; ++k) {
    const double period = k < 2 ? periods[k] : 0;
    level.axes[k] = {.width = static_cast<float>(period),
                     .rounding = static_cast<float>(0x1p-18 * period)};
    for (std::size_t ball = 0; ball < boxes.size(); ++ball) {
      balls.centre[k][ball] = k < 2 ? static_cast<float>(boxes[ball].centre[k] / period) : 0;
      balls.half[k][ball] = k < 2 ? static_cast<float>(boxes[ball].half[k]) : 0;
      balls.place[ball] = balls.motion[ball] = balls.span[ball] = {};
    }
  }
  std::uint32_t no_homes = 0;
  std::vector<std::array<std::uint32_t, 2>> homes(boxes.size());
  std::vector<SieveTurn> turns;
  turns.reserve(boxes.size());
  for (std::uint32_t ball = 0; ball < boxes.size(); ++ball) {
    turns.push_back({{&no_homes, &no_homes}, homes[ball].data(), ball, 1, false, true});
  }
  Sieve sieve({level}, {});
  sieve.search(balls, turns);
  std::map<std::size_t, std::uint32_t> owners;
  for (std::uint32_t ball = 0; ball < boxes.size(); ++ball) owners[homes[ball][1]] = ball;
  BallPairs pairs;
  for (std::int64_t k = 0; k < sieve.passed; ++k) {
    pairs.emplace(sieve.pair_balls[k] * Sieve::pair_scale / sizeof(Quad),
                  owners.at(sieve.pair_slots[k] * Sieve::pair_scale / sizeof(Proxy)));
  }
  EXPECT_EQ(std::ssize(pairs), sieve.passed);
  return pairs;
}

TEST(GridlessSieve, PassesAllBoxesThatTouchAndNoneThatAreAStepApart) {
  Random random(1, 0, Purpose::test, 0);
  for (const std::int64_t target : hwy::SupportedAndGeneratedTargets()) {
    hwy::SetSupportedTargetsForTest(target);
    for (const std::size_t count : {2, 64, 66, 700}) {
      const std::vector<SweptBox> boxes = touching_boxes(count, random);
      const BallPairs pairs = sifted_pairs(boxes);
      for (std::uint32_t a = 0; a < count; ++a) {
        for (std::uint32_t b = 0; b < count; ++b) {
          const double gap = b < a ? steps_apart(boxes[a], boxes[b]) : HUGE_VAL;
          if (gap > 1e-9 && gap < 1.01) continue;
          ASSERT_EQ(pairs.contains({a, b}), gap < 1) << a << " " << b << hwy::TargetName(target);
        }
      }
    }
  }
  hwy::SetSupportedTargetsForTest(0);
}

}  // namespace
}  // namespace rotorgas
