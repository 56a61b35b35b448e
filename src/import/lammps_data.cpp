// LAMMPS's data files: a title, a header of counts and bounds, and sections under headings. They
// do not hold the boundaries, which are periodic unless a script says otherwise.

#include <fmt/core.h>

#include <algorithm>
#include <map>
#include <numbers>

#include "import/lammps_atoms.hpp"
#include "input/text.hpp"

namespace rotorgas {
namespace {

using Words = std::vector<std::string_view>;

/// The columns of the section Atoms, before any image flags.
const std::map<std::string_view, std::string_view> atom_styles{
    {"atomic", "id type x y z"},
    {"charge", "id type q x y z"},
    {"bond", "id mol type x y z"},
    {"angle", "id mol type x y z"},
    {"molecular", "id mol type x y z"},
    {"full", "id mol type q x y z"},
    {"sphere", "id type diameter density x y z"},
    {"bpm/sphere", "id mol type diameter density x y z"},
    {"ellipsoid", "id type ellipsoidflag density x y z"},
    {"dipole", "id type q x y z mux muy muz"}};

bool is_number(std::string_view word) { return parse_number(word).has_value(); }

std::string_view before_comment(std::string_view line) {
  return trimmed(line.substr(0, line.find('#')));
}

/// The lines under one heading.
struct DataSection {
  AtomLines lines;  ///< at the heading
  Words comment;
  std::size_t count = 0;
};

class DataFile {
 public:
  DataFile(std::string_view text, const std::string& origin, const Ignored& ignored)
      : ignored_(ignored), header_(text, origin) {
    AtomLines lines = header_;
    lines.next("the title");
    lines.allow_comments();
    DataSection* section = nullptr;
    while (!lines.at_end()) {
      const std::string_view line = lines.next({});
      const Words words = words_of(before_comment(line));
      if (words.empty()) continue;
      if (std::ranges::none_of(words, is_number)) {
        const Words comment = words_of(line.substr(std::min(line.find('#'), line.size())), " \t#");
        const auto [entry, fresh] =
            sections_.emplace(before_comment(line), DataSection{lines, comment});
        if (!fresh)
          lines.refuse(fmt::format("the section {} is there twice", excerpt(entry->first)));
        section = &entry->second;
      } else if (section != nullptr) {
        ++section->count;
      } else {
        read_header_line(words, header_ = lines);
      }
    }
  }

  Snapshot read() {
    box_.adopt(snapshot_, header_);
    read_atoms();
    read_types();
    read_ellipsoids();
    for_each_line("Molecules", 2, "atoms", [&](const AtomLines& lines) {
      if (lines.whole_at(1) > 0) atom_at(lines, 0).molecule = lines.whole_at(1);
    });
    for_each_line("Bonds", 4, "bonds", [&](const AtomLines& lines) {
      snapshot_.bonds.push_back({index_at(lines, 2), index_at(lines, 3)});
    });
    for (const auto& [name, section] : sections_) refuse_if_it_matters(name, section);
    set_ball_moments(snapshot_);
    snapshot_.note_plane(-box_.low.z);
    return std::move(snapshot_);
  }

 private:
  void read_header_line(const Words& words, const AtomLines& lines) {
    const auto vector = [&] {
      return Vec3{lines.number(words[0]), lines.number(words[1]), lines.number(words[2])};
    };
    const std::string_view last = words.back();
    const std::size_t axis = std::string_view("xyz").find(last[0]);
    if (words.size() == 2) {
      counts_[last] = lines.count(words[0]);
    } else if (words.size() == 4 && axis < 3 && last.substr(1) == "hi") {
      box_.low[axis] = lines.number(words[0]);
      box_.edges[axis][axis] = lines.number(words[1]) - box_.low[axis];
    } else if (words.size() == 6 && last == "yz") {
      box_.edges[1].x = vector().x;
      box_.edges[2].x = vector().y;
      box_.edges[2].y = vector().z;
    } else if (words.size() == 4 && (last == "avec" || last == "bvec" || last == "cvec")) {
      box_.edges[last[0] - 'a'] = vector();
    } else if (words.size() == 5 && last == "origin") {
      box_.low = vector();
    }
  }

  /// Takes a section out of those that are left. It has as many lines as the header has `counted`.
  std::optional<DataSection> take(std::string_view name, std::string_view counted = {}) {
    auto entry = sections_.extract(name);
    if (is_ignored(name, ignored_)) return std::nullopt;
    if (!entry) {
      const bool needed = lower_case(name) == counted && counts_[counted] > 0;
      if (needed) header_.refuse(fmt::format("the file is cut short, and has no {}", name));
      return std::nullopt;
    }
    const DataSection& section = entry.mapped();
    if (!counted.empty() && section.count != counts_[counted]) {
      section.lines.refuse(fmt::format("{} has {} lines, and the header promises {} {}", name,
                                       section.count, counts_[counted], counted));
    }
    return section;
  }

  /// Returns whether there is such a section.
  template <class Read>
  bool for_each_line(std::string_view name, std::size_t values, std::string_view counted,
                     Read&& read) {
    auto section = take(name, counted);
    for (std::size_t k = 0; section && k < section->count; ++k) {
      section->lines.next_atom(values, values);
      read(section->lines);
    }
    return section.has_value();
  }

  /// LAMMPS writes "hybrid" without its parts. Of spheres in molecules, the order shows in which
  /// column holds whole numbers.
  static Words hybrid_parts(DataSection section) {
    std::array<bool, 2> possible{true, true};  // the molecule comes first, or last
    for (std::size_t k = 0; k < section.count; ++k) {
      section.lines.next_atom(5, 100);
      if (section.lines.words().size() != 8 && section.lines.words().size() != 11) return {};
      for (const std::size_t order : {0, 1}) {
        const std::string_view word = section.lines.word_at(5 + 2 * order);
        possible[order] = possible[order] && word.find_first_not_of("0123456789") == word.npos;
      }
    }
    if (possible[0] == possible[1]) return {};
    return possible[0] ? Words{"molecular", "sphere"} : Words{"sphere", "molecular"};
  }

  std::vector<std::string> atom_columns(const DataSection& section) const {
    AtomLines first = section.lines;
    first.next_atom(1, 100);
    const std::size_t values = first.words().size();
    Words styles = section.comment;
    if (styles.empty() && (values == 5 || values == 8)) styles = {"atomic"};
    const bool hybrid = !styles.empty() && styles[0] == "hybrid";
    if (hybrid) styles.erase(styles.begin());
    if (hybrid && styles.empty() && counts_.count("ellipsoids") == 0)
      styles = hybrid_parts(section);
    if (styles.empty()) {
      section.lines.refuse(
          "the meaning of the columns is not clear; name the atom style in this line, as in "
          "\"Atoms # sphere\" or \"Atoms # hybrid sphere molecular\"");
    }
    if (hybrid) styles.insert(styles.begin(), "atomic");
    styles.resize(hybrid ? styles.size() : 1);
    std::vector<std::string> names;
    for (const std::string_view style : styles) {
      // An accelerated style, such as "atomic/kk", has the same columns.
      const auto known = atom_styles.find(style.substr(0, style.find("/kk")));
      if (known == atom_styles.end()) {
        section.lines.refuse(fmt::format("the atom style {} has no like here", excerpt(style)));
      }
      for (const std::string_view name : words_of(known->second)) {
        if (std::ranges::count(names, name) == 0) names.emplace_back(name);
      }
    }
    if (values == names.size() + 3) names.insert(names.end(), {"ix", "iy", "iz"});
    return names;
  }

  void read_atoms() {
    auto section = take("Atoms", "atoms");
    if (!section || section->count == 0) header_.refuse("the file has no atoms");
    Columns columns(atom_columns(*section), ignored_);
    const bool spheres = columns.take({"diameter"}).has_value();
    const bool ellipsoids = columns.take({"ellipsoidflag"}).has_value();
    read_lammps_atoms(section->lines, section->count, std::move(columns), box_, snapshot_);
    snapshot_.point_masses = !spheres && !ellipsoids;
    const std::size_t values = 4 + (spheres || ellipsoids ? 3 : 0);
    const auto read_velocity = [&](const AtomLines& lines) {
      Atom& atom = atom_at(lines, 0);
      atom.velocity = lines.vector_at(1);
      if (values > 4)
        (spheres ? atom.angular_velocity : atom.angular_momentum) = lines.vector_at(4);
    };
    const bool moving = for_each_line("Velocities", values, "atoms", read_velocity);
    snapshot_.no_motion = moving ? "" : "it has no section Velocities";
  }

  /// A type is called by its label, by its number, and by any word in the comment on its mass.
  void read_types() {
    std::map<std::string_view, std::string_view> aliases;
    for_each_line("Atom Type Labels", 2, {}, [&](const AtomLines& lines) {
      aliases[lines.word_at(0)] = lines.word_at(1);
      aliases[lines.word_at(1)] = lines.word_at(0);
    });
    std::map<std::string_view, std::pair<double, std::string_view>> masses;
    for_each_line("Masses", 2, {}, [&](const AtomLines& lines) {
      masses[lines.word_at(0)] = {lines.number_at(1), lines.comment()};
    });
    std::vector<double> mass_of;
    for (std::vector<std::string>& names : snapshot_.types) {
      if (!names.empty() && aliases.contains(names[0])) {
        names.emplace(is_number(names[0]) ? names.begin() : names.end(), aliases[names[0]]);
      }
      const auto known =
          std::ranges::find_if(names, [&](auto& name) { return masses.count(name); });
      const auto [mass, comment] =
          known == names.end() ? std::pair<double, std::string_view>{} : masses[*known];
      mass_of.push_back(mass);
      if (words_of(comment).size() == 1) names.emplace_back(comment);
    }
    for (Atom& atom : snapshot_.atoms) atom.mass = atom.mass != 0 ? atom.mass : mass_of[atom.type];
  }

  void read_ellipsoids() {
    snapshot_.has_orientations =
        for_each_line("Ellipsoids", 8, "ellipsoids", [&](const AtomLines& lines) {
          Atom& atom = atom_at(lines, 0);
          const Vec3 half = lines.vector_at(1) / 2;
          for (std::size_t k = 0; k < 4; ++k) atom.orientation[k] = lines.number_at(4 + k);
          atom.mass *= 4 * std::numbers::pi / 3 * half.x * half.y * half.z;  // it was the density
          atom.set_semi_axes(half);
        });
  }

  /// Forces, and the angles that hold a molecule's shape, have no part in a gas of rigid bodies.
  void refuse_if_it_matters(std::string_view name, const DataSection& section) const {
    if (name.ends_with("Coeffs") || name.ends_with("Type Labels") || name == "Angles" ||
        name == "Dihedrals" || name == "Impropers" || is_ignored(name, ignored_)) {
      return;
    }
    section.lines.refuse(
        fmt::format("the section {0} has no like here; initial.ignore = [{0}] starts without it",
                    excerpt(name)));
  }

  std::size_t index_at(const AtomLines& lines, std::size_t column) const {
    const std::int64_t id = lines.whole_at(column);
    const auto found = std::ranges::lower_bound(snapshot_.atoms, id, {}, &Atom::id);
    if (found == snapshot_.atoms.end() || found->id != id) {
      lines.refuse(fmt::format("there is no atom {}", id));
    }
    return found - snapshot_.atoms.begin();
  }

  Atom& atom_at(const AtomLines& lines, std::size_t column) {
    return snapshot_.atoms[index_at(lines, column)];
  }

  const Ignored& ignored_;
  AtomLines header_;  ///< at the header's last line
  std::map<std::string_view, std::size_t> counts_;
  std::map<std::string_view, DataSection> sections_;
  LammpsBox box_{{-0.5, -0.5, -0.5}, {{{1, 0, 0}, {0, 1, 0}, {0, 0, 1}}}};
  Snapshot snapshot_;
};

}  // namespace

bool is_lammps_data(std::string_view text) {
  bool counted = false;
  bool boxed = false;
  AtomLines lines(text, {});
  while (!lines.at_end() && lines.line() < 200) {
    const Words words = words_of(before_comment(lines.next({})));
    if (words.size() < 2 || !is_number(words[0])) continue;
    counted = counted || words[1] == "atoms";
    boxed = boxed || words.back() == "xhi" || words.back() == "avec";
  }
  return counted && boxed;
}

Snapshot parse_lammps_data(std::string_view text, const std::string& origin,
                           const Ignored& ignored) {
  // People type such files too, and need not end the last line.
  if (text.starts_with("LAMMPS data file via write_data")) refuse_unended(text, origin);
  return DataFile(text, origin, ignored).read();
}

}  // namespace rotorgas
