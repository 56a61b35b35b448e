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
      engine.core().frugal = below(random, 4) == 0;
      if (engine.core().frugal) engine.core().vacate();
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

/// Whether two random runs of `gas` end as `expected` does, which has run it already.
template <class Expected>
bool runs_equal(const Gas& gas, Expected& expected, EventCounts counts, std::uint64_t seed,
                Effort& effort) {
  const std::vector<Body> bodies = expected.bodies();
  Random random(seed, 2, Purpose::test, 0);
  for (int run = 0; run < 2; ++run) {
    const Engine engine = run_somehow(gas, random, effort);
    if (engine.counts() != counts || engine.bodies() != bodies) return false;
  }
  return deepest_overlap(gas.physics, bodies) < 1e-9;
}

/// Else the seams were never put to the test.
void expect_hard_work(const Effort& effort) {
  EXPECT_GT(effort.undone, 50);
  EXPECT_GT(effort.put_off, 50);
  EXPECT_GT(effort.guests, 50);
}

/// Checks gases from `make` against the reference, and returns the effort of all the runs.
Effort check_against_reference(const std::function<Gas(std::uint64_t)>& make) {
  Effort effort;
  EXPECT_TRUE(rc::check([&] {
    const auto seed = *rc::gen::noShrink(rc::gen::resize(100, rc::gen::arbitrary<std::uint32_t>()));
    const Gas gas = make(seed);
    RC_PRE(!gas.bodies.empty() && is_brief(gas));
    ReferenceEngine reference(gas.physics, gas.bodies);
    reference.advance_to(gas.time);
    RC_ASSERT(runs_equal(gas, reference, reference.counts, seed, effort));
  }));
  expect_hard_work(effort);
  return effort;
}

TEST(Equivalence, SmoothElasticMixtures) {
  const Effort effort =
      check_against_reference([](auto seed) { return random_gas(seed, 100, false); });
  EXPECT_GT(effort.events.wall_impacts, 500);
}

TEST(Equivalence, EveryLawAndBath) {
  const Effort effort =
      check_against_reference([](auto seed) { return random_gas(seed, 80, true); });
  EXPECT_GT(effort.events.kicks, 500);
}

TEST(Equivalence, LatticesFullOfTies) {
  check_against_reference([](auto seed) { return lattice_gas(seed, 3); });
}

TEST(Equivalence, SixtyFourTilesAndRunningAhead) {
  Gas gas = mixture(400, 0.1, true, {.restitution = 0.8});
  ReferenceEngine reference(gas.physics, gas.bodies);
  reference.advance_to(0.5);
  const tbb::global_control allowed(tbb::global_control::max_allowed_parallelism, 8);
  for (const int tiles : {1, 64}) {
    Engine engine(gas.physics, gas.bodies, {.window = 0.25, .tiles = tiles, .cell = 2.25});
    tbb::task_arena(8).execute([&] { engine.advance_to(0.5); });
    EXPECT_EQ(engine.core().tiling.size(), tiles);
    EXPECT_EQ(engine.bodies(), reference.bodies());
  }
}

TEST(Equivalence, LargeGasesInManyTilesAndInOne) {
  Effort effort;
  for (std::uint64_t seed = 0; seed < 24; ++seed) {
    Gas gas = seed % 4 == 0 ? lattice_gas(seed, 8) : random_gas(seed, 900, seed % 2 == 1);
    gas.time /= 2;
    if (!is_brief(gas)) continue;
    Engine whole(gas.physics, gas.bodies, {.tiles = 1});
    whole.advance_to(gas.time);
    EXPECT_TRUE(runs_equal(gas, whole, whole.counts(), seed, effort)) << seed;
  }
  expect_hard_work(effort);
}

/// The other gases here are too small to get a second thread, unless their tiles are given.
TEST(Equivalence, AutomaticTilesOnSeveralThreads) {
  const tbb::global_control allowed(tbb::global_control::max_allowed_parallelism, 8);
  for (const bool periodic : {true, false}) {
    const Gas gas = mixture(2000, 0.1, periodic, {.restitution = 0.8});
    Engine whole(gas.physics, gas.bodies, {.tiles = 1});
    whole.advance_to(1);
    for (const int threads : {2, 8}) {
      Engine engine(gas.physics, gas.bodies);
      tbb::task_arena(threads).execute([&] { engine.advance_to(1); });
      EXPECT_EQ(engine.core().crew.threads(),
                std::min<std::size_t>(threads, gas.bodies.size() / 1000));
      EXPECT_GT(engine.core().tiling.size(), 1);
      EXPECT_EQ(engine.counts(), whole.counts());
      EXPECT_EQ(engine.bodies(), whole.bodies());
    }
  }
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
