// Properties of the blocks of time, and of the looks within them.

#include "observe/blocks/blocks.hpp"

#include <gtest/gtest.h>
#include <rapidcheck/gtest.h>

#include <algorithm>
#include <cmath>
#include <numbers>
#include <numeric>

#include "observe/blocks/schedule.hpp"
#include "observe/run_context.hpp"

namespace rotorgas {
namespace {

Physics spheres(std::uint64_t seed, double restitution) {
  Physics physics{.box = {{8, 8, 8}, {true, true, true}}, .species = {Species::sphere("s", 100)}};
  physics.seed = seed;
  physics.law.restitution = restitution;
  return physics;
}

struct Look {
  double time;
  double weight;
};

/// Follows a schedule to `end`, with `rate` events in unit time.
std::vector<Look> looks_until(BlockSchedule& schedule, double end, double rate) {
  std::vector<Look> looks;
  while (std::min(schedule.next_look(), schedule.next_edge()) <= end) {
    if (const double time = schedule.next_look(); time <= schedule.next_edge()) {
      looks.push_back({time, schedule.take_look().time});
    } else {
      schedule.close_block(rate * (schedule.next_edge() - schedule.times().back()));
    }
  }
  looks.push_back({end, schedule.last_look(end).time});
  schedule.close_at(end);
  return looks;
}

RC_GTEST_PROP(Schedule, ItsLooksShareOutTheWholeRunAmongFewBlocks, (bool cools, bool named)) {
  const double end = std::exp2(*rc::gen::inRange(-40, 120) / 10.0);
  const double equilibration = named ? end * *rc::gen::inRange(1, 100) / 100 : 0;
  BlockSchedule schedule(spheres(1, cools ? 0.8 : 1), 1, equilibration);
  const std::vector<Look> looks = looks_until(schedule, end, *rc::gen::inRange(0, 2000));
  double total = 0;
  for (const Look& look : looks) total += look.weight;
  RC_ASSERT(std::abs(total - end) <= 1e-11 * end);
  RC_ASSERT(std::ranges::is_sorted(looks, {}, &Look::time));

  const std::vector<double>& edges = schedule.times();
  RC_ASSERT(std::ranges::adjacent_find(edges, std::greater_equal{}) == edges.end());
  RC_ASSERT(edges.size() <= (named ? 80U : 64U));
  RC_ASSERT(std::ranges::binary_search(edges, equilibration));
}

TEST(Schedule, ItsLooksKeepStepWithNoPeriod) {
  BlockSchedule schedule(spheres(3, 1), 1, 0);
  const std::vector<Look> looks = looks_until(schedule, 2048, 1000);
  double squares = 0;
  for (const Look& look : looks) squares += look.weight * look.weight;
  for (int octave = -6; octave < 6; ++octave) {
    double wave = 0;
    for (const Look& look : looks) {
      wave += look.weight * std::cos(std::ldexp(2 * std::numbers::pi * look.time, octave));
    }
    EXPECT_LT(std::abs(wave), 4 * std::sqrt(squares / 2)) << octave;
  }
}

RC_GTEST_PROP(Blocks, TwoCutsAddUpToTheWhole, ()) {
  const auto lengths =
      *rc::gen::nonEmpty(rc::gen::container<std::vector<int>>(rc::gen::inRange(1, 50)));
  Blocks blocks;
  Table& table = blocks.tables["events"] = {.kind = &events_table, .width = 1};
  for (const int length : lengths) {
    blocks.times.push_back(blocks.times.back() + length);
    table.sums.push_back(*rc::gen::inRange(0, 1000));
  }
  blocks.clocks = blocks.times;
  const auto total = [](const Blocks& part) {
    const std::vector<double>& sums = part.tables.at("events").sums;
    return std::accumulate(sums.begin(), sums.end(), 0.0);
  };
  const double middle = blocks.times.back() * *rc::gen::inRange(1, 64) / 64;
  const double parts = total(blocks.cut(0, middle)) + total(blocks.cut(middle, HUGE_VAL));
  RC_ASSERT(std::abs(parts - total(blocks)) <= 1e-12 * total(blocks));
}

}  // namespace
}  // namespace rotorgas
