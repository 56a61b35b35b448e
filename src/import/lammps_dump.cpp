// The text of LAMMPS's `dump atom` and `dump custom`: frames of sections that begin with "ITEM:".

#include <algorithm>

#include "import/lammps_atoms.hpp"
#include "input/text.hpp"

namespace rotorgas {
namespace {

/// What stands above a frame's particles.
struct DumpHeader {
  std::size_t count = 0;
  std::optional<AtomLines> at_box;  ///< at the line `box_words`
  std::vector<std::string_view> box_words;
  std::vector<std::string> columns;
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

LammpsBox read_dump_box(AtomLines& lines, const std::vector<std::string_view>& heading) {
  const bool general = std::ranges::count(heading, "abc") > 0;
  const std::size_t values = general ? 4 : std::ranges::count(heading, "xy") > 0 ? 3 : 2;
  LammpsBox box;
  Vec3 tilts;
  for (std::size_t k = 0; k < 3; ++k) {
    lines.next_atom(values, values);
    box.low[k] = lines.number_at(general ? 3 : 0);
    if (general) box.edges[k] = lines.vector_at(0);
    if (!general) box.edges[k][k] = lines.number_at(1) - box.low[k];
    if (values == 3) tilts[k] = lines.number_at(2);
    const std::string_view flags = heading.size() >= 6 ? heading[heading.size() - 3 + k] : "pp";
    box.periodic[k] = flags.find_first_not_of("fsm") != flags.npos;
  }
  if (values != 3) return box;
  // The bounds are those of an upright box around the tilted one.
  box.low.x -= std::min(tilts.x, 0.0);
  box.edges[0].x -= std::abs(tilts.x);
  box.edges[1].x = tilts.x;
  box.edges[2].x = tilts.y;
  box.edges[2].y = tilts.z;
  return box;
}

/// A shrink-wrapped face is no wall: it follows the outermost centre. It moves out to that sphere's
/// surface.
void widen_shrunk_faces(const std::vector<std::string_view>& heading, Snapshot& snapshot) {
  Vec3 size = snapshot.box.size.value_or(Vec3{});
  for (std::size_t k = 0; k < 3 && heading.size() >= 6; ++k) {
    const std::string_view flags = heading[heading.size() - 3 + k];
    const auto is_shrunk = [](char flag) { return flag == 's' || flag == 'm'; };
    double low = 0;
    double high = size[k];
    for (const Atom& atom : snapshot.atoms) {
      if (is_shrunk(flags.front())) low = std::min(low, atom.position[k] - atom.radius);
      if (is_shrunk(flags.back())) high = std::max(high, atom.position[k] + atom.radius);
    }
    for (Atom& atom : snapshot.atoms) atom.position[k] -= low;
    size[k] = high - low;
  }
  if (size == snapshot.box.size) return;
  snapshot.box.size = size;
  snapshot.warnings.emplace_back(
      "its shrink-wrapped faces are moved out to the particles' surfaces");
}

}  // namespace

bool is_lammps_dump(std::string_view text) { return trimmed(text).starts_with("ITEM:"); }

Snapshot parse_lammps_dump(std::string_view text, const std::string& origin,
                           const Ignored& ignored) {
  refuse_unended(text, origin);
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
  AtomLines at_box = header.at_box.value_or(lines);
  const LammpsBox box = read_dump_box(at_box, header.box_words);
  box.adopt(snapshot, at_box);
  read_lammps_atoms(lines, header.count, {header.columns, ignored}, box, snapshot);
  set_ball_moments(snapshot);
  snapshot.note_plane(-box.low.z);
  widen_shrunk_faces(header.box_words, snapshot);
  return snapshot;
}

}  // namespace rotorgas
