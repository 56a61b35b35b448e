// XYZ: frames of a count, a comment, and a line for each particle. In extended XYZ the comment has
// KEY=VALUE pairs, among them the box as Lattice and the columns as Properties.

#include <fmt/core.h>

#include <algorithm>
#include <limits>

#include "arrays/stored_name.hpp"
#include "import/atom_lines.hpp"
#include "import/names.hpp"
#include "input/text.hpp"
#include "storage/derived_file.hpp"

namespace rotorgas {
namespace {

using XyzKeys = std::map<std::string, std::string_view>;

/// The length of the word that `text` starts with, or of all that its quotes or brackets enclose.
std::size_t xyz_token_length(std::string_view text) {
  const std::size_t opening = std::string_view("\"'{[").find(text[0]);
  if (opening == text.npos) return std::min(text.find_first_of(" \t=", 1), text.size());
  int depth = 1;
  for (std::size_t at = 1; at < text.size(); ++at) {
    if (text[at] == '\\') {
      ++at;
    } else if (text[at] == "\"'}]"[opening] && --depth == 0) {
      return at + 1;
    } else if (text[at] == text[0]) {
      ++depth;
    }
  }
  return text.size();
}

/// The pairs of a comment line, with their keys in lower case.
XyzKeys xyz_keys(std::string_view comment) {
  const auto take = [&] {
    const std::string_view token =
        comment.substr(0, comment.empty() ? 0 : xyz_token_length(comment));
    comment = trimmed(comment.substr(token.size()));
    return token;
  };
  XyzKeys keys;
  while (!comment.empty()) {
    std::string key = lower_case(take());
    if (!comment.starts_with('=')) continue;
    comment = trimmed(comment.substr(1));
    std::erase(key, '"');
    keys[key] = take();
  }
  return keys;
}

/// The `count` items of a key's value; none if the key is absent.
std::vector<std::string_view> xyz_items(const XyzKeys& keys, const std::string& key,
                                        std::size_t count, const AtomLines& lines) {
  const auto found = keys.find(key);
  if (found == keys.end()) return {};
  std::vector<std::string_view> items = words_of(found->second, " \t,\"'{}[]");
  if (items.size() == 1 && key == "pbc") items.resize(count, items[0]);
  if (items.size() != count) {
    lines.refuse(fmt::format("{} has {} values, and needs {}", key, items.size(), count));
  }
  return items;
}

/// Returns the lowest corner.
Vec3 read_xyz_box(const XyzKeys& keys, const AtomLines& lines, FileBox& box) {
  const auto lattice = xyz_items(keys, "lattice", 9, lines);
  const auto origin = lattice.empty() ? lattice : xyz_items(keys, "origin", 3, lines);
  const auto pbc = xyz_items(keys, "pbc", 3, lines);
  std::array<Vec3, 3> edges{};
  std::array<bool, 3> periodic{true, true, true};
  Vec3 low;
  for (std::size_t at = 0; at < lattice.size(); ++at) {
    edges[at / 3][at % 3] = lines.number(lattice[at]);
  }
  for (std::size_t k = 0; k < 3; ++k) {
    if (!origin.empty()) low[k] = lines.number(origin[k]);
    if (!pbc.empty()) periodic[k] = pbc[k].find_first_of("Ff0") != 0;
  }
  if (!pbc.empty()) box.periodic = periodic;
  if (edges == std::array<Vec3, 3>{}) return low;
  if (const auto fault = set_edges(box, edges, periodic)) lines.refuse(*fault);
  return low;
}

/// The columns that Properties lists, as NAME:TYPE:WIDTH for each.
std::vector<std::string> xyz_columns(std::string_view properties, const AtomLines& lines) {
  const std::vector<std::string_view> parts = words_of(properties, ":\"'");
  if (parts.size() % 3 != 0) lines.refuse("Properties must be NAME:TYPE:WIDTH for each column");
  std::vector<std::string> names;
  for (std::size_t at = 0; at < parts.size(); at += 3) {
    const std::int64_t width = lines.whole(parts[at + 2]);
    if (width < 1 || width + std::ssize(names) > 100'000) {
      lines.refuse("a width in Properties is out of range");
    }
    names.insert(names.end(), width, std::string(parts[at]));
  }
  return names;
}

/// Where each property begins, under the names that ASE, OVITO and LAMMPS have for it.
struct XyzLayout {
  using Column = std::optional<std::size_t>;

  Column find(std::initializer_list<std::string_view> names, std::size_t width = 1) {
    const Column first = columns.take(names);
    if (first && columns.width(*first) != width) {
      lines.refuse(
          fmt::format("the property {} must have a width of {}", columns.name(*first), width));
    }
    return first;
  }

  /// A vector may also be three properties in a row, such as vx, vy and vz.
  Column find_vector(std::initializer_list<std::string_view> names, const std::string& prefix) {
    if (const Column whole = find(names, 3)) return whole;
    const Column x = find({prefix + 'x'});
    if (x && (find({prefix + 'y'}) != *x + 1 || find({prefix + 'z'}) != *x + 2)) {
      lines.refuse(fmt::format("the property {0}x needs {0}y and {0}z right after it", prefix));
    }
    return x;
  }

  /// One of three columns holds a particle along single axes, and is left to be refused.
  Column find_mask() {
    const Column mask = Columns(columns).take({"move_mask"});
    return mask && columns.width(*mask) == 1 ? columns.take({"move_mask"}) : std::nullopt;
  }

  const AtomLines& lines;
  Columns columns;
  Column position = find({"pos", "positions", "position"}, 3);
  Column image = find({"map_shift", "periodic_image", "image", "images"}, 3);
  Column velocity = find_vector({"velo", "vel", "velocities", "velocity", "v"}, "v");
  Column momentum = find({"momenta", "momentum"}, 3);
  Column spin = find_vector({"omega", "angular_velocity", "angular_velocities"}, "omega");
  Column angular_momentum = find({"angular_momentum", "angular_momenta", "angmom"}, 3);
  Column orientation = find({"orientation"}, 4);  ///< x, y, z and w
  Column semi_axes = find({"aspherical_shape"}, 3);
  Column hoomd_momentum = find({"particles_angmom"}, 4);
  Column hoomd_moments = find({"particles_moment_inertia"}, 3);
  Column mass = find({"masses", "mass", "m"});
  Column radius = find({"radius", "radii"});
  Column diameter = find({"diameter", "diameters"});
  Column name = find({"name"});
  Column type = find({"type", "atom_types", "atom_type", "particle_type", "types"});
  Column element = find({"species", "element"});
  Column atomic_number = find({"z", "numbers"});
  Column id = find({"id", "particle_identifier"});
  Column molecule = find({"molecule", "mol", "mol-id", "molecule_identifier"});
  Column partner = find({"partner"});  ///< only our exports have it
  Column move_mask = find_mask();
};

void read_xyz_motion(const AtomLines& lines, const XyzLayout& at, Atom& atom) {
  atom.velocity = lines.vector_at(at.velocity);
  atom.angular_velocity = lines.vector_at(at.spin);
  if (!at.spin) atom.angular_momentum = lines.vector_at(at.angular_momentum);
  Quaternion momentum{};
  for (std::size_t k = 0; k < 4 && at.hoomd_momentum; ++k) {
    momentum[k] = lines.number_at(*at.hoomd_momentum + k);
  }
  atom.set_hoomd_spin(momentum, lines.vector_at(at.hoomd_moments));
  if (!at.momentum) return;
  // ASE keeps momenta, and leaves out masses that are those of the elements.
  if (!at.mass && at.element) atom.mass = atomic_weight(lines.word_at(*at.element));
  if (!at.mass && at.atomic_number) {
    atom.mass = atomic_weight(element_symbol(lines.whole_at(*at.atomic_number)));
  }
  if (!(atom.mass > 0)) {
    if (!at.velocity) lines.refuse("momenta need a column of masses, or an element's symbol");
    return;
  }
  const Vec3 velocity = lines.vector_at(at.momentum) / atom.mass;
  if (!at.velocity) atom.velocity = velocity;
  if (norm(velocity - atom.velocity) > 1e-3 * norm(atom.velocity) + 1e-7) {
    lines.refuse("the velocity and the momentum disagree; remove the column that is out of date");
  }
}

void read_xyz_atoms(AtomLines& lines, std::size_t count, const XyzLayout& at, bool extended,
                    Vec3 low, Snapshot& snapshot) {
  std::vector<std::size_t> type_columns;
  // The elements of our exports only stand in.
  for (const auto& column :
       {at.name, at.type, at.partner && at.name ? std::nullopt : at.element, at.atomic_number}) {
    if (column) type_columns.push_back(*column);
  }
  const std::size_t values = at.columns.count();
  while (snapshot.atoms.size() < count) {
    lines.next_atom(values, extended ? values : std::numeric_limits<std::size_t>::max());
    if (lines.words().size() > values && snapshot.warnings.empty()) {
      snapshot.warnings.emplace_back("the columns after z have no names, and are not used");
    }
    Atom& atom = snapshot.atoms.emplace_back();
    atom.position = lines.vector_at(at.position) - low;
    for (std::size_t k = 0; k < 3 && at.image; ++k) atom.image[k] = lines.whole_at(*at.image + k);
    for (std::size_t k = 0; k < 4 && at.orientation; ++k) {
      atom.orientation[(k + 1) % 4] = lines.number_at(*at.orientation + k);
    }
    atom.mass = lines.number_or_zero(at.mass);
    atom.radius = at.radius ? lines.number_at(*at.radius) : lines.number_or_zero(at.diameter) / 2;
    read_xyz_motion(lines, at, atom);
    atom.set_semi_axes(lines.vector_at(at.semi_axes));
    atom.id = at.id ? lines.whole_at(*at.id) : std::ssize(snapshot.atoms);
    if (at.molecule) atom.molecule = lines.whole_at(*at.molecule);
    atom.fixed = at.move_mask && !is_idle_value("move_mask", lines.word_at(*at.move_mask));
    atom.type = lines.type_at(type_columns, snapshot);
    atom.line = lines.line();
  }
  for (std::vector<std::string>& names : snapshot.types) {
    const std::string_view symbol =
        at.atomic_number ? element_symbol(lines.whole(names.back())) : "";
    if (!symbol.empty()) names.emplace(names.end() - 1, symbol);
  }
}

}  // namespace

bool starts_like_xyz(std::string_view text) {
  text = trimmed(text);
  const std::string_view first = trimmed(text.substr(0, text.find('\n')));
  return !first.empty() && first.find_first_not_of("0123456789") == first.npos;
}

bool is_extended_xyz(std::string_view text) {
  if (!starts_like_xyz(text) || trimmed(text).find('\n') == text.npos) return false;
  AtomLines lines(text, {});
  lines.next_filled({});
  const XyzKeys keys = xyz_keys(lines.next({}));
  return keys.contains("lattice") || keys.contains("properties");
}

Snapshot parse_xyz(std::string_view text, const std::string& origin, const Ignored& ignored) {
  // Our exports end every line, and their checksum tells whether only that end has been lost.
  if (!text.ends_with('\n') && !seal_holds(std::string(text) + '\n').value_or(true)) {
    refuse_unended(text, origin);
  }
  AtomLines ahead(text, origin);
  AtomLines lines = ahead;
  std::size_t count = 0;
  std::string_view comment;
  do {
    count = ahead.count(ahead.next_filled("the number of particles"));
    comment = ahead.next("a frame's comment line");
    lines = ahead;
    ahead.skip_atoms(count);
  } while (!ahead.at_end());

  Snapshot snapshot;
  const XyzKeys keys = xyz_keys(comment);
  const Vec3 low = read_xyz_box(keys, lines, snapshot.box);
  const bool extended = keys.contains("properties");
  XyzLayout at{
      lines,
      {xyz_columns(extended ? keys.at("properties") : "species:S:1:pos:R:3", lines), ignored}};
  if (!at.position) lines.refuse("Properties has no pos");
  if (keys.contains(std::string(gas_field))) at.columns.take({"axle"});  // which the gas has too
  lines.watch(at.columns, snapshot);
  read_xyz_atoms(lines, count, at, extended, low, snapshot);
  lines.sort_by_id(snapshot.atoms);

  if (!at.velocity && !at.momentum) snapshot.no_motion = no_velocity_columns;
  snapshot.has_images = at.image || at.partner;
  snapshot.has_orientations = at.orientation.has_value();
  snapshot.point_masses = (at.momentum || (at.velocity && at.mass)) && !at.radius && !at.diameter &&
                          !at.spin && !at.angular_momentum && !at.semi_axes && !at.hoomd_moments;
  if (at.partner) snapshot.exported = Snapshot::Exported::by_word;
  const std::vector<std::string_view> gas = is_ignored(gas_field, ignored)
                                                ? std::vector<std::string_view>{}
                                                : xyz_items(keys, std::string(gas_field), 1, lines);
  if (!gas.empty()) snapshot.gas = plain_name(gas[0]);
  snapshot.note_plane(-low.z);
  return snapshot;
}

}  // namespace rotorgas
