#pragma once

// Small seeded gases for the engine's tests, made without the setup module.

#include <algorithm>
#include <cmath>
#include <vector>

#include "numerics/random.hpp"
#include "rotorgas/model/body.hpp"

namespace rotorgas::testing {

struct Gas {
  Physics physics;
  std::vector<Body> bodies;
  double time = 0;  ///< in which each body has a few events
};

inline std::size_t below(Random& random, std::size_t count) { return random.bits() % count; }

template <class T>
T one_of(Random& random, std::initializer_list<T> choices) {
  return choices.begin()[below(random, choices.size())];
}

/// The distance from the segment +-`own` to `centre` +- `half`, by a search along the latter.
inline double segment_distance(Vec3 own, Vec3 centre, Vec3 half) {
  const auto distance = [&](double share) {
    const Vec3 point = centre + half * share;
    return norm(own == Vec3{}
                    ? point
                    : point - own * std::clamp(dot(point, own) / dot(own, own), -1.0, 1.0));
  };
  double low = -1;
  double high = 1;
  for (int step = 0; step < 50 && half != Vec3{}; ++step) {
    const double third = (high - low) / 3;
    if (distance(low + third) < distance(high - third)) {
      high -= third;
    } else {
      low += third;
    }
  }
  return std::min({distance(low), distance(-1), distance(1)});
}

/// The deepest that a body reaches into another.
inline double overlap(const Physics& physics, const Body& a, const Body& b, double time = 0) {
  double deepest = -1e300;
  const Species& kind_a = physics.species[a.species];
  const Species& kind_b = physics.species[b.species];
  const bool rod_a = kind_a.shape->swept;
  const bool rod_b = kind_b.shape->swept;
  const Vec3 half_a = rod_a ? end_offset(kind_a, a, 0) : Vec3{};
  const Vec3 half_b = rod_b ? end_offset(kind_b, b, 0) : Vec3{};
  for (int i = 0; i < (rod_a ? 1 : kind_a.ends()); ++i) {
    for (int j = 0; j < (rod_b ? 1 : kind_b.ends()); ++j) {
      const double touching = end_radius(kind_a, a, i) + end_radius(kind_b, b, j);
      const double reach = touching + norm(half_a) + norm(half_b);
      Vec3 apart = (end_position(kind_a, a, i) - half_a) - (end_position(kind_b, b, j) - half_b);
      apart = physics.box.nearest_image(apart, time);
      if (!rod_a && !rod_b) {
        deepest = std::max(deepest, touching - norm(apart));
        continue;
      }
      // A rod may reach another image than the nearest.
      const Box& box = physics.box;
      for (int k = 0; k < 27; ++k) {
        const std::array steps{k % 3 - 1, k / 3 % 3 - 1, k / 9 - 1};
        Vec3 image = apart;
        for (std::size_t axis = 0; axis < 3; ++axis)
          image[axis] += box.periodic[axis] ? steps[axis] * box.size[axis] : 0;
        if (steps[1] != 0 && box.sheared()) image.x += steps[1] * box.slide(time);
        if (dot(image, image) > reach * reach) continue;
        deepest = std::max(deepest, touching - segment_distance(half_b, image, half_a));
      }
    }
  }
  return deepest;
}

/// The deepest that a body reaches into a wall or any of `others`. A fixed one may be in walls and
/// in its like.
inline double overlap(const Physics& physics, const Body& body, std::span<const Body> others,
                      double time = 0) {
  double deepest = -1e300;
  const Species& kind = physics.species[body.species];
  const Box& box = physics.box;
  for (int end = 0; end < kind.ends() && !kind.fixed; ++end) {
    const Vec3 place = end_position(kind, body, end);
    if (box.round()) {
      Vec3 out = place - box.centre();
      if (!box.curves(2)) out.z = 0;
      const double radius = box.radius() + physics.walls[side_face].displacement(time);
      deepest = std::max(deepest, norm(out) + end_radius(kind, body, end) - radius);
    }
    for (std::size_t k = 0; k < 3; ++k) {
      if (physics.box.periodic[k] || box.curves(k)) continue;
      const double low = physics.walls[2 * k].displacement(time);
      const double high = physics.box.size[k] + physics.walls[2 * k + 1].displacement(time);
      deepest = std::max(deepest,
                         end_radius(kind, body, end) - std::min(place[k] - low, high - place[k]));
    }
  }
  for (const Body& other : others) {
    if (kind.fixed && physics.species[other.species].fixed) continue;
    deepest = std::max(deepest, overlap(physics, body, other, time));
  }
  return deepest;
}

inline double deepest_overlap(const Physics& physics, std::span<const Body> bodies,
                              double time = 0) {
  double deepest = 0;
  for (std::size_t i = 0; i < bodies.size(); ++i) {
    deepest = std::max(deepest, overlap(physics, bodies[i], bodies.first(i), time));
  }
  return deepest / physics.diameter();
}

inline double energy(const Physics& physics, std::span<const Body> bodies) {
  double sum = 0;
  for (const Body& body : bodies) {
    const Species& kind = physics.species[body.species];
    sum += translational_energy(kind, body) + rotational_energy(kind, body);
  }
  return sum;
}

/// Drops in as many of each species' bodies as fit, at temperature 1, and corrects the counts.
inline std::vector<Body> scatter(Physics& physics, Random& random) {
  const bool flat = physics.box.flat();
  std::vector<Body> bodies;
  for (std::uint32_t s = 0; s < physics.species.size(); ++s) {
    Species& kind = physics.species[s];
    std::size_t placed = 0;
    for (std::size_t tries = 0; placed < kind.count && tries < 40 * kind.count; ++tries) {
      Body body{.velocity = random.normal_vector(flat) / std::sqrt(kind.mass()),
                .angular_velocity = random.normal_vector() / std::sqrt(kind.inertia()),
                .axis = random.direction(flat),
                .id = static_cast<std::uint32_t>(bodies.size()),
                .species = s,
                .scale = kind.scale(placed)};
      for (std::size_t k = 0; k < physics.box.dimensions; ++k) {
        body.position[k] = random.uniform() * physics.box.size[k];
      }
      if (flat) body.angular_velocity.x = body.angular_velocity.y = 0;
      if (kind.has_frame()) {
        body.roll_axis = flat ? Vec3{0, 0, 1} : normalized(cross(body.axis, random.direction()));
      }
      if (overlap(physics, body, bodies) >= 0) continue;
      bodies.push_back(body);
      ++placed;
    }
    kind.count = placed;
    if (!kind.sizes) continue;
    std::vector<double> scales = kind.sizes->scales;
    scales.resize(placed);
    kind.sizes = std::make_shared<const Sizes>(std::move(scales), kind.sizes->spread.equal_mass,
                                               physics.box.dimensions);
  }
  return bodies;
}

/// `count` each of plain rotors and spheres in a cube.
inline Gas mixture(std::size_t count, double packing, bool periodic, const Law& law = {}) {
  Gas gas;
  gas.physics.species = {Species::rotor("rotor", count), Species::sphere("sphere", count)};
  gas.physics.law = law;
  const double side = std::cbrt(static_cast<double>(count) * std::numbers::pi / 2 / packing);
  gas.physics.box = {{side, side, side}, {periodic, periodic, periodic}};
  Random random(1, 0, Purpose::test, count);
  gas.bodies = scatter(gas.physics, random);
  return gas;
}

inline Law random_law(Random& random, bool may_grip) {
  Law law{.restitution = one_of(random, {1.0, 0.9, 0.5, 0.0})};
  if (!may_grip) return law;
  law.kind = one_of(random, {LawKind::smooth, LawKind::sticky, LawKind::rough});
  law.stickiness = 0.3 * random.uniform();
  law.tangential_restitution = one_of(random, {1.0, 0.4, -0.5});
  if (below(random, 2) == 0) law.friction = 0.3;
  return law;
}

/// Any mixture in any box. With `any_law`, under any laws and baths too.
inline Gas random_gas(std::uint64_t seed, std::size_t most_bodies, bool any_law) {
  Random random(seed, 0, Purpose::test, 0);
  Gas gas;
  Physics& physics = gas.physics;
  physics.seed = seed;
  const bool solid = below(random, 3) != 0;
  const std::size_t kinds = 1 + below(random, 3);
  double filled = 0;
  double longest = 0;
  for (std::size_t s = 0; s < kinds; ++s) {
    const std::size_t count = 1 + below(random, most_bodies / kinds);
    const Species kind =
        one_of(random, {Species::sphere("ball", count),
                        Species::rotor("rotor", count, {0.5, 0.5}, {0.5, 0.5}, 1, solid),
                        Species::sphere("bead", count, 0.25, 0.05),
                        Species::sphere("boulder", 1 + count / 20, 1.6, 30),
                        Species::rotor("pear", count, {0.6, 0.35}, {1.2, 0.3}, 0.7, solid),
                        Species::rotor("long", 1 + count / 2, {0.3, 0.3}, {0.5, 0.5}, 2.4, solid)});
    physics.species.push_back(kind);
    filled += static_cast<double>(kind.count) * kind.volume();
    longest = std::max(longest, 2 * kind.reach());
  }
  const double packing = one_of(random, {0.01, 0.05, 0.15, 0.3});
  Vec3 shape{1, 1, 1};
  shape[below(random, 3)] = one_of(random, {1.0, 1.0, 0.2, 8.0, 30.0});
  const double scale = std::cbrt(filled / packing / (shape.x * shape.y * shape.z));
  for (std::size_t k = 0; k < 3; ++k) {
    physics.box.size[k] = std::max(scale * shape[k], 1.2 * longest);
    physics.box.periodic[k] = below(random, 3) != 0;
  }
  if (any_law) {
    physics.law = random_law(random, solid);
    physics.pair_laws = {{{0, kinds - 1}, random_law(random, solid)}};
    for (Wall& wall : physics.walls) {
      wall.law = random_law(random, solid);
      if (wall.law.kind != LawKind::sticky && below(random, 4) == 0) wall.temperature = 2;
    }
    if (below(random, 3) == 0) physics.thermostat = {0.7, 0.5};
  }
  gas.bodies = scatter(physics, random);
  gas.time = std::min(0.25 / packing, 6.0);
  return gas;
}

/// Bodies on a lattice with whole-number velocities, so that very many events share a time.
inline Gas lattice_gas(std::uint64_t seed, std::size_t most_per_side) {
  Random random(seed, 1, Purpose::test, 0);
  Gas gas;
  const bool rotors = below(random, 3) == 0;
  const double gap = one_of(random, {0.0, 0.25, 1.0});
  const Vec3 pitch{(rotors ? 2 : 1) + gap, 1 + gap, 1 + gap};
  std::array<std::size_t, 3> sides{};
  for (std::size_t k = 0; k < 3; ++k) {
    sides[k] = 2 + below(random, (k == 0 ? 3 : 1) * most_per_side - 1);
    // One empty layer, or rows that touch would jam.
    gas.physics.box.size[k] = pitch[k] * static_cast<double>(sides[k] + 1);
    gas.physics.box.periodic[k] = below(random, 2) == 0;
  }
  for (std::size_t i = 0; i < sides[0] * sides[1] * sides[2]; ++i) {
    const std::array site{i % sides[0], i / sides[0] % sides[1], i / sides[0] / sides[1]};
    Body body{.axis = {1, 0, 0}, .id = static_cast<std::uint32_t>(i)};
    for (std::size_t k = 0; k < 3; ++k)
      body.position[k] = pitch[k] * (static_cast<double>(site[k]) + 0.5);
    body.velocity[below(random, 3)] = one_of(random, {-1.0, 0.0, 1.0});
    gas.bodies.push_back(body);
    std::swap(gas.bodies.back().position, gas.bodies[below(random, i + 1)].position);
  }
  const std::size_t count = gas.bodies.size();
  gas.physics.species = {rotors ? Species::rotor("rotor", count) : Species::sphere("ball", count)};
  gas.time = 2.5;
  return gas;
}

}  // namespace rotorgas::testing
