#pragma once

#include <fmt/core.h>

#include <cmath>
#include <string>
#include <vector>

#include "overlap/body_search.hpp"
#include "rotorgas/config/config.hpp"
#include "spatial/segments.hpp"

namespace rotorgas {

inline std::string rods(int count, double length) {
  return fmt::format("{{shape='capsule',count={},length={}}}", count, length);
}

/// Clusters of touching spheres on a grid of `x` by `y` by `z`. A `hollow` one has only the rim.
inline std::string blocks(int count, int x, int y = 1, int z = 1, bool hollow = false) {
  std::string spheres;
  for (int k = 0; k < x * y * z; ++k) {
    if (hollow && k % x % (x - 1) != 0 && k / x % y % (y - 1) != 0) continue;
    spheres += fmt::format("{{position=[{},{},{}]}},", k % x, k / x % y, k / (x * y));
  }
  return fmt::format("{{shape='cluster',count={},spheres=[{}]}}", count, spheres);
}

/// The same species with a uniform spread of sizes.
inline std::string with_spread(std::string species, double width) {
  return species.insert(1, fmt::format("size_spread.width={},", width));
}

inline Config gas_of(const std::string& box, const std::vector<std::string>& species) {
  std::string text = fmt::format("run.time=1\nbox={{{}}}\n", box);
  for (std::size_t s = 0; s < species.size(); ++s) {
    text += fmt::format("species.s{}={}\n", s, species[s]);
  }
  return parse_config(text, "gas.toml", {});
}

inline std::vector<BodyPose> poses_of(const std::vector<Body>& bodies) {
  std::vector<BodyPose> poses;
  poses.reserve(bodies.size());
  for (const Body& body : bodies) poses.push_back(BodyPose::of(body));
  return poses;
}

/// Adds the gaps under `skin` radii between the parts of `a` and those of `b` moved by `shift`.
inline void add_gaps(const Physics& physics, const Body& a, const Body& b, Vec3 shift, double skin,
                     std::vector<double>& gaps) {
  const Species& first = physics.species[a.species];
  const Species& second = physics.species[b.species];
  const Vec3 between = b.position + shift - a.position;
  if (norm(between) > (first.reach() * a.scale + second.reach() * b.scale) * (1 + skin)) return;
  for (const Shape::Part& p : first.shape->parts) {
    const Vec3 from = between - world_offset(first, a, p.centre);
    for (const Shape::Part& q : second.shape->parts) {
      const Vec3 apart = from + world_offset(second, b, q.centre);
      const auto at = nearest_points(a.axis * (p.half_length * a.scale),
                                     b.axis * (q.half_length * b.scale), apart);
      const double gap =
          norm(apart + at.second - at.first) - p.radius * a.scale - q.radius * b.scale;
      if (gap < skin * std::min(p.radius * a.scale, q.radius * b.scale)) gaps.push_back(gap);
    }
  }
}

/// The gaps under `skin` radii from body `a` to all others, by testing every part of every image.
inline std::vector<double> gaps_around(const Physics& physics, const std::vector<Body>& bodies,
                                       const Body& a, double skin, double time = 0) {
  const Box& box = physics.box;
  const auto images = [&](std::size_t k) { return k < box.dimensions && box.periodic[k] ? 1 : 0; };
  std::vector<double> gaps;
  for (const Body& b : bodies) {
    for (int y = -images(1); y <= images(1) && b.id != a.id; ++y) {
      const double slide = box.sheared() ? y * std::remainder(box.slide(time), box.size.x) : 0;
      for (int x = -2 * images(0); x <= 2 * images(0); ++x) {
        for (int z = -images(2); z <= images(2); ++z) {
          add_gaps(physics, a, b, {x * box.size.x + slide, y * box.size.y, z * box.size.z}, skin,
                   gaps);
        }
      }
    }
  }
  return gaps;
}

}  // namespace rotorgas
