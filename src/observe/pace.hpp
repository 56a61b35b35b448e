#pragma once

// What can be said of a gas's course before it is run.

#include <cstdint>

#include "rotorgas/model/physics.hpp"

namespace rotorgas {

/// What becomes of the temperature.
enum class Fate : std::uint8_t {
  steady,  ///< it may reach a level
  cools,   ///< it falls without end
  heats,   ///< it rises without end, or may do either
  rests,   ///< it falls to nothing as the gas forms a pile
};

Fate fate_of(const Physics& physics);

/// Whether the gas has no lasting scale of energy, so that only ratios can settle.
inline bool is_scale_free(Fate fate) { return fate == Fate::cools || fate == Fate::heats; }

/// Whether any law in use can lose or gain energy. Thermal walls do not count.
bool is_dissipative(const Physics& physics);
/// Whether any law in use can create energy.
bool is_sticky(const Physics& physics);
bool has_vibrating_wall(const Physics& physics);
/// Whether nothing can change the kinetic energy, apart from the drift of the whole gas.
bool keeps_temperature(const Physics& physics);

/// Rates for each body, as Enskog's theory has them for spheres of the bodies' volumes. They set
/// the scales of time on which a gas is looked at, so only their size matters.
struct Pace {
  Pace(const Physics& physics, double temperature);

  double impacts = 0;  ///< with other bodies
  double wall_impacts = 0;
  double cooling = 0;  ///< the fall of the temperature's logarithm in unit time

  /// A lone body that meets nothing is given the rate at which it crosses the box.
  double events() const { return impacts + wall_impacts > 0 ? impacts + wall_impacts : crossings; }

 private:
  double crossings = 0;
};

}  // namespace rotorgas
