#pragma once

// A file's bodies of many sizes become one species, whose shape each has at a scale of its own.

#include <optional>
#include <span>
#include <string>

#include "import/start_file.hpp"

namespace rotorgas {

/// The radius that has a scale of 1, among bodies of these radii. Nothing if the radii give no
/// scales: they are alike or unknown, or the config states one radius for all. `own` is what the
/// species was in the run that we exported, if anything.
std::optional<double> unit_radius(std::span<const double> radii, const PartSpecies& stated,
                                  const Species* own);

/// Whether two values are the same once their bodies' scales are divided out, which multiplies the
/// rounding of a file's radii.
bool alike_but_for_scale(double a, double b);

/// How the masses of a file's bodies go with their scales.
struct MassRule {
  /// Takes the rule that suits best. A mass of 0 is unknown.
  MassRule(std::span<const double> scales, std::span<const double> masses, bool flat);

  /// Gives `found` this rule, unless it has that already.
  void give_to(PartSpecies& found) const;

  Sizes sizes;                        ///< with no scales
  bool known = false;                 ///< whether the masses tell
  std::optional<std::size_t> misfit;  ///< a body that suits neither rule, beside the first
};

/// What to say of such a body. `first` names the first.
std::string mass_refusal(const std::string& first, const std::string& species, bool flat);

}  // namespace rotorgas
