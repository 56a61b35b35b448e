#include "rotorgas/model/physics.hpp"

#include <algorithm>
#include <cmath>
#include <limits>
#include <numbers>

#include "model/boundary.hpp"
#include "model/freedom.hpp"
#include "numerics/elementary.hpp"

namespace rotorgas {
namespace {

/// What is left of a law where neither side can give way across the normal.
Law without_friction(const Law& law) {
  return {.restitution = law.restitution, .restitution_speed = law.restitution_speed};
}

}  // namespace

double Box::radius() const { return std::min({size.x, size.y, curves(2) ? size.z : size.x}) / 2; }

double Box::round_volume() const {
  const double r = radius();
  return std::numbers::pi * r * r * (container == Container::sphere ? 4 * r / 3 : size.z);
}

double Box::slide(double time) const {
  return std::remainder(
      elementary::product_remainder(shear_rate * size.y, time, size.x) + shear_offset, size.x);
}

Vec3 Box::nearest_image(Vec3 separation, double time) const {
  for (const std::size_t k : {1, 0, 2}) {
    if (!periodic[k] || 2 * std::abs(separation[k]) <= size[k]) continue;
    const double boxes = elementary::nearest_integer(separation[k] / size[k]);
    separation[k] -= size[k] * boxes;
    if (k == 1 && sheared()) separation.x -= slide(time) * boxes;
  }
  return separation;
}

Vec3 Box::unwrapped(Vec3 position, const std::array<std::int64_t, 3>& image, double time) const {
  for (std::size_t k = 0; k < 3; ++k) position[k] += static_cast<double>(image[k]) * size[k];
  if (sheared()) {
    position.x += static_cast<double>(image[1]) * (shear_offset + shear_rate * size.y * time);
  }
  return position;
}

double Box::potential(Vec3 position) const {
  double energy = 0;
  for (std::size_t k = 0; k < 3; ++k) {
    energy += gravity[k] * ((gravity[k] > 0 ? size[k] : 0) - position[k]);
  }
  return energy;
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

std::size_t Physics::moving_count() const {
  std::size_t count = 0;
  for (const Species& kind : species) count += kind.fixed ? 0 : kind.count;
  return count;
}

bool Physics::has_fixed_bodies() const { return moving_count() < body_count(); }

bool Physics::has_axles() const {
  return std::ranges::any_of(species,
                             [](const Species& kind) { return kind.axle && kind.count > 0; });
}

double Physics::volume() const {
  double taken = 0;
  for (const Species& kind : species)
    taken += kind.fixed ? static_cast<double>(kind.count) * kind.mean_volume() : 0;
  return box.volume() - held.fixed_volume.value_or(taken);
}

std::size_t Physics::first_body(std::size_t species_index) const {
  std::size_t count = 0;
  for (std::size_t s = 0; s < species_index; ++s) count += species[s].count;
  return count;
}

double Physics::pairs(std::size_t a, std::size_t b) const {
  const auto count = static_cast<double>(species[a].count);
  return a == b ? count * (count - 1) / 2 : count * static_cast<double>(species[b].count);
}

double Physics::packing_fraction() const {
  double filled = 0;
  for (const Species& kind : species)
    filled += kind.fixed ? 0 : static_cast<double>(kind.count) * kind.mean_volume();
  return filled / volume();
}

double Physics::total_mass() const {
  double mass = 0;
  for (const Species& kind : species) mass += kind.held() ? 0 : kind.total_mass();
  return mass;
}

bool Physics::has_sizes() const {
  return std::ranges::any_of(species, [](const Species& kind) { return kind.sizes != nullptr; });
}

bool Physics::is_kicked(std::size_t species_index) const {
  const Species& kind = species[species_index];
  if (kind.fixed || (kind.axle && has_noise())) return false;
  return thermostat && (thermostat->species.empty() ||
                        std::ranges::count(thermostat->species, species_index) > 0);
}

double Physics::diameter() const {
  double smallest = std::numeric_limits<double>::infinity();
  const bool empty = body_count() == 0;
  for (const Species& kind : species) {
    if (kind.count == 0 && !empty) continue;
    smallest = std::min(smallest, kind.smallest_radius() * kind.least_scale());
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
    if (species[other].count <= itself) continue;
    const bool both_held = species[species_index].held() && species[other].held();
    if (species[species_index].fixed && species[other].fixed) continue;
    const Law& met = law_between(species_index, other);
    laws.push_back(both_held ? without_friction(met) : met);
  }
  if (species[species_index].fixed) return laws;
  for (const Boundary& wall : boundaries(*this))
    laws.push_back(species[species_index].axle ? without_friction(wall.law) : wall.law);
  return laws;
}

int Physics::spin_freedom(std::size_t species_index) const {
  if (species[species_index].fixed) return 0;
  const bool gripped = std::ranges::any_of(laws_met_by(species_index), &Law::grips);
  const int smooth = species[species_index].shape->smooth_freedom;
  return std::min(gripped ? 3 : smooth, box.flat() || species[species_index].axle ? 1 : 3);
}

std::optional<double> Physics::hottest_bath() const {
  const std::vector<double> baths = bath_temperatures(*this);
  return baths.empty() ? std::nullopt : std::optional(std::ranges::max(baths));
}

}  // namespace rotorgas
