// What a stage changes, in words. A stored config has each stage's whole gas rather than the keys
// that the user set, so two gases are compared key by key.

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <map>

#include "config/stages.hpp"
#include "model/boundary.hpp"
#include "report/page_data.hpp"

namespace rotorgas {
namespace {

/// The keys that a stage can set and that are not at their defaults, by table. Each wall has one.
using GasTables = std::map<std::string, std::map<std::string, std::string>>;

GasTables tables_of(const Physics& physics) {
  const Config config{physics};
  ResolvedTables tables;
  for (const auto write : {write_box, write_impact, write_walls, write_thermostat})
    write(tables, config);
  GasTables all;
  for (const ResolvedTable& table : tables) {
    std::map<std::string, std::string> keys;
    for (const auto& [key, value, role] : table.keys) {
      if (table.name == "box" && std::ranges::count(changing_box_keys, key) == 0) continue;
      if (table.name == "thermostat" && key.ends_with("rate") && physics.thermostat->automatic_rate)
        continue;
      if (value && *value != R"("none")" && !(table.item && key == "species")) keys[key] = *value;
    }
    if (table.name == "walls") {
      for (const Boundary& wall : boundaries(physics)) all["walls." + wall.name] = keys;
    } else if (table.item) {
      const auto [a, b] = physics.pair_laws.at(*table.item).species;
      all[fmt::format("pair({}, {})", physics.species[a].name, physics.species[b].name)] = keys;
    } else {
      all[table.name] = keys;
    }
  }
  return all;
}

std::vector<std::string> changed_keys(const Physics& before, const Physics& after) {
  GasTables earlier = tables_of(before);
  const GasTables later = tables_of(after);
  std::vector<std::string> changes;
  for (const auto& [name, keys] : later) {
    for (const auto& [key, value] : keys) {
      if (earlier[name][key] != value)
        changes.push_back(fmt::format("{}.{} = {}", name, key, value));
    }
    for (const auto& [key, value] : earlier[name]) {
      if (!keys.contains(key)) changes.push_back(fmt::format("no {}.{}", name, key));
    }
  }
  for (const auto& table : earlier) {
    if (!later.contains(table.first)) changes.push_back("no " + table.first);
  }
  return changes;
}

/// Says once what every wall does.
void join_walls(const Physics& physics, std::vector<std::string>& changes) {
  const auto walls = boundaries(physics);
  if (walls.empty()) return;
  const std::string first = "walls." + walls.front().name + '.';
  for (const std::string& change : std::vector(changes)) {
    const std::size_t at = change.find(first);
    if (at == std::string::npos) continue;
    const auto said_of = [&](const std::string& face) {
      return std::string(change).replace(at, first.size(), "walls." + face);
    };
    const auto shares = [&](const Boundary& wall) {
      return std::ranges::count(changes, said_of(wall.name + '.')) > 0;
    };
    if (!std::ranges::all_of(walls, shares)) continue;
    std::ranges::replace(changes, change, said_of(""));
    for (const Boundary& wall : walls) std::erase(changes, said_of(wall.name + '.'));
  }
}

}  // namespace

std::string stage_change(const Config& config, std::size_t number) {
  const Stage& stage = config.stages.at(number);
  std::vector<std::string> changes;
  if (number > 0) changes = changed_keys(config.stages[number - 1].physics, stage.physics);
  join_walls(stage.physics, changes);
  if (stage.temperature)
    changes.insert(changes.begin(), fmt::format("scaled to kT = {:g}", *stage.temperature));
  if (const auto& compression = stage.physics.box.compression) {
    const std::string goal =
        compression->packing_fraction
            ? fmt::format("to packing {:g}", *compression->packing_fraction)
            : fmt::format("to a jam, Z = {:g},", compression->compressibility.value_or(0));
    changes.insert(changes.begin(), fmt::format("{} at rate {:g}", goal, compression->rate));
  }
  return fmt::format("{}", fmt::join(changes, "; "));
}

}  // namespace rotorgas
