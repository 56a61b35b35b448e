#pragma once

#include "theory/fluid.hpp"

namespace rotorgas {

/// S(k) of a bulk fluid in equilibrium, whose bodies are equal spheres or, for long waves only,
/// equal rotors. At k = 0 it is 1/(d(yZ)/dy).
Fluid::Result structure_factor(const Physics& physics, const Fluid& fluid, double wavenumber);

/// The mean nematic order that `count` independent axes show by chance.
double chance_nematic_order(double count);

/// The kurtosis a2 of a thin gas of smooth spheres that cools freely, or is heated by white noise.
double sonine_kurtosis(double restitution, bool heated);

}  // namespace rotorgas
