#pragma once

#include "rotorgas/model/physics.hpp"

namespace rotorgas {

/// Integrals over the surface on which two bodies touch, averaged over their orientations.
struct PairIntegrals {
  double second_virial = 0;  ///< B2: half the excluded volume
  double rate = 0;  ///< a dilute gas of b hits each a this often, at unit density and temperature
};

/// The relative error is under 1/`steps`^2 or so, and for two rotors the work grows as `steps`^2.
PairIntegrals pair_integrals(const Species& a, const Species& b, int steps = 128);

/// The same for a body and a wall.
struct WallIntegrals {
  double clearance = 0;  ///< the mean distance of the centre from a wall that the body touches
  double rate = 0;       ///< impacts for each unit of area, at unit density and temperature
};

WallIntegrals wall_integrals(const Species& species);

}  // namespace rotorgas
