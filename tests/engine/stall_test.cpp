// Gases that could stall. Work is counted by the domains, so no test depends on a clock.

#include <gmock/gmock.h>

#include "engine/core.hpp"
#include "engine/gases.hpp"
#include "engine/reference_engine.hpp"

namespace rotorgas::testing {
namespace {

Gas gas_of(std::vector<Species> species, Vec3 size, bool periodic) {
  Gas gas{{.box = {size, {periodic, periodic, periodic}}, .species = std::move(species)}};
  Random random(3, 0, Purpose::test, 0);
  gas.bodies = scatter(gas.physics, random);
  return gas;
}

Effort effort(const Gas& gas, double time, const Tuning& tuning = {}) {
  Engine engine(gas.physics, gas.bodies, tuning);
  engine.advance_to(time);
  return core_of(engine).effort;
}

void expect_stop(Engine& engine, double time, const std::string& words) {
  EXPECT_THAT([&] { engine.advance_to(time); },
              ::testing::ThrowsMessage<RunError>(::testing::HasSubstr(words)));
}

TEST(Stalls, ChatterCostsWhatOtherEventsDo) {
  Gas gas = gas_of({Species::rotor("rotor", 500)}, {37, 37, 37}, false);
  for (Wall& wall : gas.physics.walls) wall.law = {.kind = LawKind::rough, .restitution = 0};
  gas.physics.contact_duration = 1e-5;
  std::vector<std::uint64_t> hashes;
  for (const int tiles : {1, 4}) {
    Engine engine(gas.physics, gas.bodies, {.tiles = tiles});
    while (engine.counts().wall_impacts < 30000 && engine.time() < 200) {
      engine.advance_to(engine.time() + 2);
    }
    const Effort& stats = core_of(engine).effort;
    ASSERT_GT(stats.events.wall_impacts, 10 * stats.events.impacts);
    EXPECT_LT(stats.passed, 100 * stats.events.wall_impacts) << tiles;
    EXPECT_LT(stats.searches, 10 * stats.events.wall_impacts) << tiles;
    hashes.push_back(engine.state_hash());
  }
  EXPECT_EQ(hashes[0], hashes[1]);
}

TEST(Stalls, CollapseWithoutTheGuardStopsTheRun) {
  Gas gas = mixture(100, 0.3, true, {.restitution = 0.1});
  Engine guarded(gas.physics, gas.bodies);
  guarded.advance_to(5);
  gas.physics.contact_duration = 0;
  Engine engine(gas.physics, gas.bodies);
  expect_stop(engine, 100, "Raise impact.contact_duration");
  EXPECT_LT(engine.counts().impacts, 1000000);
}

TEST(Stalls, WedgedRowsAndCrystalsAreJammed) {
  for (const int side : {1, 3}) {
    Gas gas{{.box = {{3, 1.0 * side, 1.0 * side}, {false, false, false}}}};
    Random random(1, 0, Purpose::test, 0);
    for (int i = 0; i < 3 * side * side; ++i) {
      const std::array site{i % 3, i / 3 % side, i / 3 / side};
      gas.bodies.push_back({.position = {site[0] + 0.5, site[1] + 0.5, site[2] + 0.5},
                            .velocity = side == 1 ? Vec3{1.0 * i, 0, 0} : random.normal_vector()});
    }
    gas.physics.species = {Species::sphere("ball", gas.bodies.size())};
    Engine engine(gas.physics, gas.bodies);
    expect_stop(engine, 1, "wedged");
    EXPECT_LT(engine.time(), 1e-9);
  }
}

TEST(Stalls, AShortAxisOrALongBondIsNoCliff) {
  const auto tests = [](const Gas& gas) {
    const Effort stats = effort(gas, 1);
    return static_cast<double>(stats.searches) / static_cast<double>(stats.queries);
  };
  for (const Vec3 size : {Vec3{20, 20, 4.1}, Vec3{2.5, 25, 25}, Vec3{3, 150, 3}}) {
    EXPECT_LT(tests(gas_of({Species::rotor("rotor", 200)}, size, true)), 2) << size.x;
    EXPECT_LT(tests(gas_of({Species::sphere("ball", 300, 0.6)}, size, true)), 2) << size.x;
  }
  const Species rod = Species::rotor("rod", 200, {0.5, 0.5}, {0.5, 0.5}, 18);
  EXPECT_LT(tests(gas_of({rod}, {28, 28, 28}, true)), 2);
}

TEST(Stalls, BodiesNearlyAsLongAsTheBoxAreNoCliff) {
  std::vector<Site> chain;
  chain.reserve(10);
  for (int k = 0; k < 10; ++k) chain.push_back({{0, 0, 0.8 * k}, 0.5, 0.1});
  for (const Species& kind :
       {Species::cluster("chain", 24, chain), Species::capsule("rod", 24, 0.5, 8)}) {
    const Gas gas = gas_of({kind}, {12, 13, 14}, true);
    Engine engine(gas.physics, gas.bodies);
    engine.advance_to(3);
    ReferenceEngine reference(gas.physics, gas.bodies);
    reference.advance_to(3);
    EXPECT_EQ(engine.bodies(), reference.bodies()) << kind.name;
    const Effort& stats = core_of(engine).effort;
    EXPECT_GT(stats.events.impacts, 50) << kind.name;
    EXPECT_LT(stats.searches, 12 * stats.queries) << kind.name;
  }
}

TEST(Stalls, OneLightBodyCostsOnlyItsOwnEvents) {
  const Species rotors = Species::rotor("rotor", 1500);
  const Vec3 size{43, 43, 43};
  const Gas gas = gas_of({rotors, Species::sphere("light", 1, 0.5, 1e-6)}, size, true);
  for (const int tiles : {1, 4}) {
    const Effort plain = effort(gas_of({rotors}, size, true), 10, {.tiles = tiles});
    const Effort mixed = effort(gas, 10, {.tiles = tiles});
    EXPECT_LT(mixed.queries * plain.events.impacts, 2 * plain.queries * mixed.events.impacts);
    EXPECT_LT(mixed.searches, 20 * mixed.events.impacts);
  }
}

TEST(Stalls, FastBodiesKeepToTheReference) {
  for (std::uint64_t seed = 0; seed < 6; ++seed) {
    const Species light = seed < 3 ? Species::sphere("light", 2, 0.3, 1e-3)
                                   : Species::rotor("light", 2, {0.3, 0.3}, {1e-3, 1e-3}, 0.6);
    Gas gas = gas_of({Species::rotor("rotor", 60), light}, {14, 12, 11}, seed % 3 != 0);
    ReferenceEngine reference(gas.physics, gas.bodies);
    for (int stride = 1; stride <= 20; ++stride) reference.advance_to(0.1 * stride);
    for (const int tiles : {1, 2, 8}) {
      Engine engine(gas.physics, gas.bodies, {.window = 1, .tiles = tiles, .skin = 0.5});
      engine.advance_to(2);
      EXPECT_EQ(engine.bodies(), reference.bodies()) << seed << " " << tiles;
    }
  }
}

TEST(Stalls, APauseBetweenStepsChangesNoBit) {
  const Gas gas = mixture(1000, 0.2, true);
  Engine unbroken(gas.physics, gas.bodies);
  unbroken.advance_to(1);
  for (const int tiles : {1, 4}) {
    Engine engine(gas.physics, gas.bodies, {.tiles = tiles});
    ASSERT_FALSE(engine.advance_to(1, {}, [] { return true; }));
    NamedArrays saved;
    engine.save(saved);
    Engine resumed(gas.physics, saved);
    for (Engine* each : {&engine, &resumed}) {
      EXPECT_TRUE(each->advance_to(1));
      EXPECT_EQ(each->state_hash(), unbroken.state_hash());
    }
  }
}

TEST(Stalls, LongFlightsMeetToTheRoundOffOfTheirPositions) {
  for (const Species& kind : {Species::sphere("ball", 2), Species::rotor("rotor", 2)}) {
    double deepest = 0;
    std::int64_t impacts = 0;
    for (std::uint64_t seed = 0; seed < 200; ++seed) {
      Random random(seed, 0, Purpose::test, 0);
      const Vec3 along = random.direction();
      const Vec3 middle{1000, 1000, 1000};
      Engine engine({.box = {middle * 2, {true, true, true}}, .species = {kind}},
                    std::vector<Body>{{.position = middle - along * 900, .velocity = along},
                                      {.position = middle + along * 900 + random.direction() * 0.9,
                                       .velocity = -along}});
      engine.advance_to(1000, [&](std::span<const Impact> some) {
        for (const Impact& impact : some) deepest = std::max(deepest, std::abs(impact.overlap));
      });
      impacts += engine.counts().impacts;
    }
    EXPECT_GT(impacts, 150);
    EXPECT_LT(deepest, 5e-12);
  }
}

}  // namespace
}  // namespace rotorgas::testing
