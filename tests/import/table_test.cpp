#include <gmock/gmock.h>

#include <algorithm>

#include "config/sample.hpp"
#include "import/start_file.hpp"
#include "input/text.hpp"
#include "rotorgas/start/start.hpp"

namespace rotorgas {
namespace {

using testing::HasSubstr;

const std::string tables = ROTORGAS_SOURCE_DIR "/tests/cases/tables/";

std::vector<Body> table_bodies(const std::string& text) {
  const Physics physics = sample_with({}).physics;
  StatedGas stated;
  for (const Species& kind : physics.species)
    stated.species.push_back({kind, true, true, true, true});
  const auto file = open_start_bytes(text, "bodies.csv", stated);
  file->species(stated);
  const std::vector<GivenBody> given = file->bodies(physics, false).bodies;
  return {given.begin(), given.end()};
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
  EXPECT_EQ(table_bodies(std::string(clean).insert(
                clean.find('\n'), "\n,[m],metres,m,m/s,m s-1,m/sec,-,-,-,rad/s,1/s,s^-1")),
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
      {"species,x,y,z,charge\nsphere,1,2,3,0\nsphere,4,5,6,-1", "line 3: the column \"charge\""},
      {"species,x,y,z,px,py,pz\nsphere,1,2,3,4,5,6", "the column \"px\" holds momenta"},
      {"species,x (m),y (m),z (mm)\nsphere,1,2,3", "\"y (m)\" and \"z (mm)\" disagree"},
      {"species,x,y,z\n,m,m,cm\nsphere,1,2,3", "line 2: the units of the columns"},
      {"x [mm],y,z,vx [m s^-1],vy,vz,species\n1,2,3,4,5,6,sphere", "\"vx (m s^-1)\" disagree"},
      {"species,x,y,z,vx (m/s),vy,vz,wx (1/ms),wy,wz", "\"wx (1/ms)\" disagree"},
      {"species,x (m),y,z,vx,vy,vz\n#,,,,km/s", "\"vx (km/s)\" disagree"},
      {"species,x (m),y,z,vx (mph),vy,vz", "\"vx (mph)\" disagree"},
      {"species,x,y,z,wx (rpm),wy (rpm),wz (rpm)", "must be in radians"},
      {"species,x,y,z\n", "no bodies"},
      {"1,2,3\n", "found no header"}};
  for (const auto& entry : cases) {
    EXPECT_THAT(refusal([&] { table_bodies(entry.first); }), HasSubstr(entry.second));
  }
}

}  // namespace
}  // namespace rotorgas
