#pragma once

#include <array>
#include <string_view>

namespace rotorgas {

enum class EnergyMode { translational, rotational, total };

inline constexpr std::array<std::string_view, 3> energy_mode_names{"translational", "rotational",
                                                                   "total"};

/// The equilibrium distribution of an energy of j quadratic terms: Gamma(j/2) in a heat bath, and
/// a Beta(j/2, (F - j)/2) share of the whole in a closed gas of F terms.
struct EnergyLaw {
  double terms = 3;        ///< j
  double all_terms = 0;    ///< F; 0 for the Gamma law
  double temperature = 1;  ///< twice the mean energy of one term

  /// The probability of an energy below `energy`. A bin's share is the difference at its edges.
  double cdf(double energy) const;
};

}  // namespace rotorgas
