// The tables [species.*] and [box].

#include <fmt/core.h>

#include <algorithm>
#include <cmath>

#include "model/elementary.hpp"
#include "setup/reading.hpp"
#include "setup/text.hpp"

namespace rotorgas {
namespace {

const std::vector<std::string> box_keys{"size", "packing_fraction", "boundary"};

void read_shape(const Section& table, Species& kind) {
  table.require("shape", R"(give "sphere" or "rotor")");
  const auto shape = table.choice("shape", {"sphere", "rotor"});
  const bool rotor = shape == 1;
  kind = rotor ? Species::rotor(kind.name, 0) : Species::sphere(kind.name, 0);
  if (const auto radius = table.number("radius", positive_quantity)) kind.end_radius[0] = *radius;
  if (const auto mass = table.number("mass", positive_quantity)) kind.end_mass[0] = *mass;
  if (const auto radii = table.numbers("end_radius", 2, positive_quantity, true)) {
    kind.end_radius = {radii->front(), radii->back()};
  }
  if (const auto masses = table.numbers("end_mass", 2, positive_quantity, true)) {
    kind.end_mass = {masses->front(), masses->back()};
  }
  kind.bond_length = table.number("bond_length", positive_quantity).value_or(kind.bond_length);
  kind.solid = table.choice("ends", {"solid", "point"}) != 1;
  if (!shape) return;
  for (const char* key : {"radius", "mass"}) {
    if (rotor && table.has(key)) {
      table.error(key, fmt::format("is for spheres; did you mean \"end_{}\"?", key));
    }
  }
  for (const char* key : {"end_radius", "end_mass", "bond_length", "ends"}) {
    if (!rotor && table.has(key)) table.error(key, "is for rotors; a sphere has radius and mass");
  }
}

bool is_usable_name(const std::string& name) {
  const auto control = [](unsigned char letter) { return letter < 0x20 || letter == 0x7f; };
  return !name.empty() && name.size() <= 200 && trimmed(name) == name &&
         std::ranges::none_of(name, control);
}

/// Whether a body fits between the walls in some direction.
bool fits_between_walls(const Species& kind, const Box& box) {
  double free_squares = 0;  // of the components that its unit axis may have
  for (std::size_t k = 0; k < 3; ++k) {
    if (!box.periodic[k] && box.size[k] <= 2 * std::ranges::max(kind.end_radius)) return false;
    const double room = box.size[k] - kind.end_radius[0] - kind.end_radius[1];
    const double component =
        box.periodic[k] || room > kind.bond_length ? 2 : room / kind.bond_length;
    free_squares += component * component;
  }
  return free_squares > 1;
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
    const Section table =
        all.section(name, {"shape", "count", "radius", "mass", "end_radius", "end_mass",
                           "bond_length", "ends", "temperature", "rotational_temperature"});
    Species& kind = config.physics.species.emplace_back(Species{.name = name});
    read_shape(table, kind);
    if (!top.has("body") && !initial.has("from")) {
      table.require("count", "give it, or list the bodies with [[body]] or initial.from");
    }
    kind.count = table.integer("count", 0, limits::bodies).value_or(0);
    const double own = table.number("temperature", quantity_or_zero).value_or(temperature);
    config.initial.temperature.push_back(own);
    config.initial.rotational_temperature.push_back(
        table.number("rotational_temperature", quantity_or_zero)
            .value_or(rotational.value_or(own)));
  }
}

std::optional<std::size_t> species_named(const std::string& name, const Physics& physics,
                                         const Section& section, std::string_view key) {
  const auto index = find_species(name, physics.species);
  if (!index) section.error(key, unknown_species(name, physics.species));
  return index;
}

bool read_box(const Section& top, Physics& physics) {
  const Section table = top.section("box", box_keys);
  if (const auto boundary = table.choices("boundary", 3, {"wall", "periodic"})) {
    for (std::size_t k = 0; k < 3; ++k) physics.box.periodic[k] = (*boundary)[k] == 1;
  }
  const auto size = table.numbers("size", 3, positive_quantity, true);
  const auto packing = table.number("packing_fraction", {1e-30, 1});
  if (table.has("size") && table.has("packing_fraction")) {
    table.error("packing_fraction", "give either this or box.size, not both");
    return false;
  }
  if (size) physics.box.size = {(*size)[0], (*size)[1], (*size)[2]};
  if (packing) {
    physics.box.size = {1, 1, 1};
    const double side = elementary::cbrt(physics.packing_fraction() / *packing);
    physics.box.size = {side, side, side};
    if (side > limits::magnitude) table.error("packing_fraction", "makes the box too large");
  }
  if (!table.has("packing_fraction") && !nearest_word("packing_fraction", table.keys())) {
    table.require("size", "give it, or box.packing_fraction");
  }
  return size || packing;
}

void check_box(const Section& top, const Physics& physics, bool random_start) {
  const Box& box = physics.box;
  const Section table = top.section("box", {});
  const char* key = table.has("size") ? "size" : "packing_fraction";
  for (const Species& kind : physics.species) {
    if (kind.count == 0) continue;
    const auto [first, second] = kind.end_radius;
    const double length = std::max({kind.bond_length + first + second, 2 * first, 2 * second});
    for (std::size_t k = 0; k < 3; ++k) {
      if (!box.periodic[k] || box.size[k] > length) continue;
      return table.error(key, fmt::format("a body of species {} is {:g} long, and could touch its "
                                          "own image in a box that repeats every {:g} along {}",
                                          excerpt(kind.name), length, box.size[k], "xyz"[k]));
    }
    if (!fits_between_walls(kind, box)) {
      return table.error(key, fmt::format("a body of species {} has no room between the walls of "
                                          "a box of {:g} by {:g} by {:g}",
                                          excerpt(kind.name), box.size.x, box.size.y, box.size.z));
    }
  }
  const double diameters = std::max({box.size.x, box.size.y, box.size.z}) / physics.diameter();
  if (diameters > limits::box_diameters) {
    table.error(key, fmt::format("the box is {:.3g} diameters wide, and the limit is {:g}; are all "
                                 "lengths in one unit?",
                                 diameters, limits::box_diameters));
  } else if (diameters > 2e6) {
    table.warn(key, fmt::format("in a box {:.3g} diameters wide, round-off may let bodies overlap "
                                "by more than 1e-9 diameters",
                                diameters));
  }
  if (random_start && physics.packing_fraction() > limits::random_packing) {
    table.error(key, fmt::format("the bodies cannot be placed at a packing fraction of {:.3g}: "
                                 "random packings jam near 0.64, and sooner between walls",
                                 physics.packing_fraction()));
  }
}

}  // namespace rotorgas
