#include "rotorgas/model/body.hpp"

namespace rotorgas {

double translational_energy(const Species& species, const Body& body) {
  return 0.5 * species.mass() * dot(body.velocity, body.velocity);
}

double rotational_energy(const Species& species, const Body& body) {
  const double along = dot(body.angular_velocity, body.axis);
  const Vec3 across = body.angular_velocity - body.axis * along;
  return 0.5 * (species.inertia() * dot(across, across) + species.axial_inertia() * along * along);
}

std::vector<Body> BodySource::bodies() const {
  std::vector<Body> all(body_count());
  visit([&](std::span<const Body> batch) {
    for (const Body& body : batch) all[body.id] = body;
  });
  return all;
}

}  // namespace rotorgas
