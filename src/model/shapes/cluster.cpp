#include "model/shapes/cluster.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>
#include <utility>

#include "model/shapes/inertia.hpp"

namespace rotorgas {
namespace {

/// Differences below this share of a cluster's size, or of its inertia, are taken for rounding.
constexpr double cluster_rounding = 1e-10;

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

/// The fewest and shortest links that join all spheres: Prim's tree, by the gaps between surfaces.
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

Shape::Hull hull_about_z(std::span<const Site> sites) {
  const auto off_axis = [](const Site& site) {
    return norm({site.position.x, site.position.y, 0});
  };
  double radius = 0;
  for (const Site& site : sites) radius = std::max(radius, off_axis(site) + site.radius);
  double top = -HUGE_VAL;
  double bottom = HUGE_VAL;
  for (const Site& site : sites) {
    const double room = radius - site.radius;
    const double spare = std::sqrt(std::max(room * room - off_axis(site) * off_axis(site), 0.0));
    top = std::max(top, site.position.z - spare);
    bottom = std::min(bottom, site.position.z + spare);
  }
  return {radius, std::max(top - bottom, 0.0), (top + bottom) / 2};
}

std::string spheres_fault(std::span<const Site> spheres, bool flat) {
  if (spheres.empty() || spheres.size() > most_cluster_spheres) {
    return fmt::format("must list 1 to {} spheres, not {}", most_cluster_spheres, spheres.size());
  }
  for (const auto& [position, radius, mass] : spheres) {
    if (!(radius > 0 && mass > 0 && std::isfinite(radius + mass + norm(position)))) {
      return "need finite positions, and positive radii and masses";
    }
    if (flat && position.z != 0) return "must have z = 0 in a plane; give each position as [x, y]";
  }
  return {};
}

}  // namespace

Cluster::Cluster(Design its_design, std::vector<Site> spheres, bool flat) {
  design = std::move(its_design);
  orientation = Orientation::frame;
  fault = spheres_fault(spheres, flat);
  given = fault.empty() ? std::move(spheres) : std::vector{Site{}};
  find_own_frame(flat);
  if (fault.empty() && moments.x == 0 && design.inertia.empty()) {
    fault =
        R"(are point masses at one place, which have no inertia; use ends = "solid", or a sphere)";
  }
  for (const Site& a : sites) {
    for (const Site& b : sites) {
      length = std::max(length, norm(a.position - b.position) + a.radius + b.radius);
    }
  }
  volume = flat ? union_area(given) : union_volume(sites);
  bonds = shortest_links(sites);
  hull = hull_about_z(sites);
}

void Cluster::find_own_frame(bool flat) {
  const std::vector<double>& inertia = design.inertia;
  std::vector<Site> own = given;
  Vec3 centre;
  mass = total_mass(given);
  for (Site& site : own) site.position -= given[0].position;
  for (const Site& site : own) centre += site.position * (site.mass / mass);
  Vec3 furthest;
  for (Site& site : own) {
    site.position -= centre;
    if (norm(site.position) > norm(furthest)) furthest = site.position;
    reach = std::max(reach, norm(site.position) + site.radius);
  }

  // What solid spheres add to it is the same in all directions.
  InertiaTensor tensor = tensor_of_centres(own);
  Axes principal = principal_axes(tensor);
  double bend = 0;  // how far its spheres lie from its axis, over the longest arm
  const bool concentric = norm(furthest) <= cluster_rounding * reach;
  for (const Site& site : own) {
    if (!concentric)
      bend = std::max(bend, norm(cross(site.position, principal.z)) / norm(furthest));
  }
  const bool on_a_line = bend <= cluster_rounding;
  top = !on_a_line;
  if (flat) {
    principal = Axes::of(concentric ? Vec3{1, 0, 0} : principal.z, {0, 0, 1});
  } else if (inertia.size() == 9) {
    for (std::size_t k = 0; k < 9; ++k) tensor[k / 3][k % 3] = inertia[k];
    const Vec3 first = principal.to_body(tensor_times(tensor, principal.x));
    const Vec3 other = principal.to_body(tensor_times(tensor, principal.y));
    top |= std::abs(first.x - other.y) + std::abs(first.y) + std::abs(first.z) + std::abs(other.z) >
           cluster_rounding * first.x;
    if (top) principal = principal_axes(tensor);
  }
  // As a rotor's does, the axis points from the last sphere towards the first.
  if (dot(own.front().position - own.back().position, principal.z) < 0) {
    principal = Axes::of(Vec3{} - principal.z, principal.x);
  }

  for (Site& site : own) {
    site.position = concentric ? Vec3{} : principal.to_body(site.position);
    if (!top) site.position.x = site.position.y = 0;
  }
  for (std::size_t k = 0; k < 3; ++k) {
    Vec3 unit;
    unit[k] = 1;
    const Vec3 axis = principal.to_world(unit);
    moments[k] = inertia.size() == 9 ? dot(axis, tensor_times(tensor, axis))
                                     : moment_about(own, design.solid ? 0.4 : 0, unit);
  }
  if (flat) {
    // Only the moment about z ever acts, and a top with three of that size simply turns about z.
    const double moment =
        inertia.size() == 1 ? inertia[0] : moment_about(own, design.solid ? 0.5 : 0, {1, 0, 0});
    moments = {moment, moment, moment};
  }
  if (inertia.size() == 9 && std::abs(moments.z) <= 0x1p-48 * moments.x) moments.z = 0;
  // Rounding must not upset the order of equal moments.
  moments.y = top ? std::min(moments.y, moments.x) : moments.x;
  if (top) moments.z = std::min(moments.z, moments.y);
  smooth_freedom = concentric ? 0 : top ? 3 : 2;
  axes = {principal.z, principal.x};
  set_sites(std::move(own));
  if (top && !flat && bend > 0 && bend < 1e-3 && inertia.empty()) {
    doubt = fmt::format(
        "lie off one line by only {:.2g} of their reach, so the body has three rotational "
        "degrees of freedom, of which smooth impacts may share one very slowly",
        bend);
  }
}

// Only what is sure: a start that finds no way to turn a cluster says so itself.
bool Cluster::fits_between_walls(const Box& box) const {
  for (std::size_t k = 0; k < 3; ++k) {
    if (!box.periodic[k] && box.size[k] <= 2 * largest_radius) return false;
  }
  if (box.round() && (box.flat() || box.curves(2))) return length < 2 * box.radius();
  return box.periodic != std::array{false, false, false} || length < norm(box.size);
}

std::string Cluster::inertia_fault(bool flat) const {
  return flat || design.inertia.empty() ? Shape::inertia_fault(flat) : tensor_fault(*this);
}

bool Cluster::inertia_exceeds_surface() const {
  return moments.x + moments.y + moments.z > 2 * mass * reach * reach * typed_slack;
}

std::shared_ptr<const Shape> Cluster::drawn_in(double share, bool /*flat*/) const {
  auto smaller = std::make_shared<Cluster>(*this);
  std::vector<Site> nearer = sites;
  for (Site& site : nearer) site.position = site.position * share;
  smaller->set_sites(std::move(nearer));
  return smaller;
}

std::vector<double> sphere_values(std::span<const Site> spheres) {
  std::vector<double> values;
  for (const auto& [place, radius, mass] : spheres) {
    values.insert(values.end(), {place.x, place.y, place.z, radius, mass});
  }
  return values;
}

std::vector<Site> spheres_of(std::span<const double> values) {
  std::vector<Site> spheres;
  for (; values.size() >= 5; values = values.subspan(5)) {
    spheres.push_back({{values[0], values[1], values[2]}, values[3], values[4]});
  }
  return spheres;
}

ShapeKind cluster_shape() {
  using enum ShapeKey::Gives;
  return {.name = "cluster",
          .keys = {{"ends", inertia, {}, ShapeKey::Form::ends},
                   {"spheres", places, {}, ShapeKey::Form::spheres}},
          .make = [](const Design& design, bool flat) -> std::shared_ptr<const Shape> {
            return std::make_shared<Cluster>(design, spheres_of(design.values.at("spheres")), flat);
          },
          .values_of = [](std::span<const Site> spheres) -> decltype(Design::values) {
            return {{"spheres", sphere_values(spheres)}};
          }};
}

Species Species::cluster(std::string name, std::size_t count, const std::vector<Site>& spheres,
                         bool solid, std::vector<double> inertia) {
  const Design design{"cluster", {{"spheres", sphere_values(spheres)}}, solid, std::move(inertia)};
  return {std::move(name), count, make_shape(design)};
}

}  // namespace rotorgas
