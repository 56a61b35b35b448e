// The tables [species.NAME].

#include <fmt/core.h>

#include <algorithm>

#include "config/keys/region_keys.hpp"
#include "config/keys/shape_keys.hpp"
#include "config/keys/size_keys.hpp"
#include "config/reading.hpp"
#include "config/values.hpp"
#include "import/names.hpp"
#include "model/rules.hpp"
#include "model/shapes/kind.hpp"
#include "start/regions.hpp"

namespace rotorgas {
namespace {

/// A direction, which in a plane is z and is written as a flag.
struct Axle {
  static std::optional<Vec3> read(const Section& table, const std::string& key,
                                  const Config& config) {
    if (table.is_none(key)) return std::nullopt;
    const bool flat = config.physics.box.flat();
    if (table.find(key)->kind != Node::Kind::list) {
      if (!table.flag(key).value_or(false)) return std::nullopt;
      if (!flat) table.error(key, "needs a direction in three dimensions, such as [0, 0, 1]");
      return Vec3{0, 0, 1};
    }
    if (flat) {
      table.error(key, "is along z in a plane; write axle = true");
      return Vec3{0, 0, 1};
    }
    const auto given = value::Vector{any_component}.read(table, key, config);
    if (given == Vec3{}) table.error(key, "is a direction, so it cannot be zero; false is no axle");
    return given ? unit_vector(*given) : std::nullopt;
  }
  static std::string text(Vec3 axle, const Config& config) {
    return config.physics.box.flat() ? "true" : value::Vector::text(axle, config);
  }
};

const Keys<SpeciesEntry>& species_keys() {
  static const Keys<SpeciesEntry> keys = [] {
    const value::Number heat{quantity_or_zero};
    Keys<SpeciesEntry> all{
        kind_key(),
        {"count",
         &SpeciesEntry::count,
         value::Integer{0, limits::bodies},
         Role::physics,
         {.always_written = true}},
        inertia_key(),
        size_spread_key(),
        scales_key(),
        region_key(),
        {"fixed", &SpeciesEntry::fixed, value::Flag{}, Role::physics},
        {"axle", &SpeciesEntry::axle, Axle{}, Role::physics},
        {"angular_velocity", &SpeciesEntry::angular_velocity, value::Spin{}, Role::physics},
        {"temperature", &SpeciesEntry::temperature, heat, Role::physics},
        {"rotational_temperature", &SpeciesEntry::rotational_temperature, heat, Role::physics}};
    const std::vector<Key<SpeciesEntry>> sizes = shape_keys();
    all.entries.insert(all.entries.begin() + 2, sizes.begin(), sizes.end());
    return all;
  }();
  return keys;
}

/// Reports what is wrong or surprising about a shape. Returns whether it makes a body.
bool check_shape(const Section& table, const Shape& shape, bool flat) {
  const ShapeKind& kind = shape_kind(shape.design.kind);
  const std::string places = kind.key_giving(ShapeKey::Gives::places);
  if (const std::string fault = rules::impossible_shape(shape); !fault.empty()) {
    const ShapeKey* const key = kind.key(places);
    const bool is_list = key != nullptr && key->form == ShapeKey::Form::spheres;
    const Node* const list = table.find(places);
    if (is_list && list == nullptr) {
      table.require(places,
                    "list them, as [{ position = [0, 0, 0], radius = 0.5, mass = 1 }, ...]");
    } else if (!is_list || (list->kind == Node::Kind::list &&
                            5 * list->children.size() == shape.design.values.at(places).size())) {
      table.error(places, fault);  // a list that could not be read has been reported already
    }
    return false;
  }
  if (!shape.doubt.empty()) table.warn(places, shape.doubt);
  if (const std::string fault = shape.inertia_fault(flat); !fault.empty()) {
    table.error("inertia", fault);
  } else if (rules::inertia_exceeds_shape(shape, flat)) {
    table.warn("inertia", "is so large that some of the mass must lie outside the body's surface");
  }
  return true;
}

/// Refuses the keys that make no sense for a species that is fixed, or for one that is not. A
/// choice from --set or [sweep], or one over the file of initial.from, sets them aside.
void check_hold(const Section& table, SpeciesEntry& entry) {
  const auto sets_aside = [&](const char* choice, const char* key) {
    return table.has(choice) && table.place(choice).excuses(table.place(key));
  };
  if (entry.fixed && entry.axle) {
    const bool keeps_axle = !sets_aside("fixed", "axle");
    if (keeps_axle && !sets_aside("axle", "fixed")) {
      table.error("axle",
                  "cannot go with fixed = true: a body on an axle turns freely, and a fixed "
                  "one stays, or turns steadily at its angular_velocity");
    }
    entry.fixed = !keeps_axle;
    if (!keeps_axle) entry.axle.reset();
  }
  if (entry.angular_velocity && !entry.fixed) {
    entry.angular_velocity.reset();
    if (!sets_aside("fixed", "angular_velocity") && !sets_aside("axle", "angular_velocity")) {
      table.error("angular_velocity",
                  "is for a species with fixed = true; other bodies have theirs in [[body]], or "
                  "from their rotational_temperature");
    }
  }
  for (const char* key : {"temperature", "rotational_temperature"}) {
    if (entry.fixed && table.has(key) && !sets_aside("fixed", key))
      table.error(key, "cannot go with fixed = true, since a fixed body has no heat");
  }
}

/// A flat region would leave a gas no volume to start in.
void check_flat_region(const Section& table, const SpeciesEntry& entry, std::size_t dimensions) {
  for (std::size_t k = 0; k < dimensions && entry.region && !entry.fixed && !entry.axle; ++k) {
    if (!is_flat_along(*entry.region, k)) continue;
    return table.error(
        "region", fmt::format("is empty: along {0}, high must be more than low, and they are "
                              "{1:g} and {1:g}; only fixed bodies and axles may have a flat one",
                              "xyz"[k], entry.region->low[k]));
  }
}

bool is_usable_name(const std::string& name) {
  const auto control = [](unsigned char letter) { return letter < 0x20 || letter == 0x7f; };
  return !name.empty() && name.size() <= 200 && trimmed(name) == name &&
         std::ranges::none_of(name, control);
}

}  // namespace

void read_species(const Section& top, const Section& initial, Config& config) {
  const double temperature = initial.number("temperature", quantity_or_zero).value_or(1);
  const auto rotational = initial.number("rotational_temperature", quantity_or_zero);
  const Section all = top.section("species", {});
  std::vector<std::string> names = all.keys();
  top.require("species", "add a table such as [species.rotor], with a shape and a count");
  if (top.has("species") && names.empty()) all.error({}, "names no species; write [species.NAME]");
  if (names.size() > limits::species) {
    return all.error({}, fmt::format("there are more than the limit of {}", limits::species));
  }
  std::ranges::sort(names);
  if (const auto twin = std::ranges::adjacent_find(names); twin != names.end()) {
    all.error(*twin, "is there twice");
  }
  for (const std::string& name : names) {
    if (all.find(name)->kind != Node::Kind::table) {
      all.error(name, "belongs in a table that names the species, such as [species.rotor]");
      continue;
    }
    if (!is_usable_name(name)) {
      all.error(name, "a name has 1 to 200 bytes, no control characters, and no outer spaces");
    }
    const Section table = all.section(name, species_keys().names());
    SpeciesEntry entry;
    species_keys().read_values(table, entry, config);
    const bool given = top.has("body") || initial.has("from");
    check_size_keys(table, entry, given);
    check_hold(table, entry);
    check_flat_region(table, entry, vector_size(config));
    if (!table.has("count")) entry.count = entry.scales.size();
    Species kind{name, entry.count};
    kind.fixed = entry.fixed;
    kind.axle = entry.axle;
    kind.sizes = stated_sizes(entry, entry.count, vector_size(config));
    const std::size_t index = config.physics.species.size();
    if (entry.region) config.initial.regions[index] = *entry.region;
    if (entry.angular_velocity) config.initial.fixed_spins[index] = *entry.angular_velocity;
    if (entry.has_shape) {
      refuse_other_shapes(table, entry.design);
      const bool flat = config.physics.box.flat();
      const auto shape = make_shape(entry.design, flat);
      if (check_shape(table, *shape, flat)) kind.shape = shape;
    }
    if (!given && !table.has("scales")) {
      table.require("count", "give it, or list the bodies with [[body]] or initial.from");
    }
    config.physics.species.push_back(kind);
    const double own = entry.temperature.value_or(temperature);
    config.initial.temperature.push_back(own);
    config.initial.rotational_temperature.push_back(
        entry.rotational_temperature.value_or(rotational.value_or(own)));
  }
  lend_temperatures(config);
}

void lend_temperatures(Config& config) {
  const std::vector<Species>& species = config.physics.species;
  const auto lender = std::ranges::find(species, false, &Species::fixed);
  for (std::size_t s = 0; s < species.size() && lender != species.end(); ++s) {
    if (!species[s].fixed) continue;
    for (auto* values : {&config.initial.temperature, &config.initial.rotational_temperature})
      (*values)[s] = (*values)[lender - species.begin()];
  }
}

std::vector<PartSpecies> stated_species(const Section& top, bool flat) {
  Config config;
  if (flat) config.physics.flatten();
  const Section all = top.section("species", {});
  std::vector<std::string> names = all.keys();
  std::ranges::sort(names);
  names.resize(std::min(names.size(), limits::species));
  std::vector<PartSpecies> stated;
  for (const std::string& name : names) {
    Diagnostics unheard("");  // read_species() reports the faults, once the file has had its say
    const Section table(all.find(name), "", {}, unheard);
    SpeciesEntry entry;
    species_keys().read_values(table, entry, config);
    const Species kind{name, entry.count, make_shape(entry.design, flat),
                       {},   entry.fixed, entry.axle};
    const std::vector<const Node*> spheres = table.tables("spheres");
    const auto has = [&](ShapeKey::Gives gives, const char* of_sphere) {
      const auto says = [&](const ShapeKey& key) {
        return key.gives == gives && table.has(key.name);
      };
      const auto has_own = [&](const Node* sphere) { return sphere->find(of_sphere) != nullptr; };
      return std::ranges::any_of(
                 shape_kinds(),
                 [&](const ShapeKind& any) { return std::ranges::any_of(any.keys, says); }) ||
             (!spheres.empty() && std::ranges::all_of(spheres, has_own));
    };
    using enum ShapeKey::Gives;
    stated.push_back({kind, entry.has_shape, has(radii, "radius"), has(masses, "mass"),
                      has(places, "position") && kind.shape->fault.empty(), table.has("inertia"),
                      table.has("size_spread") || table.has("scales")});
    if (table.section("size_spread", {}).has("mass"))
      stated.back().equal_mass = entry.spread.equal_mass;
  }
  return stated;
}

void write_species(ResolvedTables& tables, const Config& config) {
  const InitialConfig& start = config.initial;
  const auto differ = [&](const std::vector<double>& values) {
    return start.thermal() && !values.empty() && !common_value(values);
  };
  const bool own_temperature = differ(start.temperature);
  const bool own_rotational = differ(start.rotational_temperature);
  for (std::size_t s = 0; s < config.physics.species.size(); ++s) {
    const Species& kind = config.physics.species[s];
    SpeciesEntry entry{kind.shape->design, kind.count};
    entry.fixed = kind.fixed;
    entry.axle = kind.axle;
    if (kind.sizes) describe_sizes(*kind.sizes, entry);
    if (start.regions.contains(s)) entry.region = start.regions.at(s);
    if (start.fixed_spins.contains(s)) entry.angular_velocity = start.fixed_spins.at(s);
    if (own_temperature && !kind.fixed) entry.temperature = start.temperature[s];
    if (own_rotational && !kind.fixed)
      entry.rotational_temperature = start.rotational_temperature[s];
    tables.push_back({"species." + key_text(kind.name)});
    species_keys().write(tables.back(), entry, config);
  }
}

std::optional<std::size_t> species_named(const std::string& name, const Physics& physics,
                                         const Section& section, std::string_view key) {
  const auto index = find_species(name, physics.species);
  if (!index) section.error(key, unknown_species(name, physics.species));
  return index;
}

}  // namespace rotorgas
