// Starts with a spread of sizes, and in regions.

#include <gmock/gmock.h>
#include <tbb/global_control.h>
#include <tbb/task_arena.h>

#include <numbers>

#include "config/sample.hpp"
#include "rotorgas/start/start.hpp"
#include "start/gaps.hpp"
#include "start/regions.hpp"

namespace rotorgas {
namespace {

std::vector<Body> started_on(int threads, const Config& config) {
  const tbb::global_control allowed(tbb::global_control::max_allowed_parallelism, threads);
  return tbb::task_arena(threads).execute([&] { return initial_bodies(config); });
}

TEST(SizedStart, IsTheSameOnAnyThreadsAndKeepsToItsRegion) {
  const Config config = sample_with(
      {"box.size=21", "box.boundary=periodic", "species.sphere.count=3000",
       "species.rotor.count=1200", "species.sphere.size_spread.width=0.2",
       "species.rotor.size_spread={kind='lognormal',width=0.3}",
       "species.rotor.region={low=[0,0,5],high=[21,21,15]}", "initial.velocities=equal-speed"});
  const std::vector<Body> bodies = started_on(1, config);
  EXPECT_TRUE(bodies == started_on(3, config));
  EXPECT_GT(least_gap(config.physics, bodies), 0);
  for (const Body& body : bodies) {
    const std::size_t number = body.id - config.physics.first_body(body.species);
    ASSERT_EQ(body.scale, config.physics.species[body.species].scale(number));
    ASSERT_TRUE(body.species == 1 || (body.position.z > 5 && body.position.z < 15));
  }
}

TEST(SizedStart, ARegionCountsTheBodiesThatMustStartInIt) {
  const Config config = sample_with({"species.sphere.region={low=[0,0,2],high=[10,10,4]}",
                                     "species.rotor.region={low=[0,0,0],high=[10,10,5]}"});
  const Regions& regions = config.initial.regions;
  // The spheres reach half a diameter beyond the faces that are no walls.
  EXPECT_NEAR(region_packing(config.physics, regions, regions.at(1)),
              30 * (std::numbers::pi / 6) / 300, 1e-12);
  // The rotors' region holds the spheres too. By volume, the mean reach is 11/14.
  EXPECT_NEAR(region_packing(config.physics, regions, regions.at(0)),
              70 * (std::numbers::pi / 6) / (100 * (5 + 11.0 / 14)), 1e-12);
}

}  // namespace
}  // namespace rotorgas
