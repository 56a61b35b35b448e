// The tables [species.NAME].

#include <fmt/core.h>

#include <algorithm>

#include "config/reading.hpp"
#include "config/values.hpp"
#include "import/names.hpp"
#include "model/rules.hpp"
#include "model/shapes/cluster.hpp"

namespace rotorgas {
namespace {

/// A species, and the starting temperatures that it has of its own.
struct SpeciesEntry : Species {
  std::optional<double> temperature;
  std::optional<double> rotational_temperature;
  std::vector<Site> spheres = geometry ? geometry->given : std::vector<Site>{};
};

const value::Choice<Shape>& shape_names() {
  static const value::Choice<Shape> names{{"sphere", Shape::sphere},
                                          {"rotor", Shape::rotor},
                                          {"cluster", Shape::cluster},
                                          {"capsule", Shape::capsule}};
  return names;
}

/// The shape brings its own defaults for the keys that follow it.
void read_shape(const Section& table, SpeciesEntry& entry, const Config& config) {
  const auto shape = shape_names().read(table, "shape", config);
  if (shape == Shape::rotor) entry = {Species::rotor(entry.name, 0)};
  if (shape == Shape::capsule) entry = {Species::capsule(entry.name, 0)};
  if (shape == Shape::cluster) entry.shape = Shape::cluster;
}

/// A capsule's mass is shared between its ends.
void read_mass(const Section& table, SpeciesEntry& entry, const Config&) {
  const auto mass = table.number("mass", positive_quantity);
  if (!mass) return;
  entry.end_mass =
      entry.shape == Shape::capsule ? std::array{*mass / 2, *mass / 2} : std::array{*mass, 0.0};
}

std::string mass_text(const Species& kind, const Config&) { return real_text(kind.mass()); }

/// Always three numbers, or two for a sphere in the plane z = 0.
struct SitePosition {
  static std::optional<Vec3> read(const Section& table, const std::string& key, const Config&) {
    const bool flat = table.find(key)->children.size() == 2;
    const auto parts = table.numbers(key, flat ? 2 : 3, any_component, false);
    if (!parts) return std::nullopt;
    return Vec3{(*parts)[0], (*parts)[1], flat ? 0 : (*parts)[2]};
  }
  static std::string text(Vec3 position, const Config&) {
    return list_text({real_text(position.x), real_text(position.y), real_text(position.z)});
  }
};

/// Moments, or a tensor, whose products of inertia may be negative.
struct InertiaValue {
  static std::optional<std::vector<double>> read(const Section& table, const std::string& key,
                                                 const Config& config) {
    const std::vector<Node>& parts = table.find(key)->children;
    if (!parts.empty() && parts[0].kind == Node::Kind::list) {
      return table.matrix(key, 3, {-moment_or_zero.most, moment_or_zero.most});
    }
    return value::Numbers{moment_or_zero, parts.size() == 3 ? 3U : 2U}.read(table, key, config);
  }
  static std::string text(const std::vector<double>& numbers, const Config& config) {
    return value::Numbers{moment_or_zero, 2, 3}.text(numbers, config);
  }
};

value::Tables<Site> sphere_list() {
  const KeyOptions<Site> written{.always_written = true};
  return {{{"position",
            &Site::position,
            SitePosition{},
            Role::physics,
            {.always_written = true, .required = "give the sphere's centre as [x, y, z]"}},
           {"radius", &Site::radius, value::Number{positive_quantity}, Role::physics, written},
           {"mass", &Site::mass, value::Number{positive_quantity}, Role::physics, written}}};
}

std::string shape_text(const Species& kind, const Config& config) {
  return shape_names().text(kind.shape, config);
}

const Keys<SpeciesEntry>& species_keys() {
  using Options = KeyOptions<SpeciesEntry>;
  const auto only_for = [](std::vector<Shape> shapes, const char* otherwise) {
    const auto applies = [shapes = std::move(shapes)](const Species& kind, const Config&) {
      return std::ranges::count(shapes, kind.shape) > 0;
    };
    return Options{.always_written = true, .applies = applies, .otherwise = otherwise};
  };
  const auto of_sphere = [&](const char* rotor_key) {
    return only_for(
        {Shape::sphere, Shape::capsule},
        fmt::format("is for spheres and capsules; did you mean \"{}\", or a cluster's \"spheres\"?",
                    rotor_key)
            .c_str());
  };
  static const Options of_rotor = only_for(
      {Shape::rotor},
      "is for rotors; a sphere has radius and mass, a capsule length too, and a cluster spheres");
  constexpr auto radius = [](auto& kind) -> auto& { return kind.end_radius[0]; };
  static const Keys<SpeciesEntry> keys{
      {"shape",
       read_shape,
       shape_text,
       Role::physics,
       {.always_written = true, .required = R"(give "sphere", "rotor", "cluster" or "capsule")"}},
      {"count",
       &Species::count,
       value::Integer{0, limits::bodies},
       Role::physics,
       {.always_written = true}},
      {"radius", radius, value::Number{positive_quantity}, Role::physics, of_sphere("end_radius")},
      {"length", &Species::bond_length, value::Number{quantity_or_zero}, Role::physics,
       only_for({Shape::capsule}, "is for capsules; a rotor has bond_length")},
      {"mass", read_mass, mass_text, Role::physics, of_sphere("end_mass")},
      {"end_radius", &Species::end_radius, value::EachEnd{positive_quantity}, Role::physics,
       of_rotor},
      {"end_mass", &Species::end_mass, value::EachEnd{positive_quantity}, Role::physics, of_rotor},
      {"bond_length", &Species::bond_length, value::Number{positive_quantity}, Role::physics,
       of_rotor},
      {"ends", &Species::solid, value::Choice<bool>{{"solid", true}, {"point", false}},
       Role::physics,
       only_for({Shape::rotor, Shape::cluster},
                "is for rotors and clusters; other shapes are solid")},
      {"spheres", &SpeciesEntry::spheres, sphere_list(), Role::physics,
       only_for({Shape::cluster}, "is for shape = \"cluster\"")},
      {"inertia", &Species::given_inertia, InertiaValue{}, Role::physics},
      {"temperature", &SpeciesEntry::temperature, value::Number{quantity_or_zero}, Role::physics},
      {"rotational_temperature", &SpeciesEntry::rotational_temperature,
       value::Number{quantity_or_zero}, Role::physics},
  };
  return keys;
}

/// Works out what follows from a cluster's or capsule's keys. Returns whether they were sound.
bool complete_shape(const Section& table, SpeciesEntry& entry, const Box& box) {
  if (entry.shape == Shape::capsule) entry.end_radius[1] = entry.end_radius[0];
  if (entry.shape == Shape::cluster) {
    table.require("spheres",
                  "list them, as [{ position = [0, 0, 0], radius = 0.5, mass = 1 }, ...]");
    static_cast<Species&>(entry) =
        Species::cluster(entry.name, entry.count, entry.spheres, entry.solid, entry.given_inertia);
  }
  if (box.flat()) entry.flatten();
  const std::string fault = rules::impossible_shape(entry);
  if (fault.empty()) {
    if (entry.is_top() && !entry.flat && entry.geometry->bend > 0 && entry.geometry->bend < 1e-3 &&
        entry.given_inertia.empty()) {
      table.warn(
          "spheres",
          fmt::format(
              "lie off one line by only {:.2g} of their reach, so the body has three rotational "
              "degrees of freedom, of which smooth impacts may share one very slowly",
              entry.geometry->bend));
    }
    return true;
  }
  // A list that could not be read has been reported already.
  const Node* list = table.find("spheres");
  if (entry.shape == Shape::capsule) {
    table.error("length", fault);
  } else if (list != nullptr && list->kind == Node::Kind::list &&
             list->children.size() == entry.spheres.size()) {
    table.error("spheres", fault);
  }
  entry = {Species::sphere(entry.name, entry.count)};
  return false;
}

void check_inertia(const Section& table, const Species& kind) {
  if (const std::string fault = rules::impossible_inertia(kind); !fault.empty()) {
    table.error("inertia", fault);
  } else if (rules::inertia_exceeds_shape(kind)) {
    table.warn("inertia", "is so large that some of the mass must lie outside the body's surface");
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
    SpeciesEntry entry{Species::sphere(name, 0)};
    species_keys().read_values(table, entry, config);
    if (table.has("shape") && shape_names().read(table, "shape", config)) {
      species_keys().refuse_idle(table, entry, config);
      if (complete_shape(table, entry, config.physics.box)) check_inertia(table, entry);
    }
    if (!top.has("body") && !initial.has("from")) {
      table.require("count", "give it, or list the bodies with [[body]] or initial.from");
    }
    config.physics.species.push_back(static_cast<const Species&>(entry));
    const double own = entry.temperature.value_or(temperature);
    config.initial.temperature.push_back(own);
    config.initial.rotational_temperature.push_back(
        entry.rotational_temperature.value_or(rotational.value_or(own)));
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
    SpeciesEntry entry{Species::sphere(name, 0)};
    species_keys().read_values(table, entry, config);
    const Shape shape = entry.shape;
    if (!complete_shape(table, entry, config.physics.box)) entry.shape = shape;
    const std::vector<const Node*> spheres = table.tables("spheres");
    const auto has = [&](const char* key, const char* of_rotor) {
      const auto has_key = [&](const Node* sphere) { return sphere->find(key) != nullptr; };
      return table.has(key) || table.has(of_rotor) ||
             (!spheres.empty() && std::ranges::all_of(spheres, has_key));
    };
    stated.push_back({entry, shape_names().read(table, "shape", config).has_value(),
                      has("radius", "end_radius"), has("mass", "end_mass"),
                      has("length", "bond_length") || entry.geometry != nullptr,
                      table.has("inertia")});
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
    SpeciesEntry entry{config.physics.species[s]};
    if (own_temperature) entry.temperature = start.temperature[s];
    if (own_rotational) entry.rotational_temperature = start.rotational_temperature[s];
    tables.push_back({"species." + key_text(entry.name)});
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
