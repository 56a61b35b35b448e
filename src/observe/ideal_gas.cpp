#include "observe/ideal_gas.hpp"

#include <algorithm>

#include "model/boundary.hpp"
#include "numerics/random.hpp"
#include "overlap/obstacles.hpp"
#include "spatial/shares.hpp"

namespace rotorgas {
namespace {

/// A body that so seldom fits stays where it is.
constexpr int most_ideal_tries = 10000;

void scatter(const Physics& physics, Body& body, Random& random) {
  const bool flat = physics.box.flat();
  for (std::size_t k = 0; k < physics.box.dimensions; ++k) {
    const auto [low, high] = wall_limits(physics, k);
    body.position[k] = low + (high - low) * random.uniform();
  }
  if (!physics.species[body.species].has_axis()) return;
  const double scalar = random.normal();
  const Vec3 axis = flat ? Vec3{0, 0, random.normal()} : random.normal_vector();
  const Axes turn = Axes::of(Quaternion{scalar, axis.x, axis.y, axis.z});
  body.axis = turn.to_world(body.axis);
  body.roll_axis = turn.to_world(body.roll_axis);
}

bool is_within(std::span<const Boundary> walls, const Species& kind, const Body& body) {
  for (int end = 0; end < kind.ends() && !walls.empty(); ++end) {
    const Vec3 centre = end_position(kind, body, end);
    for (const Boundary& wall : walls) {
      if (wall.distance(centre) < end_radius(kind, body, end)) return false;
    }
  }
  return true;
}

}  // namespace

std::vector<Body> ideal_gas_among(const Physics& physics, std::span<const Body> bodies, double time,
                                  std::uint64_t draw) {
  std::vector<Body> held;
  std::vector<Body> gas;
  for (const Body& body : bodies)
    (physics.species[body.species].held() ? held : gas).push_back(body);
  const Obstacles obstacles(physics, held);
  const std::vector<Boundary> walls = boundaries(physics, time);
  for_each_share(gas.size(), share_count(16 * gas.size()), [&](std::size_t begin, std::size_t end) {
    for (Body& body : std::span(gas).subspan(begin, end - begin)) {
      const Species& kind = physics.species[body.species];
      Random random(physics, Purpose::ideal_gas, body.id, draw);
      for (int tries = 0; tries < most_ideal_tries; ++tries) {
        Body tried = body;
        scatter(physics, tried, random);
        if (!is_within(walls, kind, tried) || obstacles.touches(kind, tried, 0)) continue;
        body = tried;
        break;
      }
    }
  });
  return gas;
}

}  // namespace rotorgas
