#include <gmock/gmock.h>

#include <functional>

#include "config/sample.hpp"
#include "config/values.hpp"
#include "rotorgas/config/validate.hpp"

namespace rotorgas {
namespace {

struct TrialSite {
  Vec3 position;
  double mass = 1;
};

struct Trial {
  bool on = true;
  int unit = 0;
  std::vector<double> tensor;
  std::vector<TrialSite> sites;
};

/// What the table writes after it has read `text`.
std::vector<std::string> trial_lines(const std::string& text) {
  const Keys<TrialSite> site_keys{
      {"position", &TrialSite::position, value::Vector{any_component}, Role::physics},
      {"mass", &TrialSite::mass, value::Number{positive_quantity}, Role::physics}};
  const Keys<Trial> keys{
      {"on", &Trial::on, value::Flag{}, Role::averaging},
      {"unit", &Trial::unit, value::Choice<int>{{"own", 0}, {"free time", 1}}, Role::free},
      {"tensor", &Trial::tensor, value::Numbers{any_component, 2, 2}, Role::physics},
      {"sites",
       &Trial::sites,
       value::Tables<TrialSite>{site_keys},
       Role::physics,
       {.applies = [](const Trial& given, const Config&) { return given.on; },
        .otherwise = "needs on"}}};
  Diagnostics diagnostics("trial");
  const Node root = parse_document(text, diagnostics);
  Trial trial;
  keys.read({&root, "", keys.names(), diagnostics}, trial, {});
  diagnostics.raise();
  ResolvedTable table;
  keys.write(table, trial, {});
  return table.lines();
}

TEST(Keys, AreLeftOutAtTheirDefault) {
  EXPECT_THAT(trial_lines("on = true\nunit = 'own'\nsites = []"), testing::IsEmpty());
}

TEST(Keys, OfEveryTypeReadBackAsWritten) {
  for (const char* line : {"on = false", "unit = \"free time\"", "tensor = 0.1",
                           "tensor = [1.0, 2.0]", "tensor = [[1.0, 2.0], [3.0, 4.0]]",
                           "sites = [{position = [1.0, 0.0, 0.0]}, {mass = 2.0}]"}) {
    EXPECT_THAT(trial_lines(line), testing::ElementsAre(line));
  }
}

TEST(Keys, NameWhatIsWrong) {
  const std::vector<std::pair<std::string, std::string>> cases{
      {"sites = [{mas = 1}]", "sites.mas: unknown key; did you mean \"mass\"?"},
      {"sites = [{mass = 0}]", "sites.mass: must be more than 0"},
      {"tensor = [1, 2, 3]", "one value or a list of 2"},
      {"tensor = [[1, 2], [3]]", "2 rows of 2 numbers"},
      {"on = false\nsites = []", "line 2: sites: needs on"}};
  for (const auto& entry : cases) {
    EXPECT_THAT(refusal([&] { trial_lines(entry.first); }), testing::HasSubstr(entry.second));
  }
}

TEST(Keys, AChangeHasTheRoleOfItsKey) {
  const std::vector<std::pair<std::string, Role>> cases{
      {"seed=1", Role::physics},
      {"run.equilibration=1", Role::averaging},
      {"observe.impact_log=true", Role::averaging},
      {"output.sample_interval=3", Role::interval},
      {"run.tiles=2", Role::free}};
  for (const auto& [setting, role] : cases) {
    EXPECT_EQ(differences(sample_with({}), sample_with({setting})).at(0).role, role) << setting;
  }
}

TEST(Validate, RefusesAConfigBuiltInCode) {
  const std::vector<std::pair<std::function<void(Config&)>, std::string>> cases{
      {[](Config& c) { c.physics.law.restitution = -0.1; }, "impact.restitution"},
      {[](Config& c) {
         c.physics.walls[5].law = {LawKind::rough, 1, 0, 2};
       },
       "walls.z_high.tangential_restitution"},
      {[](Config& c) { c.physics.walls[0].temperature = -1; }, "walls.x_low.temperature"},
      {[](Config& c) {
         c.physics.thermostat = Thermostat{1, -1};
       },
       "thermostat.rate"},
      {[](Config& c) {
         c.physics.pair_laws.push_back({{0, 2}});
       },
       "names species 2"},
      {[](Config& c) { c.initial.temperature.clear(); }, "initial.temperature"},
      {[](Config& c) { c.initial.bodies.push_back({.species = 2}); }, "given body"},
      {[](Config& c) { c.time = -1; }, "run.time"},
      {[](Config& c) { c.sample_interval = 1e-12; }, "output.sample_interval"}};
  for (const auto& [change, cause] : cases) {
    Config config = sample_with({});
    change(config);
    EXPECT_THAT(refusal([&] { validate(config); }), testing::HasSubstr(cause));
  }
}

TEST(Validate, AcceptsWhatIsIgnoredOrOnlyCodeCanAskFor) {
  Config config = sample_with({"box.boundary=periodic"});
  config.physics.walls[0].law.restitution = 7;
  config.physics.law.stickiness = 7;
  config.physics.thermostat = Thermostat{0, 0};
  config.sample_interval = 0;
  config.checkpoint_seconds = 0;
  EXPECT_EQ(refusal([&] { validate(config); }), "accepted");
}

}  // namespace
}  // namespace rotorgas
