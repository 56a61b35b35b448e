#pragma once

// Seeded gases with clusters and capsules.

#include "engine/gases.hpp"

namespace rotorgas::testing {

inline Species random_shape(Random& random, std::size_t count, bool solid) {
  std::vector<Site> spheres(one_of<std::size_t>(random, {1, 3, 3, 4, 9, 20}));
  const double size = 0.4 * std::cbrt(static_cast<double>(spheres.size()));
  const double bend = one_of(random, {0.0, 0.0, 1e-4, 1.0, 1.0, 1.0});
  for (Site& site : spheres) {
    const Vec3 place = random.direction() * size;
    site = {{place.x * bend, place.y * bend, place.z * (bend < 1 ? 2 : 1)},
            0.25 + 0.25 * random.uniform(),
            0.1 + random.uniform()};
  }
  const std::size_t few = 1 + 3 * count / (2 + spheres.size());
  const Species cluster = Species::cluster("cluster", few, spheres, solid || spheres.size() == 1);
  const Species capsule = Species::capsule("capsule", count, one_of(random, {0.25, 0.5}),
                                           one_of(random, {0.0, 0.3, 1.0, 2.0, 4.0}));
  return one_of(random, {cluster, cluster, capsule});
}

/// A gas of random_gas() or the like, with some or all of its species changed for other shapes.
inline Gas with_shapes(Gas gas, std::uint64_t seed) {
  Random random(seed, 3, Purpose::test, 0);
  Physics& physics = gas.physics;
  const bool grips =
      physics.law.grips() ||
      std::ranges::any_of(physics.pair_laws,
                          [](const PairLaw& pair) { return pair.law.grips(); }) ||
      std::ranges::any_of(physics.walls, [](const Wall& wall) { return wall.law.grips(); });
  for (Species& kind : physics.species) {
    if (&kind != physics.species.data() && below(random, 3) == 0) continue;
    kind = random_shape(random, kind.count + 1, grips || below(random, 2) == 0);
    for (std::size_t k = 0; k < 3; ++k) {
      physics.box.size[k] = std::max(physics.box.size[k], 2.1 * kind.reach());
    }
  }
  gas.bodies = scatter(physics, random);
  for (Body& body : gas.bodies) body.velocity += physics.box.flow(body.position);
  return gas;
}

/// `count` each of five shapes, all short, so that their box has room for many tiles.
inline Gas short_shapes(std::uint64_t seed, std::size_t count) {
  Random random(seed, 5, Purpose::test, 0);
  Gas gas;
  const Site centre{{}, 0.4, 0.5};
  const Site first{{0, 0, 0.5}, 0.35, 0.3};
  gas.physics.species = {Species::cluster("line", count, {centre, first, {{0, 0, -0.4}, 0.3, 0.2}}),
                         Species::cluster("top", count, {centre, first, {{0.5, 0, 0}, 0.3, 0.2}}),
                         Species::capsule("capsule", count, 0.35, 1),
                         Species::rotor("rotor", count, {0.35, 0.35}, {0.5, 0.5}, 0.8),
                         Species::sphere("ball", count)};
  const double side = std::cbrt(15.0 * static_cast<double>(count));
  gas.physics.box = {{side, side, side}, {true, seed % 2 == 0, seed % 3 != 0}};
  gas.physics.law = {.kind = seed % 2 == 0 ? LawKind::smooth : LawKind::rough, .restitution = 0.9};
  gas.bodies = scatter(gas.physics, random);
  gas.time = 1.5;
  return gas;
}

/// Parallel rods on a lattice, staggered along their length or not, that touch or soon will. The
/// outer ones lie flat on the walls.
inline Gas parallel_rods(std::uint64_t seed) {
  Random random(seed, 4, Purpose::test, 0);
  Gas gas;
  const double pitch = 1 + one_of(random, {0.0, 0.25, 1.0});
  const double tilt = one_of(random, {0.0, 0.0, 1e-15, 1e-12, 1e-8, 1e-4}) * (pitch - 1);
  gas.physics.box = {{7, 4 * pitch, 3 * pitch}, {true, below(random, 2) == 0, false}};
  for (std::uint32_t id = 0; id < 6; ++id) {
    const std::uint32_t layer = id / 3;
    Body body{
        .position = {3 + one_of(random, {0.0, 0.0, 0.5, 2.0}), pitch * (id % 3 + 0.5),
                     pitch * (layer + 0.5)},
        .axis = normalized(Vec3{one_of(random, {-1.0, 1.0}), 0, 0} + random.direction() * tilt),
        .id = id};
    body.velocity[below(random, 3)] = one_of(random, {-1.0, 0.0, 1.0});
    body.angular_velocity[below(random, 3)] = one_of(random, {-0.5, 0.0, 0.0, 0.5});
    gas.bodies.push_back(body);
  }
  gas.physics.species = {Species::capsule("rod", 6, 0.5, 2)};
  gas.time = 3;
  return gas;
}

}  // namespace rotorgas::testing
