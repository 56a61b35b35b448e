// The float filters drop no true contact. Pairs are built to graze, which leaves only the margins
// between a hit and a miss.

#include <gtest/gtest.h>
#include <hwy/targets.h>

#include <array>

#include "engine/core.hpp"
#include "engine/gases.hpp"
#include "engine/reference_engine.hpp"

namespace rotorgas::testing {
namespace {

/// Two bodies of which a sphere each, or the side of a capsule, pass at `gap` at the gas's time.
/// If `driven`, the grid falls and leans, and they may meet across the sliding boundary.
Gas grazing_pair(std::uint64_t seed, double gap, bool driven) {
  Random random(seed, 0, Purpose::test, 0);
  const double side = one_of(random, {60.0, 3000.0, 1e5});
  Gas gas{{.box = {{side, side, side}, {true, true, true}}}};
  Box& box = gas.physics.box;
  gas.time = one_of(random, {0.01, 0.2, 0.9});
  if (driven) {
    box.size.x *= one_of(random, {0.5, 1.0, 3.0});
    box.gravity.z = one_of(random, {0.0, -3.0});
    box.shear_rate = one_of(random, {0.0, 0.01, -0.3, 0.7}) * 60 / side;
    box.shear_offset = side * random.normal();
  }
  const bool rods = seed % 4 == 0;
  const Vec3 normal = random.direction();
  const Vec3 place =
      Vec3{random.uniform(), one_of(random, {0.0, 0.3}), one_of(random, {0.0, 0.7})} * side;
  const double speed = one_of(random, {0.1, 1.0, 5.0});
  const double spin = one_of(random, {0.0, 0.05, 0.5, 5.0});
  const Vec3 drift = random.normal_vector() * one_of(random, {0.0, 30.0});
  for (std::uint32_t k = 0; k < 2; ++k) {
    const std::string name = k == 0 ? "a" : "b";
    const Species& species = gas.physics.species.emplace_back(
        rods ? Species::capsule(name, 1, 0.5, 4)
             : one_of(random,
                      {Species::sphere(name, 1), Species::rotor(name, 1),
                       Species::rotor(name, 1, {0.6, 0.35}, {1.2, 0.3}, 0.7),
                       Species::cluster(
                           name, 1,
                           {{{0, 0, 0}, 0.5, 1}, {{1, 0, 0}, 0.5, 1}, {{1.5, 0.8, 0}, 0.4, 1}})}));
    // It is set up at the graze, and flown backwards to the start.
    Body body{.angular_velocity = random.normal_vector() * spin,
              .axis = random.direction(),
              .id = k,
              .species = k};
    if (rods) body.axis = normalized(cross(normal, body.axis));
    body.roll_axis = perpendicular(body.axis);
    const int end = static_cast<int>(below(random, species.ends()));
    const Vec3 arm = end_offset(species, body, end) * (rods ? random.uniform() : 1);
    const Vec3 centre =
        place + normal * ((k == 0 ? 1 : -1) * (species.site(end).radius + gap / 2)) - arm;
    const Vec3 velocity = cross(normal, random.normal_vector()) * speed -
                          cross(body.angular_velocity, arm) + drift + box.flow(place);
    const BodyShape shape(species);
    HeldState held{};
    launch(species, shape, box, body, held.state());
    body = evaluate(shape, box, held.state(), -gas.time);
    body.position = centre - velocity * gas.time;
    body.velocity = velocity;
    const double layer = std::floor(body.position.y / side);
    body.position -= Vec3{box.sheared() ? box.slide(0) : 0, side, 0} * layer;
    body.velocity.x -= layer * box.shear_rate * side;
    gas.bodies.push_back(body);
  }
  return gas;
}

TEST(Filters, KeepEveryGraze) {
  for (const std::int64_t target : hwy::SupportedAndGeneratedTargets()) {
    hwy::SetSupportedTargetsForTest(target);
    int grazes = 0;
    for (std::uint64_t seed = 0; seed < 1500; ++seed) {
      const Gas gas = grazing_pair(seed, -1e-8, seed % 3 == 0);
      if (deepest_overlap(gas.physics, gas.bodies) > 0) continue;
      ReferenceEngine reference(gas.physics, gas.bodies);
      reference.advance_to(gas.time);
      grazes += reference.counts.impacts > 0 ? 1 : 0;
      Random random(seed, 1, Purpose::test, 0);
      Engine engine(gas.physics, gas.bodies,
                    {.tiles = one_of(random, {1, 2}),
                     .skin = one_of(random, {0.02, 0.3, 5.0}),
                     .balls = one_of(random, {1, 3, 32})});
      engine.advance_to(gas.time);
      ASSERT_EQ(engine.bodies(), reference.bodies()) << seed << " " << hwy::TargetName(target);
    }
    EXPECT_GT(grazes, 750);
  }
  hwy::SetSupportedTargetsForTest(0);
}

TEST(Filters, DropClearMisses) {
  int tried = 0;
  int searched = 0;
  for (std::uint64_t seed = 0; seed < 1000; ++seed) {
    const Gas gas = grazing_pair(seed, 0.3, seed % 3 == 0);
    if (gas.physics.box.size.y > 100 || deepest_overlap(gas.physics, gas.bodies) > 0) continue;
    Engine engine(gas.physics, gas.bodies, {.skin = 0.3, .balls = 32});
    engine.advance_to(gas.time);
    if (engine.counts().impacts > 0) continue;
    ++tried;
    searched += core_of(engine).effort.searches > 0 ? 1 : 0;
  }
  // Other parts of the two may come nearer than those that were set apart.
  EXPECT_GT(tried, 100);
  EXPECT_LT(searched, tried / 4);
}

}  // namespace
}  // namespace rotorgas::testing
