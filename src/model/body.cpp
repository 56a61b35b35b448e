#include "rotorgas/model/body.hpp"

#include "model/axes.hpp"

namespace rotorgas {

double translational_energy(const Species& species, const Body& body) {
  if (species.fixed) return 0;
  return 0.5 * (species.mass() * species.mass_factor(body.scale)) *
         dot(body.velocity, body.velocity);
}

double rotational_energy(const Species& species, const Body& body) {
  if (species.fixed) return 0;
  const double half = 0.5 * species.inertia_factor(body.scale);
  if (species.is_top()) {
    const Vec3 spin = axes_of(body).to_body(body.angular_velocity);
    return half * dot(spin, each_times(species.moments(), spin));
  }
  const double along = dot(body.angular_velocity, body.axis);
  const Vec3 across = body.angular_velocity - body.axis * along;
  return half * (species.inertia() * dot(across, across) + species.axial_inertia() * along * along);
}

double axle_inertia(const Species& species, const Body& body) {
  Body turning = body;
  turning.angular_velocity = species.axle.value_or(Vec3{});
  return 2 * rotational_energy(species, turning);
}

Quaternion orientation_of(const Species& species, const Body& body) {
  const Axes own = Axes::of(species.shape->axes[0], species.shape->axes[1]);
  const Axes axes = axes_of(body);
  const auto image = [&](Vec3 unit) { return axes.to_world(own.to_body(unit)); };
  return Axes{image({1, 0, 0}), image({0, 1, 0}), image({0, 0, 1})}.quaternion();
}

void set_orientation(const Species& species, Body& body, Quaternion orientation) {
  const Axes turn = Axes::of(orientation);
  body.axis = turn.to_world(species.shape->axes[0]);
  body.roll_axis = turn.to_world(species.shape->axes[1]);
}

Vec3 world_offset(const Species& species, const Body& body, Vec3 own) {
  own = own * body.scale;
  return species.has_frame() ? axes_of(body).to_world(own) : body.axis * own.z;
}

std::vector<Body> BodySource::bodies() const {
  std::vector<Body> all(body_count());
  visit([&](std::span<const Body> batch) {
    for (const Body& body : batch) all[body.id] = body;
  });
  return all;
}

}  // namespace rotorgas
