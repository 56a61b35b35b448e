// A Config as TOML again. One list of its tables serves the text that a run stores, the comparison
// of two configs, and the identity of an ensemble's point.

#include <fmt/format.h>

#include <algorithm>
#include <functional>
#include <map>

#include "setup/reading.hpp"
#include "setup/text.hpp"

namespace rotorgas {
namespace {

/// The shortest text that reads back as the same double, and as a float in TOML.
std::string real_text(double value) {
  std::string text = fmt::format("{}", value + 0.0);
  return text.find_first_of(".e") == std::string::npos ? text + ".0" : text;
}

std::string vector_text(Vec3 v) {
  return fmt::format("[{}, {}, {}]", real_text(v.x), real_text(v.y), real_text(v.z));
}

std::string ends_text(std::array<double, 2> values) {
  if (values[0] == values[1]) return real_text(values[0]);
  return fmt::format("[{}, {}]", real_text(values[0]), real_text(values[1]));
}

struct ResolvedKey {
  std::string key;
  std::string value;
  bool physical;
};

struct ResolvedTable {
  std::string name;
  std::optional<std::size_t> item;  ///< its number in a [[list]]
  bool physical = true;
  std::vector<ResolvedKey> keys;

  void add(std::string key, std::string value) {
    keys.push_back({std::move(key), std::move(value), physical});
  }
  void add(std::string key, std::optional<double> value) {
    if (value) add(std::move(key), real_text(*value));
  }
};

using ResolvedTables = std::vector<ResolvedTable>;

void add_law(ResolvedTable& table, const Law& law) {
  constexpr std::array names{"smooth", "sticky", "rough"};
  table.add("law", in_quotes(names[static_cast<std::size_t>(law.kind)]));
  table.add("restitution", law.restitution);
  if (law.kind == LawKind::sticky) table.add("stickiness", law.stickiness);
  if (law.kind != LawKind::rough) return;
  table.add("tangential_restitution", law.tangential_restitution);
  table.add("friction", law.friction ? real_text(*law.friction) : in_quotes("none"));
}

bool is_uniform(const std::vector<double>& values) {
  return std::ranges::adjacent_find(values, std::not_equal_to{}) == values.end();
}

void add_species(ResolvedTables& tables, const Config& config) {
  const InitialConfig& start = config.initial;
  for (std::size_t s = 0; s < config.physics.species.size(); ++s) {
    const Species& kind = config.physics.species[s];
    ResolvedTable& table = tables.emplace_back(ResolvedTable{"species." + key_text(kind.name)});
    table.add("shape", in_quotes(kind.shape == Shape::rotor ? "rotor" : "sphere"));
    table.add("count", fmt::to_string(kind.count));
    if (kind.shape == Shape::rotor) {
      table.add("end_radius", ends_text(kind.end_radius));
      table.add("end_mass", ends_text(kind.end_mass));
      table.add("bond_length", kind.bond_length);
      table.add("ends", in_quotes(kind.solid ? "solid" : "point"));
    } else {
      table.add("radius", kind.end_radius[0]);
      table.add("mass", kind.end_mass[0]);
    }
    if (!start.thermal()) continue;
    if (!is_uniform(start.temperature)) table.add("temperature", start.temperature[s]);
    if (!is_uniform(start.rotational_temperature)) {
      table.add("rotational_temperature", start.rotational_temperature[s]);
    }
  }
}

void add_laws(ResolvedTables& tables, const Physics& physics) {
  add_law(tables.emplace_back(ResolvedTable{"impact"}), physics.law);
  tables.back().add("contact_duration", physics.contact_duration);
  for (std::size_t k = 0; k < physics.pair_laws.size(); ++k) {
    const auto& [pair, law] = physics.pair_laws[k];
    ResolvedTable& table = tables.emplace_back(ResolvedTable{"impact.pair", k});
    table.add("species", fmt::format("[{}, {}]", in_quotes(physics.species[pair[0]].name),
                                     in_quotes(physics.species[pair[1]].name)));
    add_law(table, law);
  }
  std::vector<std::size_t> faces;
  for (std::size_t face = 0; face < face_names.size(); ++face) {
    if (physics.has_wall(face)) faces.push_back(face);
  }
  const bool alike = std::ranges::all_of(faces, [&](std::size_t face) {
    const Wall& first = physics.walls[faces[0]];
    return physics.walls[face].law == first.law &&
           physics.walls[face].temperature == first.temperature;
  });
  for (const std::size_t face : faces) {
    tables.push_back({alike ? "walls" : fmt::format("walls.{}", face_names[face])});
    add_law(tables.back(), physics.walls[face].law);
    tables.back().add("temperature", physics.walls[face].temperature);
    if (alike) break;
  }
  if (!physics.thermostat) return;
  tables.emplace_back(ResolvedTable{"thermostat"})
      .add("temperature", physics.thermostat->temperature);
  tables.back().add("rate", physics.thermostat->rate);
}

void add_initial(ResolvedTables& tables, const InitialConfig& start) {
  ResolvedTable& table = tables.emplace_back(ResolvedTable{"initial"});
  if (start.thermal()) {
    const auto add_common = [&](const char* key, const std::vector<double>& values) {
      if (!values.empty() && is_uniform(values)) table.add(key, values[0]);
    };
    add_common("temperature", start.temperature);
    add_common("rotational_temperature", start.rotational_temperature);
    table.add("velocities", in_quotes(start.equal_speeds ? "equal-speed" : "maxwell"));
  }
  if (start.redraw_velocities) table.add("redraw_velocities", "true");
  if (!start.from) return;
  // The bodies decide the trajectory, not the place of their file.
  table.keys.push_back(
      {"from", in_quotes(plain_text(start.from->string(), "initial.from")), false});
  table.add("from_digest", fmt::to_string(start.from_digest));
}

void add_schedule(ResolvedTables& tables, const Config& config) {
  ResolvedTable run{.name = "run", .physical = false};
  run.add("time", config.time);
  run.add("equilibration", config.equilibration);
  run.add("window", config.tuning.window);
  if (config.tuning.tiles) run.add("tiles", fmt::to_string(*config.tuning.tiles));
  ResolvedTable output{.name = "output", .physical = false};
  output.add("snapshot_interval", config.snapshot_interval);
  output.add("sample_interval", config.sample_interval);
  output.add("checkpoint_seconds", config.checkpoint_seconds);
  ResolvedTable observe{.name = "observe", .physical = false};
  observe.add("pair_distribution", fmt::to_string(config.observe.pair_distribution));
  observe.add("correlations", fmt::to_string(config.observe.correlations));
  observe.add("profiles", fmt::to_string(config.observe.profiles));
  observe.add("impact_log", fmt::to_string(config.observe.impact_log));
  tables.insert(tables.end(), {run, output, observe});
}

void add_listed_bodies(ResolvedTables& tables, const Config& config) {
  for (std::size_t i = 0; i < config.initial.bodies.size(); ++i) {
    const Body& body = config.initial.bodies[i];
    const Species& kind = config.physics.species[body.species];
    ResolvedTable& table = tables.emplace_back(ResolvedTable{"body", i});
    table.add("species", in_quotes(kind.name));
    table.add("position", vector_text(body.position));
    if (body.image != Body{}.image)
      table.add("image", fmt::format("[{}]", fmt::join(body.image, ", ")));
    table.add("velocity", vector_text(body.velocity));
    if (kind.shape == Shape::rotor) table.add("axis", vector_text(body.axis));
    table.add("angular_velocity", vector_text(body.angular_velocity));
  }
}

ResolvedTables resolved_tables(const Config& config) {
  const Physics& physics = config.physics;
  ResolvedTables tables(1);
  tables[0].add("seed", fmt::to_string(physics.seed));
  if (physics.stream != 0) tables[0].add("stream", fmt::to_string(physics.stream));
  add_species(tables, config);
  tables.emplace_back(ResolvedTable{"box"}).add("size", vector_text(physics.box.size));
  const auto boundary = [&](std::size_t k) {
    return physics.box.periodic[k] ? "periodic" : "wall";
  };
  tables.back().add("boundary",
                    fmt::format(R"(["{}", "{}", "{}"])", boundary(0), boundary(1), boundary(2)));
  add_laws(tables, physics);
  add_initial(tables, config.initial);
  add_schedule(tables, config);
  if (!config.initial.from) add_listed_bodies(tables, config);
  return tables;
}

/// Every key in order, by its dotted name.
std::vector<ResolvedKey> dotted_keys(const Config& config) {
  std::vector<ResolvedKey> keys;
  for (ResolvedTable& table : resolved_tables(config)) {
    std::string prefix = table.name.empty() ? "" : table.name + '.';
    if (table.item) prefix += fmt::format("{}.", *table.item);
    for (ResolvedKey& entry : table.keys) {
      keys.push_back({prefix + entry.key, std::move(entry.value), entry.physical});
    }
  }
  return keys;
}

}  // namespace

std::string resolved_text(const Config& config) {
  std::string text;
  for (const ResolvedTable& table : resolved_tables(config)) {
    if (table.keys.empty()) continue;
    if (table.item) {
      text += fmt::format("\n[[{}]]\n", table.name);
    } else if (!table.name.empty()) {
      text += fmt::format("\n[{}]\n", table.name);
    }
    if (table.name == "box") {
      text += fmt::format("# packing fraction {:.6g}\n", config.physics.packing_fraction());
    }
    for (const ResolvedKey& entry : table.keys) text += entry.key + " = " + entry.value + '\n';
  }
  return text;
}

std::string physics_text(const Config& config) {
  std::string text;
  for (const ResolvedKey& entry : dotted_keys(config)) {
    if (entry.physical && entry.key != "stream") text += entry.key + '=' + entry.value + '\n';
  }
  return text;
}

std::vector<Difference> differences(const Config& first, const Config& second) {
  const std::string unset = "not set";
  std::vector<Difference> found;
  std::map<std::string, std::size_t> index;
  for (ResolvedKey& entry : dotted_keys(first)) {
    index[entry.key] = found.size();
    found.push_back({entry.key, std::move(entry.value), unset, entry.physical});
  }
  for (ResolvedKey& entry : dotted_keys(second)) {
    if (const auto known = index.find(entry.key); known != index.end()) {
      found[known->second].second = std::move(entry.value);
    } else {
      found.push_back({entry.key, unset, std::move(entry.value), entry.physical});
    }
  }
  std::erase_if(found, [](const Difference& entry) { return entry.first == entry.second; });
  for (Difference& entry : found) {
    if (entry.key == "box.size") entry.key += " (or box.packing_fraction)";
  }
  return found;
}

}  // namespace rotorgas
