// The spheres of a species, whatever its shape.

#include <algorithm>
#include <numbers>
#include <utility>

#include "model/shapes/cluster.hpp"

namespace rotorgas {

Species Species::capsule(std::string name, std::size_t count, double radius, double length,
                         double mass) {
  return {std::move(name), Shape::capsule, count, {radius, radius}, {mass / 2, mass / 2}, length};
}

Vec3 capsule_moments(const Species& capsule) {
  const double r = capsule.end_radius[0];
  const double l = capsule.bond_length;
  if (capsule.flat) {
    // A rectangle and two half discs. As for a flat cluster, only the moment about z acts.
    using std::numbers::pi;
    const double middle = capsule.mass() * (l / (l + pi * r / 2));
    const double moment =
        middle * (l * l / 12 + r * r / 3) +
        (capsule.mass() - middle) * (r * r / 2 + l * l / 4 + 4 * l * r / (3 * pi));
    return {moment, moment, moment};
  }
  const double cylinder = capsule.mass() * (l / (l + 4 * r / 3));
  const double caps = capsule.mass() - cylinder;
  const double across =
      cylinder * (l * l / 12 + r * r / 4) + caps * (0.4 * r * r + l * l / 4 + 3 * l * r / 8);
  return {across, across, cylinder * r * r / 2 + caps * 0.4 * r * r};
}

Species Species::cluster(std::string name, std::size_t count, std::vector<Site> spheres, bool solid,
                         std::vector<double> inertia) {
  auto made = std::make_shared<const Cluster>(std::move(spheres), solid, inertia);
  Species kind{std::move(name), Shape::cluster, count, {0, 0}, {made->mass, 0}, 0, solid};
  for (const Site& site : made->sites)
    kind.end_radius[0] = std::max(kind.end_radius[0], site.radius);
  kind.given_inertia = std::move(inertia);
  kind.geometry = std::move(made);
  return kind;
}

int Species::count_ends() const {
  if (geometry) return static_cast<int>(geometry->sites.size());
  return bond_length > 0 ? 2 : 1;
}

Site Species::site(int end) const {
  if (geometry) return geometry->sites[end];
  return {{0, 0, arm(end)}, end_radius[end], ends() == 1 ? mass() : end_mass[end]};
}

std::vector<Site> Species::sites() const {
  std::vector<Site> all(ends());
  for (int end = 0; end < ends(); ++end) all[end] = site(end);
  return all;
}

double Species::smallest_radius() const {
  if (!geometry) return std::min(end_radius[0], end_radius[ends() - 1]);
  double smallest = end_radius[0];
  for (const Site& site : geometry->sites) smallest = std::min(smallest, site.radius);
  return smallest;
}

double Species::largest_radius() const { return std::max(end_radius[0], end_radius[1]); }

std::vector<std::array<int, 2>> bonds_of(const Species& species) {
  if (species.geometry) return species.geometry->bonds;
  return std::vector(species.ends() - 1, std::array{0, 1});
}

bool Species::is_top() const { return geometry && geometry->top; }

Vec3 Species::moments() const {
  return geometry ? geometry->moments : Vec3{inertia(), inertia(), axial_inertia()};
}

}  // namespace rotorgas
