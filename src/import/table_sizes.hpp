#pragma once

// What a table's columns of radius, scale and mass say of one species.

#include <optional>
#include <string>
#include <vector>

#include "import/body_sizes.hpp"
#include "input/diagnostics.hpp"

namespace rotorgas {

/// A row's radius and mass are its body's own, whatever its scale. Either is 0 where it is blank.
class TableSizes {
 public:
  void add(const Site& size, double scale, int line);

  /// After the last row: finds the scales, and gives the radius and mass at a scale of 1.
  Site divide_out(const PartSpecies& stated, const Species* own, bool flat);
  /// Reports rows that no scale explains, and warns of those that the config overrules.
  void check(const std::string& name, const PartSpecies& stated, bool flat,
             Diagnostics& diagnostics) const;
  void give_mass_rule(PartSpecies& found) const;
  /// If the scales follow from the radii, the radius that has a scale of 1.
  std::optional<double> unit() const { return unit_; }

 private:
  /// The line of the first value that is not like the first; 0 if there is none.
  int other_line(const std::vector<double>& values) const;

  std::vector<double> radii_;
  std::vector<double> masses_;
  std::vector<double> scales_;
  std::vector<int> lines_;
  std::optional<double> unit_;
  std::optional<MassRule> rule_;  ///< if the bodies have scales
};

}  // namespace rotorgas
