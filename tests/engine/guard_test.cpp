// The automatic collapse guard: when it acts, and what it remembers.

#include <gtest/gtest.h>

#include "engine/core.hpp"
#include "engine/gases.hpp"
#include "engine/reference_engine.hpp"

namespace rotorgas::testing {
namespace {

/// Balls that touch in a row, of which the first moves into the rest.
Gas touching_row(std::size_t count, double restitution) {
  const double length = static_cast<double>(count) + 10;
  Gas gas{{.box = {{length, 3, 3}, {false, false, false}},
           .species = {Species::sphere("ball", count)},
           .law = {.restitution = restitution}}};
  for (std::uint32_t id = 0; id < count; ++id) gas.bodies.push_back({.position = {id + 1.0, 1, 1}});
  gas.bodies[0].velocity = {1, 0, 0};
  return gas;
}

std::int64_t guarded_impacts(Engine& engine, double time) {
  std::int64_t guarded = 0;
  engine.advance_to(time, [&](std::span<const Impact> impacts) {
    guarded += std::ranges::count_if(impacts, &Impact::guarded);
  });
  return guarded;
}

double automatic_duration(const Gas& gas) {
  Engine engine(gas.physics, gas.bodies);
  return core_of(engine).epoch.contact_duration;
}

TEST(CollapseGuard, AShortCradleNeedsNoneUnlessADurationIsGiven) {
  Gas gas = touching_row(4, 0.9);
  Engine automatic(gas.physics, gas.bodies);
  EXPECT_EQ(guarded_impacts(automatic, 1), 0);
  gas.physics.contact_duration = 0;
  Engine off(gas.physics, gas.bodies);
  off.advance_to(1);
  EXPECT_EQ(automatic.state_hash(), off.state_hash());

  gas.physics.contact_duration = 1e-3;
  Engine given(gas.physics, gas.bodies);
  const std::int64_t guarded = guarded_impacts(given, 1);
  EXPECT_EQ(guarded, given.counts().impacts - 1);
}

TEST(CollapseGuard, ABlowThroughALongRowIsNoJam) {
  const Gas gas = touching_row(1000, 0.5);
  Engine engine(gas.physics, gas.bodies);
  engine.advance_to(1);
  EXPECT_LT(engine.counts().impacts, 64 * 1000);
  EXPECT_LT(core_of(engine).steps, 64 * 1000);
}

TEST(CollapseGuard, ItsDurationIgnoresADriftAndOneOddMass) {
  Gas gas = mixture(200, 0.1, true, {.restitution = 0.9});
  const double plain = automatic_duration(gas);

  Gas drifting = gas;
  for (Body& body : drifting.bodies) body.velocity.x += 100;
  EXPECT_NEAR(automatic_duration(drifting) / plain, 1, 1e-6);

  for (const double mass : {1e-8, 1e8}) {
    Gas odd = gas;
    odd.physics.species.push_back(Species::sphere("odd", 1, 0.5, mass));
    odd.bodies.push_back({.velocity = {1 / std::sqrt(mass), 0, 0}});
    EXPECT_NEAR(automatic_duration(odd) / plain, 1, 0.02) << mass;
  }
}

TEST(CollapseGuard, ACollapseKeepsToTheReferenceThroughDomainsAndRestarts) {
  const Gas gas = mixture(40, 0.3, true, {.restitution = 0.05});
  ReferenceEngine reference(gas.physics, gas.bodies);
  for (int stride = 1; stride <= 20; ++stride) reference.advance_to(0.25 * stride);
  for (const int tiles : {1, 4}) {
    Engine engine(gas.physics, gas.bodies, {.tiles = tiles});
    int alarmed = 0;
    for (int stride = 1; stride <= 20; ++stride) {
      engine.advance_to(0.25 * stride);
      const Population& population = core_of(engine).population();
      for (std::size_t i = 0; i < population.size; ++i)
        alarmed += population.extras[i].alarm > 1000 ? 1 : 0;
      NamedArrays saved;
      engine.save(saved);
      engine = Engine(gas.physics, saved, {.tiles = tiles});
    }
    EXPECT_GT(alarmed, 0);
    EXPECT_EQ(engine.bodies(), reference.bodies()) << tiles;
  }
}

}  // namespace
}  // namespace rotorgas::testing
