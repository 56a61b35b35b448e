#include "overlap/sweeps.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>
#include <map>
#include <utility>

#include "model/stages.hpp"

namespace rotorgas {
namespace {

/// The circle that a point goes round, about a unit vector.
struct Orbit {
  Orbit(Vec3 offset, Vec3 unit)
      : axis(unit), along(dot(offset, unit)), radius(norm(cross(offset, unit))) {}

  /// From a point, which is given from the body's centre, to the nearest point of the circle.
  double distance(Vec3 point) const {
    return norm({dot(point, axis) - along, norm(cross(point, axis)) - radius, 0});
  }

  Vec3 axis;
  double along;
  double radius;
};

Vec3 turning_axis(const Species& kind, const Body& body) {
  return kind.axle ? *kind.axle : normalized(body.angular_velocity);
}

/// How far from its centre a body ever gets along a unit vector.
double swept_extent(const Species& kind, const Body& body, Vec3 direction) {
  const Vec3 axis = turning_axis(kind, body);
  double extent = 0;
  for (int end = 0; end < kind.ends(); ++end) {
    const Orbit orbit(end_offset(kind, body, end), axis);
    extent = std::max(extent, orbit.along * dot(axis, direction) +
                                  orbit.radius * norm(cross(axis, direction)) +
                                  end_radius(kind, body, end));
  }
  return extent;
}

/// No less than the greatest distance of a body from the curved wall's centre or axis.
double swept_radius(const Boundary& wall, const Species& kind, const Body& body) {
  double furthest = 0;
  for (int end = 0; end < kind.ends(); ++end) {
    const Orbit orbit(end_offset(kind, body, end), *kind.axle);
    const Vec3 out = wall.radial(body.position + orbit.axis * orbit.along);
    furthest = std::max(
        furthest, norm({dot(out, orbit.axis), norm(cross(out, orbit.axis)) + orbit.radius, 0}) +
                      end_radius(kind, body, end));
  }
  return furthest;
}

/// Whether the sweep of a body misses a ball, which may be in its hollow.
bool misses_ball(const Species& kind, const Body& body, Vec3 centre, double radius) {
  const Vec3 axis = turning_axis(kind, body);
  bool misses = true;
  Ends::for_each_of(kind, body, [&](Vec3 middle, double, const Ends::Rod& rod) {
    // A capsule is covered by spheres, each of which is wider by the stretch that it stands for.
    const double count = std::clamp(std::ceil(8 * norm(rod.half) / rod.radius), 1.0, 1024.0);
    for (int k = 0; k < count && misses; ++k) {
      const Orbit orbit(middle - body.position + rod.half * ((2.0 * k + 1) / count - 1), axis);
      misses = orbit.distance(centre) > radius + rod.radius + norm(rod.half) / count;
    }
  });
  return misses;
}

/// `apart` is from the first centre to the second.
bool sweeps_miss(const Physics& physics, const Body& first, const Body& second, Vec3 apart) {
  const Species& one = physics.species[first.species];
  const Species& other = physics.species[second.species];
  const Vec3 a = turning_axis(one, first);
  const Vec3 b = turning_axis(other, second);
  for (const Vec3 across : {apart, a * dot(a, apart), b * dot(b, apart), apart - a * dot(a, apart),
                            apart - b * dot(b, apart)}) {
    if (!(norm(across) > 0)) continue;
    const Vec3 unit = normalized(across);
    if (swept_extent(one, first, unit) + swept_extent(other, second, -unit) < dot(apart, unit))
      return true;
  }
  return misses_ball(one, first, apart, other.reach() * second.scale) ||
         misses_ball(other, second, -apart, one.reach() * first.scale);
}

Ends swept_balls(const Physics& physics, std::span<const Body> bodies) {
  Ends balls;
  for (const Body& body : bodies) {
    balls.owners.push_back(balls.size());
    balls.centres.push_back(body.position);
    balls.radii.push_back(physics.species[body.species].reach() * body.scale);
  }
  return balls;
}

}  // namespace

// Held bodies rule out a box that resizes, so the time and the box of each stage are known.
std::vector<Boundary> wall_strokes(const Config& config) {
  std::map<std::size_t, Boundary> innermost;
  StageStart start = StageStart::of(config.physics);
  for (std::size_t k = 0; k < std::max<std::size_t>(config.stages.size(), 1); ++k) {
    const Physics& planned = config.stages.empty() ? config.physics : config.stages[k].physics;
    const Physics gas = stage_physics(planned, start);
    for (Boundary wall : boundaries(gas)) {
      if (vibration_speed(wall) == 0) continue;
      wall.place += wall.inward * std::abs(wall.amplitude) - wall.displacement(0);
      wall.curved ? void(wall.centre += start.corner) : void(wall.place += start.corner[wall.axis]);
      Boundary& known = innermost.try_emplace(wall.index, wall).first->second;
      if (wall.inward * (wall.place - known.place) > 0) known = wall;
    }
    if (k + 1 >= config.stages.size()) break;
    std::vector<Body> none;
    start = hand_over(gas, planned, start, config.stages[k].time, start.size,
                      config.stages[k + 1].physics, none);
  }
  std::vector<Boundary> strokes;
  strokes.reserve(innermost.size());
  for (auto& entry : innermost) strokes.push_back(std::move(entry.second));
  return strokes;
}

const Boundary* stroke_in_reach(std::span<const Boundary> strokes, const Species& kind,
                                const Body& body) {
  const auto found = std::ranges::find_if(strokes, [&](const Boundary& wall) {
    return wall.curved ? swept_radius(wall, kind, body) >= wall.place
                       : swept_extent(kind, body, -wall.normal) >= wall.distance(body.position);
  });
  return found == strokes.end() ? nullptr : &*found;
}

bool lacks_axle_inertia(const Species& kind, const Body& body) {
  return kind.axle &&
         !(axle_inertia(kind, body) > 1e-12 * kind.inertia() * kind.inertia_factor(body.scale));
}

bool is_stirrer(const Species& kind, const Body& body) {
  for (int end = 0; end < kind.ends() && kind.fixed; ++end) {
    if (cross(body.angular_velocity, end_offset(kind, body, end)) != Vec3{}) return true;
  }
  return false;
}

Sweeps::Sweeps(const Physics& physics, std::vector<Body> bodies)
    : physics_(physics),
      bodies_(std::move(bodies)),
      balls_(swept_balls(physics, bodies_)),
      hash_(physics.box, balls_, 0) {}

const Body* Sweeps::met_by(const Body& body) const {
  const Body* met = nullptr;
  hash_.for_each_near(body.position, physics_.species[body.species].reach() * body.scale,
                      [&](std::uint32_t k, Vec3 apart) {
                        if (met == nullptr && !sweeps_miss(physics_, body, bodies_[k], apart))
                          met = &bodies_[k];
                      });
  return met;
}

std::string struck_axle(const Config& config, std::span<const Body> bodies) {
  const std::vector<Species>& species = config.physics.species;
  if (std::ranges::none_of(species, [](const Species& kind) { return kind.axle.has_value(); }))
    return {};
  std::vector<Body> turning;
  std::ranges::copy_if(bodies, std::back_inserter(turning),
                       [&](const Body& body) { return is_stirrer(species[body.species], body); });
  const Sweeps stirrers(config.physics, std::move(turning));
  const std::vector<Boundary> strokes = wall_strokes(config);
  for (const Body& body : bodies) {
    const Species& kind = species[body.species];
    if (!kind.axle) continue;
    const Boundary* const wall = stroke_in_reach(strokes, kind, body);
    const Body* const stirrer = stirrers.met_by(body);
    if (wall == nullptr && stirrer == nullptr) continue;
    const Vec3 place = body.position;
    return fmt::format(
        "the body of species {} at [{:g}, {:g}{}] is on an axle within reach of {}", kind.name,
        place.x, place.y, config.physics.box.flat() ? "" : fmt::format(", {:g}", place.z),
        wall != nullptr ? "the vibrating wall " + wall->name
                        : "a turning fixed body of species " + species[stirrer->species].name);
  }
  return {};
}

}  // namespace rotorgas
