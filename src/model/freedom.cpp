#include "model/freedom.hpp"

#include <algorithm>
#include <cmath>
#include <numeric>

#include "model/boundary.hpp"
#include "model/drives/drive.hpp"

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

/// Whether the free bodies are spheres that cannot change each other's spin.
bool keeps_spins_apart(const Physics& physics) {
  const auto flies = [&](std::size_t s) {
    return physics.species[s].count > 0 && !physics.species[s].held();
  };
  for (std::size_t s = 0; s < physics.species.size(); ++s) {
    if (!flies(s)) continue;
    if (physics.species[s].has_axis()) return false;
    for (std::size_t other = s; other < physics.species.size(); ++other) {
      const bool meets = flies(other) && (other != s || physics.species[s].count > 1);
      if (meets && physics.law_between(s, other).grips()) return false;
    }
  }
  return true;
}

bool may_turn(const Physics& physics) {
  const auto brakes = [](const Boundary& wall) { return wall.law.grips() && !wall.curved; };
  return physics.box.round() && physics.total_mass() > 0 &&
         (!physics.thermostat || physics.has_noise()) &&
         std::ranges::none_of(boundaries(physics), brakes);
}

bool is_along(Vec3 vector, Vec3 axis) {
  return norm(cross(vector, axis)) <= 1e-13 * norm(vector) * norm(axis);
}

/// That of the stirrers, if nothing keeps the gas from turning with them; or else 0.
Vec3 stirred_rotation(const Physics& physics) {
  const Vec3 rotation = physics.held.rotation;
  if (rotation == Vec3{} || !has_stirrer(physics) || !may_turn(physics)) return {};
  const Wall& side = physics.walls[side_face];
  if (side.law.grips() && rotation != Vec3{0, 0, side.angular_velocity}) return {};
  if (!physics.box.curves(2) && !is_along(rotation, {0, 0, 1})) return {};
  return is_along(physics.box.gravity, rotation) ? rotation : Vec3{};
}

/// Nothing exerts a torque about these, but for a wall that the gas `rolls` on or comes to turn
/// with.
std::vector<Vec3> swirl_axes_of(const Physics& physics, bool rolls) {
  const Box& box = physics.box;
  if (!may_turn(physics)) return {};
  const bool turned = is_turned_by_wall(physics) && !rolls;
  if (physics.walls[side_face].law.grips() && !turned && !rolls) return {};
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

void find_swirl(const Physics& physics, Freedom& freedom) {
  const double radius = rolling_radius_of(physics);
  std::vector<Vec3>& axes = freedom.swirl_axes = swirl_axes_of(physics, radius != 0);
  if (!axes.empty()) freedom.rolling_radius = radius;
  const auto is_free = [&](Vec3 rotation) {
    return axes.size() == 3 ||
           std::ranges::any_of(axes, [&](Vec3 axis) { return is_along(rotation, axis); });
  };
  const Vec3 of_wall{0, 0, physics.walls[side_face].angular_velocity};
  if (is_turned_by_wall(physics) && is_free(of_wall)) {
    freedom.rotation = of_wall;
    return;
  }
  // A stirrer that exerts no torque about its own axis turns only the spheres that roll on it.
  const Vec3 stirred = stirred_rotation(physics);
  if (stirred == Vec3{} || (is_free(stirred) && radius >= 0)) return;
  freedom.rotation = stirred;
  if (is_free(stirred)) return;
  axes = {normalized(stirred)};
  freedom.rolling_radius = 0;
}

std::optional<Vec3> second_swirl_of(const Physics& physics, const Freedom& freedom) {
  if (freedom.rolling_radius == 0) return std::nullopt;
  if (freedom.rotation != Vec3{}) return normalized(freedom.rotation);
  for (std::size_t s = 0; s < physics.species.size(); ++s) {
    if (physics.species[s].fixed && grips_gas(physics, s)) return std::nullopt;
  }
  return freedom.rolling_radius < 0 ? std::optional(freedom.swirl_axes[0]) : std::nullopt;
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
    const double ratio = kind.axle ? 1 : 1 - freedom.rolling_radius / kind.reach();
    spinning.back() *= ratio * ratio;
    spin_inertia += spinning.back();
    free_bodies += kind.held() ? 0 : kind.count;
  }
  // The flight of a lone body has no angular momentum about its own radius.
  const auto axes = static_cast<double>(freedom.swirl_axes.size() + (freedom.second_swirl ? 1 : 0));
  const double carried =
      std::min(axes, (freedom.dimensions - 1.0) * static_cast<double>(free_bodies));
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

bool grips_gas(const Physics& physics, std::size_t species) {
  if (!physics.species[species].held() || physics.species[species].count == 0) return false;
  for (std::size_t other = 0; other < physics.species.size(); ++other) {
    const Species& kind = physics.species[other];
    if (!kind.held() && kind.count > 0 && physics.law_between(species, other).grips()) return true;
  }
  return false;
}

// An impulse from a wall of radius R changes the angular momentum of a sphere's flight and that of
// its spin as R - a to a, where a is the sphere's radius. So the gas keeps the motion in which it
// rolls round the wall.
double rolling_radius_of(const Physics& physics) {
  if (!physics.box.round() || !keeps_spins_apart(physics)) return 0;
  std::vector<double> radii;
  if (const Wall& side = physics.walls[side_face]; side.law.grips()) {
    if (side.amplitude != 0 || physics.box.resizes()) return 0;
    radii.push_back(physics.box.radius());
  }
  for (std::size_t s = 0; s < physics.species.size(); ++s) {
    const Species& kind = physics.species[s];
    if (!grips_gas(physics, s)) continue;
    if (kind.sizes) return 0;
    for (const Site& site : kind.sites()) radii.push_back(-site.radius);
  }
  return !radii.empty() && std::ranges::min(radii) == std::ranges::max(radii) ? radii[0] : 0;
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
  find_swirl(physics, *this);
  second_swirl = second_swirl_of(physics, *this);
  if (!swirl_axes.empty()) take_out_swirl(physics, *this);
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
