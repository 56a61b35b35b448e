// Fitting: bodies that overlap are pushed apart, no further than they must go.

#include <fmt/core.h>

#include <algorithm>
#include <cmath>

#include "model/boundary.hpp"
#include "overlap/deepest.hpp"
#include "rotorgas/model/errors.hpp"
#include "spatial/end_hash.hpp"
#include "start/placement.hpp"

namespace rotorgas {
namespace {

/// The deepest overlap with a body or a wall, in radii of the smaller sphere.
double deepest_in_radii(const Physics& physics, const std::vector<Body>& bodies) {
  if (has_bulky_bodies(physics)) {
    std::vector<BodyPose> poses(bodies.size());
    std::ranges::transform(bodies, poses.begin(), BodyPose::of);
    return deepest_bulky_overlap(physics, poses).radii;
  }
  Ends ends;
  for (const Body& body : bodies) ends.add(physics.species[body.species], body, body.id);
  const EndHash hash(physics.box, ends, 0);
  const std::vector<Boundary> walls = boundaries(physics);
  double deepest = 0;
  for (std::size_t e = 0; e < ends.size(); ++e) {
    const Ends::Rod own = ends.rod(e);
    hash.for_each_near(ends.centres[e], ends.radii[e], [&](std::uint32_t near, Vec3 apart) {
      if (ends.owners[near] == ends.owners[e]) return;
      const Ends::Rod other = ends.rod(near);
      deepest =
          std::max(deepest, Ends::overlap(own, other, apart) / std::min(own.radius, other.radius));
    });
    for (const Boundary& wall : walls) {
      const Vec3 centre = ends.centres[e];
      const double room =
          wall.curved ? std::min(wall.distance(centre + own.half), wall.distance(centre - own.half))
                      : wall.distance(centre) - std::abs(dot(own.half, wall.normal));
      deepest = std::max(deepest, 1 - room / own.radius);
    }
  }
  return deepest;
}

double deepest_in_obstacles(const Physics& physics, const Obstacles& obstacles,
                            const std::vector<Body>& bodies) {
  double deepest = 0;
  std::vector<Obstacles::Near> found;
  for (const Body& body : bodies) {
    Ends::for_each_of(physics.species[body.species], body, [&](Vec3 centre, double, Ends::Rod rod) {
      obstacles.find_near(centre, rod, 0, found);
      for (const Obstacles::Near& near : found) {
        const double smaller = std::min(rod.radius, obstacles.pieces().rods[near.piece].radius);
        deepest = std::max(deepest, -near.gap / smaller);
      }
    });
  }
  return deepest;
}

}  // namespace

Moves fit_bodies(const Physics& physics, const Obstacles* obstacles, std::vector<Body>& bodies) {
  const double deepest =
      std::max(deepest_in_radii(physics, bodies),
               obstacles != nullptr ? deepest_in_obstacles(physics, *obstacles, bodies) : 0);
  if (deepest < 1e-10) return {};  // round-off, which the engine allows
  std::vector<Body> pushed = bodies;
  if (!push_apart(physics, obstacles, pushed, deepest)) {
    throw InputError(fmt::format(
        "cannot fit {} bodies without overlap at a packing fraction of {:.4g}: they are jammed. "
        "Lower box.packing_fraction or raise box.size, or compress in smaller steps with a run "
        "between them",
        bodies.size(), physics.packing_fraction()));
  }

  const Box& box = physics.box;
  const double round_off =
      0x1p-48 * std::max({box.size.x, box.size.y, box.flat() ? 0 : box.size.z});
  Moves moves;
  double squares = 0;
  for (std::size_t i = 0; i < bodies.size(); ++i) {
    const Species& kind = physics.species[bodies[i].species];
    Vec3 periods;
    for (const std::size_t k : {1, 0, 2}) {
      if (!box.periodic[k]) continue;
      const double turns =
          std::round((bodies[i].position[k] - pushed[i].position[k] - periods[k]) / box.size[k]);
      pushed[i].image[k] = bodies[i].image[k] + static_cast<std::int64_t>(turns);
      periods[k] += turns * box.size[k];
      if (k == 1) periods.x = turns * box.shear_offset;
    }
    double far = 0;
    for (int end = 0; end < kind.ends(); ++end) {
      far = std::max(far, norm(end_position(kind, pushed[i], end) + periods -
                               end_position(kind, bodies[i], end)));
    }
    if (far <= round_off) continue;  // it keeps its bits
    bodies[i] = pushed[i];
    ++moves.bodies;
    moves.largest = std::max(moves.largest, far);
    squares += far * far;
  }
  moves.root_mean_square = std::sqrt(squares / static_cast<double>(bodies.size()));
  return moves;
}

}  // namespace rotorgas
