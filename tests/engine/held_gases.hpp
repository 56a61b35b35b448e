#pragma once

// Puts any gas of the other generators into a round container, or among held bodies.

#include "engine/gases.hpp"

namespace rotorgas::testing {

/// Drops the bodies in again, after a change of the physics. They keep their `warmth`.
inline void scatter_anew(Gas& gas, Random& random) {
  const double warmth = one_of(random, {1.0, 1.0, 1.0, 1.0, 0.0});
  gas.bodies = scatter(gas.physics, random);
  for (Body& body : gas.bodies) {
    const Species& kind = gas.physics.species[body.species];
    const double spin = kind.fixed ? one_of(random, {0.0, 0.0, 0.3, 1.0}) : warmth;
    body.velocity = kind.held() ? Vec3{} : body.velocity * warmth;
    body.angular_velocity = body.angular_velocity * spin;
    if (kind.axle) body.angular_velocity = *kind.axle * dot(*kind.axle, body.angular_velocity);
  }
  if (gas.physics.moving_count() == 0) gas.bodies.clear();
}

/// The wall may turn, slide and breathe. The gas must not be sheared.
inline Gas in_container(Gas gas, std::uint64_t seed) {
  Random random(seed, 11, Purpose::test, 0);
  Box& box = gas.physics.box;
  box.container = box.flat() || below(random, 2) == 0 ? Container::cylinder : Container::sphere;
  double longest = 0;
  for (const Species& kind : gas.physics.species)
    longest = std::max(longest, 2 * kind.reach() * kind.greatest_scale());
  const double side = box.curves(2) ? std::cbrt(2 * box.size.x * box.size.y * box.size.z)
                                    : std::sqrt(1.3 * box.size.x * box.size.y);
  for (std::size_t k = 0; k < 3; ++k) {
    if (!box.curves(k)) continue;
    box.size[k] = std::max(side, 1.4 * longest) * one_of(random, {1.0, 1.0, 1.1});
    box.periodic[k] = false;
  }
  Wall& wall = gas.physics.walls[side_face];
  wall.velocity = {0, 0, box.curves(2) || box.flat() ? 0 : wall.velocity.z};
  wall.amplitude = std::clamp(wall.amplitude, -0.03 * longest, 0.03 * longest);
  wall.angular_velocity = one_of(random, {0.0, 0.0, 0.3, -1.0});
  scatter_anew(gas, random);
  return gas;
}

/// With some more species, each fixed or on an axle. The gas must not be sheared.
inline Gas among_held_bodies(Gas gas, std::uint64_t seed) {
  Random random(seed, 12, Purpose::test, 0);
  Physics& physics = gas.physics;
  const bool flat = physics.box.flat();
  for (std::size_t added = 1 + below(random, 2); added > 0; --added) {
    const std::size_t count = 1 + below(random, 5);
    Species kind =
        one_of(random, {Species::sphere("post", 3 * count, 0.4), Species::sphere("rock", 1, 2.5),
                        Species::rotor("paddle", count, {0.5, 0.3}, {0.5, 0.5}, 1.5),
                        Species::capsule("bar", count, 0.25, 3),
                        Species::cluster("vane", count,
                                         {{{0, 0, 0}, 0.4},
                                          {{0.9, 0, 0}, 0.3},
                                          {{0.9, 0.7, 0}, 0.3},
                                          {{-0.8, -0.1, flat ? 0 : 0.5}, 0.35}})});
    kind.name += std::to_string(added);
    kind.shape = make_shape(kind.shape->design, flat);
    if (below(random, 4) == 0) {
      std::vector<double> scales(kind.count);
      for (double& scale : scales) scale = 0.6 + 0.4 * random.uniform();
      kind.sizes = std::make_shared<const Sizes>(std::move(scales), false, physics.box.dimensions);
    }
    kind.fixed = below(random, 5) < 3;
    if (!kind.fixed) kind.axle = flat || below(random, 3) == 0 ? Vec3{0, 0, 1} : random.direction();
    for (std::size_t k = 0; k < physics.box.dimensions; ++k)
      physics.box.size[k] = std::max(physics.box.size[k], 2.4 * kind.reach());
    // Before the others, after them, or between; the laws of pairs keep their indices.
    const auto place = static_cast<std::ptrdiff_t>(below(random, physics.species.size() + 1));
    physics.species.insert(physics.species.begin() + place, kind);
  }
  scatter_anew(gas, random);
  return gas;
}

}  // namespace rotorgas::testing
