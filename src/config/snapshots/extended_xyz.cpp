// XYZ: frames of a count, a comment, and a line for each particle. In extended XYZ the comment has
// KEY=VALUE pairs, among them the box as Lattice and the columns as Properties.

#include <fmt/core.h>

#include <algorithm>
#include <cmath>
#include <limits>

#include "config/snapshots/atom_lines.hpp"
#include "config/snapshots/elements.hpp"
#include "input/text.hpp"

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

/// Sets the size and the periodic axes, and returns the lowest corner.
Vec3 read_xyz_box(const XyzKeys& keys, const AtomLines& lines, Snapshot& snapshot) {
  const auto lattice = xyz_items(keys, "lattice", 9, lines);
  const auto origin = lattice.empty() ? lattice : xyz_items(keys, "origin", 3, lines);
  const auto pbc = xyz_items(keys, "pbc", 3, lines);
  Vec3 size;
  Vec3 low;
  for (std::size_t k = 0; k < 3; ++k) {
    if (!lattice.empty()) size[k] = lines.number(lattice[4 * k]);
    if (!origin.empty()) low[k] = lines.number(origin[k]);
    if (!pbc.empty()) snapshot.periodic[k] = pbc[k].find_first_of("Ff0") != 0;
  }
  for (std::size_t at = 0; at < lattice.size(); ++at) {
    // A right angle that went through a cosine leaves round-off.
    const double value = lines.number(lattice[at]);
    if (at % 4 == 0 ? value >= 0 : std::abs(value) <= 1e-12 * norm(size)) continue;
    lines.refuse("the Lattice is tilted or turned, and only a box along x, y and z can be used");
  }
  if (size.x > 0 && size.y > 0 && size.z > 0) snapshot.box_size = size;
  return low;
}

/// The columns that Properties lists, as NAME:TYPE:WIDTH for each.
class XyzColumns {
 public:
  XyzColumns(std::string_view properties, const AtomLines& lines) : lines_(lines) {
    const std::vector<std::string_view> parts = words_of(properties, ":\"'");
    if (parts.size() % 3 != 0) lines.refuse("Properties must be NAME:TYPE:WIDTH for each column");
    for (std::size_t at = 0; at < parts.size(); at += 3) {
      const std::int64_t width = lines.whole(parts[at + 2]);
      if (width < 1 || width > 1'000'000) lines.refuse("a width in Properties is out of range");
      columns_.emplace(lower_case(parts[at]), std::pair<std::size_t, std::size_t>(count_, width));
      count_ += static_cast<std::size_t>(width);
    }
  }

  std::size_t count() const { return count_; }

  /// Where the first of `names` that the file has begins.
  std::optional<std::size_t> find(std::initializer_list<const char*> names,
                                  std::size_t width = 1) const {
    for (const char* name : names) {
      const auto found = columns_.find(name);
      if (found == columns_.end()) continue;
      if (found->second.second != width) {
        lines_.refuse(fmt::format("the property {} must have a width of {}", name, width));
      }
      return found->second.first;
    }
    return std::nullopt;
  }

 private:
  const AtomLines& lines_;
  std::map<std::string, std::pair<std::size_t, std::size_t>> columns_;  ///< first, and width
  std::size_t count_ = 0;
};

void read_xyz_atoms(AtomLines& lines, std::size_t count, const XyzKeys& keys, Vec3 low,
                    Snapshot& snapshot) {
  const bool extended = keys.contains("properties");
  const XyzColumns columns(extended ? keys.at("properties") : "species:S:1:pos:R:3", lines);
  const auto position = columns.find({"pos", "positions", "position"}, 3);
  const auto velocity = columns.find({"velo", "vel", "velocities", "velocity"}, 3);
  const auto momentum = columns.find({"momenta"}, 3);
  const auto spin = columns.find({"omega", "angular_velocity", "angularvelocity"}, 3);
  const auto mass = columns.find({"masses", "mass"});
  const auto radius = columns.find({"radius", "radii"});
  const auto element = columns.find({"species", "element"});
  const auto id = columns.find({"id"});
  const auto molecule =
      columns.find({"molecule", "mol", "mol-id", "molecule_id", "molecule_identifier"});
  if (!position) lines.refuse("Properties has no pos");
  std::vector<std::size_t> type_columns;
  for (const auto& column : {columns.find({"name"}), columns.find({"type"}), element}) {
    if (column) type_columns.push_back(*column);
  }
  const auto vector = [&](std::optional<std::size_t> at) {
    return at ? Vec3{lines.number_at(*at), lines.number_at(*at + 1), lines.number_at(*at + 2)}
              : Vec3{};
  };
  snapshot.has_velocities = velocity || momentum;
  while (snapshot.atoms.size() < count) {
    lines.next_atom(columns.count(),
                    extended ? columns.count() : std::numeric_limits<std::size_t>::max());
    Atom& atom = snapshot.atoms.emplace_back();
    atom.position = vector(position) - low;
    atom.velocity = vector(velocity);
    atom.angular_velocity = vector(spin);
    atom.mass = mass ? lines.number_at(*mass) : 0;
    // ASE keeps momenta, and leaves out masses that are those of the elements.
    if (momentum && !velocity) {
      if (!mass && element) atom.mass = atomic_weight(lines.word_at(*element));
      if (!(atom.mass > 0)) lines.refuse("momenta need a column of masses, or an element's symbol");
      atom.velocity = vector(momentum) / atom.mass;
    }
    atom.radius = radius ? lines.number_at(*radius) : 0;
    atom.id = id ? lines.whole_at(*id) : std::ssize(snapshot.atoms);
    if (molecule) atom.molecule = lines.whole_at(*molecule);
    atom.type = lines.type_at(type_columns, snapshot);
    atom.line = lines.line();
    if (momentum && velocity && atom.mass > 0 &&
        norm(vector(momentum) / atom.mass - atom.velocity) > 1e-3 * norm(atom.velocity) + 1e-7) {
      lines.refuse("the velocity and the momentum disagree; remove the column that is out of date");
    }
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

Snapshot parse_xyz(std::string_view text, const std::string& origin) {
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
  read_xyz_atoms(lines, count, keys, read_xyz_box(keys, lines, snapshot), snapshot);
  lines.sort_by_id(snapshot.atoms);
  return snapshot;
}

}  // namespace rotorgas
