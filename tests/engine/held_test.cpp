// Round containers and held bodies, against laws that the engine does not know of.

#include <gtest/gtest.h>

#include <mutex>

#include "engine/core.hpp"
#include "engine/driven_gases.hpp"
#include "engine/flat_gases.hpp"
#include "engine/held_gases.hpp"
#include "engine/shaped_gases.hpp"
#include "rotorgas/model/errors.hpp"

namespace rotorgas::testing {
namespace {

/// What an observer has seen.
struct Ledger {
  ImpactObserver observer() {
    return [this](std::span<const Impact> impacts) {
      const std::scoped_lock lock(turn);
      for (const Impact& impact : impacts) {
        gained += impact.energy_change + impact.work;
        turnover += std::abs(impact.energy_change) + std::abs(impact.work);
        misfit = std::max(misfit, std::abs(impact.overlap));
        on_fixed += impact.kind == Impact::Kind::fixed ? 1 : 0;
        guarded += impact.guarded ? 1 : 0;
      }
    };
  }

  std::mutex turn;
  double gained = 0;
  double turnover = 0;
  double misfit = 0;  ///< the widest gap or overlap at an impact
  int on_fixed = 0;
  int guarded = 0;
};

double energy_with_weight(const Physics& physics, std::span<const Body> bodies) {
  double sum = energy(physics, bodies);
  for (const Body& body : bodies) {
    const Species& kind = physics.species[body.species];
    const Vec3 place = physics.box.unwrapped(body.position, body.image, 0);
    sum -= kind.mass() * kind.mass_factor(body.scale) * dot(physics.box.gravity, place);
  }
  return sum;
}

Gas any_held_gas(std::uint64_t seed) {
  Gas gas = seed % 2 == 0 ? driven_gas(seed, 24, false) : random_gas(seed, 30, seed % 4 == 1);
  if (seed % 5 >= 3) gas = with_shapes(gas, seed);
  if (seed % 7 >= 5) gas = flattened(gas, seed);
  if (seed % 3 != 0) gas = in_container(gas, seed);
  return seed % 3 != 1 ? among_held_bodies(gas, seed) : gas;
}

TEST(Held, EnergyBalancesNothingOverlapsAndHeldBodiesStay) {
  int finished = 0;
  int on_fixed = 0;
  for (std::uint64_t seed = 0; seed < 300; ++seed) {
    const Gas gas = any_held_gas(seed);
    if (gas.bodies.empty()) continue;
    Engine engine(gas.physics, gas.bodies);
    Ledger ledger;
    // A stirrer that wedges an axle spins it up, and every search is then slow.
    const auto too_long = [&] {
      const auto whirls = [](const Body& body) { return norm(body.angular_velocity) > 300; };
      return engine.counts().impacts + engine.counts().wall_impacts > 20000 ||
             std::ranges::any_of(engine.bodies(), whirls);
    };
    try {
      for (int k = 1; k <= 20 && engine.advance_to(gas.time * k / 5, ledger.observer(), too_long);
           ++k)
        ASSERT_LT(deepest_overlap(gas.physics, engine.bodies(), engine.time()), 1e-9) << seed;
    } catch (const RunError&) {
      continue;  // a drive has crushed a body, or the sticky law has run away
    }
    ++finished;
    on_fixed += ledger.on_fixed;
    const std::vector<Body> bodies = engine.bodies();
    const double start = energy_with_weight(gas.physics, gas.bodies);
    EXPECT_NEAR(energy_with_weight(gas.physics, bodies) - start, ledger.gained,
                1e-10 * (1 + std::abs(start) + ledger.turnover))
        << seed;
    EXPECT_LT(ledger.misfit, 1e-9) << seed;
    for (const Body& body : bodies) {
      const Species& kind = gas.physics.species[body.species];
      if (!kind.held()) continue;
      const Body& given = gas.bodies[body.id];
      EXPECT_EQ(body.position, given.position) << seed;
      EXPECT_EQ(body.velocity, Vec3{}) << seed;
      const Vec3 stray = kind.axle ? cross(body.angular_velocity, *kind.axle)
                                   : body.angular_velocity - given.angular_velocity;
      EXPECT_LT(norm(stray), 1e-11 * (1 + norm(body.angular_velocity))) << seed;
    }
  }
  EXPECT_GT(finished, 250);
  EXPECT_GT(on_fixed, 2000);
}

Gas lone_sphere(Container container, Body body) {
  Gas gas;
  gas.physics.species = {Species::sphere("ball", 1)};
  gas.physics.box = {.size = {11, 11, 11}, .container = container};
  gas.bodies = {body};
  return gas;
}

TEST(Held, AGrazeHasTheImpactsOfItsAngle) {
  for (const double angle : {1e-2, 1e-4, 1e-6}) {
    const Gas gas = lone_sphere(
        Container::sphere,
        {.position = {10.5, 5.5, 5.5}, .velocity = {-std::sin(angle), std::cos(angle), 0}});
    Engine engine(gas.physics, gas.bodies);
    Ledger ledger;
    constexpr double chords = 20000.5;
    engine.advance_to(chords * 10 * std::sin(angle), ledger.observer());
    // The rounding of a place is a share of each chord's bulge, 2.5 times the angle squared.
    EXPECT_NEAR(static_cast<double>(engine.counts().wall_impacts), chords,
                1 + 1e-9 / (angle * angle));
    EXPECT_EQ(ledger.guarded, 0);
    EXPECT_NEAR(norm(engine.bodies()[0].velocity), 1, 1e-13);
    EXPECT_LT(core_of(engine).steps, 4 * chords);
  }
}

TEST(Held, ALoneBodyGainsNoEnergyByRounding) {
  Gas gas = lone_sphere(Container::sphere, {.position = {4, 5, 6}, .velocity = {0.3, 0.5, 0.8}});
  gas.physics.box.size = {9, 9, 9};
  gas.physics.species.emplace_back(Species::sphere("post", 1, 1.5)).fixed = true;
  gas.bodies.push_back({.position = {4, 3, 4}, .id = 1, .species = 1});
  Engine engine(gas.physics, gas.bodies);
  engine.advance_to(1e6);
  EXPECT_GT(engine.counts().impacts, 10000);
  // A random walk of 200,000 roundings goes about 2e-13, and a bias would go 5e-11.
  EXPECT_NEAR(energy(gas.physics, engine.bodies()), energy(gas.physics, gas.bodies), 3e-12);
}

TEST(Held, ABodyThatSlidesAlongTheWallRunsOn) {
  for (const double restitution : {1.0, 0.5, 0.0}) {
    for (const Species& kind :
         {Species::sphere("ball", 1), Species::rotor("rotor", 1), Species::capsule("rod", 1)}) {
      for (const double gravity : {0.0, 1.0}) {
        Gas gas =
            lone_sphere(Container::cylinder, {.position = {10.5, 5.5, 5.5}, .velocity = {0, 1, 0}});
        gas.physics.species = {kind};
        gas.physics.box.gravity.x = gravity;
        gas.physics.walls[side_face].law.restitution = restitution;
        Engine engine(gas.physics, gas.bodies);
        const double time = restitution == 1 ? 0.2 : 5;
        engine.advance_to(time);
        EXPECT_LT(engine.counts().wall_impacts, 50000);
        EXPECT_LT(core_of(engine).steps, 4 * engine.counts().wall_impacts);
        EXPECT_LT(deepest_overlap(gas.physics, engine.bodies()), 1e-9);
        EXPECT_NEAR(energy_with_weight(gas.physics, engine.bodies()),
                    energy_with_weight(gas.physics, gas.bodies), 1e-2);
      }
    }
  }
}

TEST(Held, ASmoothSphereKeepsTheAngularMomentum) {
  Gas gas = in_container(mixture(40, 0.15, false, {.kind = LawKind::rough}), 1);
  gas.physics.box.container = Container::sphere;
  gas.physics.box.size = {10, 10, 10};
  gas.physics.walls = {};
  Random random(1, 0, Purpose::test, 0);
  gas.bodies = scatter(gas.physics, random);
  const auto momentum = [&](std::span<const Body> bodies) {
    Vec3 sum;
    for (const Body& body : bodies) {
      const Species& kind = gas.physics.species[body.species];
      const Vec3 along = body.axis * dot(body.axis, body.angular_velocity);
      sum += cross(body.position - Vec3{5, 5, 5}, body.velocity) * kind.mass() +
             along * kind.axial_inertia() + (body.angular_velocity - along) * kind.inertia();
    }
    return sum;
  };
  Engine engine(gas.physics, gas.bodies);
  engine.advance_to(500);
  EXPECT_GT(engine.counts().wall_impacts, 10000);
  EXPECT_LT(norm(momentum(engine.bodies()) - momentum(gas.bodies)),
            1e-10 * norm(momentum(gas.bodies)));
}

/// Runs a gas of grains until they lie still, and expects work in proportion to the impacts.
void expect_a_quiet_pile(Gas gas) {
  gas.physics.box.gravity.z = -1;
  gas.physics.law = {.kind = LawKind::rough, .restitution = 0.4, .friction = 0.4};
  for (Wall& wall : gas.physics.walls) wall.law = gas.physics.law;
  Engine engine(gas.physics, gas.bodies);
  engine.advance_to(12);
  const std::int64_t impacts = engine.counts().impacts + engine.counts().wall_impacts;
  EXPECT_GT(impacts, 20000);
  EXPECT_LT(core_of(engine).effort.queries, 4 * impacts);
  EXPECT_LT(core_of(engine).effort.searches, 30 * impacts);
  EXPECT_LT(deepest_overlap(gas.physics, engine.bodies()), 1e-9);
  EXPECT_LT(energy(gas.physics, engine.bodies()), 0.1 * energy(gas.physics, gas.bodies));
}

TEST(Held, APileInABowlRunsOn) {
  Gas gas;
  gas.physics.species = {Species::rotor("rotor", 4), Species::sphere("ball", 10)};
  gas.physics.box = {.size = {6, 6, 6}, .container = Container::sphere};
  Random random(2, 0, Purpose::test, 0);
  gas.bodies = scatter(gas.physics, random);
  expect_a_quiet_pile(gas);
}

TEST(Held, APileOnARoughFloorRunsOn) {
  Gas gas;
  gas.physics.species = {Species::rotor("rotor", 4), Species::sphere("ball", 10)};
  gas.physics.box = {{3, 3, 5}, {true, true, false}};
  Random random(3, 0, Purpose::test, 0);
  gas.bodies = scatter(gas.physics, random);
  for (Body& body : gas.bodies) body.position.z += 0.5;
  gas.physics.box.size.z += 0.5;
  gas.physics.species.emplace_back(Species::sphere("floor", 9)).fixed = true;
  for (const double x : {0, 1, 2}) {
    for (const double y : {0, 1, 2})
      gas.bodies.push_back({.position = {x, y, 0},
                            .id = static_cast<std::uint32_t>(gas.bodies.size()),
                            .species = 2});
  }
  expect_a_quiet_pile(gas);
}

TEST(Held, AnElasticBallMayLieOnAFixedOne) {
  for (const double radius : {0.5, 25.0, 2000.0}) {
    Gas gas = lone_sphere(Container::box, {.position = {5, 5, 3.5}});
    gas.physics.box.gravity.z = -1;
    gas.physics.species.emplace_back(Species::sphere("rock", 1, radius)).fixed = true;
    gas.bodies.push_back({.position = {5, 5, 3 - radius}, .id = 1, .species = 1});
    Engine engine(gas.physics, gas.bodies);
    engine.advance_to(0.5);
    EXPECT_LT(engine.counts().impacts, 50000);
    EXPECT_NEAR(engine.bodies()[0].position.z, 3.5, 1e-7);
    EXPECT_LT(deepest_overlap(gas.physics, engine.bodies()), 1e-9);
  }
}

TEST(Held, AVaneMaySweepTheFloor) {
  Gas gas = lone_sphere(Container::box, {.position = {5, 5, 0.5},
                                         .angular_velocity = {0, 0, 1},
                                         .axis = {1, 0, 0},
                                         .roll_axis = {0, 0, 1}});
  gas.physics.species = {Species::cluster("vane", 1, {{{0, 0, 0}}, {{2, 0, 0}}, {{2, 1, 0}}})};
  gas.physics.species[0].axle = Vec3{0, 0, 1};
  Engine engine(gas.physics, gas.bodies);
  engine.advance_to(1e4);  // a search that took the floor for a threat would need 1e10 steps
  EXPECT_EQ(engine.counts().wall_impacts, 0);
  EXPECT_NEAR(engine.bodies()[0].angular_velocity.z, 1, 1e-12);
}

TEST(Held, AWallThatStrikesAnAxleHeadOnIsNamed) {
  Gas gas = lone_sphere(Container::box, {.position = {5, 5, 0.6}});
  gas.physics.species[0].axle = Vec3{0, 0, 1};
  gas.physics.walls[4] = {.amplitude = 0.2, .frequency = 1};
  Engine engine(gas.physics, gas.bodies);
  try {
    engine.advance_to(1);
    FAIL();
  } catch (const RunError& error) {
    EXPECT_NE(std::string(error.what()).find("on an axle"), std::string::npos);
  }
}

}  // namespace
}  // namespace rotorgas::testing
