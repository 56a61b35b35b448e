#pragma once

#include <span>

#include "model/flight.hpp"
#include "model/random.hpp"

namespace rotorgas {

/// One body's side of an impact, with its flight restarted at that instant.
struct Side {
  const Form& form;
  const BodyState& state;
  std::uint32_t end;
  double sign;  ///< 1 for the body that the normal points into, -1 for the other
};

/// Applies a law that grips to one body at a wall, or to two, so that the surfaces part at
/// `parting_speed`. Returns the impulse on the first.
Vec3 grip(const Law& law, std::span<const Side> sides, Vec3 normal, double parting_speed);

/// The same at a rough wall of the given temperature, which redraws the sliding velocity as well.
Vec3 thermal_grip(double temperature, Random& random, const Side& side, Vec3 normal,
                  double parting_speed);

}  // namespace rotorgas
