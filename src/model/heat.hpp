#pragma once

#include <span>

#include "rotorgas/model/body.hpp"

namespace rotorgas {

/// The temperature of all degrees of freedom, against the drift, any shear flow and any swirl.
double temperature_of(const Physics& physics, std::span<const Body> bodies);
/// Scales all velocities and spins to a temperature, but for those of fixed bodies. Throws RunError
/// if the gas has none.
void scale_to_temperature(const Physics& physics, double temperature, std::span<Body> bodies);

}  // namespace rotorgas
