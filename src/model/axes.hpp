#pragma once

#include "rotorgas/model/body.hpp"

namespace rotorgas {

constexpr Vec3 each_times(Vec3 a, Vec3 b) { return {a.x * b.x, a.y * b.y, a.z * b.z}; }

/// The three axes of a body, as seen from the world: the columns of a rotation matrix.
struct Axes {
  Vec3 x{1, 0, 0};
  Vec3 y{0, 1, 0};
  Vec3 z{0, 0, 1};

  static Axes of(Vec3 axis, Vec3 roll_axis) { return {roll_axis, cross(axis, roll_axis), axis}; }
  /// Of a quaternion of any length but 0.
  static Axes of(Quaternion turn);

  Vec3 to_world(Vec3 own) const { return x * own.x + y * own.y + z * own.z; }
  Vec3 to_body(Vec3 world) const { return {dot(x, world), dot(y, world), dot(z, world)}; }
  /// Of length 1, and with w not negative.
  Quaternion quaternion() const;
};

/// A body's axes. If it has no roll axis, they are those that the engine would give it.
inline Axes axes_of(const Body& body) {
  return Axes::of(body.axis, body.roll_axis != Vec3{} ? body.roll_axis : perpendicular(body.axis));
}

}  // namespace rotorgas
