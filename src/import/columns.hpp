#pragma once

// The columns of a file, by name. One that bears on the physics is used or refused, never dropped.

#include <initializer_list>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace rotorgas {

inline constexpr std::string_view no_velocity_columns =
    "it has no velocities, such as the columns vx, vy and vz";

/// A name without its case, its unit, and any punctuation: "V_x (m/s)" is "vx".
std::string plain_heading(std::string_view heading);

/// Whether initial.ignore names this column.
bool is_ignored(std::string_view heading, const std::vector<std::string>& ignored);

/// Why a column that no reader took cannot be passed over; nothing if it can.
std::optional<std::string> objection_to(std::string_view heading);
/// A whole message for such a column, with its remedy.
std::string column_refusal(std::string_view heading);
/// Whether a value in it changes nothing, as a charge of 0 does.
bool is_idle_value(std::string_view heading, std::string_view value);

class Columns {
 public:
  /// A name that is there several times in a row is a vector.
  Columns(std::vector<std::string> names, const std::vector<std::string>& ignored);

  std::size_t count() const { return names_.size(); }
  const std::string& name(std::size_t column) const { return names_[column]; }
  /// How many columns from this one on have its name.
  std::size_t width(std::size_t column) const;

  /// Where the first of `names` that the file has begins. They all count as used.
  std::optional<std::size_t> take(std::initializer_list<std::string_view> names);

  /// Those that were not taken, and must hold idle values alone.
  std::vector<std::size_t> doubtful() const;
  /// A warning that names any others that were not taken, unless they are known to be results.
  std::optional<std::string> unknown() const;

 private:
  std::vector<std::string> names_;
  std::vector<std::string> keys_;  ///< plain; empty for one that is ignored
  std::vector<bool> taken_;
};

}  // namespace rotorgas
