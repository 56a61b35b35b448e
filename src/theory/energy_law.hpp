#pragma once

#include <cstddef>
#include <optional>

#include "model/freedom.hpp"
#include "rotorgas/model/physics.hpp"
#include "rotorgas/theory/energy_law.hpp"

namespace rotorgas {

/// Whether the gas settles into thermal equilibrium: every law keeps energy, and the baths agree.
bool has_equilibrium(const Physics& physics);

/// The law of one body's energy at `temperature`, in a gas that has_equilibrium(); nothing if the
/// mode has no freedom.
std::optional<EnergyLaw> energy_law(const Physics& physics, const Freedom& freedom,
                                    std::size_t species, EnergyMode mode, double temperature);

/// The chance that the CDF of `samples` independent values strays further than `distance`.
double kolmogorov_p_value(double distance, double samples);

}  // namespace rotorgas
