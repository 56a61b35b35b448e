// A table of bodies: species,x,y,z,vx,vy,vz,ax,ay,az,wx,wy,wz.

#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <cmath>
#include <optional>
#include <utility>

#include "config/given_bodies.hpp"
#include "config/ranges.hpp"
#include "input/csv.hpp"
#include "input/text.hpp"
#include "storage/derived_file.hpp"

namespace rotorgas {
namespace {

const std::vector<std::string> column_names{
    "species", "x",     "y",     "z",     "vx",           "vy",     "vz",     "ax",      "ay",
    "az",      "wx",    "wy",    "wz",    "roll_x",       "roll_y", "roll_z", "image_x", "image_y",
    "image_z", "box_x", "box_y", "box_z", "shear_offset", "qx",     "qy",     "qz",      "qw"};
/// The first of the three columns of each vector.
enum Triple : std::size_t {
  position_at = 1,
  velocity_at = 4,
  axis_at = 7,
  spin_at = 10,
  roll_at = 13,
  image_at = 16,
  box_at = 19,
  shear_at = 22,  ///< a single column
  quaternion_at = 23,
};
constexpr std::size_t usual_columns = roll_at;
constexpr std::size_t qw_at = quaternion_at + 3;

bool are_flat(const std::vector<Species>& species) { return !species.empty() && species[0].flat; }

/// Whether a table may lack a column, since in a plane it can only hold zeros.
bool is_frozen_column(std::size_t column, const std::vector<Species>& species) {
  if (!are_flat(species) || column < position_at) return false;
  if (column >= shear_at) return column == quaternion_at || column == quaternion_at + 1;
  const bool along_z = (column - position_at) % 3 == 2;
  return along_z != (column >= spin_at && column < roll_at);
}

/// A heading without its case, its unit, and any punctuation: "V_x (m/s)" is "vx".
std::string plain_heading(std::string_view heading) {
  std::string plain = lower_case(straightened(heading.substr(0, heading.find_first_of("(["))));
  std::erase_if(plain, [](char letter) {
    return std::string_view(" _-.#*:'").find(letter) != std::string_view::npos;
  });
  return plain;
}

/// A quaternion's columns are known only to a gas that has a use for them.
std::optional<std::size_t> column_named(std::string_view heading,
                                        const std::vector<Species>& species) {
  const auto column = static_cast<std::size_t>(
      std::ranges::find(column_names, plain_heading(heading), plain_heading) -
      column_names.begin());
  const bool clusters = std::ranges::count(species, Shape::cluster, &Species::shape) > 0;
  return column < (clusters ? column_names.size() : quaternion_at) ? std::optional(column)
                                                                   : std::nullopt;
}

/// Which cell of a row holds each column.
struct TableLayout {
  char delimiter = ',';
  std::vector<std::string> headings;
  std::array<std::optional<std::size_t>, qw_at + 1> cells;

  bool has(std::size_t column) const { return cells[column].has_value(); }
  bool is_unused(std::size_t cell) const {
    return !headings[cell].empty() && headings[cell] != derived_mark &&
           std::ranges::count(cells, cell) == 0;
  }

  /// Whether a row of only `count` cells may have lost some from its middle. It has not, if it
  /// stops just where a vector begins, and lacks no column that might hold anything.
  bool may_be_shifted(std::size_t count) const {
    for (std::size_t cell = count; cell < headings.size(); ++cell) {
      if (is_unused(cell)) return true;
    }
    return count < headings.size() && (cells[axis_at + 1] == count || cells[axis_at + 2] == count);
  }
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
      if (cells.size() == usual_columns && find_species(cells[0], species) &&
          NumberReader(delimiter).read(cells[1], line)) {
        return TableLayout{delimiter,
                           {column_names.begin(), column_names.begin() + usual_columns},
                           {0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12}};
      }
      for (std::size_t c = std::min<std::size_t>(cells.size(), 10000); c-- > 0;) {
        if (const auto column = column_named(cells[c], species)) layout.cells[*column] = c;
      }
      if (std::ranges::count_if(layout.cells, [](auto cell) { return cell.has_value(); }) <
          (are_flat(species) ? 2 : 3))
        continue;
      const auto type = std::ranges::find(cells, "type", plain_heading);
      if (!layout.has(0) && species.size() > 1 && type != cells.end()) {
        layout.cells[0] = type - cells.begin();
      }
      text.remove_prefix(std::min(first.size() + 1, text.size()));
      ++line;
      return layout;
    }
    text.remove_prefix(std::min(first.size() + 1, text.size()));
  }
  return std::nullopt;
}

void check_header(const TableLayout& layout, const std::vector<Species>& species,
                  SourceLocation place, Diagnostics& diagnostics) {
  std::vector<std::string> unknown;
  for (std::size_t c = 0; c < layout.headings.size(); ++c) {
    const std::string& heading = layout.headings[c];
    if (!layout.is_unused(c)) continue;
    if (column_named(heading, species)) {
      diagnostics.error(place, "", fmt::format("the column {} is there twice", excerpt(heading)));
    }
    diagnostics.warn(place, "", fmt::format("the column {} is not used", excerpt(heading)));
    unknown.push_back(heading);
  }
  for (std::size_t column = 0; column < column_names.size(); ++column) {
    bool needed = species.size() > 1;
    if (column >= quaternion_at) {
      needed = layout.has(quaternion_at) || layout.has(qw_at);
    } else if (column == shear_at) {
      needed = false;
    } else if (column > 0) {
      const std::size_t first = column - (column - 1) % 3;
      needed = first == position_at || layout.has(first) || layout.has(first + 1) ||
               layout.has(first + 2);
    }
    if (!needed || layout.has(column) || is_frozen_column(column, species)) continue;
    const auto near = nearest_word(column_names[column], unknown);
    diagnostics.error(place, "",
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
  RowReader(const TableLayout& layout, const std::vector<Species>& species,
            Diagnostics& diagnostics)
      : layout_(layout), species_(species), diagnostics_(diagnostics), numbers_(layout.delimiter) {}

  std::optional<Body> read(const std::vector<std::string>& cells, std::size_t written, int line) {
    cells_ = &cells;
    line_ = line;
    if (cells.size() > layout_.headings.size()) {
      error("",
            fmt::format("this row has {} cells and the header {}{}", cells.size(),
                        layout_.headings.size(),
                        layout_.delimiter == ',' ? "; decimal commas need ; between cells" : ""));
      return std::nullopt;
    }
    if (layout_.may_be_shifted(written)) {
      error("", fmt::format("this row has {} cells and the header {}, so it is not clear which is "
                            "which",
                            written, layout_.headings.size()));
      return std::nullopt;
    }
    const auto index = layout_.has(0) ? species_in(cell(0)) : 0;
    if (!index) {
      error("species", unknown_species(cell(0), species_));
      return std::nullopt;
    }
    Body body{.position = vector(position_at), .species = static_cast<std::uint32_t>(*index)};
    if (layout_.has(velocity_at)) body.velocity = vector(velocity_at);
    if (species_[*index].has_axis()) read_orientation(species_[*index], body);
    if (layout_.has(image_at)) read_image(body);
    if (layout_.has(box_at) && !box_size) read_box_size();
    const bool blank =
        cell(spin_at).empty() && cell(spin_at + 1).empty() && cell(spin_at + 2).empty();
    if (layout_.has(spin_at + 2) && (species_[*index].has_axis() || !blank))
      body.angular_velocity = vector(spin_at);
    return body;
  }

  void finish() {
    const auto doubtful = numbers_.doubtful();
    if (!doubtful) return;
    diagnostics_.error(
        {doubtful->line}, "",
        fmt::format("{} is ambiguous: its mark may be decimal or group thousands. Use one "
                    "decimal mark in the whole table, and no thousands separators",
                    excerpt(doubtful->text)));
  }

  std::optional<Vec3> box_size;
  double shear_offset = 0;

 private:
  /// An apostrophe before a name is how a spreadsheet marks text.
  std::optional<std::size_t> species_in(std::string_view name) const {
    const auto marked =
        name.starts_with('\'') ? find_species(name.substr(1), species_) : std::nullopt;
    return marked ? marked : find_species(name, species_);
  }

  void read_orientation(const Species& kind, Body& body) {
    if (kind.shape == Shape::cluster) {
      if (!layout_.has(qw_at)) return error("", "a cluster needs the columns qw, qx, qy and qz");
      const Vec3 q = vector(quaternion_at);
      const Quaternion orientation{number(qw_at), q.x, q.y, q.z};
      if (orientation == Quaternion{}) return error("", "a cluster's quaternion cannot be zero");
      return set_orientation(kind, body, orientation);
    }
    if (!layout_.has(axis_at)) {
      return error("", fmt::format("a {} needs the columns ax, ay and az",
                                   kind.shape == Shape::rotor ? "rotor" : "capsule"));
    }
    body.axis = vector(axis_at);
    if (!cell(roll_at).empty()) body.roll_axis = vector(roll_at);
  }

  void read_image(Body& body) {
    const Vec3 image = vector(image_at);
    for (std::size_t k = 0; k < 3; ++k) {
      if (std::abs(image[k]) > 0x1p52 || image[k] != std::floor(image[k])) {
        return error(column_names[image_at + k], "must be a whole number");
      }
      body.image[k] = static_cast<std::int64_t>(image[k]);
    }
  }

  void read_box_size() {
    const Vec3 size = vector(box_at);
    if (!(size.x > 0 && size.y > 0 && size.z >= 0)) error("", "the box must have a positive size");
    box_size = size;
    if (layout_.has(shear_at)) shear_offset = number(shear_at);
  }

  std::string_view cell(std::size_t column) const {
    const std::size_t at = layout_.cells[column].value_or(cells_->size());
    return at < cells_->size() ? std::string_view((*cells_)[at]) : "";
  }

  void error(const std::string& column, const std::string& message) {
    diagnostics_.error({line_}, column.empty() ? "" : "column " + column, message);
  }

  double number(std::size_t column) {
    const std::string_view text = cell(column);
    if (text.empty() && is_frozen_column(column, species_)) return 0;
    const auto value = numbers_.read(text, line_);
    if (value && std::abs(*value) <= any_component.most) {
      return layout_.has(box_at) ? *value : *value + 0.0;  // an export keeps even the sign of 0
    }
    error(column_names[column], text.empty() ? "is empty"
                                             : fmt::format("{} is not a {}number", excerpt(text),
                                                           value ? "finite " : ""));
    return 0;
  }

  Vec3 vector(std::size_t first) { return {number(first), number(first + 1), number(first + 2)}; }

  const TableLayout& layout_;
  const std::vector<Species>& species_;
  Diagnostics& diagnostics_;
  NumberReader numbers_;
  const std::vector<std::string>* cells_ = nullptr;
  int line_ = 0;
};

}  // namespace

bool has_body_header(std::string_view text, const std::vector<Species>& species) {
  int line = 1;
  return find_header(text, line, species).has_value();
}

GivenBodies parse_body_table(std::string_view bytes, const std::string& origin,
                             const std::vector<Species>& species) {
  const std::string whole = straightened_outside_strings(decoded_text(bytes, origin), Quoting::csv);
  std::string_view text = whole;
  Diagnostics diagnostics(origin);
  int line = 1;
  const auto found = find_header(text, line, species);
  if (!found)
    diagnostics.error({}, "", "found no header such as species,x,y,z,vx,vy,vz,ax,ay,az,wx,wy,wz");
  diagnostics.raise();
  const TableLayout layout = found.value_or(TableLayout{});
  check_header(layout, species, {line - 1}, diagnostics);
  diagnostics.raise();

  GivenBodies given{.origin = origin, .has_velocities = layout.has(velocity_at)};
  RowReader reader(layout, species, diagnostics);
  bool first_row = true;
  while (!text.empty() && !diagnostics.full()) {
    const int first_line = line;
    std::size_t written = 0;
    const std::vector<std::string> cells = next_row(text, layout.delimiter, line, &written);
    if (cells.empty() || cells == layout.headings) continue;
    if (cells[0].starts_with('#') && !find_species(cells[0], species)) continue;
    if (std::exchange(first_row, false) && is_units_row(cells, species)) {
      diagnostics.warn({first_line}, "",
                       "this row has no number, so it is left out as one of units");
      continue;
    }
    if (const auto body = reader.read(cells, written, first_line)) {
      given.bodies.push_back(*body);
      given.lines.push_back(first_line);
    }
  }
  reader.finish();
  if (given.bodies.empty() && diagnostics.count() == 0)
    diagnostics.error({}, "", "the table has no bodies");
  diagnostics.raise();
  given.shear_offset = reader.shear_offset;
  given.box_size = reader.box_size;
  given.box_precision = 1e-14;  // a spreadsheet keeps 15 digits
  given.from_simulation = reader.box_size.has_value();
  given.warnings = diagnostics.warnings();
  return given;
}

}  // namespace rotorgas
