#pragma once

#include "engine/gases.hpp"

namespace rotorgas::testing {

/// Any gas of random_gas(), under any of gravity, moving walls and noise, and sheared if asked.
inline Gas driven_gas(std::uint64_t seed, std::size_t most_bodies, bool sheared) {
  Gas gas = random_gas(seed, most_bodies, seed % 3 != 0);
  Random random(seed, 3, Purpose::test, 0);
  Physics& physics = gas.physics;
  Box& box = physics.box;
  box.gravity = random.direction() * one_of(random, {0.0, 0.1, 1.0, 5.0});
  if (below(random, 2) == 0) box.gravity.x = box.gravity.y = 0;
  for (std::size_t face = 0; face < physics.walls.size(); ++face) {
    Wall& wall = physics.walls[face];
    wall.amplitude =
        one_of(random, {0.0, 0.0, 0.002, -0.03, 0.03}) * std::min(box.size[face / 2], 10.0);
    wall.frequency =
        one_of(random, {0.05, 0.3, 1.0}) / std::max(std::abs(wall.amplitude) * 6, 0.05);
    wall.phase = 7 * random.normal();
    wall.velocity = random.normal_vector() * one_of(random, {0.0, 1.0});
    wall.velocity[face / 2] = 0;
  }
  if (below(random, 4) == 0) {
    physics.thermostat = {.rate = 1, .kind = ThermostatKind::noise, .strength = 0.3};
  }
  if (sheared) {
    box.periodic[0] = box.periodic[1] = true;
    box.gravity.x = box.gravity.y = 0;
    box.shear_rate = one_of(random, {0.02, -0.3, 0.3, 1.0, -2.0});
    box.shear_offset = one_of(random, {0.0, 10 * random.normal()});
    for (Wall& wall : physics.walls) wall.law.kind = LawKind::smooth;
  }
  gas.bodies = scatter(physics, random);
  const double warmth = one_of(random, {1.0, 1.0, 1.0, 0.0});
  for (Body& body : gas.bodies) {
    body.velocity = body.velocity * warmth + box.flow(body.position);
    body.angular_velocity = body.angular_velocity * warmth;
  }
  gas.time = std::min(gas.time, 4 / std::abs(box.shear_rate));
  return gas;
}

}  // namespace rotorgas::testing
