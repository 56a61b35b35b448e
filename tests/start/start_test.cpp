#include <gmock/gmock.h>
#include <tbb/global_control.h>
#include <tbb/task_arena.h>

#include <algorithm>
#include <cmath>

#include "config/given_bodies.hpp"
#include "config/sample.hpp"
#include "model/freedom.hpp"
#include "rotorgas/start/start.hpp"
#include "start/gaps.hpp"

namespace rotorgas {
namespace {

using Settings = std::vector<std::string>;
using testing::HasSubstr;

TEST(Start, ShakesOutAnEarlyJamBetweenWalls) {
  for (const char* seed : {"seed=0", "seed=1", "seed=2", "seed=3"}) {
    const Config config = sample_with(
        {seed, "species.sphere.count=100", "species.rotor.count=0", "box.packing_fraction=0.55"});
    EXPECT_GT(least_gap(config.physics, initial_bodies(config)), 0);
  }
}

TEST(Start, HasNoOverlapAtAnyDensityOrShape) {
  const std::vector<Settings> mixtures{
      {"species.sphere.count=1000", "species.rotor.count=0"},
      {"species.sphere.count=0", "species.rotor.count=1000"},
      {"species.sphere.count=500", "species.rotor.count=500", "species.rotor.bond_length=0.05"},
      {"species.sphere.count=500", "species.rotor.count=500", "species.rotor.bond_length=2.5"},
      {"species.sphere.count=500", "species.rotor.count=500", "species.rotor.end_radius=[0.9,0.2]",
       "species.rotor.end_mass=[1,100]"},
      {"species.sphere.count=2", "species.sphere.radius=4", "species.rotor.count=1500"},
      {"species.sphere.count=500", "species.rotor.count=500", "species.sphere.radius=1.7e-10",
       "species.rotor.end_radius=1e-10", "species.rotor.bond_length=1.1e-10", "run.time=1e-9"}};
  for (const Settings& mixture : mixtures) {
    for (const char* packing : {"0.15", "0.3", "0.55"}) {
      for (const char* boundary : {"wall", "periodic"}) {
        Settings settings = mixture;
        settings.push_back(std::string("box.packing_fraction=") + packing);
        settings.push_back(std::string("box.boundary=") + boundary);
        SCOPED_TRACE(testing::PrintToString(settings));
        const Config config = sample_with(settings);
        EXPECT_NO_THROW(EXPECT_GT(least_gap(config.physics, initial_bodies(config)), 0));
      }
    }
  }
}

TEST(Start, FitsSlitsTubesAndTinyBoxes) {
  for (const Settings& settings : std::vector<Settings>{
           {"box.size=[30,30,1.002]"},
           {"box.size=[1.1,1.1,200]"},
           {"box.size=[70,70,1.4]", "species.rotor.count=1500", "species.sphere.count=0"},
           {"box.packing_fraction=0.55", "species.rotor.count=0", "species.sphere.count=250"},
           {"box.size=[2.1,2.1,20]", "box.boundary=periodic"},
           {"box.size=2.6", "box.boundary=periodic", "species.rotor.count=4",
            "species.sphere.count=3"},
           {"box.size=1.7", "species.rotor.count=1", "species.sphere.count=0"}}) {
    SCOPED_TRACE(settings[0]);
    const Config config = sample_with(settings);
    EXPECT_NO_THROW(EXPECT_GT(least_gap(config.physics, initial_bodies(config)), 0));
  }
}

/// What a config would refuse in spheres and rotors that are given by hand.
std::size_t faults_as_given(const std::vector<Body>& bodies, Config config) {
  GivenBodies given;
  for (const Body& body : bodies) given.bodies.push_back({body});
  Diagnostics diagnostics("start");
  take_checked_bodies(std::move(given), diagnostics, config);
  return diagnostics.count();
}

TEST(Start, PlacesAFewLargeSpheresAmongManySmallOnes) {
  const Config config =
      sample_with({"species.rotor={shape='sphere',radius=5,count=30}", "species.sphere.count=29970",
                   "box.packing_fraction=0.2", "box.boundary=periodic"});
  EXPECT_EQ(faults_as_given(initial_bodies(config), config), 0U);
}

TEST(Start, OfVeryManyHasNoOverlapIsMixedAndIsTheSameOnAnyThreads) {
  const tbb::global_control allow(tbb::global_control::max_allowed_parallelism, 3);
  for (Settings settings :
       std::vector<Settings>{{"box.packing_fraction=0.3", "box.boundary=periodic"},
                             {"box.packing_fraction=0.48", "box.boundary=wall"},
                             {"box.packing_fraction=0.5", "box.dimensions=2"},
                             {"box.size=[300,300,1.4]"}}) {
    SCOPED_TRACE(settings[0]);
    settings.insert(settings.end(), {"species.rotor.count=10000", "species.sphere.count=40001"});
    const Config config = sample_with(settings);
    const auto on = [&](int threads) {
      return tbb::task_arena(threads).execute([&] { return initial_bodies(config); });
    };
    const std::vector<Body> bodies = on(3);
    EXPECT_TRUE(bodies == on(1));
    EXPECT_EQ(faults_as_given(bodies, config), 0U);
    const auto rotors_low = std::ranges::count_if(bodies, [&](const Body& body) {
      return config.physics.species[body.species].has_axis() &&
             body.position.y < config.physics.box.size.y / 2;
    });
    EXPECT_NEAR(rotors_low, 5000, 4 * 50);
  }
}

TEST(Start, ExplainsAJam) {
  EXPECT_THAT(refusal([] { initial_bodies(sample_with({"box.packing_fraction=0.7"})); }),
              HasSubstr("they jam"));
}

TEST(Start, IsTheSameOnAnyNumberOfThreads) {
  const tbb::global_control allow(tbb::global_control::max_allowed_parallelism, 5);
  for (Settings settings :
       std::vector<Settings>{{"box.packing_fraction=0.1"},
                             {"box.packing_fraction=0.35"},
                             {"box.packing_fraction=0.35", "species.rotor.shape=capsule"}}) {
    SCOPED_TRACE(testing::PrintToString(settings));
    settings.insert(settings.end(), {"species.rotor.count=5000", "species.sphere.count=5000"});
    const Config config = sample_with(settings);
    const auto on = [&](int threads) {
      return tbb::task_arena(threads).execute([&] { return initial_bodies(config); });
    };
    EXPECT_TRUE(on(1) == on(5));
  }
}

TEST(Start, MeetsEachTemperatureExactlyWithoutMomentum) {
  for (const Settings& settings : std::vector<Settings>{
           {},
           {"box.boundary=periodic", "species.sphere.temperature=3", "species.sphere.mass=50"},
           {"impact.law=rough", "initial.rotational_temperature=0.25"},
           {"species.sphere.count=1", "species.sphere.mass=10"},
           {"species.sphere.temperature=0"},
           {"species.sphere.count=1", "species.rotor.count=1", "box.boundary=periodic",
            "species.sphere.mass=3"},
           {"initial.velocities=equal-speed", "species.rotor.count=21",
            "species.rotor.ends=point"}}) {
    SCOPED_TRACE(testing::PrintToString(settings));
    const Config config = sample_with(settings);
    const Freedom freedom(config.physics);
    std::array<double, 2> travel{};
    std::array<double, 2> spin{};
    Vec3 momentum;
    const std::vector<Body> bodies = initial_bodies(config);
    for (const Body& body : bodies) {
      const Species& kind = config.physics.species[body.species];
      travel[body.species] += 2 * translational_energy(kind, body);
      spin[body.species] += 2 * rotational_energy(kind, body);
      momentum += body.velocity * kind.mass();
      const bool axial_spin = std::abs(dot(body.angular_velocity, body.axis)) > 1e-12;
      EXPECT_EQ(axial_spin, config.physics.law.grips());
      if (!config.initial.equal_speeds) continue;
      const Body& first = bodies[config.physics.first_body(body.species)];
      EXPECT_NEAR(norm(body.velocity), norm(first.velocity), 1e-14);
    }
    EXPECT_LT(norm(momentum), 1e-12);
    for (std::size_t s = 0; s < 2; ++s) {
      EXPECT_NEAR(travel[s], freedom.translational[s] * config.initial.temperature[s], 1e-12);
      EXPECT_NEAR(spin[s], freedom.rotational[s] * config.initial.rotational_temperature[s], 1e-12);
    }
  }
  const Config alone = sample_with({"species.sphere.count=1", "species.rotor.count=0"});
  EXPECT_NEAR(norm(initial_bodies(alone)[0].velocity), std::sqrt(3), 1e-15);
}

TEST(Start, IsUniformIsotropicAndMaxwellian) {
  constexpr double count = 20000;
  const Config config = sample_with({"species.sphere.count=0", "species.rotor.count=20000",
                                     "box.packing_fraction=0.05", "box.boundary=periodic"});
  double place = 0;
  double alignment = 0;
  double fourth_moment = 0;
  for (const Body& body : initial_bodies(config)) {
    place += (body.id < count / 2 ? 1 : -1) * body.position.x / config.physics.box.size.x;
    alignment += body.axis.z * body.axis.z - 1.0 / 3;
    fourth_moment += std::pow(body.velocity.y, 4) - 3;
  }
  // Four standard errors, from the variances 1/12, 4/45 and 96.
  EXPECT_LT(std::abs(place), 4 * std::sqrt(count / 12));
  EXPECT_LT(std::abs(alignment), 4 * std::sqrt(count * 4 / 45));
  EXPECT_LT(std::abs(fourth_moment), 4 * std::sqrt(count * 96));
}

}  // namespace
}  // namespace rotorgas
