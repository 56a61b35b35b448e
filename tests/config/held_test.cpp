// The keys of containers, fixed bodies and axles.

#include <fmt/core.h>
#include <gmock/gmock.h>

#include <cmath>
#include <numbers>

#include "config/sample.hpp"

namespace rotorgas {
namespace {

using Overrides = std::vector<std::string>;
using std::numbers::pi;

/// The sample gas, around the given `bodies` of a held species.
Config held_sample(const std::string& species, const std::string& bodies, Overrides more = {}) {
  more.insert(more.begin(), {"species.held={" + species + "}", "body=[" + bodies + "]"});
  return sample_with(more);
}

std::string held_at(const std::string& position, const std::string& rest = "") {
  return fmt::format("{{species='held', position=[{}]{}}},", position, rest);
}

TEST(HeldKeys, NameTheCauseOfEachFault) {
  const std::string post = "species.post={shape='sphere', fixed=true}";
  const std::string vane = "species.post={shape='rotor', axle=[0,0,1]}";
  const auto body = [](const char* rest) {
    return fmt::format("body=[{{species='post', axis=[0,0,1], {}}}]", rest);
  };
  const std::vector<std::pair<Overrides, const char*>> faults{
      {{"box.container=circle"}, "box.container: is for a plane"},
      {{"box.container=sphere", "box.dimensions=2"}, R"(a plane has "circle")"},
      {{"box.container=sphere", "box.boundary=periodic"}, "box.boundary: makes x periodic"},
      {{"box.container=cylinder", "box.boundary=['wall','periodic','wall']"}, "only z can be"},
      {{"box.container=sphere", "box.size=[1.9,50,50]"}, "no room in a sphere of diameter 1.9"},
      {{"box.container=cylinder", "box.size=[1.5,1.5,1.5]"}, "of diameter 1.5 and height 1.5"},
      {{"box.container=sphere", "walls.x_low.law=rough"}, "walls.x_low: there is no such wall"},
      {{"box.container=sphere", "walls.z_low.law=rough"}, "in its place, [walls.side]"},
      {{"walls.side.law=rough"}, "walls.side: there is no such wall"},
      {{"walls.angular_velocity=1"}, "walls.angular_velocity: is for the curved wall"},
      {{"box.container=cylinder", "walls.z_low.angular_velocity=1"}, "is for the curved wall"},
      {{"box.container=sphere", "species.rotor.region={low=[0,0,0],high=[2,2,2]}"}, "curved wall"},
      {{"species.rotor.region={low=[0,0,3],high=[9,9,3]}"}, "may have a flat one"},
      {{"species.rotor.axle=[0,0,0]"}, "cannot be zero"},
      {{"species.rotor.axle=true"}, "needs a direction"},
      {{"species.rotor.axle=[0,1]", "box.dimensions=2"}, "write axle = true"},
      {{"species.rotor.axle=[0,0,1]", "species.rotor.fixed=true"}, "cannot go with fixed"},
      {{"species.rotor.angular_velocity=[0,0,1]"}, "is for a species with fixed = true"},
      {{"species.rotor.fixed=true", "species.rotor.temperature=2"}, "has no heat"},
      {{"species.rotor.fixed=true", "thermostat.species=rotor"}, "cannot be kicked"},
      {{"species.rotor.fixed=true", "species.sphere.fixed=true"}, "all the bodies are fixed"},
      {{post, body("position=[5,5,5], velocity=[1,0,0]")}, "its velocity must be zero"},
      {{post, body("position=[5,5,5]"), "species.post.radius=9"}, "leaves too little room"},
      {{post, body("position=[1,1,0]"), "box.packing_fraction=0.1"}, "give box.size"},
      {{vane, body("position=[5,5,5], angular_velocity=[1,0,1]")}, "must be along that"},
      {{vane, body("position=[5,5,5]"), "species.post.ends=point"}, "no inertia about it"},
      {{vane, body("position=[1,1,5]"), "box.container=cylinder", "initial.fit=true"},
       "into the wall side"}};
  for (const auto& [settings, message] : faults) {
    EXPECT_THAT(refusal([&, settings = settings] { sample_with(settings); }),
                testing::HasSubstr(message));
  }
}

TEST(HeldKeys, GiveTheTurningOfAllWallsToTheSideAlone) {
  const Config config =
      sample_with({"box.container=cylinder", "walls.angular_velocity=2", "walls.z_low.law=rough"});
  EXPECT_EQ(config.physics.walls[side_face].angular_velocity, 2);
  EXPECT_EQ(config.physics.walls[4].angular_velocity, 0);
  EXPECT_THAT(config.warnings, testing::Contains(testing::HasSubstr("since bodies slip on it")));
  EXPECT_EQ(sample_with({"box.container=cylinder", "box.boundary=periodic"}).physics.box.periodic,
            (std::array{false, false, true}));
}

TEST(HeldKeys, LetAnOverrideSetAsideWhatItMakesIdle) {
  const std::string held = "[species.vane]\nshape = 'rotor'\ncount = 1\naxle = [0, 0, 1]\n";
  for (const char* off : {"species.vane.axle=false", "species.vane.axle=none"})
    EXPECT_FALSE(sample_with({off}, held).physics.has_held_bodies());
  const Physics frozen = sample_with({"species.vane.fixed=true"}, held).physics;
  EXPECT_TRUE(frozen.has_fixed_bodies() && !frozen.has_axles());
  EXPECT_TRUE(
      sample_with({"box.container=sphere"}, "[walls.x_low]\nlaw = 'rough'").physics.box.round());
}

TEST(HeldKeys, ReadBackExactlyWithTheirStages) {
  const Config config = parse_config(R"(box = {size = 10, container = "cylinder"}
walls.side = {law = "rough", angular_velocity = 0.1, restitution = 0.9}
species.gas = {shape = "rotor", count = 20, temperature = 2}
species.post = {shape = "sphere", radius = 2, fixed = true, angular_velocity = [0, 3, 4]}
species.vane = {shape = "capsule", axle = [0.1, 0.2, 0.3]}
body = [{species = "post", position = [5, 5, 0]},
        {species = "post", position = [5, 5, 1], angular_velocity = [0, 0, 0]},
        {species = "vane", position = [5, 5, 7], axis = [1, 0, 0], angular_velocity = [1, 2, 3]}]
stage = [{time = 1}, {time = 1, set = {"walls.side.angular_velocity" = -1}}]
)");
  const std::string text = resolved_text(config);
  for (const Config& again : {parse_config(text), parse_stored_config(text)}) {
    EXPECT_EQ(resolved_text(again), text);
    EXPECT_EQ(again.initial.bodies, config.initial.bodies);
    EXPECT_EQ(again.warnings.size(), 0);
    EXPECT_EQ(again.physics.held.turning_speed, 10);
    EXPECT_EQ(again.stages[1].physics.held, config.physics.held);
    EXPECT_EQ(again.stages[1].physics.walls[side_face].angular_velocity, -1);
    EXPECT_EQ(again.stages[1].physics.box.container, Container::cylinder);
  }
}

TEST(HeldLayout, HasTheVolumeOfTheUnionInsideTheContainer) {
  const auto taken = [](const std::string& species, const std::string& bodies,
                        Overrides more = {}) {
    const Physics physics = held_sample("fixed=true, " + species, bodies, std::move(more)).physics;
    return physics.box.volume() - physics.volume();
  };
  const auto lens = [](double a, double b, double d) {
    return pi * (a + b - d) * (a + b - d) * (d * d + 2 * d * (a + b) - 3 * (a - b) * (a - b)) /
           (12 * d);
  };
  const auto expect_near = [](double found, double exact) {
    EXPECT_NEAR(found, exact, 2e-5 * exact);
  };
  const std::string ball = "shape='sphere', radius=2";
  const double whole = 32 * pi / 3;
  EXPECT_NEAR(taken(ball, held_at("2,2,2") + held_at("6,2,2")), 2 * whole, 1e-12);
  expect_near(taken(ball, held_at("0,0,10")), whole / 8);
  expect_near(taken(ball, held_at("4,4,4") + held_at("4,4,4")), whole);
  expect_near(taken(ball, held_at("5,0.5,5") + held_at("5,9.5,5"), {"box.boundary=periodic"}),
              2 * whole - lens(2, 2, 1));
  expect_near(taken(ball, held_at("5,11,5"), {"box.container=sphere"}), lens(5, 2, 6));
  expect_near(taken("shape='sphere', radius=1000", held_at("5,5,-997"), {"box.container=sphere"}),
              lens(5, 1000, 1002));
  const std::string rod = "shape='capsule', radius=1, length=30";
  for (const char* axis : {", axis=[1,0,0]", ", axis=[0,1,0]", ", axis=[0,0,1]"})
    EXPECT_NEAR(taken(rod, held_at("5,5,5", axis)), 10 * pi, 1e-4 * 10 * pi);
  expect_near(taken(rod, held_at("5,5,5", ", axis=[4,1,2]")), 10 * pi * std::sqrt(21.0) / 4);
  expect_near(taken(rod, held_at("5,5", ", axis=[1,2]"), {"box.dimensions=2"}),
              10 * std::sqrt(5.0));
  std::string sheet;  // each sphere overlaps four others, and no place is in three
  for (int k = 0; k < 100; ++k) sheet += held_at(fmt::format("{},{},5", k % 10, k / 10));
  const double exact = 100 * (4 * pi / 3 * 0.216 - 2 * lens(0.6, 0.6, 1));
  expect_near(taken("shape='sphere', radius=0.6", sheet, {"box.boundary=periodic"}), exact);
}

TEST(HeldLayout, KnowsTheAxesThatHeldBodiesLeaveFree) {
  const auto axes = [](const std::string& species, const std::string& body, Overrides more = {}) {
    return held_sample(species, body, std::move(more)).physics.held.symmetric;
  };
  using Axes = std::array<bool, 3>;
  const std::string ball = "shape='sphere', fixed=true";
  const std::string rod = "shape='capsule', fixed=true";
  EXPECT_EQ(axes(ball, held_at("5,5,5")), (Axes{true, true, true}));
  EXPECT_EQ(axes(ball, held_at("5,5,5") + held_at("5,2,5")), (Axes{false, true, false}));
  EXPECT_EQ(axes(ball, held_at("5,5,5"), {"impact.law=rough"}), Axes{});
  EXPECT_EQ(axes(rod, held_at("5,5,5", ", axis=[0,0,1]")), (Axes{false, false, true}));
  EXPECT_EQ(axes(rod, held_at("5,5,5", ", axis=[0,0,1], angular_velocity=[1,0,0]")), Axes{});
  EXPECT_EQ(axes("shape='rotor', axle=[0,0,-1]", held_at("5,5,3", ", axis=[1,0,0]"),
                 {"impact.law=rough"}),
            (Axes{false, false, true}));
  EXPECT_EQ(sample_with({"species.sphere.fixed=true"}).physics.held.symmetric, Axes{});
}

TEST(HeldLayout, CountsInThePackingFraction) {
  const Physics physics =
      sample_with({"species.sphere.fixed=true", "box.container=sphere", "box.packing_fraction=0.1"})
          .physics;
  const double radius = physics.box.radius();
  EXPECT_NEAR(4 * pi / 3 * radius * radius * radius, 20 * (pi / 3) / 0.1 + 30 * pi / 6, 1e-10);
}

}  // namespace
}  // namespace rotorgas
