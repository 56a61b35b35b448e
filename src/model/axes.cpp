#include "model/axes.hpp"

#include <algorithm>
#include <cmath>

namespace rotorgas {

Axes Axes::of(Quaternion turn) {
  double largest = 0;
  for (const double part : turn) largest = std::max(largest, std::abs(part));
  const double w = turn[0] / largest;
  const Vec3 v = Vec3{turn[1], turn[2], turn[3]} / largest;
  const double scale = 2 / (w * w + dot(v, v));
  const auto turned = [&](Vec3 a) { return a + cross(v, cross(v, a) + a * w) * scale; };
  return {turned({1, 0, 0}), turned({0, 1, 0}), turned({0, 0, 1})};
}

Quaternion Axes::quaternion() const {
  // Each row is the quaternion times four times one of its own parts. The largest loses no digits.
  const std::array<Quaternion, 4> rows{{{1 + x.x + y.y + z.z, y.z - z.y, z.x - x.z, x.y - y.x},
                                        {y.z - z.y, 1 + x.x - y.y - z.z, x.y + y.x, z.x + x.z},
                                        {z.x - x.z, x.y + y.x, 1 - x.x + y.y - z.z, y.z + z.y},
                                        {x.y - y.x, z.x + x.z, y.z + z.y, 1 - x.x - y.y + z.z}}};
  std::size_t best = 0;
  for (std::size_t k = 1; k < 4; ++k) best = rows[k][k] > rows[best][best] ? k : best;
  Quaternion turn = rows[best];
  double square = 0;
  for (const double part : turn) square += part * part;
  const double length = turn[0] < 0 ? -std::sqrt(square) : std::sqrt(square);
  for (double& part : turn) part = part / length + 0.0;
  return turn;
}

}  // namespace rotorgas
