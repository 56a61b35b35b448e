// A box that resizes, against what mechanics demands of it.

#include <gtest/gtest.h>

#include <mutex>

#include "engine/changing_gases.hpp"
#include "engine/driven_gases.hpp"
#include "engine/shaped_gases.hpp"
#include "model/heat.hpp"
#include "rotorgas/engine/engine.hpp"
#include "rotorgas/model/errors.hpp"

namespace rotorgas::testing {
namespace {

double whole_energy(const Physics& physics, std::span<const Body> bodies) {
  double sum = energy(physics, bodies);
  for (const Body& body : bodies) {
    const Species& kind = physics.species[body.species];
    sum += kind.mass() * kind.mass_factor(body.scale) * physics.box.potential(body.position);
  }
  return sum;
}

TEST(Resizing, TheEnergyBalanceHoldsWithTheWorkOfTheBox) {
  int moved = 0;
  for (std::uint64_t seed = 0; seed < 60; ++seed) {
    Gas gas = seed % 3 == 0 ? driven_gas(seed, 60, false) : random_gas(seed, 60, seed % 2 == 0);
    gas = with_resizing(with_sizes(seed % 4 == 1 ? with_shapes(gas, seed) : gas, seed), seed);
    if (gas.bodies.empty()) continue;
    Engine engine(gas.physics, gas.bodies);
    double gained = 0;
    std::mutex adding;
    try {
      engine.advance_to(gas.time, [&](std::span<const Impact> impacts) {
        const std::scoped_lock lock(adding);
        for (const Impact& impact : impacts) gained += impact.energy_change + impact.work;
      });
    } catch (const RunError&) {
      // The balance holds up to where a small box stops it.
    }
    const auto [work, heat] = engine.box_energy();
    const double before = whole_energy(gas.physics, gas.bodies);
    EXPECT_NEAR(whole_energy(gas.physics, engine.bodies()), before + gained + work + heat,
                1e-11 * (before + std::abs(work)))
        << seed;
    moved += std::abs(work) > 0.01 * before ? 1 : 0;
  }
  EXPECT_GT(moved, 20);
}

TEST(Resizing, ACompressionKeepsItsRateAndTemperatureAndEndsAtItsPacking) {
  for (const bool periodic : {true, false}) {
    Gas gas = mixture(60, 0.1, periodic);
    scale_to_temperature(gas.physics, 4, gas.bodies);
    gas.physics.box.compression = {.rate = 0.005, .packing_fraction = 0.4};
    const double first = gas.physics.box.size.x;
    const double end = std::log(0.4 / gas.physics.packing_fraction()) / 3 / 0.01;
    Engine engine(gas.physics, gas.bodies);
    for (int step = 1; step < 10; ++step) {
      engine.advance_to(end * step / 10);
      const BoxState box = engine.box_state().value_or(BoxState{});
      EXPECT_NEAR(std::log(first / box.size.x), 0.01 * engine.time(), 1e-5);
      EXPECT_NEAR(temperature_of(gas.physics, engine.bodies()), 4, 0.08);
      EXPECT_FALSE(box.arrived);
    }
    engine.advance_to(end + 1);
    gas.physics.box.size = engine.box_state().value_or(BoxState{}).size;
    EXPECT_NEAR(gas.physics.packing_fraction(), 0.4, 1e-13);
    EXPECT_NEAR(temperature_of(gas.physics, engine.bodies()), 4, 1e-12);
    EXPECT_LT(deepest_overlap(gas.physics, engine.bodies()), 1e-9);
  }
}

TEST(Resizing, APackingBeyondTheJamStopsTheRunAndSaysWhereItJammed) {
  Gas gas = mixture(12, 0.1, false);
  gas.physics.box.compression = {.rate = 0.03, .packing_fraction = 0.9};
  Engine engine(gas.physics, gas.bodies);
  try {
    engine.advance_to(1e3);
    FAIL();
  } catch (const RunError& error) {
    EXPECT_TRUE(std::string(error.what()).starts_with("the gas has jammed at a packing"));
  }
  gas.physics.box.size = engine.box_state().value_or(BoxState{}).size;
  EXPECT_LT(deepest_overlap(gas.physics, engine.bodies()), 1e-9);
}

TEST(Resizing, AGasAtRestIsRefused) {
  Gas gas = mixture(10, 0.1, true);
  scale_to_temperature(gas.physics, 0, gas.bodies);
  gas.physics.box.pressure = 1;
  EXPECT_THROW(Engine(gas.physics, gas.bodies), InputError);
}

}  // namespace
}  // namespace rotorgas::testing
