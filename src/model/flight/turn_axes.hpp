#pragma once

#include "model/flight/flight.hpp"

namespace rotorgas {

/// A body whose axis and roll axis are to turn on by `age`.
struct Turning {
  const BodyShape& shape;
  Rotation& rotation;
  Vec3& roll_axis;
  double age;
};

void turn_axes(const Turning& body);
/// Gives the bits of one at a time.
void turn_axes(const Turning& a, const Turning& b);

}  // namespace rotorgas
