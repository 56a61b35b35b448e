// The search for a contact with the curved wall. That is concave, so a capsule touches it with an
// end, and every body is searched sphere by sphere.
//
// Let a sphere's centre be at r from the wall's centre or axis, with the velocity v, and let it
// have room up to a distance R. Any length is at most R + (its square - R^2) / 2R. So a time h
// later the gap is at least
//
//   (R^2 - r^2) / 2R + (R' - r . v / R) h - (v^2 / R + A) h^2 / 2,
//
// where A bounds the accelerations of the sphere and the wall. A step to the root of that cannot
// pass a contact. Without any acceleration it lands on one, however flat the graze.

#include <algorithm>
#include <cmath>
#include <utility>

#include "collision/contact/moving_wall.hpp"
#include "collision/contact/piece_path.hpp"

namespace rotorgas {
namespace {

/// The terms of that bound, without A.
struct CurvedGap {
  CurvedGap(const Moving& point, double room, double widening)
      : per_room(1 / room),
        gap((room * room - dot(point.place, point.place)) * (0.5 * per_room)),
        opening(widening - dot(point.place, point.velocity) * per_room),
        bend(dot(point.velocity, point.velocity) * per_room) {}

  double per_room;
  double gap;
  double opening;
  double bend;
};

/// The age at which a point in straight flight reaches a wall that stands. One that rounding has
/// left outside for good meets it where it comes nearest.
double chord_age(const CurvedGap& chord) {
  if (chord.bend == 0) return never;
  if (chord.opening < 0) return parabola_root(std::max(chord.gap, 0.0), chord.opening, chord.bend);
  const double squared = chord.opening * chord.opening + 2 * chord.bend * chord.gap;
  return (chord.opening + std::sqrt(std::max(squared, 0.0))) / chord.bend;
}

/// One flight, as seen across the wall's axis.
class CurvedSearch {
 public:
  CurvedSearch(const WholeFlight& body, const Face& wall)
      : body_(body),
        wall_(wall),
        curve_(*wall.curve),
        birth_(body.motion.birth),
        fall_(each_times(curve_.gravity, curve_.across)),
        centre_{curve_.radial(body.motion.position, birth_) + fall_ * (0.5 * birth_ * birth_),
                each_times(body.motion.velocity - curve_.drift, curve_.across) + fall_ * birth_} {}

  double exact_age() const {
    return chord_age({centre_, curve_.radius - body_.shape.radius_of(0), 0});
  }

  /// The age at which one sphere touches; any later than `horizon` stands for none.
  double age_of(std::uint32_t end, double horizon) const {
    PiecePath path(body_, end, birth_);
    const double steady = norm(fall_) + wall_.shake;
    const double diameter = 2 * path.radius;
    const double sink = resting_depth * diameter;
    bool prepared = false;
    double age = 0;
    while (birth_ + age < horizon) {
      const Face::Lift wave = wall_.wave(birth_ + age);
      const double room = curve_.radius_at(birth_ + age) - wave.height - path.radius;
      const double widening = curve_.growth - wave.speed;
      if (!(room > 0)) return age;
      const Moving centre{centre_.place + (centre_.velocity + fall_ * (0.5 * age)) * age,
                          centre_.velocity + fall_ * age};
      // While the body's centre is far enough inside, it does not matter how the body is turned.
      double safe = 0;
      if (path.length > 0 && room > path.length) {
        const CurvedGap inner(centre, room - path.length, widening);
        if (inner.gap > 0) safe = parabola_root(inner.gap, inner.opening, inner.bend + steady);
        if (inner.gap > path.length / 8) {
          age += std::max(safe, age * 0x1p-52);
          continue;
        }
      }
      if (!std::exchange(prepared, true)) path.prepare();
      const Moving arm = path.at(age);
      const CurvedGap now({centre.place + each_times(arm.place, curve_.across),
                           centre.velocity + each_times(arm.velocity, curve_.across)},
                          room, widening);
      const double pull = now.bend + path.pull + steady;
      double step = never;
      if (now.opening < -resolution(age, widening)) {
        step = parabola_root(std::max(now.gap, 0.0), now.opening, pull);
        const double doubt = path.pull + steady + widening * widening * now.per_room;
        if (doubt * step * step <= gap_tolerance * diameter) return age + step;
      } else if (pull > 0) {
        step = parting_step(now.gap, now.opening, pull, sink);
      }
      age += std::max({step, safe, age * 0x1p-52});
    }
    return age;
  }

 private:
  double resolution(double age, double widening) const {
    return speed_resolution(body_.shape, body_.flight()) + speed_rounding * std::abs(widening) +
           frame_resolution(fall_ * (birth_ + age));
  }

  const WholeFlight& body_;
  const Face& wall_;
  const CurvedWall& curve_;
  double birth_;
  Vec3 fall_;
  Moving centre_;  ///< at birth, in the world
};

}  // namespace

bool meets_curve_exactly(const BodyShape& shape, const Face& wall) {
  const CurvedWall& curve = *wall.curve;
  return !shape.turns && wall.amplitude == 0 && curve.growth == 0 &&
         each_times(curve.gravity, curve.across) == Vec3{};
}

Touch curved_wall_contact(const WholeFlight& body, const Face& wall, double horizon) {
  const CurvedSearch search(body, wall);
  const bool exact = meets_curve_exactly(body.shape, wall);
  Touch first;
  for (std::uint32_t end = 0; end < body.shape.end_count(); ++end) {
    const double until = std::min(horizon, first.time);
    const double time =
        body.motion.birth + (exact ? search.exact_age() : search.age_of(end, until));
    if (time < until) first = {time, end};
  }
  return first;
}

}  // namespace rotorgas
