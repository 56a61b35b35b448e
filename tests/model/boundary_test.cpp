#include "model/boundary.hpp"

#include <gmock/gmock.h>

#include "model/drives/drive.hpp"

namespace rotorgas {
namespace {

using testing::ElementsAre;

Physics slab() { return {{{4, 5, 6}, {true, false, false}}, {Species::sphere("ball", 2, 0.5, 3)}}; }

TEST(Boundaries, AreTheFacesThatAreNotPeriodic) {
  std::vector<std::string> names;
  for (const Boundary& wall : boundaries(slab())) {
    names.push_back(wall.name);
    EXPECT_EQ(face_names[wall.index], wall.name);
  }
  EXPECT_THAT(names, ElementsAre("y_low", "y_high", "z_low", "z_high"));
}

// By the divergence theorem, the cones from any point to the walls of a box add up to its volume.
TEST(Boundaries, DistancesNormalsAndAreasEncloseTheBox) {
  const Physics box{{{4, 5, 6}}};
  const Vec3 point{0.7, 4.1, 2.2};
  double volume = 0;
  for (const Boundary& wall : boundaries(box)) {
    volume += wall.area * wall.distance(point) / 3;
    EXPECT_NEAR(wall.distance(point - wall.normal * wall.distance(point)), 0, 1e-15);
  }
  EXPECT_NEAR(volume, 120, 1e-12);
}

TEST(Boundaries, StandWhereTheirMotionHasTakenThem) {
  Physics physics = slab();
  physics.walls[5] = {.amplitude = 0.25, .frequency = 2};
  EXPECT_NEAR(boundaries(physics, 0.125).back().distance({1, 1, 5}), 1.25, 1e-15);
  EXPECT_NEAR(boundaries(physics, 1e9 + 0.375).back().distance({1, 1, 5}), 0.75, 1e-15);
}

TEST(Drives, AreListedOnlyWhereTheyAct) {
  Physics physics = slab();
  physics.walls[0].velocity = {0, 1, 0};  // of a periodic face
  EXPECT_TRUE(drives_of(physics).empty());
  physics.box.gravity = {0, 0, -1};
  EXPECT_FALSE(physics.driven());
  physics.walls[4] = {.law = {.kind = LawKind::rough}, .velocity = {2, 0, 0}};
  const std::vector<Drive> drives = drives_of(physics);
  ASSERT_EQ(drives.size(), 2U);
  EXPECT_EQ(drives[1].name, "z_low");
  EXPECT_THAT(drives[1].carries, ElementsAre(true, false, false));
  EXPECT_TRUE(physics.driven() && has_free_flow(physics) && !imposed_flow(physics));
}

TEST(Drives, TheWorkOfShearInFlightIsTheEnergyGainedAgainstItsFlow) {
  Physics physics = slab();
  physics.box.periodic[1] = true;
  physics.box.shear_rate = 0.7;
  const Drive shear = drives_of(physics).at(0);
  const Vec3 place{1, 2, 3};
  const Vec3 velocity{0.4, -0.3, 0.2};
  const Vec3 before = velocity - shear.flow(place);
  const Vec3 after = velocity - shear.flow(place + velocity * 2.5);
  EXPECT_NEAR(shear.work_in_flight(shear.flight_terms(3, after), 2.5),
              1.5 * (dot(after, after) - dot(before, before)), 1e-14);
}

}  // namespace
}  // namespace rotorgas
