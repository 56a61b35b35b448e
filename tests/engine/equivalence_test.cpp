// The engine against the reference engine, bit for bit, however its work is cut.

#include <gtest/gtest.h>
#include <hwy/targets.h>
#include <rapidcheck.h>
#include <tbb/global_control.h>
#include <tbb/task_arena.h>

#include <functional>

#include "engine/changing_gases.hpp"
#include "engine/core.hpp"
#include "engine/driven_gases.hpp"
#include "engine/flat_gases.hpp"
#include "engine/gases.hpp"
#include "engine/held_gases.hpp"
#include "engine/reference_engine.hpp"
#include "engine/shaped_gases.hpp"
#include "rotorgas/model/errors.hpp"

namespace rotorgas::testing {
namespace {

/// Runs `gas` with threads, domains, steps, skins, covers, pauses, restarts and SIMD all picked at
/// random.
Engine run_somehow(const Gas& gas, Random& random, Effort& stats) {
  Tuning tuning;
  if (below(random, 4) != 0) tuning.tiles = one_of(random, {1, 2, 3, 4, 6, 8, 16, 32, 64});
  if (below(random, 2) == 0) tuning.window = gas.time * one_of(random, {0.003, 0.02, 0.07, 0.3});
  if (below(random, 2) == 0) tuning.skin = one_of(random, {0.03, 0.1, 0.4, 2.0});
  if (below(random, 2) == 0) tuning.balls = one_of(random, {1, 2, 4, 32});
  const std::vector<std::int64_t> targets = hwy::SupportedAndGeneratedTargets();
  hwy::SetSupportedTargetsForTest(targets[below(random, targets.size())]);
  const std::size_t threads = 1 + below(random, 8);
  const tbb::global_control allowed(tbb::global_control::max_allowed_parallelism, threads);

  Engine engine(gas.physics, gas.bodies, tuning);
  tbb::task_arena(static_cast<int>(threads)).execute([&] {
    const std::size_t stops = 1 + below(random, 6);
    for (std::size_t stop = 1; stop <= stops; ++stop) {
      const double time = gas.time * (static_cast<double>(stop) / static_cast<double>(stops));
      while (!engine.advance_to(time, {}, [&] { return below(random, 5) == 0; })) {
        stats += core_of(engine).effort;
        NamedArrays saved;
        engine.save(saved);
        engine = Engine(gas.physics, saved, tuning);
      }
      engine.bodies();
      if (below(random, 4) == 0) engine.release_memory();
    }
  });
  hwy::SetSupportedTargetsForTest(0);
  stats += core_of(engine).effort;
  return engine;
}

/// Runs `gas` on the reference, unless that would take minutes: some lattices wedge themselves, or
/// nearly. The engine under test has no say in which cases are left out.
bool is_brief(const Gas& gas, ReferenceEngine& reference) {
  reference.most_impacts = 2000 + 40 * std::ssize(gas.bodies);
  reference.most_depth = 500;
  if (gas.physics.has_held_bodies()) reference.most_impulse = 300;
  try {
    reference.advance_to(gas.time);
  } catch (const ReferenceEngine::TooLong&) {
    return false;
  } catch (const RunError&) {
    return false;  // a box that shrinks has become too small
  }
  return true;
}

/// Whether two random runs of `gas` end as `expected` does, which has run it already.
template <class Expected>
bool runs_equal(const Gas& gas, Expected& expected, EventCounts counts, std::uint64_t seed,
                Effort& stats) {
  const std::vector<Body> bodies = expected.bodies();
  Random random(seed, 2, Purpose::test, 0);
  Physics last = gas.physics;
  for (int run = 0; run < 2; ++run) {
    const Engine engine = run_somehow(gas, random, stats);
    if (engine.counts() != counts || engine.bodies() != bodies) return false;
    if (const auto box = engine.box_state()) last.box.size = box->size;
  }
  return deepest_overlap(last, bodies, gas.time) < 1e-9;
}

/// Else the borders were never put to the test.
void expect_hard_work(const Effort& stats) {
  EXPECT_GT(stats.undone, 50);
  EXPECT_GT(stats.cancelled, 50);
  EXPECT_GT(stats.letters, 50);
}

/// Checks gases from `make` against the reference, and returns the effort of all the runs.
Effort check_each_against_reference(const std::function<Gas(std::uint64_t)>& make) {
  Effort stats;
  EXPECT_TRUE(rc::check([&] {
    const auto seed = *rc::gen::noShrink(rc::gen::resize(100, rc::gen::arbitrary<std::uint32_t>()));
    const Gas gas = make(seed);
    RC_PRE(!gas.bodies.empty());
    ReferenceEngine reference(gas.physics, gas.bodies);
    RC_PRE(is_brief(gas, reference));
    RC_ASSERT(runs_equal(gas, reference, reference.counts, seed, stats));
  }));
  return stats;
}

Effort check_against_reference(const std::function<Gas(std::uint64_t)>& make) {
  const Effort stats = check_each_against_reference(make);
  expect_hard_work(stats);
  return stats;
}

TEST(Equivalence, SmoothElasticMixtures) {
  const Effort stats =
      check_against_reference([](auto seed) { return random_gas(seed, 100, false); });
  EXPECT_GT(stats.events.wall_impacts, 500);
}

TEST(Equivalence, EveryLawAndBath) {
  const Effort stats =
      check_against_reference([](auto seed) { return random_gas(seed, 80, true); });
  EXPECT_GT(stats.events.kicks, 500);
}

TEST(Equivalence, LatticesFullOfTies) {
  check_against_reference([](auto seed) { return lattice_gas(seed, 3); });
}

TEST(Equivalence, GravityMovingWallsAndNoise) {
  const Effort stats =
      check_against_reference([](auto seed) { return driven_gas(seed, 50, false); });
  EXPECT_GT(stats.events.wall_impacts, 500);
  EXPECT_GT(stats.events.kicks, 500);
}

TEST(Equivalence, Shear) {
  check_against_reference([](auto seed) { return driven_gas(seed, 50, true); });
}

Gas flat_gas(std::uint64_t seed) {
  return flattened(
      seed % 4 >= 2 ? driven_gas(seed, 50, seed % 2 == 0) : random_gas(seed, 50, seed % 2 == 0),
      seed);
}

TEST(Equivalence, Planes) {
  const Effort stats = check_each_against_reference(flat_gas);
  EXPECT_GT(stats.events.wall_impacts, 100);
  EXPECT_GT(stats.undone, 0);
}

Gas flat_shapes(std::uint64_t seed) {
  const bool any_law = seed % 2 == 0;
  const Gas gas = seed % 4 >= 2 ? driven_gas(seed, 24, any_law) : random_gas(seed, 24, any_law);
  return flattened(with_shapes(gas, seed), seed);
}

TEST(Equivalence, ShapesInAPlane) {
  EXPECT_GT(check_each_against_reference(flat_shapes).events.wall_impacts, 100);
}

/// Of any shapes, in a plane or not, and under any drive but shear unless that is `allowed`.
Gas any_shapes(std::uint64_t seed, bool allowed) {
  const bool any_law = seed % 2 == 0;
  Gas gas =
      seed % 6 >= 4 ? driven_gas(seed, 24, allowed && any_law) : random_gas(seed, 30, any_law);
  if (seed % 5 >= 3) gas = with_shapes(gas, seed);
  return seed % 7 >= 5 ? flattened(gas, seed) : gas;
}

TEST(Equivalence, SizesViscoelasticLawsAndChosenBaths) {
  const Effort stats = check_each_against_reference(
      [](auto seed) { return with_real_grains(with_sizes(any_shapes(seed, true), seed), seed); });
  EXPECT_GT(stats.events.impacts, 2000);
  EXPECT_GT(stats.events.wall_impacts, 500);
  EXPECT_GT(stats.events.kicks, 100);
}

TEST(Equivalence, CompressionAndConstantPressure) {
  const Effort stats = check_each_against_reference([](auto seed) {
    const Gas gas = any_shapes(seed, false);
    return with_resizing(seed % 3 == 0 ? with_real_grains(with_sizes(gas, seed), seed) : gas, seed);
  });
  EXPECT_GT(stats.events.impacts, 2000);
  EXPECT_GT(stats.events.wall_impacts, 500);
}

TEST(Equivalence, RoundContainers) {
  const Effort stats = check_each_against_reference([](auto seed) {
    Gas gas = any_shapes(seed, false);
    if (seed % 11 >= 8) gas = with_real_grains(with_sizes(gas, seed), seed);
    gas = in_container(gas, seed);
    return seed % 13 >= 10 ? with_resizing(gas, seed) : gas;
  });
  EXPECT_GT(stats.events.impacts, 1000);
  EXPECT_GT(stats.events.wall_impacts, 1000);
}

Gas held_gas(Gas gas, std::uint64_t seed) {
  if (seed % 11 >= 9) gas = with_real_grains(with_sizes(gas, seed), seed);
  if (seed % 13 >= 10) gas = in_container(gas, seed);
  return among_held_bodies(gas, seed);
}

TEST(Equivalence, FixedBodiesAndAxles) {
  const Effort stats = check_each_against_reference([](auto seed) {
    return held_gas(seed % 17 >= 12 ? driven_gas(seed, 24, false) : any_shapes(seed, false), seed);
  });
  EXPECT_GT(stats.events.impacts, 2000);
  EXPECT_GT(stats.events.wall_impacts, 500);
}

TEST(Equivalence, LargeGasesAmongHeldBodiesInManyDomainsAndInOne) {
  Effort stats;
  for (std::uint64_t seed = 0; seed < 16; ++seed) {
    Gas gas = held_gas(
        seed % 2 == 0 ? driven_gas(seed, 400, false) : random_gas(seed, 500, seed % 4 == 1), seed);
    gas.time /= 2;
    Engine whole(gas.physics, gas.bodies, {.tiles = 1});
    whole.advance_to(gas.time);
    EXPECT_TRUE(runs_equal(gas, whole, whole.counts(), seed, stats)) << seed;
  }
  expect_hard_work(stats);
}

TEST(Equivalence, ColdClustersThatJamWithoutWarning) {
  Effort stats;
  int brakes = 0;
  for (std::uint64_t seed = 0; seed < 40; ++seed) {
    Gas gas;
    gas.physics.species = {Species::sphere("disc", 9)};
    gas.physics.box = {{4.5, 4.5, 1}, {seed % 2 == 0, true, true}};
    gas.physics.flatten();
    gas.physics.law.restitution = seed % 4 < 2 ? 0 : 0.3;
    gas.physics.box.compression = {.rate = 0.3, .compressibility = 300};
    Random random(seed, 0, Purpose::test, 0);
    gas.bodies = scatter(gas.physics, random);
    Engine first(gas.physics, gas.bodies);
    for (BoxState box; !box.arrived; box = first.box_state().value_or(BoxState{}))
      first.advance_to(box.next_turn, {}, [] { return false; });
    gas.time = first.time();
    ReferenceEngine reference(gas.physics, gas.bodies);
    reference.advance_to(gas.time);
    brakes += reference.brakes;
    EXPECT_TRUE(runs_equal(gas, reference, reference.counts, seed, stats)) << seed;
  }
  EXPECT_GT(brakes, 2);
}

TEST(Equivalence, LargeGasesOfManySizesAndResizingBoxesInManyDomainsAndInOne) {
  Effort stats;
  for (std::uint64_t seed = 0; seed < 16; ++seed) {
    Gas gas = seed % 4 == 0 ? short_shapes(seed, 60) : random_gas(seed, 500, seed % 2 == 1);
    if (seed % 8 >= 6) gas.physics.box.periodic = {true, true, true};
    if (seed % 3 != 1 || seed % 8 >= 6) gas = with_sizes(gas, seed);
    if (seed % 3 != 0) gas = with_resizing(gas, seed);
    gas.time /= 2;
    Engine whole(gas.physics, gas.bodies, {.tiles = 1});
    whole.advance_to(gas.time);
    EXPECT_TRUE(runs_equal(gas, whole, whole.counts(), seed, stats)) << seed;
  }
  expect_hard_work(stats);
}

TEST(Equivalence, NoBodyLeavesItsPlane) {
  for (std::uint64_t seed = 0; seed < 80; ++seed) {
    const Gas gas = seed < 40 ? flat_gas(seed) : flat_shapes(seed);
    if (gas.bodies.empty()) continue;
    Engine engine(gas.physics, gas.bodies);
    engine.advance_to(gas.time, {}, [&] { return engine.counts().impacts > 2000; });
    EXPECT_TRUE(std::ranges::all_of(engine.bodies(), lies_flat)) << seed;
  }
}

TEST(Equivalence, LargeDrivenGasesInManyDomainsAndInOne) {
  const tbb::global_control allowed(tbb::global_control::max_allowed_parallelism, 4);
  for (const bool sheared : {false, true}) {
    Gas gas = mixture(600, 0.1, sheared, {.restitution = 0.8});
    Box& box = gas.physics.box;
    box.shear_rate = sheared ? 1.5 : 0;
    box.gravity = {0, 0, -2};
    gas.physics.walls[4] = {.amplitude = 0.2, .frequency = 1};
    for (Body& body : gas.bodies) body.velocity += box.flow(body.position);
    Engine whole(gas.physics, gas.bodies, {.tiles = 1});
    whole.advance_to(3);
    EXPECT_LT(deepest_overlap(gas.physics, whole.bodies(), 3), 1e-9);
    for (const int tiles : {4, 8, 32}) {
      Engine engine(gas.physics, gas.bodies, {.tiles = tiles});
      tbb::task_arena(4).execute([&] { engine.advance_to(3); });
      EXPECT_GT(core_of(engine).domains.size(), 1);
      EXPECT_GT(core_of(engine).effort.undone, 50);
      EXPECT_EQ(engine.bodies(), whole.bodies());
    }
  }
}

/// These gases are too small for many borders, which the large ones below have.
TEST(Equivalence, MixturesOfAllShapesUnderEveryLawAndDrive) {
  const Effort stats = check_each_against_reference([](auto seed) {
    const bool driven = seed % 4 >= 2;
    return with_shapes(
        driven ? driven_gas(seed, 20, seed % 2 == 0) : random_gas(seed, 24, seed % 2 == 0), seed);
  });
  EXPECT_GT(stats.events.impacts, 2000);
  EXPECT_GT(stats.events.wall_impacts, 500);
}

TEST(Equivalence, ParallelRodsAndRodsFlatOnWalls) {
  Effort stats;
  for (std::uint64_t seed = 0; seed < 60; ++seed) {
    Gas gas = parallel_rods(seed);
    for (const double time : {0.3, 0.7, 3.0}) {
      gas.time = time;
      ReferenceEngine reference(gas.physics, gas.bodies);
      // Rods that touch may be wedged from wall to wall.
      if (!is_brief(gas, reference)) break;
      EXPECT_TRUE(runs_equal(gas, reference, reference.counts, seed, stats)) << seed;
      EXPECT_NEAR(energy(gas.physics, reference.bodies()), energy(gas.physics, gas.bodies), 1e-11);
    }
  }
  EXPECT_GT(stats.events.impacts, 1000);
}

TEST(Equivalence, LargeGasesOfAllShapesInManyDomainsAndInOne) {
  Effort stats;
  for (std::uint64_t seed = 0; seed < 6; ++seed) {
    const Gas gas = short_shapes(seed, 130);
    Engine whole(gas.physics, gas.bodies, {.tiles = 1});
    whole.advance_to(gas.time);
    EXPECT_TRUE(runs_equal(gas, whole, whole.counts(), seed, stats)) << seed;
  }
  expect_hard_work(stats);
}

TEST(Equivalence, DomainsFollowASediment) {
  Gas gas = mixture(300, 0.1, false);
  gas.physics.box.size.z *= 3;
  gas.physics.box.gravity.z = -1;
  Engine whole(gas.physics, gas.bodies, {.tiles = 1});
  Engine engine(gas.physics, gas.bodies, {.tiles = 4});
  whole.advance_to(0.3);
  engine.advance_to(0.3);
  EXPECT_EQ(engine.bodies(), whole.bodies());
  ASSERT_EQ(core_of(engine).domains.size(), 4U);
  for (const auto& domain : core_of(engine).domains) {
    double held = 0;
    domain->for_each_body({0.3, 0}, [&](const Segment&) { ++held; });
    EXPECT_NEAR(held / static_cast<double>(gas.bodies.size()), 0.25, 0.15);
  }
}

TEST(Equivalence, SixtyFourDomainsAndLongSteps) {
  Gas gas = mixture(400, 0.1, true, {.restitution = 0.8});
  ReferenceEngine reference(gas.physics, gas.bodies);
  reference.advance_to(0.5);
  const tbb::global_control allowed(tbb::global_control::max_allowed_parallelism, 8);
  for (const int tiles : {1, 64}) {
    Engine engine(gas.physics, gas.bodies, {.window = 0.25, .tiles = tiles});
    tbb::task_arena(8).execute([&] { engine.advance_to(0.5); });
    EXPECT_EQ(core_of(engine).domains.size(), tiles);
    EXPECT_EQ(engine.bodies(), reference.bodies());
  }
}

TEST(Equivalence, LargeGasesInManyDomainsAndInOne) {
  Effort stats;
  for (std::uint64_t seed = 0; seed < 24; ++seed) {
    Gas gas = seed % 4 == 0 ? lattice_gas(seed, 8) : random_gas(seed, 900, seed % 2 == 1);
    gas.time /= 2;
    Engine whole(gas.physics, gas.bodies, {.tiles = 1});
    whole.advance_to(gas.time);
    EXPECT_TRUE(runs_equal(gas, whole, whole.counts(), seed, stats)) << seed;
  }
  expect_hard_work(stats);
}

/// The other gases here are too small to get a second thread, unless their domains are given.
TEST(Equivalence, AutomaticDomainsOnSeveralThreads) {
  const tbb::global_control allowed(tbb::global_control::max_allowed_parallelism, 8);
  for (const bool periodic : {true, false}) {
    const Gas gas = mixture(2000, 0.1, periodic, {.restitution = 0.8});
    Engine whole(gas.physics, gas.bodies, {.tiles = 1});
    whole.advance_to(1);
    for (const int threads : {2, 8}) {
      Engine engine(gas.physics, gas.bodies);
      core_of(engine).workers.governor.reset();
      tbb::task_arena(threads).execute([&] { engine.advance_to(1); });
      EXPECT_EQ(core_of(engine).workers.threads(),
                std::min<std::size_t>(threads, gas.bodies.size() / 1000));
      EXPECT_GT(core_of(engine).domains.size(), 1);
      EXPECT_EQ(engine.counts(), whole.counts());
      EXPECT_EQ(engine.bodies(), whole.bodies());
    }
  }
}

Gas any_small_gas(std::uint64_t seed) {
  if (seed % 3 == 0) return flat_gas(seed);
  return seed % 3 == 1 ? driven_gas(seed, 40, seed % 2 == 0) : random_gas(seed, 100, seed % 2 == 0);
}

/// The random runs above mostly have several domains, and those always have grids.
TEST(Equivalence, GridlessSievesOnEveryTarget) {
  int gridless = 0;
  for (std::uint64_t seed = 0; seed < 30; ++seed) {
    const Gas gas = any_small_gas(seed);
    if (gas.bodies.empty()) continue;
    ReferenceEngine reference(gas.physics, gas.bodies);
    if (!is_brief(gas, reference)) continue;
    for (const std::int64_t target : hwy::SupportedAndGeneratedTargets()) {
      hwy::SetSupportedTargetsForTest(target);
      Engine engine(gas.physics, gas.bodies);
      engine.advance_to(gas.time);
      EXPECT_EQ(engine.bodies(), reference.bodies()) << seed << " " << hwy::TargetName(target);
      gridless += core_of(engine).plan.levels[0].gridless ? 1 : 0;
    }
    hwy::SetSupportedTargetsForTest(0);
  }
  EXPECT_GT(gridless, 20 * std::ssize(hwy::SupportedAndGeneratedTargets()));
}

TEST(Equivalence, AcrossManyEpochs) {
  for (const Law& law : {Law{}, Law{.restitution = 0.95}}) {
    Gas gas = mixture(2, 0.02, true, law);
    gas.time = 3000;
    ReferenceEngine reference(gas.physics, gas.bodies);
    // Short strides only keep down the images that the reference has to try.
    for (int stride = 1; stride <= 300; ++stride) reference.advance_to(10.0 * stride);
    Random random(1, 2, Purpose::test, 0);
    Effort stats;
    Engine engine = run_somehow(gas, random, stats);
    EXPECT_GT(core_of(engine).epoch.origin, 2000);
    EXPECT_EQ(engine.bodies(), reference.bodies());
  }
}

}  // namespace
}  // namespace rotorgas::testing
