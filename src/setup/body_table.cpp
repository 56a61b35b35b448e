// A table of bodies: species,x,y,z,vx,vy,vz,ax,ay,az,wx,wy,wz.

#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <cmath>
#include <utility>

#include "setup/csv.hpp"
#include "setup/given_bodies.hpp"
#include "setup/section.hpp"
#include "setup/text.hpp"

namespace rotorgas {
namespace {

const std::vector<std::string> column_names{"species", "x",  "y",  "z",  "vx", "vy", "vz",
                                            "ax",      "ay", "az", "wx", "wy", "wz"};
/// The first of the three columns of each vector.
enum Triple : std::size_t { position_at = 1, velocity_at = 4, axis_at = 7, spin_at = 10 };

/// A heading without its case, its unit, and any punctuation: "V_x (m/s)" is "vx".
std::string plain_heading(std::string_view heading) {
  std::string plain = lower_case(heading.substr(0, heading.find_first_of("([")));
  std::erase_if(plain, [](char letter) {
    return std::string_view(" _-.#*:'").find(letter) != std::string_view::npos;
  });
  return plain;
}

/// Which cell of a row holds each column.
struct TableLayout {
  char delimiter = ',';
  std::vector<std::string> headings;
  std::array<std::optional<std::size_t>, 13> cells;

  bool has(std::size_t column) const { return cells[column].has_value(); }
};

/// Finds the header, below any title, and moves `text` past it. A table of all 13 columns in their
/// usual order needs none.
std::optional<TableLayout> find_header(std::string_view& text, int& line,
                                       const std::vector<Species>& species) {
  for (; line <= 100 && !text.empty(); ++line) {
    const std::string_view first = text.substr(0, text.find('\n'));
    for (const char delimiter : {',', ';', '\t', '|', ' '}) {
      std::string_view row = trimmed(first).starts_with('#') ? trimmed(first).substr(1) : first;
      int ignored = 0;
      TableLayout layout{delimiter, next_row(row, delimiter, ignored)};
      const std::vector<std::string>& cells = layout.headings;
      if (cells.size() == column_names.size() && find_species(cells[0], species) &&
          NumberReader(delimiter).read(cells[1], line)) {
        return TableLayout{delimiter, column_names, {0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12}};
      }
      for (std::size_t c = cells.size(); c-- > 0;) {
        const auto known = std::ranges::find(column_names, plain_heading(cells[c]));
        if (known != column_names.end()) layout.cells[known - column_names.begin()] = c;
      }
      if (std::ranges::count(layout.cells, std::optional<std::size_t>()) > 10) continue;
      text.remove_prefix(std::min(first.size() + 1, text.size()));
      ++line;
      return layout;
    }
    text.remove_prefix(std::min(first.size() + 1, text.size()));
  }
  return std::nullopt;
}

void check_header(const TableLayout& layout, std::size_t species_count, Place place,
                  Faults& faults) {
  std::vector<std::string> unknown;
  for (std::size_t c = 0; c < layout.headings.size(); ++c) {
    const std::string& heading = layout.headings[c];
    if (heading.empty() || std::ranges::count(layout.cells, c) > 0) continue;
    if (std::ranges::count(column_names, plain_heading(heading)) > 0) {
      faults.error(place, "", fmt::format("the column {} is there twice", excerpt(heading)));
    }
    faults.warn(place, "", fmt::format("the column {} is not used", excerpt(heading)));
    unknown.push_back(heading);
  }
  for (std::size_t column = 0; column < column_names.size(); ++column) {
    bool needed = species_count > 1;
    if (column > 0) {
      const std::size_t first = column - (column - 1) % 3;
      needed = first == position_at || layout.has(first) || layout.has(first + 1) ||
               layout.has(first + 2);
    }
    if (!needed || layout.has(column)) continue;
    const auto near = nearest_word(column_names[column], unknown);
    faults.error(place, "",
                 fmt::format("the column \"{}\" is missing{}", column_names[column],
                             near ? fmt::format("; is it {}?", excerpt(*near)) : ""));
  }
}

/// Whether a row is the line of units that some tables have under their header.
bool is_units_row(const std::vector<std::string>& cells, const std::vector<Species>& species) {
  return std::ranges::none_of(cells, [&](const std::string& cell) {
    return NumberReader(';').read(cell, 0) || find_species(cell, species);
  });
}

/// Turns the rows below the header into bodies.
class RowReader {
 public:
  RowReader(const TableLayout& layout, const std::vector<Species>& species, Faults& faults)
      : layout_(layout), species_(species), faults_(faults), numbers_(layout.delimiter) {}

  std::optional<Body> read(const std::vector<std::string>& cells, int line) {
    cells_ = &cells;
    line_ = line;
    if (cells.size() > layout_.headings.size()) {
      error("",
            fmt::format("this row has {} cells and the header {}{}", cells.size(),
                        layout_.headings.size(),
                        layout_.delimiter == ',' ? "; decimal commas need ; between cells" : ""));
      return std::nullopt;
    }
    const auto index = layout_.has(0) ? find_species(cell(0), species_) : 0;
    if (!index) {
      error("species", unknown_species(cell(0), species_));
      return std::nullopt;
    }
    const bool rotor = species_[*index].shape == Shape::rotor;
    Body body{.position = vector(position_at), .species = static_cast<std::uint32_t>(*index)};
    if (layout_.has(velocity_at)) body.velocity = vector(velocity_at);
    if (rotor && !layout_.has(axis_at)) error("", "a rotor needs the columns ax, ay and az");
    if (rotor && layout_.has(axis_at)) body.axis = vector(axis_at);
    const bool blank =
        cell(spin_at).empty() && cell(spin_at + 1).empty() && cell(spin_at + 2).empty();
    if (layout_.has(spin_at) && (rotor || !blank)) body.angular_velocity = vector(spin_at);
    return body;
  }

  void finish() {
    const auto doubtful = numbers_.doubtful();
    if (!doubtful) return;
    faults_.error(
        {doubtful->line}, "",
        fmt::format("{} is ambiguous: its mark may be decimal or group thousands. Use one "
                    "decimal mark in the whole table, and no thousands separators",
                    excerpt(doubtful->text)));
  }

 private:
  std::string_view cell(std::size_t column) const {
    const std::size_t at = layout_.cells[column].value_or(cells_->size());
    return at < cells_->size() ? std::string_view((*cells_)[at]) : "";
  }

  void error(const std::string& column, const std::string& message) {
    faults_.error({line_}, column.empty() ? "" : "column " + column, message);
  }

  Vec3 vector(std::size_t first) {
    Vec3 values;
    for (std::size_t k = 0; k < 3; ++k) {
      const std::string_view text = cell(first + k);
      const auto number = numbers_.read(text, line_);
      if (number && std::abs(*number) <= any_component.most) {
        values[k] = *number + 0.0;
      } else {
        error(column_names[first + k],
              text.empty()
                  ? "is empty"
                  : fmt::format("{} is not a {}number", excerpt(text), number ? "finite " : ""));
      }
    }
    return values;
  }

  const TableLayout& layout_;
  const std::vector<Species>& species_;
  Faults& faults_;
  NumberReader numbers_;
  const std::vector<std::string>* cells_ = nullptr;
  int line_ = 0;
};

}  // namespace

GivenBodies parse_body_table(std::string_view bytes, const std::string& origin,
                             const std::vector<Species>& species) {
  const std::string whole = plain_text(bytes, origin);
  std::string_view text = whole;
  Faults faults(origin);
  int line = 1;
  const auto found = find_header(text, line, species);
  if (!found)
    faults.error({}, "", "found no header such as species,x,y,z,vx,vy,vz,ax,ay,az,wx,wy,wz");
  faults.raise();
  const TableLayout layout = found.value_or(TableLayout{});
  check_header(layout, species.size(), {line - 1}, faults);
  faults.raise();

  GivenBodies given{.origin = origin, .has_velocities = layout.has(velocity_at)};
  RowReader reader(layout, species, faults);
  bool first_row = true;
  while (!text.empty() && !faults.full()) {
    const int first_line = line;
    const std::vector<std::string> cells = next_row(text, layout.delimiter, line);
    if (cells.empty() || cells == layout.headings) continue;
    if (cells[0].starts_with('#') && !find_species(cells[0], species)) continue;
    if (std::exchange(first_row, false) && is_units_row(cells, species)) continue;
    if (const auto body = reader.read(cells, first_line)) {
      given.bodies.push_back(*body);
      given.lines.push_back(first_line);
    }
  }
  reader.finish();
  if (given.bodies.empty() && faults.count() == 0) faults.error({}, "", "the table has no bodies");
  faults.raise();
  given.warnings = faults.warnings();
  return given;
}

}  // namespace rotorgas
