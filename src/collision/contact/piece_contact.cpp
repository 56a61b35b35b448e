// The search for a contact between two pieces. Each step finds their nearest points, lays a plane
// between them, and lets it turn as those points will. The pieces cannot touch before an end of one
// crosses that plane, and each end's height over it is bounded by a parabola. Such steps converge
// quadratically on an ordinary contact. docs/contributing/shapes.md has the proof.

#include <algorithm>
#include <cmath>

#include "collision/contact/moving_wall.hpp"
#include "collision/contact/piece.hpp"
#include "collision/contact/piece_path.hpp"

namespace rotorgas {
namespace {

/// Two pieces, from the later birth on. If the first `falls`, its centre accelerates.
template <bool falls>
struct PiecePair {
  PiecePair(const WholeFlight& first, const WholeFlight& second, std::uint32_t ends, double from,
            Vec3 apart)
      : start(from),
        a(first, first_end(ends), from),
        b(second, second_end(ends), from),
        centres{apart, first.motion.velocity - second.motion.velocity},
        resolution(speed_resolution(first.shape, first.flight()) +
                   speed_resolution(second.shape, second.flight())) {}

  /// With a sphere that stands still.
  PiecePair(const WholeFlight& body, std::uint32_t end, Vec3 centre, double radius)
      : start(body.motion.birth),
        a(body, end, start),
        b(radius),
        centres{body.motion.position - centre, body.motion.velocity},
        resolution(speed_resolution(body.shape, body.flight())) {}

  /// Takes the first body from the falling frame into the world's.
  void let_fall(Vec3 acceleration) {
    gravity = acceleration;
    centres.place += gravity * (0.5 * start * start);
    centres.velocity += gravity * start;
    resolution += frame_resolution(gravity * start);
  }

  Moving centres_at(double lapse) const {
    if (!falls) return {centres.place + centres.velocity * lapse, centres.velocity};
    return {centres.place + (centres.velocity + gravity * (0.5 * lapse)) * lapse,
            centres.velocity + gravity * lapse};
  }

  Sticks at(double lapse, bool cores = false) const {
    Sticks sticks{centres_at(lapse), {}, {}, a.rod, b.rod};
    const Moving first = a.at(lapse, cores);
    const Moving second = b.at(lapse, cores);
    if (a.rod) {
      sticks.first = first;
    } else {
      sticks.middle = {sticks.middle.place + first.place, sticks.middle.velocity + first.velocity};
    }
    if (b.rod) {
      sticks.second = second;
    } else {
      sticks.middle = {sticks.middle.place - second.place,
                       sticks.middle.velocity - second.velocity};
    }
    return sticks;
  }

  double tolerance() const { return gap_tolerance * scale; }
  StickPoints nearest(const Sticks& sticks) const { return sticks.nearest(tolerance() / 8); }
  bool closes(const StickPoints& points) const {
    return points.opening() < -resolution * points.distance;
  }

  /// A step along the plane that follows the nearest points.
  double step(const Sticks& sticks, const StickPoints& points, double pull, double floor) const {
    const Vec3 normal = points.between.place * (1 / points.distance);
    const Vec3 turning = sticks.normal_rate(points, normal, a.rod && std::abs(points.first) < 1,
                                            b.rod && std::abs(points.second) < 1);
    return sticks.time_apart(normal, turning, longest_normal * pull, floor, tolerance() / 2);
  }

  /// The best step of all planes. Rods that are nearly parallel, or that turn flat on each other,
  /// need these.
  double patient_step(const Sticks& sticks, const StickPoints& points, double floor) const {
    const Vec3 normal = points.between.place / points.distance;
    const double pull = a.pull + b.pull + weight();
    const double flat_pull = a.pull_along(normal) + b.pull_along(normal) - dot(gravity, normal);
    double best = sticks.time_apart(normal, {}, flat_pull, floor, tolerance() / 2);
    for (unsigned slides = 0; slides < 4; ++slides) {
      const bool along_first = slides % 2 == 1;
      const bool along_second = slides / 2 == 1;
      if ((along_first && !a.rod) || (along_second && !b.rod)) continue;
      const Vec3 turning = sticks.normal_rate(points, normal, along_first, along_second);
      best = std::max(
          best, sticks.time_apart(normal, turning, longest_normal * pull, floor, tolerance() / 2));
    }
    return best;
  }

  /// A step for spheres that whirl close about their axis, as those of a nearly linear top do. It
  /// follows larger spheres on the axis that hold them.
  double core_step(double lapse) const {
    const Sticks cores = at(lapse, true);
    const StickPoints points = nearest(cores);
    const double floor = touching + a.wobble + b.wobble;
    if (points.distance <= floor + tolerance()) return 0;
    return step(cores, points, a.core_pull + b.core_pull + weight(), floor);
  }

  double weight() const { return falls ? norm(gravity) : 0; }

  /// A step for centres that are well beyond `bound` of each other; else 0.
  double distant_step(double lapse, double bound) const {
    const Moving apart = centres_at(lapse);
    const double distance = norm(apart.place);
    if (distance < 1.125 * bound) return 0;
    return parabola_root(distance - bound, dot(apart.place, apart.velocity) / distance,
                         -dot(apart.place, gravity) / distance);
  }

  /// The time of the first contact from `lapse` on and before `horizon`, or `never`.
  double search(double horizon, double lapse);

  double start;
  PiecePath a;
  PiecePath b;
  Moving centres;
  double touching = a.radius + b.radius;
  /// Of tolerances: the contact distance, or more for very long bodies.
  double scale = std::max(touching, (a.length + b.length) / 64);
  double resolution;
  Vec3 gravity;
};

template <bool falls>
double PiecePair<falls>::search(double horizon, double lapse) {
  const double bound = (touching + a.length + b.length) * (1 + 0x1p-20);
  const auto [entry, exit] =
      falls ? Passage{0, never} : passage(centres.place, centres.velocity, bound);
  lapse = std::max(lapse, entry);
  if (!(start + lapse < horizon)) return never;
  a.prepare();
  b.prepare();
  const double pull = a.pull + b.pull + weight();
  const bool whirls = pull > 16 * (a.core_pull + b.core_pull + weight());
  const double sink = resting_depth * scale;

  for (int steps = 0; lapse <= exit && start + lapse < horizon; ++steps) {
    if (const double far = falls ? distant_step(lapse, bound) : 0; far > 0) {
      lapse += std::max(far, lapse * 0x1p-52);
      continue;
    }
    const Sticks sticks = at(lapse);
    const StickPoints points = nearest(sticks);
    const double gap = points.distance - touching;
    if (gap <= tolerance() && closes(sticks.pressed(points, tolerance(), resolution))) {
      return start + lapse;
    }
    const bool closing = closes(points);
    const double floor = touching + (closing ? 0 : std::min(-sink, gap - sink / 16));
    double next = step(sticks, points, pull, floor);
    if (closing && !a.rod && !b.rod) {
      // Between spheres, the gap that a short step leaves is known without looking.
      const Vec3 velocity = points.between.velocity;
      const double doubt = (2 * pull + 2 * dot(velocity, velocity) / touching) * next * next;
      if (doubt <= tolerance())
        return start + (lapse + next) < horizon ? start + (lapse + next) : never;
    }
    if (steps >= hasty_steps) next = std::max(next, patient_step(sticks, points, floor));
    if (whirls && steps > 0) next = std::max(next, core_step(lapse));
    lapse += std::max(next, lapse * 0x1p-52);
  }
  return never;
}

/// Searches the PiecePair of these `parts`, whose second piece is held.
double search_held(Vec3 gravity, double horizon, double lapse, const auto&... parts) {
  const auto search = [&](auto pair) {
    // An obstacle may be far wider than the body that rests on it.
    pair.scale = std::max(2 * std::min(pair.a.radius, pair.b.radius),
                          (pair.touching + pair.a.length + pair.b.length) / widest_alike);
    if (gravity != Vec3{}) pair.let_fall(gravity);
    return pair.search(horizon, lapse);
  };
  return gravity == Vec3{} ? search(PiecePair<false>(parts...)) : search(PiecePair<true>(parts...));
}

}  // namespace

Passage passage(Vec3 place, Vec3 velocity, double distance) {
  const double approach = -dot(place, velocity);
  const double excess = dot(place, place) - distance * distance;
  const double square = dot(velocity, velocity);
  const Vec3 miss = cross(place, velocity);
  const double discriminant = square * (distance * distance) - dot(miss, miss);
  if (excess > 0 && (approach <= 0 || discriminant <= 0)) return {};
  const double far_root = approach + std::sqrt(std::max(discriminant, 0.0));
  return {excess > 0 ? excess / far_root : 0, square > 0 ? far_root / square : never};
}

double piece_contact(const WholeFlight& a, const WholeFlight& b, std::uint32_t ends, Vec3 shift,
                     double horizon) {
  if (a.shape.rod && b.shape.rod) {
    const RodPair pair = b.motion.id < a.motion.id ? RodPair(b, a, Vec3{} - shift, horizon, 0)
                                                   : RodPair(a, b, shift, horizon, 0);
    std::array<double, most_searches> times{};
    rod_contacts({&pair, 1}, times.data());
    return times[0];
  }
  if (b.motion.id < a.motion.id) {
    return piece_contact_after(b, a, swapped_ends(ends), Vec3{} - shift, horizon, 0);
  }
  return piece_contact_after(a, b, ends, shift, horizon, 0);
}

double piece_contact_after(const WholeFlight& a, const WholeFlight& b, std::uint32_t ends,
                           Vec3 shift, double horizon, double lapse) {
  const double start = std::max(a.motion.birth, b.motion.birth);
  PiecePair<false> pair(a, b, ends, start, a.motion.at(start) - b.motion.at(start) - shift);
  return pair.search(horizon, lapse);
}

double held_contact(const WholeFlight& body, const WholeFlight& held, std::uint32_t ends,
                    Vec3 shift, Vec3 gravity, double horizon, double lapse) {
  const double start = std::max(body.motion.birth, held.motion.birth);
  return search_held(gravity, horizon, lapse, body, held, ends, start,
                     body.motion.at(start) - held.motion.position - shift);
}

double still_piece_contact(const WholeFlight& body, std::uint32_t end, Vec3 centre, double radius,
                           Vec3 gravity, double horizon) {
  return search_held(gravity, horizon, 0, body, end, centre, radius);
}

[[gnu::flatten]] std::array<double, 2> pressed_arms(const WholeFlight& a, const WholeFlight& b,
                                                    std::uint32_t ends, Vec3 separation) {
  const PiecePair<false> pair(a, b, ends, std::max(a.motion.birth, b.motion.birth), separation);
  const Sticks sticks = pair.at(0);
  const StickPoints points =
      sticks.pressed(pair.nearest(sticks), pair.tolerance(), pair.resolution);
  return {points.first * pair.a.length, points.second * pair.b.length};
}

Touch top_wall_contact(const WholeFlight& body, const Face& wall, double horizon) {
  const Motion& motion = body.motion;
  const std::size_t k = wall.axis;
  Vec3 normal;
  normal[k] = 1;
  Touch first;
  for (std::uint32_t end = 0; end < body.shape.end_count(); ++end) {
    PiecePath path(body, end, motion.birth);
    path.prepare();
    const auto turning = [&](double age) -> Face::Lift {
      const Moving offset = path.at(age);
      return {wall.inward * offset.place[k], wall.inward * offset.velocity[k]};
    };
    const WallApproach approach{motion.birth,
                                wall.height_of(motion.position[k], motion.birth) - path.radius,
                                wall.rise_of(motion.velocity[k]),
                                path.length,
                                path.pull_along(normal),
                                2 * path.radius,
                                speed_resolution(body.shape, body.flight())};
    const double until = std::min(horizon, first.time);
    const double time = motion.birth + moving_wall_contact(wall, approach, until, turning);
    if (time < until) first = {time, end};
  }
  return first;
}

}  // namespace rotorgas
