// The table [impact] and the list [[impact.pair]], beside the keys of their laws.

#include <algorithm>
#include <set>

#include "config/keys/law_keys.hpp"
#include "config/reading.hpp"
#include "config/values.hpp"
#include "model/rules.hpp"

namespace rotorgas {
namespace {

const Keys<Config>& impact_keys() {
  static const Keys<Config> keys{
      {"contact_duration", &Physics::contact_duration, value::Number{duration_or_zero},
       Role::physics},
  };
  return keys;
}

std::optional<std::array<std::size_t, 2>> read_pair(const Section& table, const Physics& physics) {
  const std::string hint = R"(name two species, as in ["a", "b"])";
  table.require("species", hint);
  const Node* names = table.find("species");
  if (names == nullptr) return std::nullopt;
  if (names->kind != Node::Kind::list || names->children.size() != 2) {
    table.error("species", "must " + hint);
    return std::nullopt;
  }
  const auto index = [&](const Node& name) {
    const std::string text = name.kind == Node::Kind::text ? name.text : value_text(name);
    return species_named(text, physics, table, "species");
  };
  const auto a = index(names->children[0]);
  const auto b = index(names->children[1]);
  if (!a || !b) return std::nullopt;
  return std::array{std::min(*a, *b), std::max(*a, *b)};
}

std::string pair_text(const PairLaw& pair, const Config& config) {
  const std::vector<Species>& all = config.physics.species;
  return list_text({in_quotes(all[pair.species[0]].name), in_quotes(all[pair.species[1]].name)});
}

const Keys<PairLaw>& pair_keys() {
  static const Keys<PairLaw> keys{
      {"species",
       nullptr,
       pair_text,
       Role::physics,
       {.always_written = true, .written_before = "law"}},
  };
  return keys;
}

}  // namespace

void read_impact(const Section& top, Config& config) {
  Physics& physics = config.physics;
  const Section impact = top.section("impact", law_keys().names(impact_keys().names({"pair"})));
  const InheritedLaw common = InheritedLaw{}.under(impact, config);
  physics.law = common.used(config);
  impact_keys().read(impact, config, config);
  std::vector<Law> heirs;
  std::set<std::array<std::size_t, 2>> seen;
  for (const Node* node : impact.tables("pair")) {
    const Section table(node, "impact.pair", law_keys().names(pair_keys().names()),
                        top.diagnostics());
    const InheritedLaw own = common.under(table, config);
    own.refuse_idle_keys(table, config);
    heirs.push_back(own.law);
    const auto pair = read_pair(table, physics);
    if (!pair) continue;
    if (!seen.insert(*pair).second) table.error("species", "this pair already has a law");
    physics.pair_laws.push_back({*pair, own.used(config)});
    pair_keys().read(table, physics.pair_laws.back(), config);
  }
  std::ranges::sort(physics.pair_laws, {}, &PairLaw::species);
  common.refuse_idle_keys(impact, config, heirs);
}

void write_impact(ResolvedTables& tables, const Config& config) {
  const Physics& physics = config.physics;
  tables.push_back({"impact"});
  law_keys().write(tables.back(), physics.law, config);
  impact_keys().write(tables.back(), config, config);
  for (std::size_t k = 0; k < physics.pair_laws.size(); ++k) {
    tables.push_back({"impact.pair", k});
    law_keys().write(tables.back(), physics.pair_laws[k].law, config);
    pair_keys().write(tables.back(), physics.pair_laws[k], config);
  }
}

void check_laws(const Section& top, const Physics& physics) {
  for (std::size_t s = 0; s < physics.species.size(); ++s) {
    if (!rules::points_meet_friction(physics, s)) continue;
    top.section("species", {})
        .section(physics.species[s].name, {})
        .error(
            "ends",
            "point ends cannot meet a rough or sticky law: they have no inertia about the axis, "
            "so friction would spin them infinitely fast. Use ends = \"solid\", or a smooth law");
  }
}

}  // namespace rotorgas
