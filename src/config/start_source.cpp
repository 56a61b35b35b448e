#include "config/start_source.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <cmath>

#include "config/earlier_replicas.hpp"
#include "config/reading.hpp"
#include "import/names.hpp"
#include "input/text.hpp"
#include "model/drives/drive.hpp"
#include "model/shapes/kind.hpp"
#include "rotorgas/model/errors.hpp"
#include "storage/ensemble_paths.hpp"

namespace rotorgas {
namespace {

/// Whether the config asks for a plane or for space, by its dimensions or the length of a vector.
std::optional<bool> stated_flatness(const Node& root) {
  Diagnostics unheard("");
  const Section box = Section(&root, "", {}, unheard).section("box", {});
  if (const auto dimensions = box.integer("dimensions", 2, 3)) return dimensions == 2;
  for (const char* key : {"size", "boundary", "gravity"}) {
    const Node* const value = box.find(key);
    if (value != nullptr && value->kind == Node::Kind::list) return value->children.size() == 2;
  }
  return std::nullopt;
}

/// The file's gas at its frame, and which parts of it the file knows.
struct FoundGas {
  Physics physics;
  bool has_laws = false;
  bool has_size = false;
  bool has_boundary = false;
};

/// An export's own account of its box has every digit, but holds only while the file agrees.
FoundGas found_gas(const StartFile& file, bool flat) {
  const bool ours = file.own && file.own->box.flat() == flat;
  FoundGas found{ours ? advanced(*file.own, file.time) : Physics{}, ours, ours, ours};
  Box& box = found.physics.box;
  if (file.own && !ours) box = {file.own->box.size, file.own->box.periodic};
  if (file.own && flat) found.has_size = found.has_boundary = true;
  const auto take = [&](double& own, double value, double scale) {
    if (!ours || std::abs(own - value) > 4 * file.box.precision * scale) own = value;
  };
  if (const auto size = file.box.typed_size ? file.box.typed_size : file.box.size) {
    found.has_size = size->x > 0 && size->y > 0 && (flat || size->z > 0);
    for (std::size_t k = 0; k < 3; ++k) take(box.size[k], (*size)[k], (*size)[k]);
    if (file.box.shear_offset) take(box.shear_offset, *file.box.shear_offset, size->x);
  }
  if (file.box.periodic) {
    found.has_boundary = true;
    box.periodic = *file.box.periodic;
  }
  if (flat) found.physics.flatten();
  return found;
}

/// A species is held as it was in the file's own gas, whatever else the config changes about it.
void take_holds(const Physics& own, std::vector<PartSpecies>& found) {
  std::vector<Species> species;
  for (PartSpecies& one : found) {
    one.kind.fixed = false;
    one.kind.axle.reset();
    species.push_back(one.kind);
  }
  for (const Species& kind : own.species) {
    const auto s = find_own_species(kind.name, own.species, species);
    if (!s) continue;
    found[*s].kind.fixed = kind.fixed;
    found[*s].kind.axle = kind.axle;
  }
}

/// Numbers the pairs that have laws, and the species in a bath, by the species that go on, and
/// drops the others.
void set_species(Physics& physics, const std::vector<PartSpecies>& found) {
  std::vector<Species> species;
  species.reserve(found.size());
  for (const PartSpecies& one : found) species.push_back(one.kind);
  const auto index = [&](std::size_t own) {
    return find_own_species(physics.species[own].name, physics.species, species);
  };
  std::vector<PairLaw> pairs;
  for (const PairLaw& pair : physics.pair_laws) {
    const auto a = index(pair.species[0]);
    const auto b = index(pair.species[1]);
    if (a && b) pairs.push_back({{*a, *b}, pair.law});
  }
  if (physics.thermostat && !physics.thermostat->species.empty()) {
    std::vector<std::size_t> kicked;
    for (const std::size_t own : physics.thermostat->species) {
      if (const auto s = index(own)) kicked.push_back(*s);
    }
    physics.thermostat->species = kicked;
    if (kicked.empty()) physics.thermostat.reset();
  }
  physics.species = std::move(species);
  physics.pair_laws = std::move(pairs);
}

/// Takes out of a species' table the keys whose values are only defaults.
void keep_known(Node& table, const PartSpecies& found) {
  // In the order of ShapeKey::Gives.
  const std::array known{found.has_radii, found.has_masses, found.has_places, found.has_inertia};
  const std::array of_sphere{"radius", "mass", "position"};
  for (const ShapeKey& key : shape_kind(found.kind.shape->design.kind).keys) {
    const bool is_list = key.form == ShapeKey::Form::spheres;
    if (!(is_list ? found.has_shape : known[static_cast<std::size_t>(key.gives)]))
      table.erase(key.name);
    Node* const spheres = is_list ? table.find(key.name) : nullptr;
    for (std::size_t k = 0; spheres != nullptr && k < of_sphere.size(); ++k) {
      if (known[k]) continue;
      for (Node& sphere : spheres->children) sphere.erase(of_sphere[k]);
    }
  }
  table.erase("count");
  if (!found.has_shape) table.erase("shape");
  if (!found.has_inertia) table.erase("inertia");
}

Node gas_document(const FoundGas& found, const std::vector<PartSpecies>& species) {
  Diagnostics diagnostics("its gas");
  Node gas = parse_document(gas_text(found.physics), diagnostics);
  diagnostics.raise();
  for (const PartSpecies& one : species) keep_known(*gas.find("species")->find(one.kind.name), one);
  if (!found.has_size) gas.find("box")->erase("size");
  if (!found.has_boundary) gas.find("box")->erase("boundary");
  if (!found.has_laws) {
    gas.erase("impact");
    gas.erase("walls");
  }
  return gas;
}

bool names_friction(const Node& node) {
  const std::string word = lower_case(node.text);
  return (node.key == "law" && (word == "rough" || word == "sticky")) ||
         std::ranges::any_of(node.children, names_friction);
}

/// Points on a line cannot take friction, so a config that asks for it means solid ends.
void yield_to_friction(const Node& root, std::vector<PartSpecies>& found, const StatedGas& stated,
                       const Section& initial) {
  if (stated.flat || !names_friction(root)) return;
  const Node* const all = root.find("species");
  for (PartSpecies& one : found) {
    const Node* const table = all != nullptr ? all->find(one.kind.name) : nullptr;
    if (!one.has_inertia || one.kind.axial_inertia() > 0 ||
        (table != nullptr && table->find("ends") != nullptr)) {
      continue;
    }
    one.has_inertia = false;
    initial.warn("from", fmt::format("gives the species {} point ends, which cannot take friction, "
                                     "so they are made solid",
                                     excerpt(one.kind.name)));
  }
}

const PartSpecies* species_named_in(const std::vector<PartSpecies>& all, const std::string& name) {
  const auto found = std::ranges::find(all, name, [](auto& one) { return one.kind.name; });
  return found == all.end() ? nullptr : &*found;
}

/// A table that the file has no bodies for, beside a species that the config lacks, is a slip.
void report_strays(const Section& tables, const StatedGas& stated,
                   const std::vector<PartSpecies>& found) {
  std::vector<std::string> fresh;
  // Held bodies are often all that a file has, or all that it lacks.
  for (const PartSpecies& one : found) {
    if (species_named_in(stated.species, one.kind.name) == nullptr && !one.kind.held())
      fresh.push_back(one.kind.name);
  }
  // One of those that has no count is more likely meant than a gas that has.
  const auto is_bare = [&](const PartSpecies& one) {
    return one.kind.held() && !tables.section(one.kind.name, {}).has("count") &&
           species_named_in(found, one.kind.name) == nullptr;
  };
  const bool has_bare = std::ranges::any_of(stated.species, is_bare);
  for (const PartSpecies& one : stated.species) {
    const std::string& name = one.kind.name;
    const bool empty = tables.section(name, {}).has("count") && one.kind.count == 0;
    if (fresh.empty() || empty || (has_bare ? !is_bare(one) : one.kind.held()) ||
        species_named_in(found, name) != nullptr) {
      continue;
    }
    tables.error(name,
                 "has no bodies in initial.from, which has a species that the config lacks; " +
                     suggestion(name, fresh));
  }
}

/// Whoever gives a species its shape knows of its defaults, but not whoever leaves it to the file.
void warn_of_defaults(const Section& initial, const StatedGas& stated,
                      const std::vector<PartSpecies>& found) {
  for (const PartSpecies& one : found) {
    const PartSpecies* const own = species_named_in(stated.species, one.kind.name);
    const PartSpecies said = own != nullptr ? *own : PartSpecies{};
    std::vector<std::string> lacking;
    if (!one.has_radii && !said.has_radii) lacking.emplace_back("radius");
    if (!one.has_masses && !said.has_masses) lacking.emplace_back("mass");
    if (said.has_shape || !one.has_shape || lacking.empty()) continue;
    initial.warn("from", fmt::format("gives the species {} no {}, so the default holds; "
                                     "[species.{}] can say otherwise",
                                     excerpt(one.kind.name), fmt::join(lacking, " or "),
                                     key_text(one.kind.name)));
  }
}

}  // namespace

StatedGas stated_gas(const Node& root, bool flat) {
  Diagnostics unheard("");
  const Section top(&root, "", {}, unheard);
  Config config;
  initial_keys().read_values(top.section("initial", {}), config, config);
  flat = stated_flatness(root).value_or(flat);
  return {stated_species(top, flat), flat, config.initial.ignored};
}

StartSource describe_start(Node& root, std::unique_ptr<StartFile> file, const KeyFilter& allowed,
                           Diagnostics& diagnostics) {
  if (file->needs_config()) {
    file->take_config(parse_stored_config(file->gas));
  } else if (!file->gas.empty()) {
    file->own = parse_gas(file->gas);
  }
  const bool may_flatten = !allowed || allowed("box.dimensions");
  const StatedGas stated =
      stated_gas(root, may_flatten && (file->own ? file->own->box.flat() : file->box.flat));
  std::vector<PartSpecies> species = file->species(stated);

  FoundGas found = found_gas(*file, stated.flat);
  take_holds(found.physics, species);
  set_species(found.physics, species);
  if (!allowed) {
    const Section top(&root, "", {}, diagnostics);
    if (!stated.species.empty()) report_strays(top.section("species", {}), stated, species);
    yield_to_friction(root, species, stated, top.section("initial", {}));
    warn_of_defaults(top.section("initial", {}), stated, species);
  }
  inherit_keys(root, gas_document(found, species), allowed);
  const bool shaped = found.has_size && (!allowed || allowed("box.size"));
  return {std::move(file), {}, shaped ? std::optional(found.physics.box.size) : std::nullopt};
}

StartSource open_start(Node& root, const std::filesystem::path& folder, const KeyFilter& allowed,
                       Diagnostics& diagnostics) {
  Diagnostics unheard("");
  const Section top(&root, "", {}, unheard);
  const Section initial = top.section("initial", {});
  const auto name = initial.text("from");
  if (!name) return {};
  const SourceLocation place = initial.place("from");
  const KeyFilter nothing = [](const std::string&) { return false; };
  try {
    const std::filesystem::path path = source_path(initial, folder, *name);
    std::string point;
    std::unique_ptr<StartFile> file;
    if (std::error_code unknown; std::filesystem::is_directory(path, unknown)) {
      point = matching_point(top, path, initial.text("from_point").value_or(""));
      file = open_earlier_run(EarlierReplicas(path, point).open(0),
                              storage::replica_path(path, point, 0).string());
    } else {
      file = open_start_file(path, stated_gas(root));
    }
    StartSource source = describe_start(
        root, std::move(file), initial.has("from_digest") ? nothing : allowed, diagnostics);
    source.point = point;
    return source;
  } catch (const InputError& error) {
    diagnostics.error(place, "initial.from", error.what());
    // All that the file should have given would be reported as missing.
    if (!stands_alone(root)) diagnostics.raise();
    return {};
  }
}

}  // namespace rotorgas
