// A Config as TOML again. One list of its tables serves the text that a run stores, the comparison
// of two configs, and the identity of an ensemble's point.

#include <fmt/core.h>

#include <algorithm>
#include <map>

#include "config/stages.hpp"
#include "input/text.hpp"

namespace rotorgas {
namespace {

void write_gas(ResolvedTables& tables, const Config& config) {
  write_species(tables, config);
  write_box(tables, config);
  write_impact(tables, config);
  write_walls(tables, config);
  write_thermostat(tables, config);
}

ResolvedTables resolved_tables(const Config& config) {
  ResolvedTables tables;
  const auto write = [&](const char* name, const Keys<Config>& keys) {
    keys.write(tables.emplace_back(ResolvedTable{name}), config, config);
  };
  write("", top_keys());
  write_gas(tables, config);
  write("initial", initial_keys());
  write("run", run_keys());
  write("output", output_keys());
  write("observe", observe_keys());
  write_stages(tables, config);
  write_listed_bodies(tables, config);
  return tables;
}

std::string dotted_prefix(const ResolvedTable& table) {
  const std::string prefix = table.name.empty() ? "" : table.name + '.';
  return table.item ? fmt::format("{}{}.", prefix, *table.item) : prefix;
}

std::string heading_of(const ResolvedTable& table) {
  return table.item ? fmt::format("[[{}]]\n", table.name) : fmt::format("[{}]\n", table.name);
}

std::string tables_text(const ResolvedTables& tables) {
  std::string text;
  for (const ResolvedTable& table : tables) {
    const std::vector<std::string> lines = table.lines();
    if (lines.empty()) continue;
    if (!table.name.empty()) text += '\n' + heading_of(table);
    if (!table.comment.empty()) text += fmt::format("# {}\n", table.comment);
    for (const std::string& line : lines) text += line + '\n';
  }
  return text;
}

}  // namespace

void ResolvedTable::add(ResolvedKey key, const std::string& successor) {
  keys.insert(std::ranges::find(keys, successor, &ResolvedKey::key), std::move(key));
}

std::vector<std::string> ResolvedTable::lines() const {
  std::vector<std::string> all;
  for (const ResolvedKey& entry : keys) {
    if (entry.value) all.push_back(entry.key + " = " + *entry.value);
  }
  return all;
}

std::vector<ResolvedKey> dotted_keys(const Config& config) {
  std::vector<ResolvedKey> keys;
  for (ResolvedTable& table : resolved_tables(config)) {
    const std::string prefix = dotted_prefix(table);
    for (ResolvedKey& entry : table.keys) {
      keys.push_back({prefix + entry.key, std::move(entry.value), entry.role});
    }
  }
  return keys;
}

std::string resolved_text(const Config& config) { return tables_text(resolved_tables(config)); }

std::string annotated_text(const Config& config) {
  if (!config.initial.from) return resolved_text(config);
  const std::string file = excerpt(
      decoded_text((*config.initial.from / "").parent_path().filename().string(), "initial.from"));
  ResolvedTables tables = resolved_tables(config);
  for (ResolvedTable& table : tables) {
    if (table.name == "initial") break;  // the gas comes before it
    for (ResolvedKey& entry : table.keys) {
      if (!entry.value || table.name.empty()) continue;
      const auto source = source_of(config, dotted_prefix(table) + entry.key);
      *entry.value += !source                     ? "  # default"
                      : source == KeySource::file ? "  # from " + file
                      : source == KeySource::both ? "  # from the config and " + file
                                                  : "  # from the config";
    }
  }
  return tables_text(tables);
}

std::string gas_text(const Physics& physics) {
  ResolvedTables tables;
  write_gas(tables, {physics});
  std::string text;
  for (const ResolvedTable& table : tables) {
    text += heading_of(table);
    for (const ResolvedKey& entry : table.keys) {
      if (entry.value) text += entry.key + '=' + *entry.value + '\n';
    }
  }
  return text;
}

std::string physics_text(const Config& config) {
  std::string text;
  for (const ResolvedKey& entry : dotted_keys(config)) {
    if (!entry.value || entry.role != Role::physics || entry.key == "stream") continue;
    text += entry.key + '=' + *entry.value + '\n';
  }
  return text;
}

std::vector<Difference> differences(const Config& first, const Config& second) {
  const std::string unset = "not set";
  std::vector<Difference> found;
  std::map<std::string, std::size_t> index;
  const auto difference_of = [&](const ResolvedKey& entry) -> Difference& {
    const auto [known, fresh] = index.emplace(entry.key, found.size());
    if (fresh) found.push_back({entry.key, unset, unset, entry.role});
    return found[known->second];
  };
  for (const ResolvedKey& entry : dotted_keys(first)) {
    if (entry.value) difference_of(entry).first = *entry.value;
  }
  for (const ResolvedKey& entry : dotted_keys(second)) {
    if (entry.value) difference_of(entry).second = *entry.value;
  }
  std::erase_if(found, [](const Difference& one) { return one.first == one.second; });
  for (Difference& one : found) {
    if (one.key == "box.size") one.key += " (or box.packing_fraction)";
  }
  return found;
}

}  // namespace rotorgas
