#include "model/freedom.hpp"

#include "model/boundary.hpp"

namespace rotorgas {
namespace {

std::optional<std::size_t> frozen_spin_axis(const Physics& physics, std::size_t s) {
  const bool redrawn = physics.is_kicked(s) && !physics.has_noise();
  if (physics.species[s].has_axis() || redrawn || physics.box.flat()) return std::nullopt;
  std::optional<std::size_t> axis;
  for (const Boundary& wall : boundaries(physics)) {
    if (!wall.law.grips()) continue;
    if (axis && *axis != wall.axis) return std::nullopt;
    axis = wall.axis;
  }
  for (std::size_t other = 0; axis && other < physics.species.size(); ++other) {
    const bool meets = physics.species[other].count > (other == s ? 1 : 0);
    if (meets && physics.law_between(s, other).grips()) return std::nullopt;
  }
  return axis;
}

}  // namespace

Freedom::Freedom(const Physics& physics) : dimensions(static_cast<int>(physics.box.dimensions)) {
  const bool free = (!physics.thermostat || physics.has_noise()) && physics.body_count() > 1 &&
                    !has_gripping_wall(physics);
  for (std::size_t axis = 0; axis < physics.box.dimensions; ++axis) {
    conserved[axis] = free && physics.box.periodic[axis];
    conserved_axes += conserved[axis] ? 1 : 0;
  }
  mass = physics.total_mass();
  for (std::size_t s = 0; s < physics.species.size(); ++s) {
    const auto count = static_cast<double>(physics.species[s].count);
    const double mass_share = count > 0 ? physics.species[s].total_mass() / mass : 0;
    translational.push_back(dimensions * count - conserved_axes * mass_share);
    frozen_spin.push_back(frozen_spin_axis(physics, s));
    rotational.push_back(count * (physics.spin_freedom(s) - (frozen_spin.back() ? 1 : 0)));
    total += translational.back() + rotational.back();
  }
}

std::vector<Law> athermal_laws(const Physics& physics) {
  std::vector<Law> laws;
  for (std::size_t a = 0; a < physics.species.size(); ++a) {
    if (physics.species[a].count == 0) continue;
    for (std::size_t b = a; b < physics.species.size(); ++b) {
      if (physics.species[b].count > (a == b ? 1 : 0)) laws.push_back(physics.law_between(a, b));
    }
  }
  for (const Boundary& wall : boundaries(physics)) {
    if (!wall.temperature) laws.push_back(wall.law);
  }
  return laws;
}

std::vector<double> bath_temperatures(const Physics& physics) {
  std::vector<double> temperatures;
  if (physics.thermostat && !physics.has_noise())
    temperatures.push_back(physics.thermostat->temperature);
  for (const Boundary& wall : boundaries(physics)) {
    if (wall.temperature) temperatures.push_back(*wall.temperature);
  }
  return temperatures;
}

}  // namespace rotorgas
