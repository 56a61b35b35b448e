#include "import/table_header.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <map>

#include "import/columns.hpp"
#include "import/names.hpp"
#include "input/csv.hpp"
#include "input/text.hpp"
#include "storage/derived_file.hpp"

namespace rotorgas {
namespace {

constexpr std::array<std::string_view, table_columns> column_names{
    "species",  "x",      "y",       "z",       "vx",      "vy",           "vz",
    "ax",       "ay",     "az",      "wx",      "wy",      "wz",           "roll_x",
    "roll_y",   "roll_z", "image_x", "image_y", "image_z", "box_x",        "box_y",
    "box_z",    "qx",     "qy",      "qz",      "qw",      "shear_offset", "radius",
    "diameter", "mass",   "scale",   "fixed",   gas_field};
constexpr std::size_t usual_columns = roll_at;

/// Other programs' names for some of them.
const std::map<std::string_view, std::size_t> column_aliases{
    {"omegax", spin_at},   {"omegay", spin_at + 1},   {"omegaz", spin_at + 2},
    {"ix", image_at},      {"iy", image_at + 1},      {"iz", image_at + 2},
    {"m", mass_at},        {"masses", mass_at},       {"radii", radius_at},
    {"diam", diameter_at}, {"diameters", diameter_at}};

std::optional<std::size_t> column_named(std::string_view heading) {
  const std::string plain = plain_heading(heading);
  if (column_aliases.contains(plain)) return column_aliases.at(plain);
  const auto* const found = std::ranges::find(column_names, plain, plain_heading);
  if (found == column_names.end()) return std::nullopt;
  return found - column_names.begin();
}

std::optional<TableLayout> header_in(const std::vector<std::string>& cells, char delimiter,
                                     const StatedGas& stated) {
  TableLayout layout{delimiter, cells};
  for (std::size_t c = std::min<std::size_t>(cells.size(), 10000); c-- > 0;) {
    const auto column = column_named(cells[c]);
    if (column && !is_ignored(cells[c], stated.ignored)) layout.cells[*column] = c;
  }
  const auto is_there = [](const auto& cell) { return cell.has_value(); };
  if (std::count_if(layout.cells.begin(), layout.cells.begin() + shear_at, is_there) <
      (stated.flat ? 2 : 3)) {
    return std::nullopt;
  }
  for (const std::string_view heading : {"type", "element", "name"}) {
    // Beside a config of one species, a name may be a body's own.
    if (layout.has(species_at) || (heading == "name" && stated.species.size() == 1)) break;
    const auto found = std::ranges::find(cells, heading, plain_heading);
    if (found != cells.end() && !is_ignored(*found, stated.ignored)) {
      layout.cells[species_at] = found - cells.begin();
    }
  }
  return layout;
}

bool is_needed(std::size_t column, const TableLayout& layout, const Physics& physics) {
  if (column == species_at) return physics.species.size() > 1;
  if (column > qw_at || (physics.box.flat() && is_zero_in_a_plane(column))) return false;
  if (column >= quaternion_at) {
    return (layout.has(quaternion_at) || layout.has(qw_at)) &&
           std::ranges::any_of(physics.species, &Species::has_frame);
  }
  const std::size_t first = column - (column - 1) % 3;
  return first == position_at || layout.has(first) || layout.has(first + 1) ||
         layout.has(first + 2);
}

}  // namespace

std::string column_name(std::size_t column) { return std::string(column_names[column]); }

bool is_zero_in_a_plane(std::size_t column) {
  if (column < position_at) return false;
  if (column >= quaternion_at) return column == quaternion_at || column == quaternion_at + 1;
  const bool along_z = (column - position_at) % 3 == 2;
  return along_z != (column >= spin_at && column < roll_at);
}

std::string_view TableLayout::cell(const std::vector<std::string>& row, std::size_t column) const {
  const std::size_t at = cells[column].value_or(row.size());
  return at < row.size() ? std::string_view(row[at]) : "";
}

bool TableLayout::is_unused(std::size_t cell) const {
  // An export repeats these from its gas, for other programs.
  const bool repeated = has(gas_at) && (headings[cell].starts_with("axle_") ||
                                        headings[cell].starts_with("container"));
  return !headings[cell].empty() && headings[cell] != derived_mark && !repeated &&
         std::ranges::count(cells, cell) == 0;
}

bool TableLayout::may_be_shifted(std::size_t count) const {
  for (std::size_t cell = count; cell < headings.size(); ++cell) {
    if (is_unused(cell)) return true;
  }
  return count < headings.size() && (cells[axis_at + 1] == count || cells[axis_at + 2] == count);
}

std::optional<TableLayout> find_table_header(std::string_view& text, const StatedGas& stated) {
  const std::vector<Species> species = stated.kinds();
  for (int line = 1; line <= 100 && !text.empty(); ++line) {
    const std::string_view first = text.substr(0, text.find('\n'));
    const std::string_view row = trimmed(first).starts_with('#') ? trimmed(first).substr(1) : first;
    const std::string_view rest = text.substr(std::min(first.size() + 1, text.size()));
    for (const char delimiter : {',', ';', '\t', '|', ' '}) {
      std::string_view unread = row;
      int ignored = 0;
      const std::vector<std::string> cells = next_row(unread, delimiter, ignored);
      if (cells.size() == usual_columns && find_species(cells[0], species) &&
          NumberReader(delimiter).read(cells[1], line)) {
        return TableLayout{delimiter,
                           {column_names.begin(), column_names.begin() + usual_columns},
                           {0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12},
                           line - 1};
      }
      if (auto layout = header_in(cells, delimiter, stated)) {
        layout->line = line;
        text = rest;
        return layout;
      }
    }
    text = rest;
  }
  return std::nullopt;
}

void check_table_header(const TableLayout& layout, const Physics& physics, bool implied,
                        const std::vector<std::string>& ignored, Diagnostics& diagnostics) {
  const SourceLocation place{layout.line};
  std::vector<std::string> unknown;
  for (std::size_t c = 0; c < layout.headings.size(); ++c) {
    const std::string& heading = layout.headings[c];
    if (!layout.is_unused(c) || is_ignored(heading, ignored)) continue;
    if (column_named(heading)) {
      diagnostics.error(place, "", fmt::format("the column {} is there twice", excerpt(heading)));
    }
    diagnostics.warn(place, "", fmt::format("the column {} is not used", excerpt(heading)));
    unknown.push_back(heading);
  }
  for (std::size_t column = 0; column < table_columns; ++column) {
    if (layout.has(column) || !is_needed(column, layout, physics)) continue;
    if (column == species_at && implied) continue;
    const auto near = nearest_word(column_names[column], unknown);
    diagnostics.error(place, "",
                      fmt::format("the column \"{}\" is missing{}", column_names[column],
                                  near ? fmt::format("; is it {}?", excerpt(*near)) : ""));
  }
}

}  // namespace rotorgas
