// The volume of a union of spheres is a third of the integral of x . n over its surface. On a
// sphere of centre c and radius r, that is r^2 (r A + c . N), where A and N are the integrals of 1
// and of n over the part of the unit sphere that no other covers. Other spheres cover caps, and by
// Stokes' theorem A and N are sums over the arcs of those caps' rims that lie open.

#include "model/shapes/inertia.hpp"

#include <algorithm>
#include <cmath>
#include <numbers>
#include <utility>

#include "numerics/angle.hpp"
#include "numerics/elementary.hpp"

namespace rotorgas {
namespace {

/// The points x of the unit sphere with x . axis > cosine.
struct CoveredCap {
  Vec3 axis;
  double cosine;
};

using Arc = std::pair<double, double>;

/// The arcs of the rim of `caps[own]` that no other cap covers, in half turns from `start`.
std::vector<Arc> open_arcs(std::span<const CoveredCap> caps, std::size_t own, Vec3 start) {
  const auto [axis, cosine] = caps[own];
  const double sine = std::sqrt(1 - cosine * cosine);
  std::vector<Arc> covered{{1, 1}};
  for (std::size_t k = 0; k < caps.size(); ++k) {
    // The other cap covers the angles t at which x cos t + y sin t exceeds `level`.
    const double x = sine * dot(caps[k].axis, start);
    const double y = sine * dot(caps[k].axis, cross(axis, start));
    const double level = caps[k].cosine - cosine * dot(caps[k].axis, axis);
    const double swing = std::sqrt(x * x + y * y);
    if (k == own || swing + std::abs(level) < 1e-12) {
      if (k < own || dot(caps[k].axis, axis) < 0) return {};  // the same rim counts once at most
      continue;
    }
    if (level <= -swing) return {};
    if (level >= swing) continue;
    const double middle = half_turns_of(y, x);
    const double half = half_turns_of(std::sqrt((swing - level) * (swing + level)), level);
    for (const double turn : {-2, 0, 2}) {
      if (std::abs(middle + turn) < 1 + half) {
        covered.emplace_back(middle + turn - half, middle + turn + half);
      }
    }
  }
  std::ranges::sort(covered);
  std::vector<Arc> open;
  double reached = -1;
  for (const auto& [from, to] : covered) {
    if (from > reached) open.emplace_back(reached, from);
    reached = std::max(reached, to);
  }
  return open;
}

/// One sphere's part of the volume.
double open_share(const Site& sphere, std::span<const CoveredCap> caps) {
  using elementary::sin_cos_pi;
  using std::numbers::pi;
  double area = caps.empty() ? 4 * pi : 0;
  Vec3 normals;
  for (std::size_t k = 0; k < caps.size(); ++k) {
    // The area is the integral of p . (x cross dx) / (1 + p . x) along the rims, if -p is covered.
    const Vec3 pole = -std::ranges::min(caps, {}, &CoveredCap::cosine).axis;
    const auto [axis, cosine] = caps[k];
    const double sine = std::sqrt(1 - cosine * cosine);
    const Vec3 side = cross(axis, pole);
    const Vec3 start = norm(side) > 1e-14 ? normalized(cross(side, axis)) : perpendicular(axis);
    const double along = dot(pole, axis);
    const double nearest = 1 + cosine * along + sine * dot(pole, start);
    for (const auto& [from, to] : open_arcs(caps, k, start)) {
      for (const auto& [angle, sign] : {std::pair{from, 1}, {to, -1}}) {
        const auto half = sin_cos_pi(angle / 2);
        const auto whole = sin_cos_pi(angle);
        const double seen =
            half_turns_of((cosine + along) * half.sine, nearest * std::abs(half.cosine));
        area += sign * pi * (2 * seen - cosine * angle);
        const Vec3 swept = start * whole.sine - cross(axis, start) * whole.cosine;
        normals += (axis * (sine * pi * angle) - swept * cosine) * (sign * sine / 2);
      }
    }
  }
  return sphere.radius * sphere.radius * (sphere.radius * area + dot(sphere.position, normals)) / 3;
}

/// One disc's part of the area: half the integral of x dy - y dx along the open arcs of its rim.
double open_rim_share(const Site& disc, std::span<const CoveredCap> caps) {
  std::vector<CoveredCap> with_rim{{{0, 0, 1}, 0}};
  with_rim.insert(with_rim.end(), caps.begin(), caps.end());
  double sum = 0;
  for (const auto& [from, to] : open_arcs(with_rim, 0, {1, 0, 0})) {
    const auto first = elementary::sin_cos_pi(from);
    const auto last = elementary::sin_cos_pi(to);
    sum += disc.radius * std::numbers::pi * (to - from) +
           (disc.position.x * (last.sine - first.sine) -
            disc.position.y * (last.cosine - first.cosine));
  }
  return disc.radius * sum / 2;
}

/// The sum of `share(sphere, the caps that others cover)`, over those that no other holds.
double sum_of_shares(std::span<const Site> spheres,
                     double share(const Site&, std::span<const CoveredCap>)) {
  std::vector<Site> outer(spheres.begin(), spheres.end());
  std::ranges::stable_sort(outer, {}, [](const Site& site) { return -site.radius; });
  for (std::size_t k = outer.size(); k-- > 0;) {
    const auto holds = [&](const Site& larger) {
      return norm(larger.position - outer[k].position) + outer[k].radius <=
             larger.radius * (1 + 1e-14);
    };
    if (std::ranges::any_of(std::span(outer).first(k), holds)) {
      outer.erase(outer.begin() + static_cast<std::ptrdiff_t>(k));
    }
  }
  double sum = 0;
  for (const Site& sphere : outer) {
    std::vector<CoveredCap> caps;
    for (const Site& other : outer) {
      if (&other == &sphere) continue;
      const Vec3 apart = (other.position - sphere.position) / sphere.radius;
      const double distance = norm(apart);
      const double ratio = other.radius / sphere.radius;
      const double cosine = (distance * distance + (1 - ratio) * (1 + ratio)) / (2 * distance);
      if (cosine < 1 - 1e-12) caps.push_back({apart / distance, std::max(cosine, -1 + 1e-15)});
    }
    sum += share(sphere, caps);
  }
  return sum;
}

}  // namespace

double union_volume(std::span<const Site> spheres) { return sum_of_shares(spheres, open_share); }

double union_area(std::span<const Site> discs) {
  std::vector<Site> near(discs.begin(), discs.end());  // to the origin, so that no digits cancel
  for (Site& disc : near) disc.position -= discs[0].position;
  return sum_of_shares(near, open_rim_share);
}

}  // namespace rotorgas
