// Symmetric bodies turn two at a time, one in each lane of a vector. One alone takes both lanes.

#include "model/flight/turn_axes.hpp"

#include <cmath>

#include "model/flight/top_flight.hpp"
#include "numerics/elementary.hpp"

namespace rotorgas {
namespace {

struct Twin3 {
  Twin x, y, z;

  static Twin3 of(Vec3 a, Vec3 b) { return {Twin{a.x, b.x}, Twin{a.y, b.y}, Twin{a.z, b.z}}; }
  Vec3 lane(int k) const { return {x[k], y[k], z[k]}; }

  Twin3 operator+(const Twin3& b) const { return {x + b.x, y + b.y, z + b.z}; }
  Twin3 operator-(const Twin3& b) const { return {x - b.x, y - b.y, z - b.z}; }
  Twin3 operator*(Twin s) const { return {x * s, y * s, z * s}; }
  friend Twin dot(const Twin3& a, const Twin3& b) { return a.x * b.x + a.y * b.y + a.z * b.z; }
  friend Twin3 cross(const Twin3& a, const Twin3& b) {
    return {a.y * b.z - a.z * b.y, a.z * b.x - a.x * b.z, a.x * b.y - a.y * b.x};
  }
};

/// Takes the rounding error out of a vector that should have unit length.
template <class Vector>
Vector renormalized(const Vector& a) {
  return a * (1.5 - 0.5 * dot(a, a));
}

void turn_top(const Turning& top) {
  if (top.age == 0) return;
  Rotation& rotation = top.rotation;
  const auto [axes, momentum] = top_flight(top.shape, rotation, top.roll_axis).at(top.age);
  rotation.axis = renormalized(axes.z);
  top.roll_axis = renormalized(axes.x - rotation.axis * dot(axes.x, rotation.axis));
  rotation.set_momentum(top.shape, momentum);
}

/// The twist about the axis is mere rounding under smooth laws, and then needs no series.
elementary::SineCosine twist_by(double angle) {
  if (std::abs(angle) < 0x1p-27) [[likely]]
    return {angle, 1};
  return elementary::sin_cos_pi(angle * std::numbers::inv_pi);
}

[[gnu::flatten]] void turn_symmetric(const Turning& a, const Turning& b) {
  const Twin age{a.age, b.age};
  const auto [sine, cosine] = elementary::sin_cos_pi_of<TwinBits>(
      Twin{a.rotation.half_turn_rate, b.rotation.half_turn_rate} * age);
  const Twin3 axis = Twin3::of(a.rotation.axis, b.rotation.axis);
  const Twin3 momentum = Twin3::of(a.rotation.momentum, b.rotation.momentum);
  const Twin3 pole = momentum * Twin{a.rotation.inverse_momentum, b.rotation.inverse_momentum};
  const auto turned = [&, turn = std::array{sine, cosine}](const Twin3& vector) {  // as in Orbit
    const Twin3 centre = pole * dot(pole, vector);
    return centre + ((vector - centre) * turn[1] + cross(pole, vector) * turn[0]);
  };
  const Twin3 new_axis = renormalized(turned(axis));

  const Twin twist = Twin{a.shape.axial_excess, b.shape.axial_excess} * dot(momentum, axis) * age;
  const std::array twists{twist_by(twist[0]), twist_by(twist[1])};
  Twin3 roll = Twin3::of(a.roll_axis, b.roll_axis);
  roll = turned(roll * Twin{twists[0].cosine, twists[1].cosine} +
                cross(axis, roll) * Twin{twists[0].sine, twists[1].sine});
  roll = renormalized(roll - new_axis * dot(roll, new_axis));

  a.rotation.axis = new_axis.lane(0);
  b.rotation.axis = new_axis.lane(1);
  a.roll_axis = roll.lane(0);
  b.roll_axis = roll.lane(1);
}

}  // namespace

void turn_axes(const Turning& body) {
  if (body.shape.top) [[unlikely]]
    return turn_top(body);
  if (body.shape.turns) turn_symmetric(body, body);
}

void turn_axes(const Turning& a, const Turning& b) {
  if (a.shape.turns && b.shape.turns && !a.shape.top && !b.shape.top) return turn_symmetric(a, b);
  turn_axes(a);
  turn_axes(b);
}

}  // namespace rotorgas
