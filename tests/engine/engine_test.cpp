// What the engine promises beyond equalling the reference: books, limits and hard cases.

#include <gmock/gmock.h>
#include <tbb/global_control.h>
#include <tbb/task_arena.h>

#include <mutex>

#include "engine/core.hpp"
#include "engine/gases.hpp"

namespace rotorgas::testing {
namespace {

using ::testing::HasSubstr;
using ::testing::ThrowsMessage;

/// Sums over all the impacts that an engine reports.
struct Books {
  ImpactObserver observer() {
    return [this](std::span<const Impact> impacts) {
      const std::scoped_lock lock(adding);
      for (const Impact& impact : impacts) {
        gained.add(impact.energy_change);
        virial.add(dot(impact.impulse, impact.separation));
        overlap = std::max(overlap, impact.overlap);
        ++events;
      }
    };
  }

  std::mutex adding;
  ExactSum gained;
  ExactSum virial;
  double overlap = 0;
  std::int64_t events = 0;
};

template <class Task>
void on_threads(int threads, Task&& task) {
  const tbb::global_control allowed(tbb::global_control::max_allowed_parallelism, threads);
  tbb::task_arena(threads).execute(task);
}

TEST(Engine, ReportsWhatEachEventDidToEachBody) {
  for (std::uint64_t seed = 0; seed < 40; ++seed) {
    const Gas gas = random_gas(seed, 60, true);
    Engine engine(gas.physics, gas.bodies, {.tiles = seed % 2 == 0 ? 1 : 8});
    std::vector<Impact> events;
    std::mutex adding;
    engine.advance_to(gas.time / 4);  // an observer may come late
    std::vector<Body> bodies = engine.bodies();
    engine.advance_to(gas.time, [&](std::span<const Impact> impacts) {
      const std::scoped_lock lock(adding);
      events.insert(events.end(), impacts.begin(), impacts.end());
    });
    // Two times of an epoch may round to one of the run. One solver reports them in order.
    std::ranges::stable_sort(events, {},
                             [](const Impact& one) { return std::pair(one.time, one.depth); });

    const auto spin_energy = [&](Body body) {
      const int freedom = gas.physics.spin_freedom(body.species);
      Vec3& spin = body.angular_velocity;
      if (freedom == 2) spin -= body.axis * dot(spin, body.axis);
      return freedom == 0 ? 0 : rotational_energy(gas.physics.species[body.species], body);
    };
    std::vector<double> spins(bodies.size());
    std::ranges::transform(bodies, spins.begin(), spin_energy);
    for (const Impact& event : events) {
      double gained = 0;
      for (std::size_t side = 0; side < (event.kind == Impact::Kind::bodies ? 2U : 1U); ++side) {
        Vec3& velocity = bodies[event.body[side]].velocity;
        const double mass = gas.physics.species[event.species[side]].mass();
        const Vec3 impulse = side == 0 ? event.impulse : -event.impulse;
        ASSERT_LT(norm(event.velocity[side] - velocity), 1e-9) << seed;
        ASSERT_NEAR(event.spin_energy[side], spins[event.body[side]], 1e-9) << seed;
        gained += dot(impulse, velocity + impulse / (2 * mass)) + event.spin_energy_change[side];
        velocity += impulse / mass;
        spins[event.body[side]] += event.spin_energy_change[side];
      }
      ASSERT_NEAR(gained, event.energy_change, 1e-6) << seed;
    }
    for (const Body& body : engine.bodies()) {
      EXPECT_LT(norm(body.velocity - bodies[body.id].velocity), 1e-9) << seed;
      EXPECT_NEAR(spin_energy(body), spins[body.id], 1e-9) << seed;
    }
  }
}

TEST(Engine, GoesOnAfterAnObserverHasThrown) {
  const Gas gas = mixture(500, 0.2, true);
  Engine unbroken(gas.physics, gas.bodies);
  unbroken.advance_to(2);
  for (const int tiles : {1, 4}) {
    Engine engine(gas.physics, gas.bodies, {.tiles = tiles});
    const auto failing = [](std::span<const Impact>) { throw std::runtime_error("full"); };
    EXPECT_THROW(engine.advance_to(2, failing), std::runtime_error);
    engine.advance_to(2);
    EXPECT_EQ(engine.counts(), unbroken.counts());
    EXPECT_EQ(engine.state_hash(), unbroken.state_hash());
  }
}

TEST(Engine, ReportsEachSurvivingImpactOnceHoweverItIsCut) {
  const Gas gas = mixture(1000, 0.2, true);
  std::vector<std::pair<std::uint64_t, std::vector<std::int64_t>>> results;
  for (const auto& [threads, tiles] : {std::pair{1, 1}, {2, 4}, {3, 16}, {8, 64}}) {
    on_threads(threads, [&, count = tiles] {
      Engine engine(gas.physics, gas.bodies, {.tiles = count});
      Books books;
      engine.advance_to(3, books.observer());
      EXPECT_EQ(books.events, engine.counts().impacts);
      EXPECT_EQ(core_of(engine).domains.size(), count);
      results.emplace_back(engine.state_hash(), books.virial.words());
    });
  }
  EXPECT_THAT(results, ::testing::Each(results[0]));
}

TEST(Engine, EnergyBooksBalanceUnderEveryLawAndBath) {
  for (std::uint64_t seed = 0; seed < 30; ++seed) {
    const Gas gas = random_gas(seed, 150, true);
    if (gas.bodies.empty()) continue;
    Engine engine(gas.physics, gas.bodies);
    const double before = energy(gas.physics, engine.bodies());
    Books books;
    engine.advance_to(3 * gas.time, books.observer());
    const double after = energy(gas.physics, engine.bodies());
    EXPECT_NEAR(after - before, books.gained.value(), 1e-12 * (before + after)) << seed;
    EXPECT_LT(books.overlap, 1e-9) << seed;
  }
}

TEST(Engine, UnitsThatArePowersOfTwoChangeNoBit) {
  constexpr double length = 0x1p-32;
  constexpr double mass = 0x1p-84;
  constexpr double time = 0x1p-40;
  const Gas gas =
      mixture(100, 0.2, false, {.kind = LawKind::rough, .restitution = 0.8, .friction = 0.3});
  Gas tiny = gas;
  tiny.physics.box.size = gas.physics.box.size * length;
  for (Species& species : tiny.physics.species) {
    Design design = species.shape->design;
    for (auto& [key, numbers] : design.values) {
      for (double& number : numbers) number *= key.ends_with("mass") ? mass : length;
    }
    species.shape = make_shape(design);
  }
  for (Body& body : tiny.bodies) {
    body.position = body.position * length;
    body.velocity = body.velocity * (length / time);
    body.angular_velocity = body.angular_velocity / time;
  }
  Engine reduced(gas.physics, gas.bodies);
  Engine scaled(tiny.physics, tiny.bodies);
  reduced.advance_to(40);
  scaled.advance_to(40 * time);
  EXPECT_EQ(scaled.counts(), reduced.counts());
  EXPECT_EQ(scaled.bodies()[7].position, reduced.bodies()[7].position * length);
}

TEST(Engine, FindsAGrazeAtTheFarEndOfAHugeBox) {
  for (const double miss : {1 - 1e-6, 1 + 1e-6}) {
    Physics physics{.box = {{1e7, 1e7, 1e7}, {true, true, true}},
                    .species = {Species::sphere("ball", 2)}};
    const Vec3 far{9e6, 9e6, 9e6};
    Engine engine(physics, std::vector<Body>{{.position = far, .velocity = {1, 0, 0}},
                                             {.position = far + Vec3{500, miss, 0}}});
    engine.advance_to(1000);
    EXPECT_EQ(engine.counts().impacts, miss < 1 ? 1 : 0);
  }
}

TEST(Engine, AGasAtRestStaysSo) {
  Gas gas = mixture(20, 0.2, false);
  for (Body& body : gas.bodies) body.velocity = body.angular_velocity = {};
  Engine engine(gas.physics, gas.bodies);
  const std::uint64_t hash = engine.state_hash();
  engine.advance_to(1e12);
  EXPECT_EQ(engine.state_hash(), hash);
}

TEST(Engine, OneFastBodyAmongManyAtRest) {
  Gas gas = mixture(700, 0.1, true);
  for (Body& body : gas.bodies) body.velocity = body.angular_velocity = {};
  gas.bodies[701].velocity = {1e4, 3e3, 0};
  gas.bodies[0].velocity = {1e-6, 0, 0};
  Engine engine(gas.physics, gas.bodies);
  engine.advance_to(0.02);
  EXPECT_GT(engine.counts().impacts, 100);
  EXPECT_LT(deepest_overlap(gas.physics, engine.bodies()), 1e-9);
}

TEST(Engine, CoolsByManyDecadesWithoutCollapse) {
  const Gas gas = mixture(60, 0.25, false, {.restitution = 0});
  Physics physics = gas.physics;
  for (Wall& wall : physics.walls) wall.law.restitution = 0.5;
  Engine engine(physics, gas.bodies);
  Books books;
  engine.advance_to(1e6, books.observer());
  EXPECT_LT(books.overlap, 1e-9);
  EXPECT_LT(deepest_overlap(physics, engine.bodies()), 1e-9);
  double translation = 0;
  for (const Body& body : engine.bodies())
    translation += translational_energy(physics.species[body.species], body);
  EXPECT_LT(translation, 1e-6);
}

TEST(Engine, RunawayHeatingStopsAtOneTimeHoweverItIsCut) {
  Gas gas = mixture(300, 0.15, true, {.kind = LawKind::sticky, .stickiness = 1});
  gas.physics.species.pop_back();
  gas.bodies.resize(gas.physics.body_count());
  std::vector<std::pair<double, std::uint64_t>> stops;
  for (const Tuning& tuning :
       {Tuning{.tiles = 1}, Tuning{.tiles = 8}, Tuning{.window = 0.05, .tiles = 4}}) {
    Engine engine(gas.physics, gas.bodies, tuning);
    EXPECT_THAT([&] { engine.advance_to(100); }, ThrowsMessage<RunError>(HasSubstr("runaway")));
    EXPECT_NEAR(energy(gas.physics, engine.bodies()) / energy(gas.physics, gas.bodies), 0.9e6,
                0.1e6);
    stops.emplace_back(engine.time(), engine.state_hash());
  }
  EXPECT_THAT(stops, ::testing::Each(stops[0]));
}

TEST(Engine, AWedgedBodyStopsTheRunWithAMessage) {
  const Physics physics{.box = {{1, 5, 5}, {}}, .species = {Species::sphere("ball", 1)}};
  Engine engine(physics, std::vector<Body>{{.position = {0.5, 2, 2}, .velocity = {1, 0, 0}}});
  EXPECT_THAT([&] { engine.advance_to(1); }, ThrowsMessage<RunError>(HasSubstr("jammed")));
  EXPECT_EQ(engine.time(), 0);
}

TEST(Engine, AWindowFarTooLongOnlyCostsTime) {
  const Gas gas = mixture(300, 0.25, true, {.restitution = 0.3});
  Engine automatic(gas.physics, gas.bodies);
  Engine forced(gas.physics, gas.bodies, {.window = 1e6, .tiles = 8});
  automatic.advance_to(8);
  forced.advance_to(8);
  EXPECT_EQ(forced.state_hash(), automatic.state_hash());
}

TEST(Engine, RefusesWhatItCannotRun) {
  const auto refusal = [](const Gas& gas, const std::string& cause) {
    EXPECT_THAT([&] { Engine(gas.physics, gas.bodies); },
                ThrowsMessage<InputError>(HasSubstr(cause)));
  };
  const Gas good = mixture(3, 0.05, true);
  Gas gas = good;
  gas.physics.box.size.y = 2;
  refusal(gas, "own periodic image");
  gas = good;
  gas.bodies.pop_back();
  refusal(gas, "5 are given");
  gas = good;
  gas.bodies[1].axis = {};
  refusal(gas, "body 1");
  gas = good;
  Design points = gas.physics.species[0].shape->design;
  points.solid = false;
  gas.physics.species[0].shape = make_shape(points);
  gas.physics.law.kind = LawKind::rough;
  refusal(gas, "point ends");
}

}  // namespace
}  // namespace rotorgas::testing
