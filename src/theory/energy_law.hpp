#pragma once

#include <array>
#include <cstddef>
#include <optional>
#include <string_view>

#include "rotorgas/model/physics.hpp"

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

/// Whether the gas settles into thermal equilibrium: every law keeps energy, and the baths agree.
bool has_equilibrium(const Physics& physics);

/// The law of one body's energy at `temperature`; nothing if the gas has no equilibrium, or the
/// mode no freedom.
std::optional<EnergyLaw> energy_law(const Physics& physics, std::size_t species, EnergyMode mode,
                                    double temperature);

/// The chance that the CDF of `samples` independent values strays further than `distance`.
double kolmogorov_p_value(double distance, double samples);

}  // namespace rotorgas
