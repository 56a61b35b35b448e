#include "observe/register.hpp"

#include <algorithm>
#include <stdexcept>
#include <utility>

#include "arrays/stored_name.hpp"
#include "observe/estimate.hpp"
#include "observe/staged.hpp"

namespace rotorgas {

#define ROTORGAS_OBSERVABLE(name) ObservableKind observe_##name();
#include "observe/register.def"
#undef ROTORGAS_OBSERVABLE

namespace {

std::vector<ObservableKind> gather_kinds() {
  std::vector<ObservableKind> kinds;
#define ROTORGAS_OBSERVABLE(file) kinds.emplace_back(observe_##file()).name = #file;
#include "observe/register.def"
#undef ROTORGAS_OBSERVABLE
  std::vector<std::string> patterns;
  for (const ObservableKind& kind : kinds) {
    for (const Output& output : kind.outputs) patterns.push_back(output.pattern);
  }
  if (const std::string pattern = colliding_pattern(patterns); !pattern.empty()) {
    throw std::logic_error(pattern + " could be a species' folder: give it a group of its own");
  }
  return kinds;
}

std::vector<ObserveKey> gather_keys() {
  std::vector<ObserveKey> keys;
  for (const ObservableKind& kind : observable_kinds()) {
    if (kind.key) keys.push_back(*kind.key);
    keys.insert(keys.end(), kind.options.begin(), kind.options.end());
  }
  std::ranges::stable_sort(keys, {}, &ObserveKey::name);
  const auto same = [](const ObserveKey& a, const ObserveKey& b) { return a.name == b.name; };
  keys.erase(std::unique(keys.begin(), keys.end(), same), keys.end());
  return keys;
}

/// Takes the first part off `path`.
std::string_view take_part(std::string_view& path) {
  const std::string_view part = path.substr(0, path.find('/'));
  path.remove_prefix(std::min(path.size(), part.size() + 1));
  return part;
}

}  // namespace

const std::vector<ObservableKind>& observable_kinds() {
  static const std::vector<ObservableKind> kinds = gather_kinds();
  return kinds;
}

const std::vector<ObserveKey>& declared_observe_keys() {
  static const std::vector<ObserveKey> keys = gather_keys();
  return keys;
}

const std::vector<const TableKind*>& declared_tables() {
  static const std::vector<const TableKind*> tables = [] {
    std::vector all{&events_table, &stage_table};
    for (const ObservableKind& kind : observable_kinds()) {
      all.insert(all.end(), kind.tables.begin(), kind.tables.end());
    }
    return all;
  }();
  return tables;
}

std::vector<std::string_view> split_path(std::string_view path) {
  std::vector<std::string_view> parts;
  while (!path.empty()) parts.push_back(take_part(path));
  return parts;
}

bool matches(std::string_view pattern, std::string_view path) {
  if (!pattern.empty() && !path.empty() && pattern[0] != path[0]) return false;
  while (!pattern.empty() && !path.empty()) {
    const std::string_view wanted = take_part(pattern);
    const std::string_view part = take_part(path);
    if (wanted != part && wanted != "*" && wanted != species_part) return false;
  }
  return pattern.empty() && path.empty();
}

const Output* find_output(std::string_view path) {
  static const Output times{sample_times_path, Combine::copy};
  path.remove_prefix(stage_group_of(path).size());
  if (path == times.pattern) return &times;
  for (const ObservableKind& kind : observable_kinds()) {
    for (const Output& output : kind.outputs) {
      if (matches(output.pattern, path)) return &output;
    }
  }
  return nullptr;
}

const Output& declared_output(std::string_view path) {
  const Output* output = find_output(path);
  if (output == nullptr && path.ends_with(error_suffix)) {
    output = find_output(path.substr(0, path.size() - error_suffix.size()));
  }
  if (output == nullptr) throw std::logic_error("no observable declares " + std::string(path));
  return *output;
}

const Quantity& find_quantity(std::string_view path) {
  path.remove_prefix(stage_group_of(path).size());
  for (const ObservableKind& kind : observable_kinds()) {
    for (const Quantity& quantity : kind.quantities) {
      if (matches(quantity.pattern, path)) return quantity;
    }
  }
  static const Quantity plain;
  return plain;
}

std::string colliding_pattern(const std::vector<std::string>& patterns) {
  for (const std::string_view with_species : patterns) {
    const std::size_t place = with_species.find(species_part);
    if (place == std::string_view::npos) continue;
    for (const std::string& pattern : patterns) {
      if (!pattern.starts_with(with_species.substr(0, place))) continue;
      std::string_view rest = std::string_view(pattern).substr(place);
      const std::string_view part = take_part(rest);
      // No species may be called so in a gas that has these.
      if (pattern == "series/potential_energy" || pattern == packing_path) continue;
      if (part != species_part && std::ranges::count(reserved_names, part) == 0) return pattern;
    }
  }
  return {};
}

ObserveCost observe_cost(const Config& config) {
  ObserveCost all;
  for (const ObservableKind& kind : observable_kinds()) {
    if (kind.cost == nullptr || !kind.is_on(config.observe)) continue;
    const ObserveCost one = kind.cost(config);
    all.seconds_per_sample += one.seconds_per_sample;
    all.memory_per_body += one.memory_per_body;
    all.disk_per_body += one.disk_per_body;
    all.disk_per_sample += one.disk_per_sample;
    all.disk_per_event += one.disk_per_event;
    all.seconds_per_event += one.seconds_per_event;
    all.bytes_of_sums += one.bytes_of_sums;
    all.seconds_at_end += one.seconds_at_end;
  }
  return all;
}

Notes observable_notes(const Config& config, const Estimates& estimates) {
  Notes notes;
  for (const ObservableKind& kind : observable_kinds()) {
    if (kind.note == nullptr || !kind.is_on(config.observe)) continue;
    std::string note = kind.note(config, estimates);
    if (!note.empty()) notes.emplace(kind.name, std::move(note));
  }
  if (config.initial.planar) notes["theory"] = planar_note;
  return notes;
}

}  // namespace rotorgas
