#include <gmock/gmock.h>
#include <tbb/global_control.h>
#include <tbb/task_arena.h>

#include "config/sample.hpp"
#include "overlap/bulky_gases.hpp"
#include "overlap/deepest.hpp"
#include "rotorgas/start/start.hpp"
#include "start/interruption.hpp"

namespace rotorgas {
namespace {

/// How many rounds of addition, and steps of the minimiser, a start takes.
int rounds_of(const Config& config) {
  int rounds = 0;
  const InterruptibleStart counting({}, [&](const std::string&) { ++rounds; });
  initial_bodies(config);
  return rounds;
}

TEST(BulkyStart, HasNoOverlap) {
  const std::string periodic = "boundary='periodic',packing_fraction=";
  const std::string walled = "boundary='wall',packing_fraction=";
  for (const auto& [box, species] : std::vector<std::pair<std::string, std::vector<std::string>>>{
           {periodic + "0.01", {rods(200, 30)}},
           {periodic + "0.13", {rods(300, 30)}},
           {periodic + "0.4,dimensions=2", {rods(200, 12)}},
           {periodic + "0.2", {blocks(100, 12)}},
           {periodic + "0.15", {blocks(60, 6, 6, 1, true)}},
           {walled + "0.35", {blocks(60, 3, 3, 3)}},
           {walled + "0.3", {rods(40, 12), blocks(20, 3, 3), "{shape='sphere',count=400}"}},
           {"boundary='wall',size=[80,80,1.5]", {rods(130, 15)}}}) {
    SCOPED_TRACE(box);
    const Config config = gas_of(box, species);
    const std::vector<Body> bodies = initial_bodies(config);
    for (const Body& body : bodies) {
      ASSERT_THAT(gaps_around(config.physics, bodies, body, 0), testing::IsEmpty());
    }
    EXPECT_EQ(deepest_bulky_overlap(config.physics, poses_of(bodies)).length, 0);
  }
}

TEST(BulkyStart, IsTheSameOnAnyNumberOfThreads) {
  const tbb::global_control allow(tbb::global_control::max_allowed_parallelism, 3);
  const Config config =
      gas_of("boundary='periodic',packing_fraction=0.1", {rods(600, 30), blocks(200, 12)});
  const auto on = [&](int threads) {
    return tbb::task_arena(threads).execute([&] { return initial_bodies(config); });
  };
  EXPECT_TRUE(on(1) == on(3));
}

// Each round costs in proportion to the bodies, so their number must hardly grow with the gas.
TEST(BulkyStart, TakesFewRoundsAtAnyCountOrLength) {
  const std::string box = "boundary='periodic',packing_fraction=";
  for (const int count : {1000, 10000}) {
    EXPECT_LT(rounds_of(gas_of(box + "0.1", {blocks(count, 8, 8, 4)})), 20);
  }
  EXPECT_LT(rounds_of(gas_of(box + "0.1", {rods(500, 30)})), 600);
  EXPECT_LT(rounds_of(gas_of(box + "0.1", {rods(4000, 30)})), 600);
  EXPECT_LT(rounds_of(gas_of(box + "0.03", {rods(1000, 100)})), 600);
  EXPECT_LT(rounds_of(gas_of(box + "0.04", {blocks(1000, 50)})), 600);
}

TEST(BulkyStart, ExplainsAJam) {
  const Config config = gas_of("boundary='periodic',packing_fraction=0.55", {rods(300, 12)});
  EXPECT_THAT(refusal([&] { initial_bodies(config); }), testing::HasSubstr("they jam"));
}

TEST(BulkyStart, TellsHowFarItHasCome) {
  std::vector<std::string> states;
  const InterruptibleStart listening({}, [&](const std::string& now) { states.push_back(now); });
  initial_bodies(gas_of("boundary='periodic',packing_fraction=0.1", {rods(300, 30)}));
  ASSERT_FALSE(states.empty());
  EXPECT_EQ(states.front(), "placing the bodies: 300 still to add");
  EXPECT_EQ(states.back(), "placing the bodies: 0 overlaps left");
}

}  // namespace
}  // namespace rotorgas
