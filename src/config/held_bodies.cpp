#include "config/held_bodies.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>
#include <numbers>

#include "import/names.hpp"
#include "model/freedom.hpp"
#include "numerics/angle.hpp"
#include "overlap/taken_volume.hpp"
#include "rotorgas/model/errors.hpp"
#include "start/regions.hpp"

namespace rotorgas {
namespace {

/// The `axis` is a unit vector through the centre.
bool is_on_axis(const Box& box, Vec3 place, Vec3 axis) {
  return norm(cross(place - box.centre(), axis)) <= 1e-13 * norm(box.centre());
}

/// Whether a held body, if it is smooth, exerts no torque about such an axis.
bool is_even_about(const Box& box, const Species& kind, const Body& body, Vec3 axis) {
  const auto is_along = [&](Vec3 turn) { return norm(cross(turn, axis)) <= 1e-15 * norm(turn); };
  if (!is_on_axis(box, body.position, axis)) return false;
  if (kind.axle) return is_along(*kind.axle);
  if (kind.has_axis() && !is_along(body.angular_velocity)) return false;
  for (int end = 0; end < kind.ends(); ++end) {
    if (!is_on_axis(box, end_position(kind, body, end), axis)) return false;
  }
  return true;
}

/// Looks for a turning frame in which the held ones among the `bodies` seem to stand still.
void find_rotation(const Physics& physics, const std::vector<Body>& bodies, HeldLayout& layout) {
  Vec3 rotation;
  for (const Body& body : bodies) {
    const Species& kind = physics.species[body.species];
    if (!kind.fixed || body.angular_velocity == Vec3{}) continue;
    if (rotation == Vec3{} ||
        !is_even_about(physics.box, kind, body, normalized(body.angular_velocity)))
      rotation = body.angular_velocity;
  }
  if (rotation == Vec3{} || !physics.box.round()) return;
  const Vec3 axis = normalized(rotation);
  bool rigid = true;
  for (const Body& body : bodies) {
    const Species& kind = physics.species[body.species];
    const bool turns_along = kind.fixed && body.angular_velocity == rotation &&
                             is_on_axis(physics.box, body.position, axis);
    if (!kind.held() || turns_along) continue;
    if (!is_even_about(physics.box, kind, body, axis)) return;
    rigid = rigid && !kind.fixed;
  }
  layout.rotation = rotation;
  layout.rigid = rigid;
}

double surface_speed(const Species& kind, const Body& body) {
  double fastest = 0;
  for (int end = 0; end < kind.ends(); ++end) {
    fastest = std::max(fastest, norm(cross(body.angular_velocity, end_offset(kind, body, end))) +
                                    norm(body.angular_velocity) * end_radius(kind, body, end));
  }
  return fastest;
}

/// The part of a sphere or a disc that is beyond a plane at `distance` from its centre.
double cap_volume(double radius, double distance, bool flat) {
  if (distance >= radius) return 0;
  const double height = radius - distance;
  if (!flat) return std::numbers::pi * height * height * (radius - height / 3);
  const double half_chord = std::sqrt(height * (radius + distance));
  return radius * radius * std::numbers::pi * half_turns_of(half_chord, distance) -
         half_chord * distance;
}

/// What the bodies of a fixed species take once they are placed. They overlap nothing, but for the
/// wall that a flat region sinks spheres into.
double placed_volume(const Box& box, const Species& kind, const Region* region) {
  double volume = static_cast<double>(kind.count) * kind.mean_volume();
  for (std::size_t k = 0; k < box.dimensions && region != nullptr && !kind.has_axis(); ++k) {
    if (!is_flat_along(*region, k) || box.periodic[k] || box.curves(k)) continue;
    for (std::size_t i = 0; i < kind.count; ++i) {
      for (const double distance : {region->low[k], box.size[k] - region->low[k]})
        volume -= cap_volume(kind.reach() * kind.scale(i), distance, box.flat());
    }
  }
  return volume;
}

}  // namespace

bool is_placed(const InitialConfig& start, std::size_t species) {
  return (!start.from && start.bodies.empty()) || std::ranges::binary_search(start.placed, species);
}

void hold_file_bodies(GivenBodies& given, const std::optional<Physics>& own, const Config& config) {
  const std::vector<Species>& species = config.physics.species;
  std::vector<bool> newly_held(species.size());
  for (const Body& body : given.bodies) {
    if (given.from_simulation && body.velocity != Vec3{}) newly_held[body.species] = true;
  }
  for (std::size_t k = 0; own && k < own->species.size(); ++k) {
    const Species& before = own->species[k];
    const auto s = find_own_species(before.name, own->species, species);
    if (s && (before.fixed != species[*s].fixed || before.axle != species[*s].axle))
      newly_held[*s] = true;
  }
  for (Body& body : given.bodies) {
    const Species& kind = species[body.species];
    if (!kind.held()) continue;
    Vec3& spin = body.angular_velocity;
    if (newly_held[body.species]) {
      body.velocity = {};
      spin = kind.axle ? *kind.axle * dot(spin, *kind.axle) : Vec3{};
    }
    const auto stated = config.initial.fixed_spins.find(body.species);
    if (stated != config.initial.fixed_spins.end() && (given.from_simulation || spin == Vec3{}))
      spin = stated->second;
  }
}

HeldLayout held_layout(const Config& config) {
  const Physics& physics = config.physics;
  const InitialConfig& start = config.initial;
  if (!physics.has_held_bodies()) return {};
  HeldLayout layout{.symmetric = {true, true, true}};
  std::vector<Body> fixed;
  for (const Body& body : start.bodies) {
    const Species& kind = physics.species[body.species];
    for (std::size_t k = 0; k < 3 && kind.held(); ++k) {
      Vec3 axis;
      axis[k] = 1;
      layout.symmetric[k] = layout.symmetric[k] && is_even_about(physics.box, kind, body, axis);
    }
    if (!kind.fixed) continue;
    layout.turning_speed = std::max(layout.turning_speed, surface_speed(kind, body));
    fixed.push_back(body);
  }
  find_rotation(physics, start.bodies, layout);
  double volume = fixed.empty() ? 0 : taken_volume(physics, fixed);
  for (std::size_t s = 0; s < physics.species.size(); ++s) {
    const Species& kind = physics.species[s];
    if (!kind.held() || kind.count == 0 || !is_placed(start, s)) continue;
    layout.symmetric = {};
    layout.rotation = {};
    layout.rigid = false;
    if (kind.fixed) volume += placed_volume(physics.box, kind, region_of(start.regions, s));
    if (const auto spin = start.fixed_spins.find(s); spin != start.fixed_spins.end()) {
      layout.turning_speed =
          std::max(layout.turning_speed, norm(spin->second) * kind.reach() * kind.greatest_scale());
    }
  }
  if (physics.has_fixed_bodies()) layout.fixed_volume = volume;
  return layout;
}

void apply_held_layout(HeldLayout layout, Physics& physics) {
  for (std::size_t s = 0; s < physics.species.size(); ++s) {
    const Species& kind = physics.species[s];
    if (!kind.fixed || kind.count == 0 || std::ranges::none_of(physics.laws_met_by(s), &Law::grips))
      continue;
    if (!layout.rigid) layout.rotation = {};
    // Spheres that roll round a post keep something like their angular momentum.
    if (rolling_radius_of(physics) == 0) layout.symmetric = {};
  }
  physics.held = layout;
}

void settle_held_bodies(const Section& top, Config& config) {
  Physics& physics = config.physics;
  const double planned = physics.volume();
  try {
    config.initial.held = held_layout(config);
  } catch (const InputError& error) {
    return top.diagnostics().error({}, "", error.what());
  }
  apply_held_layout(config.initial.held, physics);
  if (!physics.has_fixed_bodies()) return;
  const Section box = top.section("box", {});
  if (box.has("packing_fraction") && std::abs(physics.volume() - planned) > 1e-6 * planned) {
    box.error("packing_fraction",
              "cannot set the size of a box whose fixed bodies overlap each other or a wall, since "
              "the room that they take depends on that size; give box.size");
  } else if (!(physics.packing_fraction() > 0 && physics.packing_fraction() < 1 + 1e-3) ||
             physics.volume() < 1e-4 * physics.box.volume()) {
    box.error("size", fmt::format("leaves too little room: the fixed bodies take {:.4g} of its "
                                  "volume of {:.4g}",
                                  physics.box.volume() - physics.volume(), physics.box.volume()));
  }
}

}  // namespace rotorgas
