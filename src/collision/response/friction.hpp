#pragma once

#include <optional>
#include <span>

#include "model/flight/flight.hpp"
#include "numerics/random.hpp"

namespace rotorgas {

/// One body's side of an impact, with its flight restarted at that instant.
struct Side {
  const BodyShape& shape;
  const BodyState& state;
  std::uint32_t end;
  double sign;  ///< 1 for the body that the normal points into, -1 for the other
  /// Of the sphere that is hit: along the axis, where a capsule's may lie anywhere between its
  /// ends.
  double arm = shape.arm_of(end);
  double radius = shape.radius_of(end);

  /// A top's axes, which take vectors to and from the frame of its momentum.
  Axes axes() const { return Axes::of(state.rotation.axis, state.extras.roll_axis); }
  /// What a torque adds to the momentum of a held body. For a top, both are in its own frame.
  Vec3 held_turn(Vec3 torque) const {
    if (shape.axle == Vec3{}) return {};
    const Axle axle(shape, state.rotation, state.extras.roll_axis);
    return axle.unit * (dot(axle.unit, torque) / axle.inertia);
  }
};

/// Applies a law that grips to one body at a wall, or to two, so that the surfaces part at
/// `parting_speed`. Returns the impulse on the first.
/// Unless it `may_pull`, an impulse that would draw the sides together is not given.
std::optional<Vec3> grip(const Law& law, std::span<const Side> sides, Vec3 normal,
                         double parting_speed, bool may_pull);

/// The speed at which the surfaces move against each other at their point of contact.
double contact_speed(std::span<const Side> sides, Vec3 normal);

/// Like grip(), at a rough wall of the given temperature, which redraws the sliding velocity as
/// well.
Vec3 thermal_grip(double temperature, Random& random, const Side& side, Vec3 normal,
                  double parting_speed, bool flat);

}  // namespace rotorgas
