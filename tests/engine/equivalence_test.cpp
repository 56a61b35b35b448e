// The engine against the reference engine, bit for bit, however its work is cut.

#include <gtest/gtest.h>
#include <hwy/targets.h>
#include <rapidcheck.h>
#include <tbb/global_control.h>
#include <tbb/task_arena.h>

#include <functional>

#include "engine/core.hpp"
#include "engine/gases.hpp"
#include "engine/reference_engine.hpp"

namespace rotorgas::testing {
namespace {

/// Runs `gas` with threads, tiles, windows, cells, pauses, restarts and SIMD all picked at random.
Engine run_somehow(const Gas& gas, Random& random, Effort& effort) {
  Tuning tuning;
  if (below(random, 4) != 0) tuning.tiles = one_of(random, {1, 2, 4, 6, 8, 16, 32, 64});
  if (below(random, 2) == 0) tuning.window = gas.time * one_of(random, {0.003, 0.02, 0.07, 0.3});
  if (below(random, 2) == 0) tuning.cell = one_of(random, {1.05, 1.3, 2.2, 4.0});
  if (below(random, 2) == 0) tuning.end_proxies = below(random, 2) == 0;
  const std::vector<std::int64_t> targets = hwy::SupportedAndGeneratedTargets();
  hwy::SetSupportedTargetsForTest(targets[below(random, targets.size())]);
  const std::size_t threads = 1 + below(random, 8);
  const tbb::global_control allowed(tbb::global_control::max_allowed_parallelism, threads);

  Engine engine(gas.physics, gas.bodies, tuning);
  tbb::task_arena(static_cast<int>(threads)).execute([&] {
    const std::size_t stops = 1 + below(random, 6);
    for (std::size_t stop = 1; stop <= stops; ++stop) {
      const double time = gas.time * (static_cast<double>(stop) / static_cast<double>(stops));
      while (!engine.advance_to(time, {}, [&] { return below(random, 20) == 0; })) {
        effort += engine.core().effort;
        NamedArrays saved;
        engine.save(saved);
        engine = Engine(gas.physics, saved, tuning);
      }
      engine.bodies();
    }
  });
  hwy::SetSupportedTargetsForTest(0);
  effort += engine.core().effort;
  return engine;
}

/// Some lattices wedge themselves, or nearly, and the reference would take minutes over them.
bool is_brief(const Gas& gas) {
  Engine engine(gas.physics, gas.bodies);
  try {
    engine.advance_to(gas.time);
  } catch (const RunError&) {
    return false;
  }
  return engine.counts().impacts < 2000 + 40 * std::ssize(gas.bodies);
}

/// Checks that gases from `make` end as `expect` says, and returns the effort of all the runs.
Effort check_runs(
    const std::function<Gas(std::uint64_t)>& make,
    const std::function<std::pair<std::vector<Body>, EventCounts>(const Gas&)>& expect) {
  Effort effort;
  EXPECT_TRUE(rc::check([&] {
    const auto seed = *rc::gen::noShrink(rc::gen::resize(100, rc::gen::arbitrary<std::uint32_t>()));
    const Gas gas = make(seed);
    RC_PRE(!gas.bodies.empty());
    RC_PRE(is_brief(gas));
    const auto [bodies, counts] = expect(gas);
    RC_ASSERT(deepest_overlap(gas.physics, bodies) < 1e-9);
    Random random(seed, 2, Purpose::test, 0);
    for (int run = 0; run < 3; ++run) {
      const Engine engine = run_somehow(gas, random, effort);
      RC_ASSERT(engine.counts().impacts == counts.impacts);
      RC_ASSERT_FALSE(engine.counts() != counts || engine.bodies() != bodies);
    }
  }));
  // Else the seams were never put to the test.
  EXPECT_GT(effort.undone, 100);
  EXPECT_GT(effort.put_off, 100);
  EXPECT_GT(effort.guests, 100);
  return effort;
}

std::pair<std::vector<Body>, EventCounts> by_reference(const Gas& gas) {
  ReferenceEngine reference(gas.physics, gas.bodies);
  reference.advance_to(gas.time);
  return {reference.bodies(), reference.counts};
}

std::pair<std::vector<Body>, EventCounts> by_one_tile(const Gas& gas) {
  Engine engine(gas.physics, gas.bodies, {.tiles = 1});
  engine.advance_to(gas.time);
  return {engine.bodies(), engine.counts()};
}

TEST(Equivalence, SmoothElasticMixtures) {
  const Effort effort =
      check_runs([](auto seed) { return random_gas(seed, 100, false); }, by_reference);
  EXPECT_GT(effort.events.wall_impacts, 1000);
}

TEST(Equivalence, EveryLawAndBath) {
  const Effort effort =
      check_runs([](auto seed) { return random_gas(seed, 80, true); }, by_reference);
  EXPECT_GT(effort.events.kicks, 1000);
}

TEST(Equivalence, LatticesFullOfTies) {
  check_runs([](auto seed) { return lattice_gas(seed, 4); }, by_reference);
}

TEST(Equivalence, LargeGasesInManyTilesAndInOne) {
  check_runs(
      [](auto seed) {
        Gas gas = seed % 4 == 0 ? lattice_gas(seed, 10) : random_gas(seed, 900, seed % 2 == 1);
        gas.time /= 2;
        return gas;
      },
      by_one_tile);
}

TEST(Equivalence, AcrossManyEpochs) {
  for (const Law& law : {Law{}, Law{.restitution = 0.95}}) {
    Gas gas = mixture(2, 0.02, true, law);
    gas.time = 3000;
    ReferenceEngine reference(gas.physics, gas.bodies);
    // Short strides only keep down the images that the reference has to try.
    for (int stride = 1; stride <= 300; ++stride) reference.advance_to(10.0 * stride);
    Random random(1, 2, Purpose::test, 0);
    Effort effort;
    Engine engine = run_somehow(gas, random, effort);
    EXPECT_GT(engine.core().epoch.origin, 2000);
    EXPECT_EQ(engine.bodies(), reference.bodies());
  }
}

}  // namespace
}  // namespace rotorgas::testing
