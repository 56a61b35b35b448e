#include "model/heat.hpp"

#include <array>
#include <cmath>
#include <vector>

#include "model/freedom.hpp"
#include "model/swirl.hpp"
#include "numerics/exact_sum.hpp"
#include "rotorgas/model/errors.hpp"

namespace rotorgas {

double temperature_of(const Physics& physics, std::span<const Body> bodies) {
  const Freedom freedom(physics);
  std::vector<int> spin_freedom(physics.species.size());
  for (std::size_t s = 0; s < spin_freedom.size(); ++s) spin_freedom[s] = physics.spin_freedom(s);
  std::array<ExactSum, 3> momentum;
  for (const Body& body : bodies) {
    const Species& kind = physics.species[body.species];
    const Vec3 velocity = body.velocity - physics.box.flow(body.position);
    for (std::size_t k = 0; k < 3; ++k)
      momentum[k].add(kind.mass() * kind.mass_factor(body.scale) * velocity[k]);
  }
  Vec3 drift;
  for (std::size_t k = 0; k < 3; ++k)
    drift[k] = freedom.conserved[k] ? momentum[k].value() / freedom.mass : 0;
  Swirl swirl(physics, freedom);
  swirl.fit(physics.box, bodies);
  ExactSum heat;
  double whole = 0;
  for (Body body : bodies) {
    const Species& kind = physics.species[body.species];
    body.velocity -= physics.box.flow(body.position) + drift;
    Vec3& spin = body.angular_velocity;
    if (!freedom.swirl_axes.empty()) {
      whole += translational_energy(kind, body) + rotational_energy(kind, body);
      body.velocity -= swirl.velocity(body);
      spin -= swirl.spin(body);
    }
    if (spin_freedom[body.species] == 0) spin = {};
    if (spin_freedom[body.species] == 2) spin -= body.axis * dot(spin, body.axis);
    if (const auto frozen = freedom.frozen_spin[body.species]) spin[*frozen] = 0;
    heat.add(translational_energy(kind, body) + rotational_energy(kind, body));
  }
  if (heat.value() < 1e-24 * whole) return 0;  // the rounding of a rigid rotation
  return freedom.total > 0 ? 2 * heat.value() / freedom.total : 0;
}

void scale_to_temperature(const Physics& physics, double temperature, std::span<Body> bodies) {
  const double present = temperature_of(physics, bodies);
  const double factor = temperature == 0 ? 0 : std::sqrt(temperature / present);
  if (!std::isfinite(factor)) {
    throw RunError("the gas is at rest, so no scaling of its velocities gives it a temperature");
  }
  for (Body& body : bodies) {
    if (physics.species[body.species].fixed) continue;
    const Vec3 flow = physics.box.flow(body.position);
    body.velocity = flow + (body.velocity - flow) * factor;
    body.angular_velocity = body.angular_velocity * factor;
  }
}

}  // namespace rotorgas
