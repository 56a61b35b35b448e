// Starts in round containers and among held bodies, checked by testing all pairs.

#include <fmt/core.h>
#include <gmock/gmock.h>
#include <tbb/global_control.h>
#include <tbb/task_arena.h>

#include <algorithm>
#include <cmath>

#include "config/sample.hpp"
#include "model/boundary.hpp"
#include "model/heat.hpp"
#include "model/swirl.hpp"
#include "rotorgas/start/start.hpp"
#include "spatial/end_hash.hpp"
#include "start/gaps.hpp"

namespace rotorgas {
namespace {

using Words = std::vector<std::string>;

/// The least gap of a body that is not fixed, to any other or to a wall.
double least_moving_gap(const Physics& physics, const std::vector<Body>& bodies) {
  Ends ends;
  for (const Body& body : bodies) ends.add(physics.species[body.species], body, body.id);
  const auto is_fixed = [&](std::size_t e) {
    return physics.species[bodies[ends.owners[e]].species].fixed;
  };
  const std::vector<Boundary> walls = boundaries(physics);
  double least = HUGE_VAL;
  for (std::size_t a = 0; a < ends.size(); ++a) {
    if (is_fixed(a)) continue;
    const Ends::Rod rod = ends.rod(a);
    for (const Boundary& wall : walls) {
      for (const Vec3 half : {rod.half, -rod.half})
        least = std::min(least, wall.distance(ends.centres[a] + half) - rod.radius);
    }
    for (std::size_t b = 0; b < ends.size(); ++b) {
      if (ends.owners[a] == ends.owners[b] || (b > a && !is_fixed(b))) continue;
      const Vec3 apart = nearest_image(physics.box, ends.centres[b] - ends.centres[a]);
      if (norm(apart) - ends.radii[a] - ends.radii[b] < least)
        least = std::min(least, -Ends::overlap(rod, ends.rod(b), apart));
    }
  }
  return least;
}

Config gas_with(const std::string& text, const Words& settings = {}) {
  return parse_config("run.time = 1e-3\n" + text, "gas.toml", settings);
}

std::vector<Body> clear_start(const Config& config) {
  std::vector<Body> bodies = initial_bodies(config);
  EXPECT_EQ(bodies.size(), config.physics.body_count());
  for (std::size_t i = 0; i < bodies.size(); ++i) EXPECT_EQ(bodies[i].id, i);
  EXPECT_GT(least_moving_gap(config.physics, bodies), -1e-11);
  return bodies;
}

std::string chain_shape(int spheres) {
  std::string text = "shape = 'cluster'\nspheres = [";
  for (int k = 0; k < spheres; ++k)
    text += fmt::format("{{position = [{}, {}, 0], radius = 0.4}},", 0.6 * k, 0.2 * (k % 2));
  return text + "]\n";
}

/// Each shape, and a packing fraction near the greatest that a box with walls reaches.
const std::vector<std::pair<std::string, double>> packed_shapes{
    {"shape = 'sphere'\n", 0.55}, {"shape = 'sphere'\nsize_spread.width = 0.2\n", 0.55},
    {"shape = 'rotor'\n", 0.52},  {"shape = 'capsule'\nlength = 1.5\n", 0.5},
    {chain_shape(3), 0.48},       {"shape = 'capsule'\nlength = 9\n", 0.17},
    {chain_shape(10), 0.2}};

const std::vector<Words> round_boxes{{"box.container=sphere"},
                                     {"box.container=cylinder"},
                                     {"box.container=cylinder", "box.boundary=periodic"},
                                     {"box.container=circle", "box.dimensions=2"}};

/// A wall of overlapping discs across a plane, at x = 10.
std::string dividing_wall(double radius, double step) {
  std::string text =
      fmt::format("[species.wall]\nshape = 'sphere'\nradius = {}\nfixed = true\n", radius);
  for (int k = 0; k * step <= 20; ++k)
    text += fmt::format("[[body]]\nspecies = 'wall'\nposition = [10, {}]\n", k * step);
  return text;
}

TEST(ContainerStart, PacksEveryShapeThinlyAndDensely) {
  for (const auto& [shape, dense] : packed_shapes) {
    for (Words settings : round_boxes) {
      for (const double packing : {0.05, dense}) {
        settings.push_back(fmt::format("box.packing_fraction={}", packing));
        SCOPED_TRACE(shape + testing::PrintToString(settings));
        const Config config = gas_with("[species.gas]\ncount = 250\n" + shape, settings);
        EXPECT_NEAR(config.physics.packing_fraction(), packing, 1e-12);
        EXPECT_NO_THROW(clear_start(config));
      }
    }
  }
}

TEST(ContainerStart, FillsASphereEvenly) {
  const Config config = gas_with(
      "box = {size = 201, container = 'sphere'}\nspecies.gas = {shape = 'sphere', count = 4000}");
  double mean = 0;  // of the share of the volume that is nearer to the centre, which is uniform
  for (const Body& body : initial_bodies(config))
    mean += std::pow(norm(body.position - config.physics.box.centre()) / 100, 3) / 4000;
  EXPECT_NEAR(mean, 0.5, 4 * std::sqrt(1.0 / 12 / 4000));
}

TEST(ContainerStart, FitsTightContainersAndWallsThatVibrate) {
  for (const Words& settings : std::vector<Words>{
           {"box.container=sphere", "box.size=2.01", "species.gas.count=1"},
           {"box.container=circle", "box.size=[2.01,5]", "species.gas.count=1"},
           {"box.container=cylinder", "box.size=[1.05,1.05,60]", "species.gas.count=20"},
           {"box.container=cylinder", "box.size=[20,20,1.05]", "species.gas.count=100"},
           {"box.container=sphere", "box.size=[9,30,12]",
            "walls={amplitude=1,frequency=1,phase=-1.5}"},
           {"box.container=cylinder", "box.size=9",
            "walls={amplitude=1,frequency=1,phase=-1.5}"}}) {
    SCOPED_TRACE(testing::PrintToString(settings));
    EXPECT_NO_THROW(clear_start(gas_with("species.gas = {shape = 'rotor', count = 70}", settings)));
  }
}

TEST(ContainerStart, CutsALatticeToTheContainerAndAroundPosts) {
  const std::string post =
      "[species.post]\nshape = 'sphere'\nradius = 2\nfixed = true\ncount = 1\n";
  std::vector<Words> boxes = round_boxes;
  boxes.push_back({"box.boundary=periodic"});
  for (const char* shape : {"sphere", "rotor", "capsule"}) {
    for (Words settings : boxes) {
      const bool flat = settings.back() == "box.dimensions=2";
      settings.insert(settings.end(), {flat ? "initial.lattice=hexagonal" : "initial.lattice=fcc",
                                       "box.packing_fraction=0.4"});
      SCOPED_TRACE(shape + testing::PrintToString(settings));
      const std::string gas = fmt::format("[species.gas]\ncount = 600\nshape = '{}'\n", shape);
      EXPECT_NO_THROW(clear_start(gas_with(gas + post, settings)));
    }
  }
  const std::string crystal =
      "initial.lattice = 'fcc'\nbox = {size = 10, container = 'sphere'}\nspecies.gas.shape = "
      "'sphere'";
  const std::vector<Body> bodies = clear_start(gas_with(crystal, {"species.gas.count=555"}));
  std::ptrdiff_t most_neighbours = 0;
  for (const Body& body : bodies) {
    const auto is_near = [&](const Body& other) {
      return norm(other.position - body.position) < 1.1;
    };
    most_neighbours = std::max(most_neighbours, std::ranges::count_if(bodies, is_near) - 1);
  }
  EXPECT_EQ(most_neighbours, 12);
  EXPECT_THAT(refusal([&] { initial_bodies(gas_with(crystal, {"species.gas.count=600"})); }),
              testing::HasSubstr("bodies on this lattice, and not for 600"));
}

TEST(ContainerStart, HasItsTemperatureExactlyAndNoRotation) {
  for (const Words& box : round_boxes) {
    for (const char* more : {"seed=1", "impact.law=rough", "initial.velocities=equal-speed"}) {
      for (const int count : {1, 2, 3, 50}) {
        Words settings = box;
        settings.insert(settings.end(), {more, fmt::format("species.gas.count={}", count)});
        SCOPED_TRACE(testing::PrintToString(settings));
        const Config config = gas_with(
            "box.size = 12\ninitial.temperature = 2.5\nspecies.gas.shape = 'rotor'", settings);
        const std::vector<Body> bodies = initial_bodies(config);
        EXPECT_NEAR(temperature_of(config.physics, bodies), 2.5, 1e-11);
        Vec3 momentum;
        for (const Body& body : bodies) {
          momentum += cross(body.position - config.physics.box.centre(), body.velocity) +
                      spin_momentum(config.physics.species[0], body, body.angular_velocity);
        }
        const double kept = config.physics.box.curves(2) ? norm(momentum) : std::abs(momentum.z);
        EXPECT_EQ(kept<1e-10, count> 2) << kept;
      }
    }
  }
}

TEST(HeldStart, PacksEveryShapeAroundAHugeObstacleAndAmongManySmallOnes) {
  const std::string huge = R"([species.rock]
shape = "sphere"
radius = 50
fixed = true
[[body]]
species = "rock"
position = [7, 7, -45]
)";
  for (const auto& [shape, dense] : packed_shapes) {
    SCOPED_TRACE(shape);
    const auto filled = [&, shape = shape](const std::string& rest, const Words& box,
                                           double packing) {
      const std::string text =
          fmt::format("box.size = 14\n[species.gas]\ncount = 1\n{}{}", shape, rest);
      Words settings = box;
      const double one = gas_with(text, box).physics.packing_fraction();
      settings.push_back(fmt::format("species.gas.count={}", std::floor(packing / one)));
      return gas_with(text, settings);
    };
    EXPECT_NO_THROW(clear_start(filled(huge, {"box.container=cylinder"}, 0.95 * dense)));
    const std::string grains =
        "[species.rock]\nshape = 'sphere'\nradius = 1\ncount = 40\nfixed = true";
    EXPECT_NO_THROW(clear_start(filled(grains, {"box.boundary=periodic"}, 0.8 * dense)));
  }
}

TEST(HeldStart, SaysIfHeldBodiesHadToLeaveTheGasRoom) {
  const std::string text = R"(box = {packing_fraction = 0.4, boundary = "periodic"}
species.gas = {shape = "sphere", count = 500}
species.rock = {shape = "sphere", count = 600, fixed = true}
)";
  for (const bool crowded : {false, true}) {
    const Config config = gas_with(text, {crowded ? "seed=0" : "species.rock.count=100"});
    std::string said;
    const auto bodies = initial_bodies(config, [&](const std::string& note) { said += note; });
    EXPECT_GT(least_moving_gap(config.physics, bodies), 0);
    EXPECT_EQ(said.find("placed together") != std::string::npos, crowded);
  }
}

TEST(HeldStart, KeepsAGasToItsSideOfADividingWall) {
  for (const auto& [shape, count] : {std::pair{"shape = 'sphere'", 170},
                                     {"shape = 'rotor'\nbond_length = 2.5", 60},
                                     {"shape = 'capsule'\nlength = 2", 44}}) {
    for (const char* region : {"none", "{low = [0, 0], high = [10, 20]}"}) {
      SCOPED_TRACE(std::string(shape) + region);
      const bool one_side = region != std::string("none");
      const Config config =
          gas_with(fmt::format("box.size = [20, 20]\n[species.gas]\ncount = {}\n{}\n",
                               one_side ? count : 2 * count, shape) +
                       dividing_wall(0.2, 0.1),
                   {std::string("species.gas.region=") + region});
      const Species& kind = config.physics.species[0];
      const std::vector<Body> bodies = clear_start(config);
      for (const Body& body : std::span(bodies).first(kind.count)) {
        for (int end = 0; end < kind.ends(); ++end)
          EXPECT_EQ(end_position(kind, body, end).x < 10, one_side || body.position.x < 10);
      }
    }
  }
}

TEST(HeldStart, PlacesHeldBodiesFirstAndNeverMovesGivenOnes) {
  const std::string text = R"(box.size = 12
walls.z_low = {amplitude = 0.3, frequency = 1, phase = 1}
species.ball = {shape = "sphere", radius = 1.5}
species.gas = {shape = "rotor", count = 500}
species.mill = {shape = "capsule", count = 10, axle = [1, 1, 0], rotational_temperature = 3}
[species.floor]
shape = "sphere"
count = 100
fixed = true
angular_velocity = [0, 0, 2]
region = {low = [0, 0, 0], high = [12, 12, 0]}
[[body]]
species = "ball"
position = [6.1, 6.2, 6.3]
velocity = [0, 0, -5]
)";
  const Config config = gas_with(text);
  const std::vector<Body> bodies = clear_start(config);
  EXPECT_EQ(bodies[0], config.initial.bodies[0]);
  double spin_energy = 0;
  for (const Body& body : bodies) {
    const Species& kind = config.physics.species[body.species];
    EXPECT_EQ(body.velocity == Vec3{}, kind.held());
    if (kind.fixed) {
      EXPECT_EQ(body.position.z, 0);
      EXPECT_EQ(body.angular_velocity, (Vec3{0, 0, 2}));
    } else if (kind.axle) {
      EXPECT_LT(norm(cross(body.angular_velocity, *kind.axle)), 1e-14);
      spin_energy += rotational_energy(kind, body);
    }
  }
  EXPECT_NEAR(spin_energy, 10 * 3.0 / 2, 1e-12);
  EXPECT_NEAR(config.physics.volume(), 1728 - 50 * config.physics.species[1].volume(), 1e-9);
  // The held bodies do not depend on the gas.
  EXPECT_EQ(initial_bodies(gas_with(text, {"species.gas.count=3"}))[50], bodies[50]);
}

TEST(HeldStart, FitsFreeBodiesAroundHeldOnes) {
  const Config config = gas_with(R"(box = {size = [10, 10], container = "circle"}
initial.fit = true
species.gas.shape = "sphere"
species.post = {shape = "sphere", fixed = true}
species.vane = {shape = "capsule", axle = true}
body = [{species = "gas", position = [3, 3]}, {species = "gas", position = [5.3, 5.1]},
        {species = "gas", position = [8.4, 8.4]}, {species = "post", position = [3, 3]},
        {species = "vane", position = [5, 5], axis = [1, 0], angular_velocity = 1}]
)");
  const std::vector<Body> bodies = clear_start(config);
  EXPECT_EQ(bodies[3], config.initial.bodies[3]);
  EXPECT_EQ(bodies[4], config.initial.bodies[4]);
}

TEST(HeldStart, RefusesWhereThereIsNoRoom) {
  const Config config = gas_with(R"(box.size = 10
species.gas = {shape = "sphere", count = 5, region = {low = [4, 4, 4], high = [6, 6, 6]}}
species.rock = {shape = "sphere", radius = 3, fixed = true}
body = [{species = "rock", position = [5, 5, 5]}]
)");
  EXPECT_THAT(refusal([&] { initial_bodies(config); }),
              testing::HasSubstr("no room in its region"));
}

TEST(HeldStart, IsTheSameOnAnyNumberOfThreads) {
  const Config config = gas_with(R"(box = {packing_fraction = 0.4, container = "sphere"}
species.gas = {shape = "sphere", count = 12000}
species.rock = {shape = "capsule", count = 300, fixed = true}
)");
  const tbb::global_control allowed(tbb::global_control::max_allowed_parallelism, 3);
  const auto on = [&](int threads) {
    return tbb::task_arena(threads).execute([&] { return initial_bodies(config); });
  };
  EXPECT_TRUE(on(1) == on(3));
}

}  // namespace
}  // namespace rotorgas
