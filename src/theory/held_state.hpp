#pragma once

#include <optional>
#include <string>

#include "rotorgas/model/physics.hpp"

namespace rotorgas {

/// What an equation of state says of a gas in equilibrium under the pressure of its box.
struct HeldState {
  double density = 0;
  double volume_variance = 0;
  std::string source;
};

/// As a fluid, or as a close-packed `crystal` of equal spheres. Nothing unless an equation of state
/// reaches that pressure.
std::optional<HeldState> held_state(const Physics& physics, double temperature, bool crystal);

}  // namespace rotorgas
