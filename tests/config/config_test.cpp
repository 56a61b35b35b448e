#include <gmock/gmock.h>

#include <filesystem>

#include "config/role.hpp"
#include "config/sample.hpp"
#include "rotorgas/model/errors.hpp"
#include "rotorgas/start/start.hpp"

namespace rotorgas {
namespace {

using testing::AllOf;
using testing::ElementsAre;
using testing::HasSubstr;

const std::string every_law = R"([impact]
law = "rough"
restitution = 0.9
friction = 0.25
contact_duration = 1e-4
[[impact.pair]]
species = ["sphere", "rotor"]
law = "sticky"
stickiness = 0.1
[[impact.pair]]
species = ["rotor", "rotor"]
friction = "none"
[walls]
restitution = 0.5
[walls.x_low]
temperature = 2
law = "rough"
[walls.z_high]
law = "rough"
tangential_restitution = -0.5
[thermostat]
rate = 0.3
)";

TEST(Config, FillsInTheDefaults) {
  const Config config = sample_with({});
  const Species& rotor = config.physics.species[0];
  EXPECT_THAT(rotor.sites(),
              ElementsAre(Site{{0, 0, 0.5}, 0.5, 0.5}, Site{{0, 0, -0.5}, 0.5, 0.5}));
  EXPECT_TRUE(rotor.shape->design.solid);
  EXPECT_EQ(config.physics.law, Law{});
  EXPECT_TRUE(config.physics.has_wall(0));
  EXPECT_FALSE(sample_with({}, "[thermostat]\n").physics.thermostat);
  EXPECT_EQ(config.snapshot_interval, 0.1);
  EXPECT_TRUE(config.warnings.empty());
}

TEST(Config, PairsAndFacesInheritFromTheTableAbove) {
  const Physics physics = sample_with({}, every_law).physics;
  EXPECT_EQ(physics.law_between(1, 1), (Law{LawKind::rough, 0.9, 0, 1, 0.25}));
  EXPECT_EQ(physics.law_between(0, 0), (Law{LawKind::rough, 0.9}));
  EXPECT_EQ(physics.law_between(0, 1), (Law{LawKind::sticky, 0.9, 0.1}));
  EXPECT_EQ(physics.walls[0].temperature, 2);
  EXPECT_EQ(physics.walls[1].law, (Law{LawKind::smooth, 0.5}));
  EXPECT_EQ(physics.walls[5].law, (Law{LawKind::rough, 0.5, 0, -0.5}));
}

TEST(Config, ASpeciesMaySetItsOwnTemperatures) {
  const InitialConfig start =
      sample_with({"initial.temperature=2", "species.sphere.temperature=3"}).initial;
  EXPECT_THAT(start.temperature, ElementsAre(2, 3));
  EXPECT_THAT(start.rotational_temperature, ElementsAre(2, 3));
}

TEST(Config, OverridesReachEveryKindOfKey) {
  const Config config =
      sample_with({"box.packing_fraction=0.1", "box.boundary=[periodic,wall,wall]",
                   "species.\"a.b\"={shape='sphere',count=1e1}", "impact.pair[0].restitution=.5",
                   "seed = 9223372036854775807"},
                  "[[impact.pair]]\nspecies = ['rotor', 'sphere']\n");
  EXPECT_NEAR(config.physics.packing_fraction(), 0.1, 1e-15);
  EXPECT_THAT(config.physics.box.periodic, ElementsAre(true, false, false));
  EXPECT_EQ(config.physics.species[0].name, "a.b");
  EXPECT_EQ(config.physics.body_count(), 60U);
  EXPECT_EQ(config.physics.law_between(1, 2).restitution, 0.5);
  EXPECT_EQ(config.physics.seed, 9223372036854775807U);
  EXPECT_EQ(sample_with({"impact.law=smooth"}, every_law).physics.law.kind, LawKind::smooth);
}

TEST(Config, ResolvedTextReadsBackExactly) {
  std::vector<Config> configs{sample_with(
      {"box.packing_fraction=0.123", "species.rotor.temperature=0.1",
       "species.'é\"<b>'.shape=sphere", "species.'é\"<b>'.count=1", "run.tiles=3", "stream=77"},
      every_law)};
  for (const auto& entry :
       std::filesystem::directory_iterator(ROTORGAS_SOURCE_DIR "/tests/cases/scenes")) {
    if (entry.path().extension() == ".toml") configs.push_back(load_config(entry.path()));
  }
  for (const Config& config : configs) {
    const Config again = parse_stored_config(resolved_text(config));
    EXPECT_EQ(resolved_text(again), resolved_text(config));
    EXPECT_EQ(initial_bodies(again), initial_bodies(config));
    EXPECT_EQ(again.physics.law_between(0, 0), config.physics.law_between(0, 0));
    EXPECT_EQ(again.physics.stream, config.physics.stream);
  }
}

TEST(Config, DifferencesNameTheKeyAndSayIfItIsPhysics) {
  for (const std::string setting :
       {"seed=1", "species.rotor.count=21", "species.rotor.end_mass=2", "impact.restitution=0.5",
        "impact.pair.1.stickiness=0.2", "walls.x_low.temperature=3", "thermostat.rate=1",
        "initial.temperature=2", "run.time=20", "observe.profiles=true", "run.tiles=2"}) {
    const Config first = sample_with({"box.packing_fraction=0.1"}, every_law);
    // The resolved text lists the pairs in order of species, so there the first is the second.
    const std::string typed =
        setting.starts_with("impact.pair") ? "impact.pair.0.stickiness=0.2" : setting;
    const auto found =
        differences(first, sample_with({"box.packing_fraction=0.1", typed}, every_law));
    ASSERT_FALSE(found.empty()) << setting;
    EXPECT_EQ(found[0].key, setting.substr(0, setting.find('=')));
    EXPECT_EQ(found[0].role == Role::physics,
              !setting.starts_with("run") && !setting.starts_with("observe"));
  }
}

TEST(Config, ReadsWhatPeopleWrite) {
  const std::string clean = resolved_text(
      sample_with({"box.boundary=periodic", "impact.restitution=0.5", "observe.impact_log=true"}));
  const std::string typed =
      "\xef\xbb\xbf# Gr\xf6\xdf"
      "e in \xb5m\r\n[run]\r\ntime\xc2\xa0= 10.\r\n[box]\r\nsize = [1e1, \"10\", +10]\r\n"
      "boundary = Periodic # everywhere\r\n[species.sphere]\r\nshape = “Sphere”\r\ncount = 3e1\r\n"
      "[species.rotor]\rshape = 'ROTOR'\rcount = 20.0\r[impact]\nrestitution = .5\n"
      "[observe]\nimpact_log = True";
  EXPECT_EQ(resolved_text(parse_config(typed)), clean);
  const Config named = sample_with({}, "[species.Kügel¡Zq_41]\nshape = 'sphere'\ncount = 1");
  EXPECT_EQ(named.physics.species[0].name, "Kügel¡Zq_41");
  std::string wide = "\xff\xfe";
  for (const char letter : clean) wide += {letter, '\0'};
  EXPECT_EQ(resolved_text(parse_config(wide)), clean);
}

TEST(Config, ReportsEveryFaultAtOnce) {
  const std::string more =
      "mas = 2\ncount = 4\n[impact]\nrestitution = 1,5\nlaw = \"rugh\"\n"
      "[ouput]\n[initial]\ntemperature = nan\n";
  EXPECT_THAT(
      refusal([&] { sample_with({"run.tiles=2.5"}, more); }),
      AllOf(HasSubstr("7 problems"), HasSubstr("<overrides>: run.tiles: must be a whole number"),
            HasSubstr("line 11: species.sphere.mas: unknown key; did you mean \"mass\"?"),
            HasSubstr("line 12: cannot read \"count = 4\""),
            HasSubstr("line 14: impact.restitution: must be a number with a decimal point"),
            HasSubstr("line 15: impact.law: \"rugh\" is not known; did you mean \"rough\"?"),
            HasSubstr("line 16: ouput: unknown key; did you mean \"output\"?"),
            HasSubstr("line 18: initial.temperature: must be a finite number")));
}

TEST(Config, RefusesWhatCannotRun) {
  const std::vector<std::pair<std::vector<std::string>, std::string>> cases{
      {{"species.rotor.ends=point", "impact.law=rough"}, "species.rotor.ends: point ends cannot"},
      {{"species.rotor.ends=point", "walls.y_low.law=sticky"}, "point ends cannot"},
      {{"box.boundary=periodic", "box.size=[2,30,30]"}, "could touch its own image"},
      {{"box.size=[1,30,30]"}, "no room between the walls"},
      {{"box.size=[1.3,1.3,1.3]"}, "no room between the walls"},
      {{"box.size=3"}, "cannot be placed at a packing fraction"},
      {{"box.size=1e12"}, "diameters wide"},
      {{"box.size=5", "box.packing_fraction=0.1"}, "not both"},
      {{"walls.law=sticky", "walls.temperature=1"}, "a thermal wall cannot be sticky"},
      {{"impact.friction=0.3"}, "has no effect without law = \"rough\""},
      {{"impact.pair={species=['rotor','sfere']}"}, "did you mean \"sphere\"?"},
      {{"species.sphere.end_radius=1"}, "is for rotors"},
      {{"species.sphere.radius=-1"}, "must be more than 0"},
      {{"species.sphere.count=1e12"}, "limit of 1000000000"},
      {{"species.sphere.count=0", "species.rotor.count=0"}, "there are no bodies"},
      {{"run.equilibration=10"}, "less than run.time"},
      {{"run.time=1e30"}, "impacts, and the limit is"},
      {{"run.time.x=1"}, "nothing inside it"},
      {{"run.seed=1"}, "above the first table"},
      {{"output.snapshot_interval=1e-9"}, "frames, and the limit is"},
      {{"initial.from=absent.csv"}, "cannot read absent.csv"},
      {{"time"}, "expected KEY=VALUE"}};
  for (const auto& entry : cases) {
    EXPECT_THAT(refusal([&] { sample_with(entry.first); }), HasSubstr(entry.second));
  }
  std::string deep;
  for (int k = 0; k < 100000; ++k) deep += "a.";
  EXPECT_THAT(refusal([&] { parse_config(deep + "a = 1"); }), HasSubstr("more dots than any key"));
  EXPECT_THAT(refusal([] { parse_config(""); }),
              AllOf(HasSubstr("run.time"), HasSubstr("box.size")));
  EXPECT_THAT(refusal([] { parse_config("[box]\nsize = [1, 2\n[run]\ntime = 1"); }),
              HasSubstr("line 2"));
}

TEST(Config, NamesBodiesThatOverlapOrLieInAWall) {
  const std::string text = R"(run.time = 1
box = {size = 5, boundary = ["periodic", "wall", "wall"]}
species.ball.shape = "sphere"
[[body]]
position = [0.2, 2, 2]
[[body]]
position = [4.7, 2, 2]
[[body]]
position = [2, 2, 4.6]
)";
  EXPECT_THAT(refusal([&] { parse_config(text); }),
              AllOf(HasSubstr("line 6: body 2 (ball): overlaps body 1 (ball) of line 4 by 0.5"),
                    HasSubstr("line 8: body 3 (ball): reaches 0.1 into the wall z_high")));
  EXPECT_THAT(refusal([&] {
                parse_config(text, "", {"body.1.position.0=6e21", "body.2.position.2=6e21"});
              }),
              AllOf(HasSubstr("body 2 (ball): is so far outside the box"),
                    HasSubstr("body 3 (ball): reaches 6e+21 into the wall z_high")));
  const Config config =
      parse_config(text, "", {"body.1.position=[-6.5,2,2]", "body.2.position.2=4.5"});
  EXPECT_EQ(config.initial.bodies[1].position.x, 3.5);
  EXPECT_EQ(config.initial.bodies[1].image[0], -2);
}

}  // namespace
}  // namespace rotorgas
