#include "rotorgas/model/body.hpp"

#include "model/shapes/cluster.hpp"

namespace rotorgas {

double translational_energy(const Species& species, const Body& body) {
  return 0.5 * species.mass() * dot(body.velocity, body.velocity);
}

double rotational_energy(const Species& species, const Body& body) {
  if (species.is_top()) {
    const Vec3 spin = axes_of(species, body).to_body(body.angular_velocity);
    return 0.5 * dot(spin, each_times(species.moments(), spin));
  }
  const double along = dot(body.angular_velocity, body.axis);
  const Vec3 across = body.angular_velocity - body.axis * along;
  return 0.5 * (species.inertia() * dot(across, across) + species.axial_inertia() * along * along);
}

void set_orientation(const Species& species, Body& body, Quaternion orientation) {
  body.orientation = orientation;
  body.roll_axis = {};
  const Axes axes = axes_of(species, body);
  body.axis = axes.z;
  body.roll_axis = axes.x;
}

void set_axes(const Species& species, Body& body, Vec3 axis, Vec3 roll_axis) {
  body.axis = axis;
  body.roll_axis = roll_axis;
  if (species.geometry) body.orientation = species.geometry->orientation(Axes::of(axis, roll_axis));
}

Vec3 end_offset(const Species& species, const Body& body, int end) {
  if (!species.geometry) return body.axis * species.arm(end);
  return axes_of(species, body).to_world(species.geometry->sites[end].position);
}

std::vector<Body> BodySource::bodies() const {
  std::vector<Body> all(body_count());
  visit([&](std::span<const Body> batch) {
    for (const Body& body : batch) all[body.id] = body;
  });
  return all;
}

}  // namespace rotorgas
