// The steps of piece_contact.cpp for two capsules, with a search in each SIMD lane. Rods that are
// nearly parallel, that close from the start or that take many steps are left to that file, from
// where their lane stopped. As in rotor_contact.cpp, lanes never mix and use only IEEE arithmetic.

#include <cstddef>
#include <cstring>

#include "collision/contact/piece.hpp"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "collision/contact/rod_contact.cpp"
#include <hwy/foreach_target.h>
#include <hwy/highway.h>
#include <utility>

HWY_BEFORE_NAMESPACE();
namespace rotorgas::HWY_NAMESPACE {
namespace {

#include "collision/contact/flight_lanes.inl"

using Truth = hn::Mask<Doubles>;

/// Rods with a smaller squared sine between them have nearest points that rounding moves far.
constexpr double least_skew = 0x1p-20;

HWY_INLINE Lanes3 either(Truth first, const Lanes3& a, const Lanes3& b) {
  return {hn::IfThenElse(first, a.x, b.x), hn::IfThenElse(first, a.y, b.y),
          hn::IfThenElse(first, a.z, b.z)};
}

HWY_INLINE Lanes within_rod(Lanes share) { return hn::Min(hn::Max(share, all(-1)), all(1)); }

/// The vector from a capsule's centre to its first end.
struct Rod {
  Path path;
  Lanes3 along;
  Lanes inverse_square;  ///< of its length
  Lanes3 half, velocity;

  HWY_INLINE void turn(Lanes lapse) {
    path.turn(lapse);
    half = along + path.place();
    velocity = path.velocity();
  }
};

/// A vector's worth of searches. If a `falls`, b is held.
template <bool falls>
struct RodSearch {
  static constexpr bool falling = falls;

  Rod a, b;
  Fall fall;
  Vec3 gravity;
  Lanes3 d, w;  ///< of a's centre against b's
  Lanes start, touching, bound, scale, horizon, exit, pull, resolution, lapse;
  Lanes3 middle, drift, normal, turning;  ///< at `lapse`
  Lanes floor;
  Truth searching, touched, left_over;

  HWY_INLINE void load(const RodPair* const* pairs) {
    const Doubles tag;
    const Record pair(tag, [&](std::size_t k) { return static_cast<const EndPair*>(pairs[k]); });
    const Record motion_a(tag, [&](std::size_t k) { return pairs[k]->motion[0]; });
    const Record motion_b(tag, [&](std::size_t k) { return pairs[k]->motion[1]; });
    const Record rotation_a(tag, [&](std::size_t k) { return pairs[k]->rotation[0]; });
    const Record rotation_b(tag, [&](std::size_t k) { return pairs[k]->rotation[1]; });
    start =
        hn::Max(motion_a.number(offsetof(Motion, birth)), motion_b.number(offsetof(Motion, birth)));
    const Lanes arm_a = pair.number(offsetof(EndPair, arm));
    const Lanes arm_b = pair.number(offsetof(EndPair, arm) + 8);
    a.along = a.path.load(motion_a, rotation_a, arm_a, start);
    b.along = b.path.load(motion_b, rotation_b, arm_b, start);
    a.inverse_square = all(1) / (arm_a * arm_a);
    b.inverse_square = all(1) / (arm_b * arm_b);
    d = (motion_a.vector(offsetof(Motion, position)) + a.path.drift * a.path.age) -
        (motion_b.vector(offsetof(Motion, position)) + b.path.drift * b.path.age) -
        pair.vector(offsetof(EndPair, shift));
    w = a.path.drift - b.path.drift;
    touching = pair.number(offsetof(EndPair, distance));
    horizon = pair.number(offsetof(EndPair, horizon));
    scale = hn::Max(touching, (arm_a + arm_b) * all(1.0 / 64));
    const Lanes speeds = a.path.speed() + (arm_a - a.path.radius) * a.path.rate +
                         (b.path.speed() + (arm_b - b.path.radius) * b.path.rate);
    resolution = speeds * all(-speed_rounding);
    pull = (a.path.radius * a.path.rate * a.path.rate + b.path.radius * b.path.rate * b.path.rate) *
           all(longest_normal);
    bound = (touching + arm_a + arm_b) * all(1 + 0x1p-20);
    touched = left_over = hn::FirstN(Doubles(), 0);
    if constexpr (!falls) pass();
  }

  HWY_INLINE void let_fall(Vec3 acceleration) {
    gravity = acceleration;
    resolution = resolution - fall.begin(gravity, start, d, w) * all(speed_rounding);
    pull = pull + fall.weight * all(longest_normal);
    lapse = fall.entry(d, w, bound);
    exit = all(never);
    searching = lapse + start < horizon;
  }

  /// As passage().
  HWY_INLINE void pass() {
    const Lanes zero = all(0);
    const Lanes approach = hn::Neg(dot(d, w));
    const Lanes excess = dot(d, d) - bound * bound;
    const Lanes3 miss = cross(d, w);
    const Lanes discriminant = dot(w, w) * (bound * bound) - dot(miss, miss);
    const Lanes far_root = approach + hn::Sqrt(hn::Max(discriminant, zero));
    const Truth outside = excess > zero;
    lapse = hn::IfThenElseZero(outside, excess / far_root);
    exit = hn::IfThenElse(dot(w, w) > zero, far_root / dot(w, w), all(never));
    searching = hn::Or(hn::Not(outside), hn::And(approach > zero, discriminant > zero));
    searching = hn::And(searching, lapse + start < horizon);
  }

  /// Finds the nearest points, and lays the plane between them: Sticks::nearest() and
  /// normal_rate().
  HWY_INLINE void measure() {
    middle = d + w * lapse;
    if constexpr (falls) {
      middle = middle + fall.drop(lapse);
      drift = w + fall.gravity * lapse;
    }
    const Lanes3 across = cross(a.half, b.half);
    const Lanes skew = dot(across, across);
    const Lanes ab = dot(a.half, b.half);
    const Lanes guess = within_rod(dot(cross(b.half, middle), across) / skew);
    const Lanes u = within_rod((dot(middle, b.half) + guess * ab) * b.inverse_square);
    const Lanes s = within_rod((u * ab - dot(middle, a.half)) * a.inverse_square);
    const Lanes3 between = middle + (a.half * s - b.half * u);
    const Lanes3 velocity = (falls ? drift : w) + (a.velocity * s - b.velocity * u);
    const Lanes distance = hn::Sqrt(dot(between, between));
    const Lanes inverse_distance = all(1) / distance;
    normal = between * inverse_distance;

    const Lanes gap = distance - touching;
    const Lanes sink = scale * all(resting_depth);
    const Truth closing = dot(normal, velocity) < resolution;
    const Truth touches = hn::And(closing, gap <= scale * all(gap_tolerance));
    const Truth crossed = skew * a.inverse_square * b.inverse_square > all(least_skew);
    const Truth doubtful = hn::Or(hn::Not(crossed), hn::And(touches, lapse == all(0)));
    left_over = hn::Or(left_over, hn::And(searching, doubtful));
    searching = hn::AndNot(doubtful, searching);
    touched = hn::Or(touched, hn::And(searching, touches));
    searching = hn::AndNot(touches, searching);
    floor =
        touching + hn::IfThenZeroElse(closing, hn::Min(hn::Neg(sink), gap - sink * all(1.0 / 16)));

    const Truth along_a = hn::Abs(s) < all(1);
    const Truth along_b = hn::Abs(u) < all(1);
    const Lanes tilt_a = dot(normal, a.velocity);
    const Lanes tilt_b = dot(normal, b.velocity);
    const Lanes crossing = dot(normal, across);
    const Lanes3 free = velocity * inverse_distance;
    const Lanes3 half = either(along_a, a.half, b.half);
    const Lanes slide = (hn::IfThenElse(along_a, tilt_a, tilt_b) + dot(free, half)) *
                        hn::IfThenElse(along_a, a.inverse_square, b.inverse_square);
    const Lanes3 rate =
        either(hn::AndNot(crossing == all(0), hn::And(along_a, along_b)),
               cross(normal, b.half * tilt_a - a.half * tilt_b) * (all(1) / crossing),
               free - half * hn::IfThenElseZero(hn::Or(along_a, along_b), slide));
    turning = rate - normal * dot(rate, normal);
  }

  /// As Sticks::time_apart().
  HWY_INLINE void step(std::size_t /*steps*/) {
    const auto terms = [&](const Lanes3& place, const Lanes3& velocity) {
      return Lanes3{dot(normal, place), dot(normal, velocity) + dot(turning, place),
                    all(-2) * dot(turning, velocity)};
    };
    const auto urgency = [&](const Lanes3& parabola) {
      const Lanes twice_gap = hn::Max(parabola.x + parabola.x, scale * all(gap_tolerance));
      const Lanes bend = hn::Max(parabola.z, all(0));
      const Lanes sum = hn::Sqrt(parabola.y * parabola.y + bend * twice_gap) + hn::Abs(parabola.y);
      const Truth rises = parabola.y > all(0);
      return hn::IfThenElse(rises, bend, sum) / hn::IfThenElse(rises, sum, twice_gap);
    };
    const Lanes turn = dot(turning, turning);
    const Lanes3 centre =
        terms(middle, falls ? drift : w) + Lanes3{hn::Neg(floor), all(0), pull + floor * turn};
    const Lanes3 first = terms(a.half, a.velocity);
    const Lanes3 second = terms(b.half, b.velocity);
    const Lanes3 sum = first + second;
    const Lanes3 difference = first - second;
    const Lanes most = hn::Max(hn::Max(urgency(centre + sum), urgency(centre - sum)),
                               hn::Max(urgency(centre + difference), urgency(centre - difference)));
    // Processors differ on the sign of the greater of two zeros.
    const Lanes length = all(1) / hn::Abs(hn::Max(most, all(2) * hn::Sqrt(turn)));
    lapse = hn::IfThenElse(searching, lapse + hn::Max(length, lapse * all(0x1p-52)), lapse);
    searching = hn::And(searching, hn::And(lapse <= exit, lapse + start < horizon));
  }

  HWY_INLINE void finish(std::span<const RodPair> pairs, double* times) const {
    hn::StoreU(hn::IfThenElse(touched, start + lapse, all(never)), Doubles(), times);
    const Truth unfinished = hn::Or(searching, left_over);
    if (hn::AllFalse(Doubles(), unfinished)) return;
    double lapses[lane_count];
    hn::StoreU(hn::IfThenElse(unfinished, lapse, all(never)), Doubles(), lapses);
    for (std::size_t k = 0; k < pairs.size(); ++k) {
      if (lapses[k] == never) continue;
      const RodPair& pair = pairs[k];
      const Vec3 no_roll;
      const WholeFlight first{*pair.shape[0], *pair.motion[0], *pair.rotation[0], no_roll};
      const WholeFlight second{*pair.shape[1], *pair.motion[1], *pair.rotation[1], no_roll};
      times[k] = falls
                     ? held_contact(first, second, 0, pair.shift, gravity, pair.horizon, lapses[k])
                     : piece_contact_after(first, second, 0, pair.shift, pair.horizon, lapses[k]);
    }
  }
};

}  // namespace

void search_rods(std::span<const RodPair> pairs, double* times) {
  search_batches<RodSearch<false>, (lane_count > 4 ? 4 : 8)>(pairs, hasty_steps, times);
}

void search_falling_rods(std::span<const RodPair> pairs, Vec3 gravity, double* times) {
  search_batches<RodSearch<true>, (lane_count > 4 ? 4 : 8)>(pairs, hasty_steps, times, gravity);
}

}  // namespace rotorgas::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace rotorgas {

HWY_EXPORT(search_rods);
HWY_EXPORT(search_falling_rods);

void rod_contacts(std::span<const RodPair> pairs, double* times, Vec3 gravity) {
  if (gravity != Vec3{}) return HWY_DYNAMIC_DISPATCH(search_falling_rods)(pairs, gravity, times);
  HWY_DYNAMIC_DISPATCH(search_rods)(pairs, times);
}

}  // namespace rotorgas
#endif
