#include "overlap/body_search.hpp"

#include <gmock/gmock.h>

#include <algorithm>

#include "overlap/bulky_gases.hpp"
#include "overlap/deepest.hpp"
#include "start/placement.hpp"

namespace rotorgas {
namespace {

TEST(BodySearch, FindsWhatTestingEveryPartFinds) {
  constexpr double skin = 0.8;
  constexpr double time = 0.37;
  for (const std::string box :
       {"size=26,boundary='periodic'", "size=26,boundary='wall'",
        "size=26,boundary='periodic',shear_rate=1", "size=52,boundary='periodic',dimensions=2"}) {
    SCOPED_TRACE(box);
    const Physics physics =
        gas_of(box, {rods(50, 22), blocks(12, 14), blocks(8, 5, 4, 1, true),
                     with_spread(rods(20, 12), 0.5), with_spread(blocks(12, 4, 3), 0.5),
                     "{shape='sphere',count=4,radius=3}",
                     "{shape='rotor',count=40,end_radius=[0.5,0.1]}"})
            .physics;
    const std::vector<Body> bodies = scatter_bodies(physics, {});
    const std::vector<BodyPose> poses = poses_of(bodies);
    const std::vector<PartTree> trees = part_trees(physics);
    EXPECT_TRUE(physics.box.flat() || trees[0].pieces.size() > 1);
    const BodySearch search(physics.box, trees, poses, 1, time);
    double deepest = 0;
    std::vector<NearParts> found;
    for (const Body& body : bodies) {
      const auto is_other = [&](std::uint32_t other) { return other != body.id; };
      search.find_near(poses[body.id], skin, is_other, found);
      std::vector<double> gaps(found.size());
      std::ranges::transform(found, gaps.begin(), &NearParts::gap);
      std::vector<double> expected = gaps_around(physics, bodies, body, skin, time);
      std::ranges::sort(gaps);
      std::ranges::sort(expected);
      ASSERT_THAT(gaps, testing::Pointwise(testing::DoubleNear(1e-9), expected));
      EXPECT_EQ(search.any_near(poses[body.id], skin, is_other), !gaps.empty());
      if (!gaps.empty()) deepest = std::max(deepest, -gaps[0]);
    }
    EXPECT_GT(deepest, 0.5);
    EXPECT_NEAR(deepest_bulky_overlap(physics, poses, time).length, deepest, 1e-9);
  }
}

TEST(BodySearch, FindsARodInAWall) {
  const Physics physics = gas_of("size=30,boundary='wall'", {rods(1, 20)}).physics;
  const std::vector<BodyPose> poses{{.position = {5, 5, 10.4}, .axes = {}}};
  EXPECT_NEAR(deepest_bulky_overlap(physics, poses).length, 0.1, 1e-12);
  EXPECT_NEAR(deepest_bulky_overlap(physics, poses).radii, 0.2, 1e-12);
  const std::vector<BodyPose> larger{{.position = {5, 5, 12.5}, .axes = {}, .scale = 1.2}};
  EXPECT_NEAR(deepest_bulky_overlap(physics, larger).length, 0.1, 1e-12);
}

/// The distances that a search around one scattered body takes, on average.
double distances_per_body(const std::string& packing, const std::string& species) {
  const Physics physics =
      gas_of("boundary='periodic',packing_fraction=" + packing, {species}).physics;
  const std::vector<BodyPose> poses = poses_of(scatter_bodies(physics, {}));
  const std::vector<PartTree> trees = part_trees(physics);
  const BodySearch search(physics.box, trees, poses);
  std::vector<NearParts> found;
  std::size_t distances = 0;
  for (std::uint32_t i = 0; i < 500; ++i) {
    const auto is_other = [i](std::uint32_t other) { return other != i; };
    distances += search.find_near(poses[i], 0, is_other, found);
  }
  return static_cast<double>(distances) / 500;
}

// The ball around one of the shorter rods meets those of 2,200 others, and of the longer, 8,600.
TEST(BodySearch, CostsALongBodyAFewDistancesForEachDiameter) {
  EXPECT_LT(distances_per_body("0.04", rods(4000, 100)), 4 * 100);
  EXPECT_LT(distances_per_body("0.04", rods(32000, 100)), 4 * 100);
  EXPECT_LT(distances_per_body("0.01", rods(32000, 400)), 4 * 400);
  EXPECT_LT(distances_per_body("0.02", blocks(4000, 100)), 8 * 100);
}

TEST(BodySearch, HoldsACompactClusterAsOneBall) {
  const Config config = gas_of("boundary='periodic',packing_fraction=0.1", {blocks(999, 8, 8, 4)});
  EXPECT_EQ(part_trees(config.physics)[0].pieces.size(), 1U);
}

}  // namespace
}  // namespace rotorgas
