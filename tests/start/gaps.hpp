#pragma once

#include <algorithm>
#include <cmath>
#include <vector>

#include "rotorgas/model/body.hpp"

namespace rotorgas {

inline Vec3 nearest_image(const Box& box, Vec3 apart) {
  for (std::size_t k = 0; k < 3; ++k) {
    if (box.periodic[k]) apart[k] -= box.size[k] * std::rint(apart[k] / box.size[k]);
  }
  return apart;
}

/// The least gap between any two ends, or an end and a wall, by testing them all.
inline double least_gap(const Physics& physics, const std::vector<Body>& bodies) {
  struct Ball {
    Vec3 centre;
    double radius;
    std::uint32_t body;
  };
  const Box& box = physics.box;
  std::vector<Ball> balls;
  double least = HUGE_VAL;
  for (const Body& body : bodies) {
    const Species& kind = physics.species[body.species];
    for (int end = 0; end < kind.ends(); ++end) {
      const Ball ball{end_position(kind, body, end), end_radius(kind, body, end), body.id};
      for (std::size_t k = 0; k < 3; ++k) {
        const double x = box.periodic[k] ? body.position[k] : ball.centre[k];
        const double room = std::min(x, box.size[k] - x) - (box.periodic[k] ? 0 : ball.radius);
        if (!box.periodic[k] || room < 0) least = std::min(least, room);
      }
      for (const Ball& other : balls) {
        const Vec3 apart = nearest_image(box, ball.centre - other.centre);
        if (other.body != body.id)
          least = std::min(least, norm(apart) - ball.radius - other.radius);
      }
      balls.push_back(ball);
    }
  }
  return least;
}

}  // namespace rotorgas
