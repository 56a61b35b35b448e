#pragma once

// The header of a table of bodies: species,x,y,z,vx,vy,vz,ax,ay,az,wx,wy,wz, and more.

#include <array>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "import/start_file.hpp"
#include "input/diagnostics.hpp"

namespace rotorgas {

/// Each column, or the first of a vector's three.
enum TableColumn : std::size_t {
  species_at = 0,
  position_at = 1,
  velocity_at = 4,
  axis_at = 7,
  spin_at = 10,
  roll_at = 13,
  image_at = 16,
  box_at = 19,
  quaternion_at = 22,
  qw_at = 25,
  shear_at,
  radius_at,
  diameter_at,
  mass_at,
  scale_at,
  fixed_at,
  gas_at,
  table_columns,
};

std::string column_name(std::size_t column);

/// Whether a table may lack a column, since in a plane it can only hold zeros.
bool is_zero_in_a_plane(std::size_t column);

/// Which cell of a row holds each column.
struct TableLayout {
  char delimiter = ',';
  std::vector<std::string> headings;
  std::array<std::optional<std::size_t>, table_columns> cells;
  int line = 0;  ///< of the header

  bool has(std::size_t column) const { return cells[column].has_value(); }
  /// Empty if the row stops before it.
  std::string_view cell(const std::vector<std::string>& row, std::size_t column) const;
  bool is_unused(std::size_t cell) const;
  /// Whether a row of only `count` cells may have lost some from its middle. It has not, if it
  /// stops just where a vector begins, and lacks no column that might hold anything.
  bool may_be_shifted(std::size_t count) const;
};

/// Finds the header, below any title, and moves `text` past it. A table of all 13 columns in their
/// usual order needs none.
std::optional<TableLayout> find_table_header(std::string_view& text, const StatedGas& stated);

/// Reports columns that are missing or there twice, and warns of those that are not used. The
/// rows need not name their species if that is `implied`.
void check_table_header(const TableLayout& layout, const Physics& physics, bool implied,
                        const std::vector<std::string>& ignored, Diagnostics& diagnostics);

/// Nothing is converted, so units in the headings, or in a row of their own, must agree.
void check_table_units(const TableLayout& layout, const std::vector<std::string>& row, int line,
                       Diagnostics& diagnostics);

std::unique_ptr<StartFile> open_table(std::string_view bytes, const std::string& origin,
                                      const StatedGas& stated);

}  // namespace rotorgas
