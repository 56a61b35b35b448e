#pragma once

// The geometry of two moving segments at one instant. A sphere's centre is a segment of no length.

#include <algorithm>
#include <cmath>

#include "collision/contact/contact.hpp"

namespace rotorgas {

/// A vector and its rate of change.
struct Moving {
  Vec3 place;
  Vec3 velocity;
};

/// A point of each segment, counted from -1 at one end to 1 at the other.
struct StickPoints {
  double first = 0;
  double second = 0;
  Moving between;  ///< the first point less the second, with both fixed in their bodies
  double distance = 0;

  /// The rate of the distance, times the distance.
  double opening() const { return dot(between.place, between.velocity); }
};

/// The first segment spans `middle` +- `first`, and the second spans +- `second`.
struct Sticks {
  Moving middle;
  Moving first;
  Moving second;
  bool first_is_rod;
  bool second_is_rod;

  StickPoints at(double s, double u) const {
    const Moving between{middle.place + (first.place * s - second.place * u),
                         middle.velocity + (first.velocity * s - second.velocity * u)};
    return {s, u, between, norm(between.place)};
  }

  /// The nearest points. Rods that are parallel to within `level` take the middle of their overlap.
  StickPoints nearest(double level) const;

  /// Of the points that are within `tolerance` of being nearest, those that close fastest.
  StickPoints pressed(const StickPoints& closest, double tolerance, double resolution) const;

  /// How a normal must turn to follow the nearest points, while these slide along the given rods.
  Vec3 normal_rate(const StickPoints& points, Vec3 normal, bool along_first,
                   bool along_second) const;

  /// A time for which the segments are sure to stay `floor` apart, since a plane of this `normal`
  /// that turns at `turning` keeps between them. Any two such vectors give a true bound. `pull`
  /// bounds the part of their points' relative acceleration along normal + turning * time.
  double time_apart(Vec3 normal, Vec3 turning, double pull, double floor, double least_gap) const;
};

inline StickPoints Sticks::nearest(double level) const {
  if (!first_is_rod && !second_is_rod) return {0, 0, middle, norm(middle.place)};
  const auto within = [](double share) { return std::min(std::max(share, -1.0), 1.0); };
  const Vec3 a = first.place;
  const Vec3 b = second.place;
  const double aa = dot(a, a);
  const double bb = dot(b, b);
  const double da = dot(middle.place, a);
  const double db = dot(middle.place, b);
  if (!second_is_rod) return at(within(-da / aa), 0);
  if (!first_is_rod) return at(0, within(db / bb));

  const double ab = dot(a, b);
  const Vec3 across = cross(a, b);
  const double skew = dot(across, across);
  const double s = skew > level * level * std::max(aa, bb)
                       ? within(dot(cross(b, middle.place), across) / skew)
                       : (within((-da - ab) / aa) + within((-da + ab) / aa)) / 2;
  const double u = within((db + s * ab) * (1 / bb));
  return at(within((u * ab - da) * (1 / aa)), u);
}

inline StickPoints Sticks::pressed(const StickPoints& closest, double tolerance,
                                   double resolution) const {
  if (!first_is_rod || !second_is_rod) return closest;
  const auto foot = [](Vec3 half, Vec3 point) {
    return std::clamp(dot(half, point) / dot(half, half), -1.0, 1.0);
  };
  StickPoints chosen = closest;
  double to_beat = closest.opening() - 0.25 * resolution * closest.distance;
  for (const double end : {-1.0, 1.0}) {
    for (const StickPoints& points :
         {at(end, foot(second.place, middle.place + first.place * end)),
          at(foot(first.place, second.place * end - middle.place), end)}) {
      if (points.distance > closest.distance + tolerance || points.opening() >= to_beat) continue;
      chosen = points;
      to_beat = points.opening();
    }
  }
  return chosen;
}

inline Vec3 Sticks::normal_rate(const StickPoints& points, Vec3 normal, bool along_first,
                                bool along_second) const {
  // A normal stays at right angles to a rod along which its point slides.
  const double first_tilt = dot(normal, first.velocity);
  const double second_tilt = dot(normal, second.velocity);
  Vec3 rate = points.between.velocity * (1 / points.distance);
  const double crossing = dot(normal, cross(first.place, second.place));
  if (along_first && along_second && crossing != 0) {
    rate = cross(normal, second.place * first_tilt - first.place * second_tilt) * (1 / crossing);
  } else if (along_first || along_second) {
    const Vec3 half = along_first ? first.place : second.place;
    rate -= half * (((along_first ? first_tilt : second_tilt) + dot(rate, half)) / dot(half, half));
  }
  return rate - normal * dot(rate, normal);
}

inline double Sticks::time_apart(Vec3 normal, Vec3 turning, double pull, double floor,
                                 double least_gap) const {
  // The first three terms in time of (normal + turning * time) . vector.
  const auto terms = [&](const Moving& vector) {
    return Vec3{dot(normal, vector.place),
                dot(normal, vector.velocity) + dot(turning, vector.place),
                -2 * dot(turning, vector.velocity)};
  };
  // The inverse of the first root of a parabola that opens downwards.
  const auto urgency = [&](Vec3 parabola) {
    const double gap = std::max(parabola.x, least_gap);
    const double bend = std::max(parabola.z, 0.0);
    const double sum = std::sqrt(parabola.y * parabola.y + 2 * bend * gap) + std::abs(parabola.y);
    return parabola.y <= 0 ? sum / (2 * gap) : bend / sum;
  };
  const double turn = dot(turning, turning);
  const Vec3 centre = terms(middle) + Vec3{-floor, 0, pull + floor * turn};
  // The plane may turn by no more than the angle whose tangent is a half.
  double most = 2 * std::sqrt(turn);
  if (!first_is_rod && !second_is_rod) return 1 / std::max(most, urgency(centre));
  const Vec3 a = terms(first);
  const Vec3 b = terms(second);
  most = std::max({most, urgency(centre + (a + b)), urgency(centre - (a + b))});
  if (first_is_rod && second_is_rod) {
    most = std::max({most, urgency(centre + (a - b)), urgency(centre - (a - b))});
  }
  return 1 / most;
}

}  // namespace rotorgas
