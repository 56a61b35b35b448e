// Each body is the sphere that stands in for it in ImpactRates. Some points around a few of them
// are tried as places for the centre of a body of the gas.

#include "cost/exposure.hpp"

#include <algorithm>
#include <cmath>

#include "model/boundary.hpp"
#include "numerics/elementary.hpp"

namespace rotorgas {
namespace {

constexpr std::size_t tried_bodies = 12;
constexpr int tried_points = 48;

struct Obstacle {
  Vec3 centre;
  double radius;  ///< within which no centre can lie
};

/// One of the points of a Fibonacci spiral, or of a circle.
Vec3 tried_direction(int k, bool flat) {
  const double z = flat ? 0 : (2 * k + 1.0) / tried_points - 1;
  const auto [sine, cosine] = elementary::sin_cos_pi(flat ? 2.0 * k / tried_points : 0.763932 * k);
  return {std::sqrt(1 - z * z) * cosine, std::sqrt(1 - z * z) * sine, z};
}

double exposed_share(const Physics& physics, const std::vector<Obstacle>& obstacles,
                     const Obstacle& own, double probe) {
  std::vector<Obstacle> near;  // about the centre of `own`
  for (const Obstacle& other : obstacles) {
    const Vec3 apart = physics.box.nearest_image(other.centre - own.centre, 0);
    if (&other != &own && norm(apart) < own.radius + other.radius)
      near.push_back({apart, other.radius});
  }
  const std::vector<Boundary> walls = boundaries(physics);
  double open = 0;
  for (int k = 0; k < tried_points; ++k) {
    const Vec3 point = tried_direction(k, physics.box.flat()) * own.radius;
    const auto covers = [&](const Obstacle& one) { return norm(point - one.centre) < one.radius; };
    const auto hides = [&](const Boundary& wall) {
      return wall.distance(own.centre + point) < probe;
    };
    if (std::ranges::none_of(near, covers) && std::ranges::none_of(walls, hides)) ++open;
  }
  return open / tried_points;
}

}  // namespace

std::size_t commonest_species(const Physics& physics) {
  const auto moving = [](const Species& kind) { return kind.fixed ? 0 : kind.count; };
  return std::ranges::max_element(physics.species, {}, moving) - physics.species.begin();
}

ExposedRates::ExposedRates(const Physics& physics, const ImpactRates& rates,
                           const std::vector<Body>& given)
    : physics_(physics), rates_(rates), shares_(physics.species.size(), 1), turns_(shares_.size()) {
  if (!physics.has_fixed_bodies()) return;
  const double probe = rates.scatterers[commonest_species(physics)].radius;
  std::vector<Obstacle> obstacles;
  std::vector<std::vector<std::size_t>> own(shares_.size());
  for (const Body& body : given) {
    if (!physics.species[body.species].fixed) continue;
    if (body.angular_velocity != Vec3{}) turns_[body.species] = true;
    own[body.species].push_back(obstacles.size());
    obstacles.push_back(
        {body.position, rates.scatterers[body.species].radius * body.scale + probe});
  }
  for (std::size_t s = 0; s < shares_.size(); ++s) {
    const std::size_t tried = std::min(own[s].size(), tried_bodies);
    if (tried > 0) shares_[s] = 0;
    for (std::size_t k = 0; k < tried; ++k) {
      // Steps of the golden ratio keep off the rows and the edges of a lattice.
      const double along = std::fmod(0.5 + 0.618034 * static_cast<double>(k), 1.0);
      const std::size_t body =
          tried == own[s].size()
              ? k
              : static_cast<std::size_t>(along * static_cast<double>(own[s].size()));
      shares_[s] += exposed_share(physics, obstacles, obstacles[own[s][body]], probe) /
                    static_cast<double>(tried);
    }
  }
}

double ExposedRates::between(std::size_t a, std::size_t b) const {
  if (physics_.species[a].fixed && physics_.species[b].fixed) return 0;
  return shares_[a] * shares_[b] * rates_.between(a, b, physics_.pairs(a, b));
}

double ExposedRates::total() const {
  double sum = 0;
  for (std::size_t a = 0; a < shares_.size(); ++a) {
    for (std::size_t b = a; b < shares_.size(); ++b) sum += between(a, b);
  }
  return sum;
}

double ExposedRates::stirred() const {
  double sum = 0;
  for (std::size_t a = 0; a < shares_.size(); ++a) {
    for (std::size_t b = 0; b < shares_.size() && turns_[a]; ++b) sum += between(a, b);
  }
  return sum;
}

}  // namespace rotorgas
