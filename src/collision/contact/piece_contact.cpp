// The search for a contact between two pieces. Each step finds their nearest points, lays a plane
// between them, and lets it turn as those points will. The pieces cannot touch before an end of one
// crosses that plane, and each end's height over it is bounded by a parabola. Such steps converge
// quadratically on an ordinary contact. docs/contributing/shapes.md has the proof.

#include <algorithm>
#include <cmath>

#include "collision/contact/moving_wall.hpp"
#include "collision/contact/piece.hpp"
#include "collision/contact/sticks.hpp"

namespace rotorgas {
namespace {

/// The vector from a body's centre to one of its spheres, or to the first end of a capsule.
class PiecePath {
 public:
  PiecePath(const WholeFlight& body, std::uint32_t end, double start)
      : rod(body.shape.rod),
        radius(body.shape.radius_of(end)),
        body_(body),
        age_(start - body.motion.birth),
        offset_(body.shape.top ? body.shape.sites[end].position
                               : Vec3{0, 0, body.shape.turns ? body.shape.arm_of(end) : 0}) {
    length = body.shape.top ? norm(offset_) : std::abs(offset_.z);
  }

  /// Works out what at() and the bounds need.
  void prepare() {
    if (body_.shape.top) {
      top_ = &body_.top();
      pull = top_->pulls().at(offset_);
      core_pull = std::abs(offset_.z) * top_->pulls().of_axes.z;
      wobble = std::sqrt(offset_.x * offset_.x + offset_.y * offset_.y);
    } else if (offset_.z != 0) {
      orbit_ = body_.rotation.orbit(body_.rotation.axis * offset_.z);
      rate_ = body_.rotation.angular_rate();
      pull = core_pull = norm(orbit_.start) * rate_ * rate_;
    }
  }

  /// With `core`, the sphere is moved onto the body's axis.
  Moving at(double lapse, bool core = false) const {
    const double age = age_ + lapse;
    if (body_.shape.top) {
      const TopPose pose = age == 0 ? top_pose(body_.rotation, body_.roll_axis) : top_->at(age);
      const Vec3 offset = core ? Vec3{0, 0, offset_.z} : offset_;
      const Vec3 spin = each_times(body_.shape.inverse_moments, pose.momentum);
      return {pose.axes.to_world(offset), pose.axes.to_world(cross(spin, offset))};
    }
    if (offset_.z == 0) return {};
    const Rotation& rotation = body_.rotation;
    const Vec3 place = age == 0 ? rotation.axis * offset_.z : orbit_.at(rotation.turn(age));
    return {place, cross(rotation.momentum, place) * body_.shape.inverse_inertia};
  }

  /// The greatest part of the acceleration along a unit vector.
  double pull_along(Vec3 direction) const {
    if (body_.shape.top) return pull;
    return norm({dot(direction, orbit_.start), dot(direction, orbit_.quarter), 0}) * rate_ * rate_;
  }

  bool rod;
  double radius;
  double length = 0;
  double pull = 0;       ///< the greatest acceleration
  double core_pull = 0;  ///< and that of the nearest point of the axis
  double wobble = 0;     ///< the distance from that point

 private:
  const WholeFlight& body_;
  double age_;
  Vec3 offset_;
  const TopFlight* top_ = nullptr;
  Orbit orbit_{};
  double rate_ = 0;
};

/// Two pieces, from the later birth on.
struct PiecePair {
  PiecePair(const WholeFlight& first, const WholeFlight& second, std::uint32_t ends, Vec3 apart)
      : start(std::max(first.motion.birth, second.motion.birth)),
        a(first, first_end(ends), start),
        b(second, second_end(ends), start),
        centres{apart, first.motion.velocity - second.motion.velocity},
        touching(a.radius + b.radius),
        scale(std::max(touching, (a.length + b.length) / 64)),
        resolution(speed_resolution(first.shape, first.flight()) +
                   speed_resolution(second.shape, second.flight())) {}

  Sticks at(double lapse, bool cores = false) const {
    Sticks sticks{
        {centres.place + centres.velocity * lapse, centres.velocity}, {}, {}, a.rod, b.rod};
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
    const double pull = a.pull + b.pull;
    const double flat_pull = a.pull_along(normal) + b.pull_along(normal);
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
    return step(cores, points, a.core_pull + b.core_pull, floor);
  }

  double start;
  PiecePath a;
  PiecePath b;
  Moving centres;
  double touching;
  double scale;  ///< of tolerances: the contact distance, or more for very long bodies
  double resolution;
};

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
  PiecePair pair(a, b, ends, a.motion.at(start) - b.motion.at(start) - shift);
  const double bound = (pair.touching + pair.a.length + pair.b.length) * (1 + 0x1p-20);
  const auto [entry, exit] = passage(pair.centres.place, pair.centres.velocity, bound);
  lapse = std::max(lapse, entry);
  if (!(start + lapse < horizon)) return never;
  pair.a.prepare();
  pair.b.prepare();
  const double pull = pair.a.pull + pair.b.pull;
  const bool whirls = pull > 16 * (pair.a.core_pull + pair.b.core_pull);
  const double tolerance = pair.tolerance();
  const double sink = resting_depth * pair.scale;

  for (int steps = 0; lapse <= exit && start + lapse < horizon; ++steps) {
    const Sticks sticks = pair.at(lapse);
    const StickPoints points = pair.nearest(sticks);
    const double gap = points.distance - pair.touching;
    if (gap <= tolerance && pair.closes(sticks.pressed(points, tolerance, pair.resolution))) {
      return start + lapse;
    }
    const bool closing = pair.closes(points);
    const double floor = pair.touching + (closing ? 0 : std::min(-sink, gap - sink / 16));
    double step = pair.step(sticks, points, pull, floor);
    if (closing && !pair.a.rod && !pair.b.rod) {
      // Between spheres, the gap that a short step leaves is known without looking.
      const Vec3 velocity = points.between.velocity;
      const double doubt = (2 * pull + 2 * dot(velocity, velocity) / pair.touching) * step * step;
      if (doubt <= tolerance)
        return start + (lapse + step) < horizon ? start + (lapse + step) : never;
    }
    if (steps >= hasty_steps) step = std::max(step, pair.patient_step(sticks, points, floor));
    if (whirls && steps > 0) step = std::max(step, pair.core_step(lapse));
    lapse += std::max(step, lapse * 0x1p-52);
  }
  return never;
}

std::array<double, 2> pressed_arms(const WholeFlight& a, const WholeFlight& b, std::uint32_t ends,
                                   Vec3 separation) {
  const PiecePair pair(a, b, ends, separation);
  const Sticks sticks = pair.at(0);
  const StickPoints points =
      sticks.pressed(pair.nearest(sticks), pair.tolerance(), pair.resolution);
  return {points.first * pair.a.length, points.second * pair.b.length};
}

Touch top_wall_contact(const WholeFlight& body, const Face& wall, double horizon) {
  const Motion& motion = body.motion;
  const std::size_t k = wall.axis;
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
                                path.pull,
                                2 * path.radius,
                                speed_resolution(body.shape, body.flight())};
    const double until = std::min(horizon, first.time);
    const double time = motion.birth + moving_wall_contact(wall, approach, until, turning);
    if (time < until) first = {time, end};
  }
  return first;
}

}  // namespace rotorgas
