#include "model/shapes/cluster.hpp"

#include <algorithm>
#include <cmath>
#include <utility>

namespace rotorgas {
namespace {

/// Differences below this share of a cluster's size, or of its inertia, are taken for rounding.
constexpr double cluster_rounding = 1e-10;

Vec3 tensor_times(const InertiaTensor& tensor, Vec3 v) {
  return {dot(tensor[0], v), dot(tensor[1], v), dot(tensor[2], v)};
}

/// The eigenvectors of a symmetric tensor by falling eigenvalue, by Jacobi's rotations. They are
/// orthonormal even if eigenvalues are equal.
Axes principal_axes(const InertiaTensor& tensor) {
  std::array<Vec3, 3> axes{Vec3{1, 0, 0}, Vec3{0, 1, 0}, Vec3{0, 0, 1}};
  const auto entry = [&](std::size_t i, std::size_t j) {
    return dot(axes[i], tensor_times(tensor, axes[j]));
  };
  const double trace = tensor[0].x + tensor[1].y + tensor[2].z;
  for (std::size_t step = 0; step < 36; ++step) {
    const std::size_t i = step % 3;
    const std::size_t j = (step + 1) % 3;
    if (!(std::abs(entry(i, j)) > 0x1p-52 * trace)) continue;
    const double cotangent = (entry(j, j) - entry(i, i)) / (2 * entry(i, j));
    const double tangent =
        std::copysign(1 / (std::abs(cotangent) + std::sqrt(cotangent * cotangent + 1)), cotangent);
    const Vec3 first = normalized(axes[i] - axes[j] * tangent);
    axes[j] = normalized(axes[j] + axes[i] * tangent);
    axes[i] = first;
  }
  std::ranges::stable_sort(axes, {}, [&](Vec3 a) { return -dot(a, tensor_times(tensor, a)); });
  return Axes::of(axes[2], normalized(axes[0] - axes[2] * dot(axes[0], axes[2])));
}

/// The moment about a unit vector. As a sum of squares it keeps its digits however small it is.
/// Each sphere adds `own` times its m r^2.
double moment_about(std::span<const Site> sites, double own, Vec3 axis) {
  double moment = 0;
  for (const Site& site : sites) {
    const Vec3 across = cross(site.position, axis);
    moment += site.mass * (dot(across, across) + own * site.radius * site.radius);
  }
  return moment;
}

/// Prim's spanning tree, by the gaps between surfaces.
std::vector<std::array<int, 2>> shortest_links(std::span<const Site> sites) {
  std::vector<std::array<int, 2>> links;
  std::vector<std::pair<double, std::size_t>> nearest(sites.size(), {HUGE_VAL, 0});
  std::vector<bool> joined(sites.size());
  for (std::size_t last = 0; links.size() + 1 < sites.size();) {
    joined[last] = true;
    std::size_t next = last;
    for (std::size_t k = 0; k < sites.size(); ++k) {
      if (joined[k]) continue;
      const double gap =
          norm(sites[k].position - sites[last].position) - sites[k].radius - sites[last].radius;
      nearest[k] = std::min(nearest[k], {gap, last});
      if (next == last || nearest[k].first < nearest[next].first) next = k;
    }
    links.push_back({static_cast<int>(nearest[next].second), static_cast<int>(next)});
    last = next;
  }
  return links;
}

}  // namespace

double total_mass(std::span<const Site> sites) {
  double mass = 0;
  for (const Site& site : sites) mass += site.mass;
  return mass;
}

InertiaTensor tensor_of_centres(std::span<const Site> sites, InertiaTensor own) {
  for (const Site& site : sites) {
    for (std::size_t k = 0; k < 3; ++k) {
      own[k] -= site.position * (site.mass * site.position[k]);
      own[k][k] += site.mass * dot(site.position, site.position);
    }
  }
  return own;
}

Cluster::Cluster(std::vector<Site> spheres, bool solid, std::span<const double> inertia, bool flat)
    : given(std::move(spheres)), sites(given) {
  // validate() refuses these.
  if (given.empty() || given.size() > most_cluster_spheres) return;
  Vec3 centre;
  mass = total_mass(given);
  for (Site& site : sites) site.position -= given[0].position;
  for (const Site& site : sites) centre += site.position * (site.mass / mass);
  Vec3 furthest;
  for (Site& site : sites) {
    site.position -= centre;
    if (norm(site.position) > norm(furthest)) furthest = site.position;
    reach = std::max(reach, norm(site.position) + site.radius);
  }

  // What solid spheres add to it is the same in all directions.
  InertiaTensor tensor = tensor_of_centres(sites);
  principal = principal_axes(tensor);
  const bool concentric = norm(furthest) <= cluster_rounding * reach;
  for (const Site& site : sites) {
    if (!concentric)
      bend = std::max(bend, norm(cross(site.position, principal.z)) / norm(furthest));
  }
  const bool on_a_line = bend <= cluster_rounding;
  top = !on_a_line;
  if (flat) {
    principal = Axes::of(concentric ? Vec3{1, 0, 0} : principal.z, {0, 0, 1});
  } else if (inertia.size() == 9) {
    for (std::size_t k = 0; k < 9; ++k) tensor[k / 3][k % 3] = inertia[k];
    const Vec3 own = principal.to_body(tensor_times(tensor, principal.x));
    const Vec3 other = principal.to_body(tensor_times(tensor, principal.y));
    top |= std::abs(own.x - other.y) + std::abs(own.y) + std::abs(own.z) + std::abs(other.z) >
           cluster_rounding * own.x;
    if (top) principal = principal_axes(tensor);
  }
  // As a rotor's does, the axis points from the last sphere towards the first.
  if (dot(sites.front().position - sites.back().position, principal.z) < 0) {
    principal = Axes::of(Vec3{} - principal.z, principal.x);
  }

  for (Site& site : sites) {
    site.position = concentric ? Vec3{} : principal.to_body(site.position);
    if (!top) site.position.x = site.position.y = 0;
    longest_arm = std::max(longest_arm, norm(site.position));
    for (std::size_t k = 0; k < 3; ++k) {
      Vec3 across = site.position;
      across[k] = 0;
      levers[k] = std::max(levers[k], norm(across));
    }
  }
  for (std::size_t k = 0; k < 3; ++k) {
    Vec3 unit;
    unit[k] = 1;
    const Vec3 axis = principal.to_world(unit);
    moments[k] = inertia.size() == 9 ? dot(axis, tensor_times(tensor, axis))
                                     : moment_about(sites, solid ? 0.4 : 0, unit);
  }
  if (flat) {
    // Only the moment about z ever acts, and a top with three of that size simply turns about z.
    const double moment =
        inertia.size() == 1 ? inertia[0] : moment_about(sites, solid ? 0.5 : 0, {1, 0, 0});
    moments = {moment, moment, moment};
  }
  if (inertia.size() == 9 && std::abs(moments.z) <= 0x1p-48 * moments.x) moments.z = 0;
  // Rounding must not upset the order of equal moments.
  moments.y = top ? std::min(moments.y, moments.x) : moments.x;
  if (top) moments.z = std::min(moments.z, moments.y);
  smooth_freedom = concentric ? 0 : top ? 3 : 2;

  for (const Site& a : sites) {
    for (const Site& b : sites) {
      length = std::max(length, norm(a.position - b.position) + a.radius + b.radius);
    }
  }
  volume = flat ? union_area(given) : union_volume(sites);
  bonds = shortest_links(sites);
}

Quaternion Cluster::orientation(const Axes& axes) const {
  const auto image = [&](Vec3 unit) { return axes.to_world(principal.to_body(unit)); };
  return Axes{image({1, 0, 0}), image({0, 1, 0}), image({0, 0, 1})}.quaternion();
}

}  // namespace rotorgas
