#pragma once

// Gases whose bodies differ in size, whose restitution follows the speed, or whose box resizes.

#include "engine/gases.hpp"
#include "model/resizing.hpp"

namespace rotorgas::testing {

/// Gives most species a spread of sizes, and scatters the bodies again.
inline Gas with_sizes(Gas gas, std::uint64_t seed) {
  using enum SizeSpread::Kind;
  Random random(seed, 8, Purpose::test, 0);
  Physics& physics = gas.physics;
  if (gas.bodies.empty()) return gas;
  for (Species& kind : physics.species) {
    if (&kind != physics.species.data() && below(random, 3) == 0) continue;
    SizeSpread spread =
        one_of<SizeSpread>(random, {{uniform, 0.3}, {normal, 0.05}, {lognormal, 0.6}});
    spread.equal_mass = below(random, 3) == 0;
    kind.sizes = std::make_shared<const Sizes>(spread, kind.count, physics.box.dimensions);
    for (std::size_t k = 0; k < physics.box.dimensions; ++k) {
      physics.box.size[k] =
          std::max(physics.box.size[k], 2.1 * kind.reach() * kind.greatest_scale());
    }
  }
  gas.bodies = scatter(physics, random);
  for (Body& body : gas.bodies) body.velocity += physics.box.flow(body.position);
  return gas;
}

/// Makes most laws viscoelastic, and lets any thermostat kick only the last species.
inline Gas with_real_grains(Gas gas, std::uint64_t seed) {
  Random random(seed, 9, Purpose::test, 0);
  Physics& physics = gas.physics;
  const auto soften = [&](Law& law) {
    if (below(random, 4) != 0) law.restitution_speed = one_of(random, {0.01, 1.0, 100.0});
  };
  soften(physics.law);
  for (PairLaw& pair : physics.pair_laws) soften(pair.law);
  for (Wall& wall : physics.walls) soften(wall.law);
  if (physics.thermostat) physics.thermostat->species = {physics.species.size() - 1};
  return gas;
}

/// Compresses or expands the box, or holds it at a pressure, wherever that can go with the rest.
inline Gas with_resizing(Gas gas, std::uint64_t seed) {
  Random random(seed, 10, Purpose::test, 0);
  Physics& physics = gas.physics;
  Box& box = physics.box;
  if (gas.bodies.size() < 2 || !(energy(physics, gas.bodies) > 0)) return {};
  for (std::size_t k = 0; k < 3; ++k) box.gravity[k] *= box.periodic[k] ? 0 : 1;
  box.pressure =
      one_of(random, {0.3, 3.0, 30.0}) * static_cast<double>(gas.bodies.size()) / box.volume();
  box.axes_apart = below(random, 2) == 0;
  box.pressure_flights = 1;
  if (!resizing_fault(physics)) {
    gas.time *= 4;
    return gas;
  }
  box.pressure.reset();
  box.axes_apart = false;
  Compression& compression =
      box.compression.emplace(Compression{one_of(random, {0.003, 0.03, 0.1})});
  if (below(random, 3) == 0) {
    compression.compressibility = 3;
  } else {
    compression.packing_fraction = physics.packing_fraction() * one_of(random, {0.5, 1.05, 1.5});
  }
  return gas;
}

}  // namespace rotorgas::testing
