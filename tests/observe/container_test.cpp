// The degrees of freedom and the observables of round containers and held bodies, on made-up gases.

#include <gtest/gtest.h>

#include <cmath>

#include "model/fate.hpp"
#include "model/heat.hpp"
#include "model/swirl.hpp"
#include "numerics/random.hpp"
#include "observe/ideal_pairs.hpp"
#include "theory/energy_law.hpp"

namespace rotorgas {
namespace {

const Law rough{.kind = LawKind::rough};

Physics round_gas(Container container, std::vector<Species> species) {
  return {.box = {.size = {8, 8, 8}, .container = container}, .species = std::move(species)};
}

Vec3 place_within(const Box& box, double margin, Random& random) {
  for (;;) {
    Vec3 place{random.uniform(), random.uniform(), box.flat() ? 0.5 : random.uniform()};
    place = (place * 2 - Vec3{1, 1, 1}) * (box.radius() - margin);
    if (norm({place.x, place.y, box.curves(2) ? place.z : 0}) < box.radius() - margin)
      return box.centre() + place;
  }
}

/// At temperature 1, with a spin about the axis too.
std::vector<Body> thermal_bodies(const Physics& physics, Random& random) {
  std::vector<Body> bodies;
  for (std::uint32_t s = 0; s < physics.species.size(); ++s) {
    const Species& kind = physics.species[s];
    for (std::size_t k = 0; k < kind.count; ++k) {
      bodies.push_back({.position = place_within(physics.box, 1, random),
                        .velocity = random.normal_vector() / std::sqrt(kind.mass()),
                        .angular_velocity = random.normal_vector() / std::sqrt(kind.inertia()),
                        .axis = random.direction(),
                        .species = s});
    }
  }
  return bodies;
}

TEST(Swirl, EachAxisThatNothingTurnsTakesADegreeOfFreedom) {
  const auto taken = [](Container container, const auto& change) {
    Physics physics = round_gas(container, {Species::sphere("a", 10), Species::sphere("b", 0)});
    change(physics);
    return 30 + 10 * physics.spin_freedom(0) - Freedom(physics).total;
  };
  const auto post = [](Physics& p) { p.species[1].fixed = (p.species[1].count = 1) > 0; };
  using enum Container;
  EXPECT_EQ(taken(sphere, [](Physics&) {}), 3);
  EXPECT_EQ(taken(cylinder, [](Physics&) {}), 1);
  EXPECT_EQ(taken(cylinder, [](Physics& p) { p.box.periodic[2] = true; }), 2);
  EXPECT_EQ(taken(sphere, [](Physics& p) { p.walls[side_face].temperature = 1; }), 3);
  EXPECT_EQ(taken(sphere, [](Physics& p) { p.law = rough; }), 3);
  EXPECT_EQ(taken(sphere, [](Physics& p) { p.box.gravity = {1, 0, 1}; }), 1);
  EXPECT_EQ(taken(cylinder, [](Physics& p) { p.box.gravity = {1, 0, 1}; }), 0);
  EXPECT_EQ(taken(sphere, [](Physics& p) { p.walls[side_face].law = rough; }), 3);  // it rolls
  EXPECT_EQ(taken(sphere, [](Physics& p) { p.law = p.walls[side_face].law = rough; }), 0);
  EXPECT_EQ(taken(sphere, [](Physics& p) { p.thermostat.emplace(); }), 0);
  EXPECT_EQ(taken(sphere, post), 0);
  EXPECT_EQ(taken(sphere,
                  [&](Physics& p) {
                    post(p);
                    p.held.symmetric[2] = true;
                  }),
            1);
}

TEST(Swirl, ATurningWallGivesAnEquilibriumUnlessSomethingHoldsTheGasBack) {
  Physics physics = round_gas(Container::cylinder, {Species::sphere("a", 10)});
  physics.walls[side_face] = {.law = rough, .angular_velocity = 1};
  EXPECT_EQ(Freedom(physics).total, 58);  // it rolls, and turns too
  physics.law = rough;
  EXPECT_TRUE(has_equilibrium(physics));
  EXPECT_FALSE(keeps_temperature(physics));
  EXPECT_EQ(flowing_axes(physics), (std::array{false, false, false}));
  physics.law.restitution = 0.9;
  EXPECT_EQ(fate_of(physics), Fate::rests);
  physics.law.restitution = 1;
  physics.walls[4].law = rough;
  EXPECT_FALSE(has_equilibrium(physics));
  EXPECT_EQ(flowing_axes(physics), (std::array{true, true, true}));
}

TEST(Swirl, ARigidRotationIsNoHeat) {
  const Physics physics =
      round_gas(Container::sphere, {Species::rotor("a", 3), Species::sphere("b", 2, 0.5, 7)});
  Random random(1, 0, Purpose::test, 0);
  std::vector<Body> bodies = thermal_bodies(physics, random);
  const double temperature = temperature_of(physics, bodies);
  const std::vector<Body> before = bodies;
  const Vec3 turn{3, -1, 2};
  for (Body& body : bodies) {
    body.velocity += cross(turn, body.position - physics.box.centre());
    if (body.species == 0) body.angular_velocity += turn - body.axis * dot(turn, body.axis);
  }
  EXPECT_NEAR(temperature_of(physics, bodies), temperature, 1e-12);

  remove_rotation(physics, bodies);
  Vec3 momentum;
  for (std::size_t k = 0; k < bodies.size(); ++k) {
    const Body& body = bodies[k];
    const Species& kind = physics.species[body.species];
    momentum += cross(body.position - physics.box.centre(), body.velocity) * kind.mass();
    const double along = dot(body.angular_velocity, body.axis);
    if (kind.has_axis()) momentum += (body.angular_velocity - body.axis * along) * kind.inertia();
    EXPECT_NEAR(along, dot(before[k].angular_velocity, body.axis), 1e-12);  // no law changes it
  }
  EXPECT_LT(norm(momentum), 1e-11);
}

TEST(Swirl, TheTemperatureOfVeryFewBodiesIsUnbiased) {
  constexpr int draws = 4000;
  for (const auto& [kind, terms] : {std::pair{Species::sphere("a", 1), 1.0},
                                    {Species::sphere("a", 2), 3.0},
                                    {Species::rotor("a", 1), 2.0}}) {
    const Physics physics = round_gas(Container::sphere, {kind});
    ASSERT_EQ(Freedom(physics).total, terms);
    Random random(2, 0, Purpose::test, 0);
    double sum = 0;
    for (int k = 0; k < draws; ++k) sum += temperature_of(physics, thermal_bodies(physics, random));
    EXPECT_NEAR(sum / draws, 1, 4 * std::sqrt(2 / terms / draws));
  }
}

TEST(HeldBodies, AFixedBodyKeepsItsSpinAndAnAxleHasOneTerm) {
  Physics physics{
      .box = {.size = {8, 8, 8}, .periodic = {true, true, true}},
      .species = {Species::sphere("gas", 4), Species::rotor("post", 1), Species::rotor("vane", 1)}};
  physics.species[1].fixed = true;
  physics.species[2].axle = Vec3{0, 0, 1};
  EXPECT_EQ(Freedom(physics).total, 13);
  Random random(3, 0, Purpose::test, 0);
  std::vector<Body> bodies = thermal_bodies(physics, random);
  bodies[4].velocity = bodies[5].velocity = {};
  bodies[4].angular_velocity = bodies[5].angular_velocity = {0, 0, 2};
  scale_to_temperature(physics, 9, bodies);
  EXPECT_NEAR(temperature_of(physics, bodies), 9, 1e-12);
  EXPECT_EQ(bodies[4].angular_velocity.z, 2);
  EXPECT_GT(bodies[5].angular_velocity.z, 4);
}

TEST(IdealPairs, AreThoseOfRandomPointsInEachContainer) {
  constexpr int draws = 100000;
  for (int shape = 0; shape < 3; ++shape) {
    Physics physics = round_gas(shape == 0 ? Container::sphere : Container::cylinder,
                                {Species::sphere("a", 1), Species::sphere("b", 1, 1.5)});
    if (shape == 2) physics.flatten();
    const Box& box = physics.box;
    Random random(4, 0, Purpose::test, 0);
    for (const double r : {0.8, 2.5, 4.0}) {
      int near = 0;
      for (int k = 0; k < draws; ++k) {
        const Vec3 one = place_within(box, 0.5, random);
        near += norm(one - place_within(box, 1.5, random)) < r ? 1 : 0;
      }
      const double share = ideal_share(box, ideal_points(box, physics.species[0]),
                                       ideal_points(box, physics.species[1]), r);
      EXPECT_NEAR(near, share * draws, 4 * std::sqrt(share * (1 - share) * draws)) << shape;
    }
  }
}

}  // namespace
}  // namespace rotorgas
