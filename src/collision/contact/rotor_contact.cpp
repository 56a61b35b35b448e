// The search for a contact between ends that circle.
//
// An end's acceleration has a constant size. With A the sum of those of two ends, g their gap and
// g' its rate, the gap h later is at least g + g'h - A h^2/2. A step to that parabola's root cannot
// pass a contact, and such steps converge quadratically on an ordinary one. Ends that are not
// closing may sink by `resting_depth`, or two rotors lying on each other would never move on.
//
// Each SIMD lane runs a search of its own. Lanes use only IEEE arithmetic and never mix, so neither
// the vector width nor the company that a search keeps can change its bits.

#include <cstddef>
#include <cstring>

#include "collision/contact/contact.hpp"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "collision/contact/rotor_contact.cpp"
#include <hwy/foreach_target.h>
#include <hwy/highway.h>
#include <utility>

HWY_BEFORE_NAMESPACE();
namespace rotorgas::HWY_NAMESPACE {
namespace {

#include "collision/contact/flight_lanes.inl"

/// In each lane, the least of the four lanes that it is among.
template <class Tag>
HWY_INLINE Lanes least_of_four(Tag tag, hn::Vec<Tag> values) {
  if constexpr (hn::MaxLanes(Tag()) > 4) {
    values = hn::Min(values, hn::Reverse2(tag, values));
    return hn::Min(values, hn::Reverse4(tag, values));
  }
  return hn::MinOfLanes(tag, values);
}

constexpr std::size_t steps_before_lingering = 24;

/// A safe step for ends that linger at one distance, where the parabola allows only tiny ones. It
/// takes half their squared separation to second order, and bounds the third derivative.
/// `clearance` is how far that may fall, `opening` its rate and `curvature` its second derivative.
HWY_INLINE Lanes lingering_step(const Path& a, const Path& b, Lanes separation, Lanes clearance,
                                Lanes opening, Lanes curvature) {
  const Lanes3 drift = a.drift - b.drift;
  const Lanes speed = hn::Sqrt(dot(drift, drift)) + (a.radius * a.rate + b.radius * b.rate);
  const Lanes pull_a = a.radius * a.rate * a.rate;
  const Lanes pull_b = b.radius * b.rate * b.rate;
  const Lanes jerk = all(3) * speed * (pull_a + pull_b) +
                     all(1.1) * separation * (pull_a * a.rate + pull_b * b.rate);
  const Lanes longest = all(0x1p-11) / (speed / separation + (a.rate + b.rate));
  const Lanes bend = hn::Max(hn::Neg(curvature), all(0)) + jerk * longest * all(1.0 / 3);
  const Lanes reach = hn::Sqrt(hn::Max(opening * opening + (bend + bend) * clearance, all(0)));
  return hn::IfThenElseZero(bend > all(0), hn::Min((opening + reach) / bend, longest));
}

/// A vector's worth of searches. If a `falls`, b is held.
template <bool falls>
struct Search {
  static constexpr bool falling = falls;

  Path a, b;
  Fall fall;
  Lanes3 d, w;  ///< of a's centre against b's
  Lanes start, distance, horizon, exit, pull, least_root, resolution;
  Lanes lapse, contact;
  Lanes separation, opening, speed_squared;  ///< of the ends, at `lapse`
  hn::Mask<Doubles> searching;
  bool grouped;  ///< each four lanes are of one group

  HWY_INLINE void load(const EndPair* const* pairs) {
    const Doubles tag;
    const Record pair(tag, [&](std::size_t k) { return pairs[k]; });
    const Record motion_a(tag, [&](std::size_t k) { return pairs[k]->motion[0]; });
    const Record motion_b(tag, [&](std::size_t k) { return pairs[k]->motion[1]; });
    const Record rotation_a(tag, [&](std::size_t k) { return pairs[k]->rotation[0]; });
    const Record rotation_b(tag, [&](std::size_t k) { return pairs[k]->rotation[1]; });
    start =
        hn::Max(motion_a.number(offsetof(Motion, birth)), motion_b.number(offsetof(Motion, birth)));
    a.load(motion_a, rotation_a, pair.number(offsetof(EndPair, arm)), start);
    b.load(motion_b, rotation_b, pair.number(offsetof(EndPair, arm) + 8), start);
    distance = pair.number(offsetof(EndPair, distance));
    horizon = pair.number(offsetof(EndPair, horizon));
    d = a.centre - b.centre - pair.vector(offsetof(EndPair, shift));
    w = a.drift - b.drift;
    grouped = true;
    for (std::size_t k = 0; k < lane_count; k += 4) {
      grouped &= pairs[k]->group == pairs[std::min(k + 4, lane_count) - 1]->group;
    }
  }

  HWY_INLINE void let_fall(Vec3 gravity) { resolution = fall.begin(gravity, start, d, w); }

  /// Ends can only touch while the spheres that bound their circles overlap.
  HWY_INLINE void bracket() {
    const Lanes bound = (distance + (a.radius + b.radius)) * all(1 + 0x1p-30);
    pull = a.radius * a.rate * a.rate + b.radius * b.rate * b.rate;
    Lanes speeds = a.speed() + b.speed();
    if constexpr (falls) {
      lapse = fall.entry(d, w, bound);
      exit = all(never);
      searching = lapse + start < horizon;
      pull = pull + fall.weight;
      speeds = speeds + resolution;
    } else {
      pass(bound);
    }
    least_root = hn::Sqrt((pull + pull) * (distance * all(resting_depth)));
    resolution = speeds * distance * all(-speed_rounding);
    contact = all(never);
  }

  /// Finds when centres in straight flight are within `bound`.
  HWY_INLINE void pass(Lanes bound) {
    const Lanes zero = all(0);
    const Lanes approach = hn::Neg(dot(d, w));
    const Lanes excess = dot(d, d) - bound * bound;
    Lanes discriminant = approach * approach - dot(w, w) * excess;
    if (const auto far = excess > all(far_apart) * (bound * bound); !hn::AllFalse(Doubles(), far)) {
      const Lanes3 miss = cross(d, w);
      discriminant =
          hn::IfThenElse(far, dot(w, w) * (bound * bound) - dot(miss, miss), discriminant);
    }
    const Lanes far_root = approach + hn::Sqrt(hn::Max(discriminant, zero));
    const auto outside = excess > zero;
    lapse = hn::IfThenElseZero(outside, excess / far_root);
    exit = hn::IfThenElse(dot(w, w) > zero, far_root / dot(w, w), all(never));
    searching = hn::Or(hn::Not(outside), hn::And(approach > zero, discriminant > zero));
    searching = hn::And(searching, lapse + start < horizon);
  }

  HWY_INLINE Lanes3 place() const { return (d + w * lapse) + (a.place() - b.place()); }

  HWY_INLINE void measure() {
    Lanes3 between = place();
    Lanes3 velocity = w + (a.velocity() - b.velocity());
    if constexpr (falls) {
      between = between + fall.drop(lapse);
      velocity = velocity + fall.gravity * lapse;
    }
    separation = hn::Sqrt(dot(between, between));
    opening = dot(between, velocity);
    speed_squared = dot(velocity, velocity);
  }

  /// Gap, rate and pull are all multiplied by the separation, which saves a division.
  HWY_INLINE void step(std::size_t steps) {
    const Lanes zero = all(0);
    const auto closing = opening < resolution;
    const Lanes gap = separation - distance;
    const Lanes clearance = separation * hn::IfThenElse(closing, hn::Max(gap, zero),
                                                        gap + distance * all(resting_depth));
    const Lanes bend = separation * pull;
    const Lanes reach = hn::Sqrt(hn::Max(opening * opening + (bend + bend) * clearance, zero));
    Lanes length = hn::IfThenElse(closing, clearance + clearance,
                                  hn::Max(opening + reach, separation * least_root)) /
                   hn::IfThenElse(closing, reach - opening, bend);
    const Lanes doubt = (pull * distance + speed_squared) * (length * length);
    const auto converged = hn::And(closing, doubt <= distance * distance * all(gap_tolerance));
    if (!falls && HWY_UNLIKELY(steps >= steps_before_lingering)) {
      const Lanes3 pulled = b.place() * (b.rate * b.rate) - a.place() * (a.rate * a.rate);
      const Lanes longer = lingering_step(a, b, separation, clearance * all(0.5), opening,
                                          speed_squared + dot(place(), pulled));
      length = hn::IfThenElse(hn::AndNot(converged, longer > length), longer, length);
    }
    lapse = lapse + length;

    // Ends that neither turn nor close get an infinite or undefined step, and drop out here.
    const Lanes time = lapse + start;
    searching = hn::And(searching, time < horizon);
    contact = hn::IfThenElse(hn::And(searching, converged), time, contact);
    searching = hn::AndNot(converged, hn::And(searching, lapse <= exit));
    if (grouped) searching = hn::And(searching, time <= least_of_four(Doubles(), contact));
  }

  HWY_INLINE void finish(std::span<const EndPair>, double* times) const {
    hn::StoreU(contact, Doubles(), times);
  }
};

}  // namespace

void search_pairs(std::span<const EndPair> pairs, double* times) {
  search_batches<Search<false>, (lane_count > 4 ? 6 : 12)>(pairs, SIZE_MAX, times);
}

void search_falling_pairs(std::span<const EndPair> pairs, Vec3 gravity, double* times) {
  search_batches<Search<true>, (lane_count > 4 ? 6 : 12)>(pairs, SIZE_MAX, times, gravity);
}

}  // namespace rotorgas::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace rotorgas {

HWY_EXPORT(search_pairs);
HWY_EXPORT(search_falling_pairs);

void end_contacts(std::span<const EndPair> pairs, double* times, Vec3 gravity) {
  if (gravity != Vec3{}) return HWY_DYNAMIC_DISPATCH(search_falling_pairs)(pairs, gravity, times);
  HWY_DYNAMIC_DISPATCH(search_pairs)(pairs, times);
}

}  // namespace rotorgas
#endif
