// Two ends touch on a sphere of radius D, the sum of their radii. With the normal n fixed, each rod
// is left with its cosine to n, and the two with the angle between them about n. A contact counts
// if no other pair of ends overlaps. That bounds each cosine, and the angle, in closed form, and
// the midpoint rule does the rest.
//
// In equilibrium the normal speed at a contact is Gaussian with the variance kT n.Kn, so contacts
// close at the rate sqrt(kT n.Kn / 2 pi). The excluded volume is a third of the integral of
// n.(x_a - x_b), by the divergence theorem.

#include "theory/contact_integrals.hpp"

#include <algorithm>
#include <cmath>
#include <numbers>
#include <utility>
#include <vector>

namespace rotorgas {
namespace {

using std::numbers::pi;

/// One orientation of a body whose end touches something that lies along -n.
struct Pose {
  double weight = 1;
  double mobility = 0;  ///< the body's part of n.Kn
  double offset = 0;    ///< of the centre of mass from the touching end, along n
  double along = 0;     ///< of the other end from the touching one, along n
  double across = 0;    ///< and across n

  bool operator==(const Pose&) const = default;
};

/// Of the end that is not `end`; 0 for a sphere.
double other_radius(const Species& species, int end) {
  return species.ends() == 1 ? 0 : species.site(1 - end).radius;
}

/// The poses whose `along` is at least `least`.
std::vector<Pose> poses_of(const Species& species, int end, double least, int steps) {
  if (species.ends() == 1) return {{1, 1 / species.mass()}};
  const double bond = species.shape->hull.length;
  const double arm = std::abs(species.arm(end));
  const double low = std::clamp(least / bond, -1.0, 1.0);
  std::vector<Pose> poses;
  for (int k = 0; k < steps && low < 1; ++k) {
    const double cosine = low + (1 - low) * (k + 0.5) / steps;
    const double sine = std::sqrt(1 - cosine * cosine);
    poses.push_back({(1 - low) / (2 * steps),
                     1 / species.mass() + arm * arm * sine * sine / species.inertia(), arm * cosine,
                     bond * cosine, bond * sine});
  }
  return poses;
}

/// The poses in which the other end clears a ball of `radius` that `end` touches.
std::vector<Pose> poses_beside(const Species& species, int end, double radius, int steps) {
  const double distance = species.site(end).radius + radius;
  const double clear = other_radius(species, end) + radius;
  const double bond = species.shape->hull.length;
  const double least = (clear * clear - distance * distance - bond * bond) / (2 * distance);
  return poses_of(species, end, least, steps);
}

/// The share of the angles about n at which the two other ends are `clear` apart or more.
double free_share(const Pose& a, const Pose& b, double distance, double clear) {
  const double along = distance + a.along + b.along;
  const double room = along * along + a.across * a.across + b.across * b.across - clear * clear;
  return 1 - std::acos(std::clamp(room / (2 * a.across * b.across), -1.0, 1.0)) / pi;
}

/// One end of each of two bodies, as they touch.
struct Touch {
  std::vector<Pose> first;
  std::vector<Pose> second;
  double distance = 0;
  double clear = 0;  ///< how far apart the other two ends must be; 0 unless both bodies have one

  bool operator==(const Touch&) const = default;

  PairIntegrals integrals() const {
    PairIntegrals sums;
    for (const Pose& p : first) {
      for (const Pose& q : second) {
        const double exposed = clear > 0 ? free_share(p, q, distance, clear) : 1;
        const double area = 4 * pi * distance * distance * p.weight * q.weight * exposed;
        sums.second_virial += area * (distance + p.offset + q.offset) / 6;
        sums.rate += area * std::sqrt((p.mobility + q.mobility) / (2 * pi));
      }
    }
    return sums;
  }
};

}  // namespace

PairIntegrals pair_integrals(const Species& a, const Species& b, int steps) {
  // Equal ends touch alike, and so do the bodies at most points of a sweep.
  thread_local Touch last;
  thread_local PairIntegrals of_last;
  const bool two_rods = a.ends() == 2 && b.ends() == 2;
  PairIntegrals sums;
  for (int i = 0; i < a.ends(); ++i) {
    for (int j = 0; j < b.ends(); ++j) {
      Touch touch{poses_beside(a, i, b.site(j).radius, steps),
                  poses_beside(b, j, a.site(i).radius, steps), a.site(i).radius + b.site(j).radius,
                  two_rods ? other_radius(a, i) + other_radius(b, j) : 0};
      if (touch != last) {
        of_last = touch.integrals();
        last = std::move(touch);
      }
      sums.second_virial += of_last.second_virial;
      sums.rate += of_last.rate;
    }
  }
  return sums;
}

WallIntegrals wall_integrals(const Species& species) {
  WallIntegrals sums;
  for (int end = 0; end < species.ends(); ++end) {
    const double radius = species.site(end).radius;
    for (const Pose& pose : poses_of(species, end, other_radius(species, end) - radius, 1024)) {
      sums.clearance += pose.weight * (radius + pose.offset);
      sums.rate += pose.weight * std::sqrt(pose.mobility / (2 * pi));
    }
  }
  return sums;
}

}  // namespace rotorgas
