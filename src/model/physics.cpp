#include "rotorgas/model/physics.hpp"

#include <algorithm>
#include <limits>
#include <numbers>
#include <utility>

#include "model/plane.hpp"
#include "model/shapes/cluster.hpp"

namespace rotorgas {

Species Species::sphere(std::string name, std::size_t count, double radius, double mass) {
  return {std::move(name), Shape::sphere, count, {radius, 0}, {mass, 0}, 0, true};
}

Species Species::rotor(std::string name, std::size_t count, std::array<double, 2> end_radius,
                       std::array<double, 2> end_mass, double bond_length, bool solid) {
  return {std::move(name), Shape::rotor, count, end_radius, end_mass, bond_length, solid};
}

double Species::arm(int end) const {
  if (geometry) return geometry->sites[end].position.z;
  return bond_length * ((end == 0 ? end_mass[1] : -end_mass[0]) / mass());
}

double Species::inertia() const {
  if (geometry) return geometry->moments.x;
  if (!given_inertia.empty()) return given_inertia[0];
  if (shape == Shape::capsule) return capsule_moments(*this).x;
  return end_mass[0] * arm(0) * arm(0) + end_mass[1] * arm(1) * arm(1) + axial_inertia();
}

double Species::axial_inertia() const {
  if (geometry) return geometry->moments.z;
  if (!solid) return 0;
  if (given_inertia.size() == (shape == Shape::sphere ? 1 : 2)) return given_inertia.back();
  if (shape == Shape::capsule) return capsule_moments(*this).z;
  return (flat ? 0.5 : 0.4) * (end_mass[0] * end_radius[0] * end_radius[0] +
                               end_mass[1] * end_radius[1] * end_radius[1]);
}

double Species::reach() const {
  if (geometry) return geometry->reach;
  return std::max(arm(0) + end_radius[0], end_radius[1] - arm(1));
}

double Species::volume() const {
  if (geometry) return geometry->volume;
  if (flat) return flat_area(*this);
  const auto ball = [](double r) { return 4 * std::numbers::pi / 3 * r * r * r; };
  const auto [a, b] = end_radius;
  const double d = bond_length;
  if (shape == Shape::capsule) return ball(a) + std::numbers::pi * a * a * d;
  if (d <= std::abs(a - b)) return ball(std::max(a, b));
  const double depth = std::max(0.0, a + b - d);
  const double lens = std::numbers::pi * depth * depth *
                      (d * d + 2 * d * (a + b) - 3 * (a - b) * (a - b)) / (12 * d);
  return ball(a) + ball(b) - lens;
}

bool Law::grips() const {
  if (kind == LawKind::sticky) return stickiness > 0;
  return kind == LawKind::rough && tangential_restitution > -1 && friction != 0.0;
}

bool Law::elastic() const {
  if (restitution != 1) return false;
  return !grips() || (kind == LawKind::rough && tangential_restitution == 1 && !friction);
}

std::size_t Physics::body_count() const { return first_body(species.size()); }

std::size_t Physics::first_body(std::size_t species_index) const {
  std::size_t count = 0;
  for (std::size_t s = 0; s < species_index; ++s) count += species[s].count;
  return count;
}

double Physics::packing_fraction() const {
  double filled = 0;
  for (const Species& kind : species) filled += static_cast<double>(kind.count) * kind.volume();
  return filled / box.volume();
}

double Physics::diameter() const {
  double smallest = std::numeric_limits<double>::infinity();
  const bool empty = body_count() == 0;
  for (const Species& kind : species) {
    if (kind.count == 0 && !empty) continue;
    smallest = std::min(smallest, kind.smallest_radius());
  }
  return 2 * smallest;
}

const Law& Physics::law_between(std::size_t a, std::size_t b) const {
  for (const PairLaw& pair : pair_laws) {
    if (pair.species == std::array{a, b} || pair.species == std::array{b, a}) return pair.law;
  }
  return law;
}

std::vector<Law> Physics::laws_met_by(std::size_t species_index) const {
  std::vector<Law> laws;
  for (std::size_t other = 0; other < species.size(); ++other) {
    const std::size_t itself = other == species_index ? 1 : 0;
    if (species[other].count > itself) laws.push_back(law_between(species_index, other));
  }
  for (std::size_t face = 0; face < walls.size(); ++face) {
    if (has_wall(face)) laws.push_back(walls[face].law);
  }
  return laws;
}

int Physics::spin_freedom(std::size_t species_index) const {
  const bool gripped = std::ranges::any_of(laws_met_by(species_index), &Law::grips);
  const Species& kind = species[species_index];
  const int smooth = kind.geometry ? kind.geometry->smooth_freedom : kind.ends() == 2 ? 2 : 0;
  return std::min(gripped ? 3 : smooth, box.flat() ? 1 : 3);
}

std::optional<double> Physics::hottest_bath() const {
  std::optional<double> hottest;
  if (thermostat && !has_noise()) hottest = thermostat->temperature;
  for (std::size_t face = 0; face < walls.size(); ++face) {
    if (has_wall(face)) hottest = std::max(hottest, walls[face].temperature);
  }
  return hottest;
}

}  // namespace rotorgas
