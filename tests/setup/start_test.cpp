#include <gmock/gmock.h>
#include <tbb/global_control.h>
#include <tbb/task_arena.h>

#include <algorithm>
#include <cmath>

#include "model/freedom.hpp"
#include "setup/given_bodies.hpp"
#include "setup/sample.hpp"
#include "setup/text.hpp"

namespace rotorgas {
namespace {

using Settings = std::vector<std::string>;
using testing::HasSubstr;

/// The least gap between any two ends, or an end and a wall, by testing them all.
double least_gap(const Physics& physics, const std::vector<Body>& bodies) {
  struct Ball {
    Vec3 centre;
    double radius;
    std::uint32_t body;
  };
  const Box& box = physics.box;
  std::vector<Ball> balls;
  double least = HUGE_VAL;
  for (const Body& body : bodies) {
    const Species& kind = physics.species[body.species];
    for (int end = 0; end < kind.ends(); ++end) {
      const Ball ball{end_position(kind, body, end), kind.end_radius[end], body.id};
      for (std::size_t k = 0; k < 3; ++k) {
        const double x = box.periodic[k] ? body.position[k] : ball.centre[k];
        const double room = std::min(x, box.size[k] - x) - (box.periodic[k] ? 0 : ball.radius);
        if (!box.periodic[k] || room < 0) least = std::min(least, room);
      }
      for (const Ball& other : balls) {
        Vec3 apart = ball.centre - other.centre;
        for (std::size_t k = 0; k < 3; ++k) {
          if (box.periodic[k]) apart[k] -= box.size[k] * std::rint(apart[k] / box.size[k]);
        }
        if (other.body != body.id)
          least = std::min(least, norm(apart) - ball.radius - other.radius);
      }
      balls.push_back(ball);
    }
  }
  return least;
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

TEST(Start, PlacesAFewLargeSpheresAmongManySmallOnes) {
  const Config config =
      sample_with({"species.rotor={shape='sphere',radius=5,count=30}", "species.sphere.count=29970",
                   "box.packing_fraction=0.2", "box.boundary=periodic"});
  std::vector<Body> bodies = initial_bodies(config);
  Faults faults("start");
  settle_bodies({.bodies = std::move(bodies)}, config.physics, faults);
  EXPECT_EQ(faults.count(), 0U);
}

TEST(Start, ExplainsAJam) {
  EXPECT_THAT(refusal([] { initial_bodies(sample_with({"box.packing_fraction=0.7"})); }),
              HasSubstr("they jam"));
}

TEST(Start, IsTheSameOnAnyNumberOfThreads) {
  const tbb::global_control allow(tbb::global_control::max_allowed_parallelism, 5);
  for (const char* packing : {"box.packing_fraction=0.1", "box.packing_fraction=0.35"}) {
    const Config config =
        sample_with({packing, "species.rotor.count=5000", "species.sphere.count=5000"});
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

const std::string tables = ROTORGAS_SOURCE_DIR "/tests/cases/tables/";

std::vector<Body> table_bodies(const std::string& text) {
  return parse_body_table(text, "bodies.csv", sample_with({}).physics.species).bodies;
}

TEST(Table, GivesTheBodiesAsWritten) {
  const auto from = [](const std::string& name, const std::string& more = "") {
    return sample_with({"species.rotor.count=2", "species.sphere.count=2"},
                       "[initial]\nfrom = '" + tables + name + "'\n" + more);
  };
  const std::vector<Body> bodies = initial_bodies(from("clean.csv"));
  ASSERT_EQ(bodies.size(), 4U);
  EXPECT_EQ(bodies[1],
            (Body{{5, 7.5, 5.5}, {}, {0, 2, -0.5}, {3.25, 0, 0}, {0, 0.6, 0.8}, {}, 1, 0}));
  EXPECT_EQ(bodies[2].velocity, (Vec3{-0.75, 0.001, 1234.5}));
  EXPECT_EQ(initial_bodies(from("spreadsheet.csv")), bodies);
  EXPECT_EQ(from("spreadsheet.csv").initial.from_digest, from("clean.csv").initial.from_digest);
  EXPECT_EQ(parse_stored_config(resolved_text(from("clean.csv"))).physics.body_count(), 4U);

  const std::vector<Body> redrawn = initial_bodies(from("clean.csv", "redraw_velocities = true"));
  EXPECT_EQ(redrawn[2].position, bodies[2].position);
  EXPECT_LT(norm(redrawn[2].velocity), 3);
  EXPECT_THAT(refusal([&] { from("clean.csv", "from_digest = 1"); }),
              HasSubstr("other bodies now"));
}

TEST(Table, MayUseAnyDelimiterOrLackItsHeader) {
  const std::string clean = read_bytes(tables + "clean.csv", 1000);
  for (const char delimiter : {';', '\t', ' ', '|'}) {
    std::string text = "# ";
    text += clean;
    std::ranges::replace(text, ',', delimiter);
    EXPECT_EQ(table_bodies(text), table_bodies(clean));
  }
  EXPECT_EQ(table_bodies(clean.substr(clean.find('\n'))), table_bodies(clean));
  EXPECT_EQ(
      table_bodies(std::string(clean).insert(clean.find('\n'), "\n,m,m,m,m/s,m/s,m/s,,,,1/s")),
      table_bodies(clean));
  EXPECT_EQ(table_bodies(clean + clean).size(), 8U);
}

TEST(Table, NamesWhatItCannotBeSureOf) {
  const std::vector<std::pair<std::string, std::string>> cases{
      {"species,x,y,z\nsphere,1,5,2,3", "line 2: this row has 5 cells and the header 4"},
      {"species,x,y,z\nsphere,\"1,234\",2,3", "line 2: \"1,234\" is ambiguous"},
      {"species;x;y;z\nsphere;1,5;2;3\nsphere;1.234;2;3", "line 3: \"1.234\" is ambiguous"},
      {"species,x,y,z\n\nsphere,1,nan,3", "line 3: column y: \"nan\" is not a finite number"},
      {"species,x,y,z\nsphere,1,2", "column z: is empty"},
      {"species,x,y,z\nspere,1,2,3", "did you mean \"sphere\"?"},
      {"species,x,y,z\nrotor,1,2,3", "needs the columns ax, ay and az"},
      {"species,x,y,z,vx,vy\nsphere,1,2,3,4,5", "the column \"vz\" is missing"},
      {"species,x,y,z,X\nsphere,1,2,3,4", "is there twice"},
      {"species,x,y,z\n", "no bodies"},
      {"1,2,3\n", "found no header"}};
  for (const auto& entry : cases) {
    EXPECT_THAT(refusal([&] { table_bodies(entry.first); }), HasSubstr(entry.second));
  }
}

}  // namespace
}  // namespace rotorgas
