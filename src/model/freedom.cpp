#include "model/freedom.hpp"

#include <algorithm>
#include <cmath>
#include <numeric>

#include "model/boundary.hpp"

namespace rotorgas {
namespace {

std::optional<std::size_t> frozen_spin_axis(const Physics& physics, std::size_t s) {
  const bool redrawn = physics.is_kicked(s) && !physics.has_noise();
  if (physics.species[s].has_axis() || redrawn || physics.box.flat()) return std::nullopt;
  if (physics.species[s].held()) return std::nullopt;
  std::optional<std::size_t> axis;
  for (const Boundary& wall : boundaries(physics)) {
    if (!wall.law.grips()) continue;
    if (wall.curved || (axis && *axis != wall.axis)) return std::nullopt;
    axis = wall.axis;
  }
  for (std::size_t other = 0; axis && other < physics.species.size(); ++other) {
    const bool meets = physics.species[other].count > (other == s ? 1 : 0);
    if (meets && physics.law_between(s, other).grips()) return std::nullopt;
  }
  return axis;
}

/// If only the curved wall grips spheres of one radius a, each of its impulses changes the angular
/// momentum of flight and that of spin as R - a to a. So the gas keeps the motion in which it rolls
/// round the wall, whose spin this gives.
std::optional<double> rolling_spin(const Physics& physics) {
  const Wall& side = physics.walls[side_face];
  if (!physics.box.round() || !side.law.grips() || side.amplitude != 0 || physics.box.resizes())
    return std::nullopt;
  std::optional<double> radius;
  for (std::size_t s = 0; s < physics.species.size(); ++s) {
    const Species& kind = physics.species[s];
    if (kind.count == 0 || kind.held()) continue;
    const double own = kind.reach() * kind.greatest_scale();
    if (kind.has_axis() || kind.least_scale() != kind.greatest_scale() ||
        own != radius.value_or(own))
      return std::nullopt;
    radius = own;
    for (std::size_t other = 0; other < physics.species.size(); ++other) {
      const bool meets = physics.species[other].count > (other == s ? 1 : 0);
      if (meets && physics.law_between(s, other).grips()) return std::nullopt;
    }
  }
  return radius ? std::optional(1 - physics.box.radius() / *radius) : std::nullopt;
}

/// Nothing exerts a torque about these, but for a wall that the gas `rolls` on or comes to turn
/// with.
std::vector<Vec3> swirl_axes_of(const Physics& physics, bool rolls) {
  const Box& box = physics.box;
  if (!box.round() || physics.total_mass() == 0) return {};
  if (physics.thermostat && !physics.has_noise()) return {};
  const bool turned = is_turned_by_wall(physics) && !rolls;
  for (const Boundary& wall : boundaries(physics)) {
    if (wall.law.grips() && !(wall.curved && (turned || rolls))) return {};
  }
  std::array<bool, 3> even{true, true, true};
  if (physics.has_held_bodies()) even = physics.held.symmetric;
  if (!box.curves(2) || turned) even[0] = even[1] = false;
  if (box.has_gravity()) {
    for (std::size_t k = 0; k < 3; ++k) {
      if (box.gravity[k] != 0 && !even[k]) return {};
    }
    return {normalized(box.gravity)};
  }
  std::vector<Vec3> axes;
  for (std::size_t k = 0; k < 3; ++k) {
    if (even[k]) axes.emplace_back()[k] = 1;
  }
  return axes;
}

void take_out_swirl(const Physics& physics, Freedom& freedom) {
  const Box& box = physics.box;
  const double square_arm = box.radius() * box.radius() * (box.curves(2) ? 0.4 : 0.5);
  std::vector<double> spinning;
  double spin_inertia = 0;
  std::size_t free_bodies = 0;
  for (std::size_t s = 0; s < physics.species.size(); ++s) {
    const Species& kind = physics.species[s];
    spinning.push_back(freedom.rotational[s] > 0 ? kind.total_mass() / kind.mass() * kind.inertia()
                                                 : 0);
    if (!kind.axle) spinning.back() *= freedom.swirl_spin * freedom.swirl_spin;
    spin_inertia += spinning.back();
    free_bodies += kind.held() ? 0 : kind.count;
  }
  // The flight of a lone body has no angular momentum about its own radius.
  const auto axes = static_cast<double>(freedom.swirl_axes.size());
  const double carried = std::min(axes, 2.0 * static_cast<double>(free_bodies));
  const double inertia = freedom.mass * square_arm;
  const double of_flight = carried * inertia / (inertia + spin_inertia);
  const double spins = std::reduce(freedom.rotational.begin(), freedom.rotational.end());
  const double of_spin = std::min(axes - of_flight, spins);
  for (std::size_t s = 0; s < physics.species.size(); ++s) {
    const Species& kind = physics.species[s];
    if (!kind.held()) freedom.translational[s] -= of_flight * kind.total_mass() / freedom.mass;
    if (spinning[s] > 0) freedom.rotational[s] -= of_spin * spinning[s] / spin_inertia;
  }
  freedom.total = std::round(freedom.total - of_flight - of_spin);
}

}  // namespace

bool is_turned_by_wall(const Physics& physics) {
  const Wall& side = physics.walls[side_face];
  return physics.box.round() && side.angular_velocity != 0 && side.law.grips();
}

Freedom::Freedom(const Physics& physics) : dimensions(static_cast<int>(physics.box.dimensions)) {
  const bool free = (!physics.thermostat || physics.has_noise()) && physics.body_count() > 1 &&
                    !has_gripping_wall(physics) && !physics.has_held_bodies();
  for (std::size_t axis = 0; axis < physics.box.dimensions; ++axis) {
    conserved[axis] = free && physics.box.periodic[axis] && !physics.box.curves(axis);
    conserved_axes += conserved[axis] ? 1 : 0;
  }
  mass = physics.total_mass();
  for (std::size_t s = 0; s < physics.species.size(); ++s) {
    const auto count = static_cast<double>(physics.species[s].count);
    const bool flies = count > 0 && !physics.species[s].held();
    const double mass_share = flies ? physics.species[s].total_mass() / mass : 0;
    translational.push_back(flies ? dimensions * count - conserved_axes * mass_share : 0);
    frozen_spin.push_back(frozen_spin_axis(physics, s));
    rotational.push_back(count * (physics.spin_freedom(s) - (frozen_spin.back() ? 1 : 0)));
    total += translational.back() + rotational.back();
  }
  const std::optional<double> rolling = rolling_spin(physics);
  swirl_axes = swirl_axes_of(physics, rolling.has_value());
  if (swirl_axes.empty()) return;
  swirl_spin = rolling.value_or(1);
  take_out_swirl(physics, *this);
}

std::vector<Law> athermal_laws(const Physics& physics) {
  std::vector<Law> laws;
  for (std::size_t a = 0; a < physics.species.size(); ++a) {
    if (physics.species[a].count == 0) continue;
    for (std::size_t b = a; b < physics.species.size(); ++b) {
      const Species& other = physics.species[b];
      if (other.count <= (a == b ? 1 : 0) || (physics.species[a].fixed && other.fixed)) continue;
      const Law& law = physics.law_between(a, b);
      const bool slips = physics.species[a].held() && other.held();
      laws.push_back(slips ? Law{.restitution = law.restitution} : law);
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
