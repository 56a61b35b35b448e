// The tables [impact], [walls] and [thermostat].

#include <fmt/core.h>

#include <algorithm>
#include <set>

#include "setup/reading.hpp"
#include "setup/text.hpp"

namespace rotorgas {
namespace {

/// The keys of a law so far, as a table inherits them from the one above.
struct LawKeys {
  Law law{.stickiness = 0.3};
  bool kind_in_doubt = false;  ///< it was faulty, or may be laid over keys meant for another law
  std::optional<double> temperature;

  /// The law without the keys of other laws, so that equal laws compare equal.
  Law used() const {
    Law clean{.kind = law.kind, .restitution = law.restitution};
    if (law.kind == LawKind::sticky) clean.stickiness = law.stickiness;
    if (law.kind == LawKind::rough) {
      clean.tangential_restitution = law.tangential_restitution;
      clean.friction = law.friction;
    }
    return clean;
  }
};

LawKeys read_law_keys(const Section& table, LawKeys keys) {
  Law& law = keys.law;
  const auto kind = table.choice("law", {"smooth", "sticky", "rough"});
  if (kind) law.kind = static_cast<LawKind>(*kind);
  if (table.has("law")) keys.kind_in_doubt = !kind || table.on_top("law");
  law.restitution = table.number("restitution", {0, 1}).value_or(law.restitution);
  law.stickiness = table.number("stickiness", {0, 1}).value_or(law.stickiness);
  law.tangential_restitution =
      table.number("tangential_restitution", {-1, 1}).value_or(law.tangential_restitution);
  if (table.has("friction")) {
    law.friction = table.is_none("friction") ? std::nullopt : table.number("friction", {0, 1e6});
  }
  return keys;
}

/// A key that the law ignores is a mistake, unless a table below may inherit it.
void refuse_idle_keys(const Section& table, const LawKeys& keys,
                      const std::set<LawKind>& heirs = {}) {
  const auto check = [&](const char* key, LawKind user, const char* name) {
    if (!table.has(key) || keys.kind_in_doubt || keys.law.kind == user) return;
    if (heirs.contains(user) || table.is_none(key)) return;
    table.error(key, fmt::format("has no effect without law = \"{}\"", name));
  };
  if (keys.law.stickiness != 0) check("stickiness", LawKind::sticky, "sticky");
  check("tangential_restitution", LawKind::rough, "rough");
  check("friction", LawKind::rough, "rough");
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

void read_impact(const Section& top, Physics& physics) {
  const Section impact = top.section("impact", law_keys_and({"contact_duration", "pair"}));
  const LawKeys common = read_law_keys(impact, {});
  physics.law = common.used();
  physics.contact_duration = impact.number("contact_duration", duration_or_zero);
  std::set<LawKind> heirs;
  std::set<std::array<std::size_t, 2>> seen;
  for (const Node* node : impact.tables("pair")) {
    const Section table(node, "impact.pair", law_keys_and({"species"}), top.faults());
    const LawKeys keys = read_law_keys(table, common);
    refuse_idle_keys(table, keys);
    heirs.insert(keys.law.kind);
    const auto pair = read_pair(table, physics);
    if (!pair) continue;
    if (!seen.insert(*pair).second) table.error("species", "this pair already has a law");
    physics.pair_laws.push_back({*pair, keys.used()});
  }
  std::ranges::sort(physics.pair_laws, {}, &PairLaw::species);
  refuse_idle_keys(impact, common, heirs);
}

LawKeys read_wall_keys(const Section& table, const LawKeys& inherited) {
  LawKeys keys = read_law_keys(table, inherited);
  if (!table.has("temperature")) return keys;
  keys.temperature =
      table.is_none("temperature") ? std::nullopt : table.number("temperature", positive_quantity);
  if (keys.temperature && keys.law.kind != LawKind::sticky && !keys.used().elastic()) {
    table.warn("temperature",
               "a thermal wall redraws the contact velocity, so restitution and friction do not "
               "apply to it");
  }
  return keys;
}

void read_walls(const Section& top, Physics& physics) {
  std::vector<std::string> names(face_names.begin(), face_names.end());
  names.emplace_back("temperature");
  const Section walls = top.section("walls", law_keys_and(names));
  const LawKeys common = read_wall_keys(walls, {});
  std::set<LawKind> heirs;
  for (std::size_t face = 0; face < face_names.size(); ++face) {
    const Section table = walls.section(names[face], law_keys_and({"temperature"}));
    const LawKeys keys = read_wall_keys(table, common);
    refuse_idle_keys(table, keys);
    heirs.insert(keys.law.kind);
    if (!physics.has_wall(face)) {
      if (!table.empty() && !top.section("box", {}).on_top("boundary")) {
        table.error({}, fmt::format("there is no such wall: box.boundary makes {} periodic",
                                    "xyz"[face / 2]));
      }
      continue;
    }
    Wall& wall = physics.walls[face] = {keys.used(), keys.temperature};
    if (!wall.temperature) continue;
    if (wall.law.kind == LawKind::sticky) {
      (table.has("temperature") || table.has("law") ? table : walls)
          .error("temperature",
                 R"(a thermal wall cannot be sticky; use law = "smooth" or "rough")");
    }
    wall.law = {.kind = wall.law.grips() ? LawKind::rough : LawKind::smooth};
  }
  refuse_idle_keys(walls, common, heirs);
  const bool plain = common.used() == Law{} && !common.temperature;
  if (!plain && std::ranges::count(physics.box.periodic, true) == 3) {
    walls.warn({}, "has no effect, since every axis is periodic");
  }
}

}  // namespace

std::vector<std::string> law_keys_and(std::vector<std::string> keys) {
  keys.insert(keys.begin(),
              {"law", "restitution", "stickiness", "tangential_restitution", "friction"});
  return keys;
}

Law read_single_law(const Section& table) {
  const LawKeys keys = read_law_keys(table, {});
  refuse_idle_keys(table, keys);
  return keys.used();
}

void read_laws(const Section& top, Physics& physics) {
  read_impact(top, physics);
  read_walls(top, physics);
  const Section table = top.section("thermostat", {"temperature", "rate"});
  Thermostat bath;
  bath.temperature = table.number("temperature", positive_quantity).value_or(bath.temperature);
  bath.rate = table.number("rate", duration_or_zero).value_or(bath.rate);
  if (!table.empty() && bath.rate > 0) physics.thermostat = bath;
}

void check_laws(const Section& top, const Physics& physics) {
  for (std::size_t s = 0; s < physics.species.size(); ++s) {
    const Species& kind = physics.species[s];
    if (kind.solid || kind.count == 0 || physics.spin_freedom(s) < 3) continue;
    top.section("species", {})
        .section(kind.name, {})
        .error(
            "ends",
            "point ends cannot meet a rough or sticky law: they have no inertia about the axis, "
            "so friction would spin them infinitely fast. Use ends = \"solid\", or a smooth law");
  }
}

}  // namespace rotorgas
