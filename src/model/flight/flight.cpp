#include "model/flight/flight.hpp"

#include <array>
#include <cmath>

#include "model/flight/turn_axes.hpp"
#include "model/shapes/cluster.hpp"

namespace rotorgas {
namespace {

/// Moves a flight's birth on to `time`, once its axes have turned.
[[gnu::always_inline]] inline void move_birth(const Box& box, const BodyState& state, double time) {
  state.motion.position = state.motion.at(time);
  state.motion.birth = time;
  wrap(box, state.motion.position, state.image);
}

Turning turning_of(const BodyShape& shape, const BodyState& state, double time) {
  return {shape, state.rotation, state.extras.roll_axis, time - state.motion.birth};
}

/// Sets all of `body` but what follows from its turning, and returns that turning.
Turning start_body(const BodyShape& shape, const Box& box, const BodyState& state, double time,
                   Rotation& rotation, Body& body) {
  body.position = state.motion.at(time);
  body.image = state.image;
  body.velocity = state.motion.velocity;
  body.roll_axis = shape.rotor ? state.extras.roll_axis : Vec3{};
  body.id = state.motion.id;
  body.species = state.motion.species;
  wrap(box, body.position, body.image);
  rotation = state.rotation;
  return {shape, rotation, body.roll_axis, time - state.motion.birth};
}

void finish_body(const BodyShape& shape, const Rotation& rotation, Body& body) {
  body.axis = shape.rotor ? rotation.axis : Vec3{0, 0, 1};
  body.angular_velocity = over_inertia(shape, rotation.axis, rotation.momentum);
  body.orientation = {1, 0, 0, 0};
  if (shape.geometry == nullptr) return;
  const Axes axes = Axes::of(body.axis, body.roll_axis);
  body.orientation = shape.geometry->orientation(axes);
  if (shape.top) body.angular_velocity = axes.to_world(body.angular_velocity);
}

}  // namespace

BodyShape::BodyShape(const Species& species)
    : arm{species.arm(0), species.geometry ? 0 : species.arm(1)},
      radius(species.end_radius),
      reach(species.reach()),
      longest_arm(std::max(arm[0], -arm[1])),
      inverse_mass(1 / species.mass()),
      inverse_inertia(species.inertia() > 0 ? 1 / species.inertia() : 0),
      axial_excess(species.axial_inertia() > 0 ? 1 / species.axial_inertia() - inverse_inertia : 0),
      rotor(species.has_axis()),
      top(species.is_top()),
      rod(species.shape == Shape::capsule && species.bond_length > 0),
      flat(species.flat) {
  if (!rotor) radius[1] = radius[0];
  if (!species.geometry) return;
  geometry = species.geometry.get();
  sites = geometry->sites;
  longest_arm = geometry->longest_arm;
  if (!top) return;
  for (std::size_t k = 0; k < 3; ++k) inverse_moments[k] = 1 / geometry->moments[k];
  if (longest_arm > 0) levers = geometry->levers / longest_arm;
}

void wrap_across(const Box& box, Vec3& position, Image& image, int sign) {
  // In a thin gas any axis is as likely as not to need this, so no branch asks which.
#pragma GCC unroll 3
  for (std::size_t k = 0; k < 3; ++k) {
    const double size = box.size[k];
    if (!box.periodic[k]) continue;
    if (k == 1 && box.sheared()) continue;  // that changes a velocity: see EpochFrame
    const double turns = position[k] / size;
    double boxes = elementary::nearest_integer(turns);
    boxes -= static_cast<int>(boxes > turns);
    position[k] = std::max(position[k] - boxes * size, 0.0);
    if (position[k] >= size) {
      position[k] = 0;
      ++boxes;
    }
    image[k] += sign * static_cast<std::int64_t>(boxes);
  }
}

void restart(const BodyShape& shape, const Box& box, const BodyState& state, double time) {
  turn_axes(turning_of(shape, state, time));
  move_birth(box, state, time);
}

void restart(const BodyShape& shape_a, const BodyState& a, const BodyShape& shape_b,
             const BodyState& b, const Box& box, double time) {
  if (shape_a.rotor || shape_b.rotor) {
    turn_axes(turning_of(shape_a, a, time), turning_of(shape_b, b, time));
  }
  move_birth(box, a, time);
  move_birth(box, b, time);
}

void launch(const Species& species, const Box& box, const Body& body, const BodyState& state) {
  state.motion = {0, body.position, body.velocity, body.id, body.species};
  state.image = body.image;
  wrap(box, state.motion.position, state.image);

  const Axes given =
      species.geometry ? axes_of(species, body) : Axes{body.roll_axis, {}, body.axis};
  const Vec3 axis = species.has_axis() ? normalized(given.z) : Vec3{0, 0, 1};
  const Vec3 roll = given.x - axis * dot(given.x, axis);
  const bool has_roll = norm(roll) > 1e-6 * norm(given.x);
  state.extras = {has_roll ? normalized(roll) : perpendicular(axis), -never, never, 0, 0};

  const Vec3 along = axis * dot(body.angular_velocity, axis);
  const Vec3 momentum =
      species.is_top()
          ? each_times(species.moments(),
                       Axes::of(axis, state.extras.roll_axis).to_body(body.angular_velocity))
          : (body.angular_velocity - along) * species.inertia() + along * species.axial_inertia();
  state.rotation = {axis, {}, 0, 0};
  state.rotation.set_momentum(BodyShape(species), momentum);
}

Body evaluate(const BodyShape& shape, const Box& box, const BodyState& state, double time) {
  Body body;
  Rotation rotation;
  turn_axes(start_body(shape, box, state, time, rotation, body));
  finish_body(shape, rotation, body);
  return body;
}

void evaluate(const BodyShape& shape_a, const BodyState& a, const BodyShape& shape_b,
              const BodyState& b, const Box& box, double time, std::span<Body, 2> bodies) {
  std::array<Rotation, 2> rotations;
  turn_axes(start_body(shape_a, box, a, time, rotations[0], bodies[0]),
            start_body(shape_b, box, b, time, rotations[1], bodies[1]));
  finish_body(shape_a, rotations[0], bodies[0]);
  finish_body(shape_b, rotations[1], bodies[1]);
}

}  // namespace rotorgas
