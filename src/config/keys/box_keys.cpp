// The table [box].

#include <fmt/core.h>

#include <algorithm>
#include <utility>

#include "config/held_bodies.hpp"
#include "config/reading.hpp"
#include "config/values.hpp"
#include "model/plane.hpp"
#include "model/resizing.hpp"
#include "model/rules.hpp"
#include "start/lattice.hpp"

namespace rotorgas {
namespace {

/// Whether each axis is periodic: one word for all, or one for each.
struct Boundaries {
  static std::optional<std::array<bool, 3>> read(const Section& table, const std::string& key,
                                                 const Config& config) {
    const auto chosen = table.choices(key, vector_size(config), {"wall", "periodic"});
    if (!chosen) return std::nullopt;
    std::array<bool, 3> periodic = config.physics.box.periodic;
    for (std::size_t k = 0; k < chosen->size(); ++k) periodic[k] = (*chosen)[k] == 1;
    return periodic;
  }
  static std::string text(std::array<bool, 3> periodic, const Config& config) {
    std::vector<std::string> words(vector_size(config));
    for (std::size_t k = 0; k < words.size(); ++k) {
      words[k] = in_quotes(periodic[k] ? "periodic" : "wall");
    }
    return list_text(words);
  }
};

/// A cylinder is a circle in a plane.
struct ContainerName {
  static std::optional<Container> read(const Section& table, const std::string& key,
                                       const Config& config) {
    const auto chosen = table.choice(key, {"box", "sphere", "cylinder", "circle"});
    if (!chosen || *chosen == 0) return Container::box;
    const bool flat = config.physics.box.flat();
    if (flat == (*chosen == 3)) return *chosen == 1 ? Container::sphere : Container::cylinder;
    table.error(key,
                flat ? R"(is for three dimensions; a plane has "circle")"
                     : R"(is for a plane; set box.dimensions = 2, or use "sphere" or "cylinder")");
    return flat || *chosen == 3 ? Container::cylinder : Container::box;
  }
  static std::string text(Container container, const Config& config) {
    if (container != Container::cylinder)
      return in_quotes(container == Container::box ? "box" : "sphere");
    return in_quotes(config.physics.box.flat() ? "circle" : "cylinder");
  }
};

const Keys<Config>& box_keys() {
  static const KeyOptions<Config> under_pressure{
      .applies = [](const Config& config,
                    const Config&) { return config.physics.box.pressure > 0; },
      .otherwise = "has no effect without box.pressure"};
  static const Keys<Config> keys{
      {"dimensions", &Box::dimensions, value::Integer{2, 3}, Role::physics},
      {"size",
       &Box::size,
       value::Vector{positive_quantity, true},
       Role::physics,
       {.always_written = true}},
      {"packing_fraction", nullptr, nullptr, Role::physics},  // settle_box() makes it a size
      {"boundary", &Box::periodic, Boundaries{}, Role::physics, {.always_written = true}},
      {"container", &Box::container, ContainerName{}, Role::physics},
      {"gravity", &Box::gravity, value::Vector{any_component}, Role::physics},
      {"shear_rate", &Box::shear_rate, value::Number{any_component}, Role::physics},
      {"shear_offset", &Box::shear_offset, value::Number{any_component}, Role::physics},
      {"pressure", &Box::pressure, value::NumberOrNone{{1e-120, 1e120}}, Role::physics},
      {"pressure_axes", &Box::axes_apart, value::Choice<bool>{{"together", false}, {"apart", true}},
       Role::physics, under_pressure},
      {"pressure_flights", &Box::pressure_flights, value::Number{{1, 1e6}}, Role::physics,
       under_pressure},
  };
  return keys;
}

bool is_laid_on_top(const Node& node) {
  return node.place.on_top || std::ranges::any_of(node.children, is_laid_on_top);
}

/// Of the two ways to give a box, one from --set or [sweep] replaces the one in the file.
Node without_replaced_size(Node box) {
  const Node* size = box.find("size");
  const Node* packing = box.find("packing_fraction");
  if (size != nullptr && packing != nullptr && is_laid_on_top(*size) != is_laid_on_top(*packing)) {
    box.erase(is_laid_on_top(*size) ? "packing_fraction" : "size");
  }
  return box;
}

/// The size of a box of the same volume that has the proportions of `other`.
Vec3 in_proportion(const Box& box, Vec3 other) {
  if (other.x == other.y && (box.flat() || other.y == other.z)) return box.size;
  Box model = box;
  model.size = other;
  const Vec3 size = other * side_of(box, box.volume() / model.volume());
  return {size.x, size.y, box.flat() ? 1 : size.z};
}

/// The side of the cube whose container has this packing fraction, if no fixed body overlaps.
double side_at(Physics physics, double packing) {
  physics.box.size = {1, 1, 1};
  if (!physics.box.round() && !physics.has_fixed_bodies())
    return side_of(physics.box, physics.packing_fraction() / packing);
  double volume = 0;
  for (const Species& kind : physics.species)
    volume += static_cast<double>(kind.count) * kind.mean_volume() / (kind.fixed ? 1 : packing);
  return side_of(physics.box, volume / physics.box.volume());
}

/// The curved wall ends the axes that it bounds. One word for all axes then speaks of the others.
void close_curved_axes(const Section& table, Box& box) {
  const Node* const boundary = table.find("boundary");
  const bool has_ends = box.container == Container::cylinder && !box.flat();
  const bool excused = boundary == nullptr || (boundary->kind != Node::Kind::list && has_ends) ||
                       table.place("container").excuses(boundary->place);
  bool reported = excused;
  for (std::size_t k = 0; k < 3; ++k) {
    if (!box.curves(k) || !std::exchange(box.periodic[k], false) || std::exchange(reported, true))
      continue;
    table.error("boundary",
                fmt::format("makes {} periodic, where box.container has its curved wall; {}",
                            "xyz"[k], has_ends ? "only z can be" : "leave this key out"));
  }
}

std::string container_text(const Box& box) {
  if (!box.round()) {
    return fmt::format("between the walls of a box of {:g} by {:g}{}", box.size.x, box.size.y,
                       box.flat() ? "" : fmt::format(" by {:g}", box.size.z));
  }
  const bool has_ends = !box.curves(2) && !box.periodic[2];
  return fmt::format("in a {} of diameter {:g}{}",
                     box.flat()      ? "circle"
                     : box.curves(2) ? "sphere"
                                     : "cylinder",
                     2 * box.radius(), has_ends ? fmt::format(" and height {:g}", box.size.z) : "");
}

}  // namespace

void choose_box_size(Node& root) {
  if (Node* box = root.find("box")) *box = without_replaced_size(std::move(*box));
}

void read_dimensions(const Section& top, Config& config) {
  // The faults of these keys are reported with the rest of their table.
  Diagnostics unheard("");
  const Node* box = top.find("box");
  if (box == nullptr || box->kind != Node::Kind::table) return;
  const Section table(box, "box", {}, unheard);
  const Node* size = table.find("size");
  const bool two_sides =
      size != nullptr && size->kind == Node::Kind::list && size->children.size() == 2;
  if (table.integer("dimensions", 2, 3).value_or(two_sides ? 2 : 3) == 2) config.physics.flatten();
}

void read_box(const Section& top, Config& config) {
  const Section table = top.section("box", box_keys().names());
  box_keys().read_values(table, config, config);
  close_curved_axes(table, config.physics.box);
  if (!table.is_none("pressure")) box_keys().refuse_idle(table, config, config);
  if (!config.physics.box.pressure) config.physics.box.axes_apart = false;
  if (config.physics.box.flat()) config.physics.flatten();
}

bool settle_box(const Section& top, Config& config, std::optional<Vec3> file_size) {
  Physics& physics = config.physics;
  const Section table = top.section("box", {});
  const bool sized = physics.box.size.x != 0;
  const auto packing = table.number("packing_fraction", {1e-30, 1});
  if (table.has("size") && table.has("packing_fraction")) {
    table.error("packing_fraction", "give either this or box.size, not both");
    return false;
  }
  if (packing) {
    const double side = side_at(physics, *packing);
    physics.box.size = {side, side, physics.box.flat() ? 1 : side};
    if (const Vec3 size = in_proportion(physics.box, file_size.value_or(Vec3{}));
        size != physics.box.size) {
      physics.box.size = size;
      config.initial.sources["box.size"] = KeySource::both;
    }
    if (config.initial.lattice != Lattice::none && !is_lattice_cut(config) && side > 0 &&
        physics.body_count() <= limits::bodies) {
      physics.box.size = lattice_box(config.initial.lattice, physics, *packing);
    }
    if (side > limits::magnitude) table.error("packing_fraction", "makes the box too large");
  }
  if (table.place("shear_offset").from_start && table.has("shear_offset")) {
    // The file's tilt means nothing between walls, and is scaled with its bodies.
    Box& box = physics.box;
    if (config.initial.fit && file_size) box.shear_offset *= box.size.x / file_size->x;
    if (!box.periodic[0] || !box.periodic[1]) box.shear_offset = 0;
  }
  if (!table.has("packing_fraction") && !nearest_word("packing_fraction", table.keys())) {
    table.require("size", "give it, or box.packing_fraction");
  }
  return packing || sized;
}

void write_box(ResolvedTables& tables, const Config& config) {
  ResolvedTable& table = tables.emplace_back(ResolvedTable{"box"});
  table.comment = fmt::format("packing fraction {:.6g}", config.physics.packing_fraction());
  box_keys().write(table, config, config);
}

void check_box(const Section& top, const Config& config, const std::vector<GivenBody>& given) {
  const Physics& physics = config.physics;
  std::vector<bool> is_given(physics.species.size());
  for (const Body& body : given) is_given[body.species] = true;
  const Box& box = physics.box;
  const Section table = top.section("box", {});
  const char* key = table.has("size") ? "size" : "packing_fraction";
  for (std::size_t s = 0; s < physics.species.size(); ++s) {
    const Species& kind = physics.species[s];
    if (kind.count == 0) continue;
    if (const auto axis = rules::too_short_axis(kind, box)) {
      return table.error(
          key,
          fmt::format("a body of species {} is {:g} long, and could touch its "
                      "own image in a box that repeats every {:g} along {}{}",
                      excerpt(kind.name), kind.shape->length * kind.greatest_scale(),
                      box.size[*axis], "xyz"[*axis],
                      kind.fixed ? "; span the box with shorter ones, which may overlap" : ""));
    }
    if (kind.fixed && is_given[s]) continue;
    // The largest body fits if the shape does in a box that is smaller by its scale.
    Box shrunk = box;
    shrunk.size = scaled_size(box, 1 / kind.greatest_scale());
    if (!kind.shape->fits_between_walls(shrunk)) {
      return table.error(key, fmt::format("a body of species {} has no room {}", excerpt(kind.name),
                                          container_text(box)));
    }
  }
  const double diameters =
      std::max({box.size.x, box.size.y, box.flat() ? 0 : box.size.z}) / physics.diameter();
  if (diameters > limits::box_diameters) {
    table.error(key, fmt::format("the box is {:.3g} diameters wide, and the limit is {:g}; are all "
                                 "lengths in one unit?",
                                 diameters, limits::box_diameters));
  } else if (diameters > 2e6) {
    table.warn(key, fmt::format("in a box {:.3g} diameters wide, round-off may let bodies overlap "
                                "by more than 1e-9 diameters",
                                diameters));
  }
}

void check_random_packing(const Section& top, const Config& config) {
  const Physics& physics = config.physics;
  const Box& box = physics.box;
  const Section table = top.section("box", {});
  // All that is placed, in the room that all else leaves.
  double filled = 0;
  double room = physics.volume();
  for (std::size_t s = 0; s < physics.species.size(); ++s) {
    const Species& kind = physics.species[s];
    const double volume = static_cast<double>(kind.count) * kind.mean_volume();
    if (kind.fixed) continue;
    if (is_placed(config.initial, s)) {
      filled += volume;
    } else {
      room -= volume;
    }
  }
  if (filled > 0 &&
      filled > room * (box.flat() ? limits::random_plane_packing : limits::random_packing)) {
    table.error(table.has("size") ? "size" : "packing_fraction",
                fmt::format("the bodies cannot be placed at a packing fraction of {:.3g}: "
                            "random packings jam near {}, and sooner between walls; "
                            "initial.lattice starts from a crystal",
                            physics.packing_fraction(), box.flat() ? 0.84 : 0.64));
  }
}

}  // namespace rotorgas
