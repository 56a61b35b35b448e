#include "model/flight.hpp"

#include <cmath>

namespace rotorgas {
namespace {

/// Takes the rounding error out of a vector that should have unit length.
Vec3 renormalized(Vec3 a) { return a * (1.5 - 0.5 * dot(a, a)); }

}  // namespace

Form::Form(const Species& species)
    : arm{species.arm(0), species.arm(1)},
      radius(species.end_radius),
      reach(species.reach()),
      longest_arm(std::max(arm[0], -arm[1])),
      inverse_mass(1 / species.mass()),
      inverse_inertia(species.inertia() > 0 ? 1 / species.inertia() : 0),
      axial_excess(species.solid ? 1 / species.axial_inertia() - inverse_inertia : 0),
      rotor(species.shape == Shape::rotor) {
  if (!rotor) radius[1] = radius[0];
}

void wrap_across(const Box& box, Vec3& position, Image& image, int sign) {
  for (std::size_t k = 0; k < 3; ++k) {
    const double size = box.size[k];
    if (!box.periodic[k] || (position[k] >= 0 && position[k] < size)) continue;
    double boxes = std::floor(position[k] / size);
    position[k] = std::max(0.0, position[k] - boxes * size);
    if (position[k] >= size) {
      position[k] = 0;
      ++boxes;
    }
    image[k] += sign * static_cast<std::int64_t>(boxes);
  }
}

void turn_axes(const Form& form, Rotation& rotation, Vec3& roll_axis, double age) {
  // The twist about the axis is mere rounding under smooth laws, and then needs no series.
  const double twist = form.axial_excess * dot(rotation.momentum, rotation.axis) * age;
  const auto [sine, cosine] = std::abs(twist) < 0x1p-27
                                  ? elementary::SineCosine{twist, 1}
                                  : elementary::sin_cos_pi(twist * std::numbers::inv_pi);
  const Vec3 twisted = roll_axis * cosine + cross(rotation.axis, roll_axis) * sine;
  const auto turn = rotation.turn(age);
  const Vec3 roll = rotation.orbit(twisted).at(turn);
  rotation.axis = renormalized(rotation.orbit(rotation.axis).at(turn));
  roll_axis = renormalized(roll - rotation.axis * dot(roll, rotation.axis));
}

void launch(const Species& species, const Box& box, const Body& body, const BodyState& state) {
  state.motion = {0, body.position, body.velocity, body.id, body.species};
  state.image = body.image;
  wrap(box, state.motion.position, state.image);

  const bool rotor = species.shape == Shape::rotor;
  const Vec3 axis = rotor ? normalized(body.axis) : Vec3{0, 0, 1};
  const Vec3 along = axis * dot(body.angular_velocity, axis);
  state.rotation = {axis, {}, 0, 0};
  state.rotation.set_momentum(Form(species), (body.angular_velocity - along) * species.inertia() +
                                                 along * species.axial_inertia());
  const Vec3 roll = body.roll_axis - axis * dot(body.roll_axis, axis);
  const bool given = norm(roll) > 1e-6 * norm(body.roll_axis);
  state.memo = {given ? normalized(roll) : perpendicular(axis), -never, never, 0};
}

Body evaluate(const Form& form, const Box& box, const BodyState& state, double time) {
  Body body{.position = state.motion.at(time),
            .image = state.image,
            .velocity = state.motion.velocity,
            .id = state.motion.id,
            .species = state.motion.species};
  wrap(box, body.position, body.image);
  Rotation rotation = state.rotation;
  if (form.rotor) {
    body.roll_axis = state.memo.roll_axis;
    turn_axes(form, rotation, body.roll_axis, time - state.motion.birth);
    body.axis = rotation.axis;
  }
  body.angular_velocity = over_inertia(form, rotation.axis, rotation.momentum);
  return body;
}

}  // namespace rotorgas
