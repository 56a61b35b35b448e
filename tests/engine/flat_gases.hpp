#pragma once

#include "engine/gases.hpp"

namespace rotorgas::testing {

/// The species, laws, walls and drives of `gas` in a plane, with as many bodies as then fit.
inline Gas flattened(Gas gas, std::uint64_t seed) {
  Random random(seed, 5, Purpose::test, 0);
  Physics& physics = gas.physics;
  Box& box = physics.box;
  // Gravity along z goes to y, unless that is sheared.
  box.gravity = box.sheared() ? Vec3{} : Vec3{box.gravity.x, box.gravity.y + box.gravity.z, 0};
  for (Wall& wall : physics.walls) wall.velocity.z = 0;
  for (Species& kind : physics.species) {
    if (!kind.has_frame()) continue;
    std::vector<Site> discs = kind.shape->given;
    for (Site& disc : discs) disc.position = {disc.position.z, disc.position.x, 0};
    kind = Species::cluster(kind.name, kind.count, discs, kind.shape->design.solid);
    for (std::size_t k = 0; k < 2; ++k) box.size[k] = std::max(box.size[k], 2.1 * kind.reach());
  }
  physics.flatten();
  gas.bodies = scatter(physics, random);
  for (Body& body : gas.bodies) body.velocity += box.flow(body.position);
  return gas;
}

inline bool lies_flat(const Body& body) {
  const bool level = body.roll_axis == Vec3{} || body.axis.z == 0;
  return level && body.position.z == 0 && body.velocity.z == 0 && body.angular_velocity.x == 0 &&
         body.angular_velocity.y == 0;
}

}  // namespace rotorgas::testing
