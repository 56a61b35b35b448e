// The text of LAMMPS's `dump atom` and `dump custom`: frames of sections that begin with "ITEM:".

#include <fmt/core.h>

#include <algorithm>

#include "config/snapshots/atom_lines.hpp"
#include "input/text.hpp"

namespace rotorgas {
namespace {

using DumpTriple = std::optional<std::array<std::size_t, 3>>;

/// What stands above a frame's particles.
struct DumpHeader {
  std::size_t count = 0;
  std::optional<AtomLines> at_box;  ///< at the line `box_words`
  std::vector<std::string_view> box_words;
  std::vector<std::string_view> columns;
};

DumpHeader read_dump_header(AtomLines& lines) {
  DumpHeader header;
  bool counted = false;
  for (bool first = true;; first = false) {
    const std::string_view line = lines.next_filled("ITEM: ATOMS");
    const std::vector<std::string_view> words = words_of(line);
    if (words[0] != "ITEM:" || words.size() < 2) {
      if (first) lines.refuse("expected a frame's first ITEM:, and found " + excerpt(line));
    } else if (words[1] == "NUMBER" && words.back() == "ATOMS") {
      header.count = lines.count(lines.next_filled("the number of atoms"));
      counted = true;
    } else if (words[1] == "NUMBER") {
      lines.refuse("this is a dump of entries or grid cells, and not of atoms");
    } else if (words[1] == "BOX") {
      header.at_box = lines;
      header.box_words = words;
    } else if (words[1] == "ATOMS") {
      if (!counted) lines.refuse("this frame has no ITEM: NUMBER OF ATOMS");
      header.columns.assign(words.begin() + 2, words.end());
      return header;
    }
  }
}

/// Sets the size and the periodic axes, and returns the lowest corner.
Vec3 read_dump_box(AtomLines lines, const std::vector<std::string_view>& heading,
                   Snapshot& snapshot) {
  const bool general = std::ranges::count(heading, "abc") > 0;
  const std::size_t values = general ? 4 : std::ranges::count(heading, "xy") > 0 ? 3 : 2;
  Vec3 low;
  Vec3 size;
  for (std::size_t k = 0; k < 3; ++k) {
    lines.next_atom(values, values);
    low[k] = lines.number_at(general ? 3 : 0);
    size[k] = general ? lines.number_at(k) : lines.number_at(1) - low[k];
    const bool tilted = general
                            ? lines.number_at((k + 1) % 3) != 0 || lines.number_at((k + 2) % 3) != 0
                            : values == 3 && lines.number_at(2) != 0;
    if (tilted)
      lines.refuse("the box is tilted (triclinic), and only a rectangular one can be used");
    if (!(size[k] > 0)) lines.refuse("the box's upper bound is not above its lower one");
    const std::string_view flags = heading.size() >= 6 ? heading[heading.size() - 3 + k] : "pp";
    snapshot.periodic[k] = flags.find_first_not_of("fsm") != flags.npos;
  }
  snapshot.box_size = size;
  return low;
}

/// Finds the columns by name.
struct DumpColumns {
  const std::vector<std::string_view>& names;
  const AtomLines& lines;

  std::optional<std::size_t> one(std::string_view name) const {
    const auto found = std::ranges::find(names, name);
    return found == names.end() ? std::nullopt : std::optional<std::size_t>(found - names.begin());
  }

  DumpTriple triple(const std::string& prefix) const {
    const std::array found{one(prefix + 'x'), one(prefix + 'y'), one(prefix + 'z')};
    if (!found[0] && !found[1] && !found[2]) return std::nullopt;
    std::array<std::size_t, 3> columns{};
    for (std::size_t k = 0; k < 3; ++k) {
      if (!found[k]) lines.refuse(fmt::format("the column {}{} is missing", prefix, "xyz"[k]));
      columns[k] = found[k].value_or(0);
    }
    return columns;
  }
};

/// The column of one coordinate, and which of the four kinds it is.
struct DumpCoordinate {
  std::size_t column = 0;
  bool scaled = false;
  bool unwrapped = false;
  std::optional<std::size_t> image;
};

DumpCoordinate dump_coordinate(const DumpColumns& columns, std::size_t k) {
  const std::string axis(1, "xyz"[k]);
  const auto image = columns.one('i' + axis);
  // Without images, only an unwrapped coordinate tells how far a particle has come.
  for (const std::string_view kind :
       image ? std::array{"", "s", "u", "su"} : std::array{"u", "su", "", "s"}) {
    if (const auto column = columns.one(axis + std::string(kind))) {
      return {*column, kind.starts_with('s'), kind.ends_with('u'), image};
    }
  }
  columns.lines.refuse(fmt::format("there is no column {0}, {0}s, {0}u or {0}su", axis));
}

void read_dump_atoms(AtomLines& lines, const DumpHeader& header, Vec3 low, Snapshot& snapshot) {
  const DumpColumns columns{header.columns, lines};
  const std::array coordinates{dump_coordinate(columns, 0), dump_coordinate(columns, 1),
                               dump_coordinate(columns, 2)};
  const DumpTriple velocity = columns.triple("v");
  const DumpTriple omega = columns.triple("omega");
  const DumpTriple angmom = omega ? std::nullopt : columns.triple("angmom");
  const auto id = columns.one("id");
  const auto molecule = columns.one("mol");
  const auto mass = columns.one("mass");
  const auto radius = columns.one("radius");
  const auto diameter = columns.one("diameter");
  std::vector<std::size_t> type_columns;
  for (const char* name : {"typelabel", "type", "element"}) {
    if (const auto column = columns.one(name)) type_columns.push_back(*column);
  }
  const auto vector = [&](const DumpTriple& at) {
    return at ? Vec3{lines.number_at((*at)[0]), lines.number_at((*at)[1]),
                     lines.number_at((*at)[2])}
              : Vec3{};
  };
  const Vec3 size = snapshot.box_size.value_or(Vec3{});
  snapshot.has_velocities = velocity.has_value();
  while (snapshot.atoms.size() < header.count) {
    lines.next_atom(header.columns.size(), header.columns.size());
    Atom& atom = snapshot.atoms.emplace_back();
    for (std::size_t k = 0; k < 3; ++k) {
      const DumpCoordinate& x = coordinates[k];
      const double value = lines.number_at(x.column);
      atom.position[k] = x.scaled ? value * size[k] : value - low[k];
      if (x.image && !x.unwrapped) atom.image[k] = lines.whole_at(*x.image);
    }
    atom.velocity = vector(velocity);
    atom.angular_velocity = vector(omega);
    atom.angular_momentum = vector(angmom);
    atom.radius = radius ? lines.number_at(*radius) : diameter ? lines.number_at(*diameter) / 2 : 0;
    atom.mass = mass ? lines.number_at(*mass) : 0;
    atom.id = id ? lines.whole_at(*id) : std::ssize(snapshot.atoms);
    if (molecule && lines.whole_at(*molecule) > 0) atom.molecule = lines.whole_at(*molecule);
    atom.type = lines.type_at(type_columns, snapshot);
    atom.line = lines.line();
  }
}

}  // namespace

bool is_lammps_dump(std::string_view text) { return trimmed(text).starts_with("ITEM:"); }

Snapshot parse_lammps_dump(std::string_view text, const std::string& origin) {
  AtomLines ahead(text, origin);
  AtomLines lines = ahead;
  DumpHeader header;
  do {
    header = read_dump_header(ahead);
    lines = ahead;
    ahead.skip_atoms(header.count);
  } while (!ahead.at_end());

  Snapshot snapshot;
  if (!header.at_box) lines.refuse("this frame has no ITEM: BOX BOUNDS");
  const Vec3 low = read_dump_box(header.at_box.value_or(lines), header.box_words, snapshot);
  read_dump_atoms(lines, header, low, snapshot);
  lines.sort_by_id(snapshot.atoms);
  if (!text.ends_with('\n')) {
    snapshot.warnings.emplace_back("the last line has no end, so its last number may be cut short");
  }
  return snapshot;
}

}  // namespace rotorgas
