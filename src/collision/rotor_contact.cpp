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
#include <utility>

#include "collision/contact.hpp"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "collision/rotor_contact.cpp"
#include <hwy/foreach_target.h>
#include <hwy/highway.h>

HWY_BEFORE_NAMESPACE();
namespace rotorgas::HWY_NAMESPACE {
namespace {

namespace hn = hwy::HWY_NAMESPACE;
using Doubles = hn::CappedTag<double, 4>;
using Lanes = hn::Vec<Doubles>;
constexpr std::size_t lane_count = hn::MaxLanes(Doubles());

HWY_INLINE Lanes all(double value) { return hn::Set(Doubles(), value); }

struct Lanes3 {
  Lanes x, y, z;
};

HWY_INLINE Lanes3 operator+(const Lanes3& a, const Lanes3& b) {
  return {a.x + b.x, a.y + b.y, a.z + b.z};
}
HWY_INLINE Lanes3 operator-(const Lanes3& a, const Lanes3& b) {
  return {a.x - b.x, a.y - b.y, a.z - b.z};
}
HWY_INLINE Lanes3 operator*(const Lanes3& a, Lanes s) { return {a.x * s, a.y * s, a.z * s}; }
HWY_INLINE Lanes dot(const Lanes3& a, const Lanes3& b) { return a.x * b.x + a.y * b.y + a.z * b.z; }
HWY_INLINE Lanes3 cross(const Lanes3& a, const Lanes3& b) {
  return {a.y * b.z - a.z * b.y, a.z * b.x - a.x * b.z, a.x * b.y - a.y * b.x};
}

/// The first eight doubles of one record for each lane, as a vector for each field.
struct Record {
  Lanes field[8];

  template <class Tag, class Address>
  HWY_INLINE Record(Tag tag, Address&& address) {
#pragma GCC unroll 4
    for (std::size_t k = 0; k < 8; k += 2) {
      const auto at = [&](std::size_t lane) {
        return reinterpret_cast<const double*>(address(lane)) + k;
      };
#if HWY_TARGET == HWY_SCALAR
      field[k] = hn::Load(tag, at(0));
      field[k + 1] = hn::Load(tag, at(0) + 1);
#else
      Lanes rows[2];
      for (std::size_t row = 0; row < 2; ++row) {
        if constexpr (hn::MaxLanes(Tag()) == 4) {
          const hn::Half<Tag> half;
          rows[row] = hn::Combine(tag, hn::Load(half, at(row + 2)), hn::Load(half, at(row)));
        } else {
          rows[row] = hn::Load(tag, at(row));
        }
      }
      field[k] = hn::InterleaveLower(tag, rows[0], rows[1]);
      field[k + 1] = hn::InterleaveUpper(tag, rows[0], rows[1]);
#endif
    }
  }

  HWY_INLINE Lanes number(std::size_t offset) const { return field[offset / 8]; }
  HWY_INLINE Lanes3 vector(std::size_t offset) const {
    return {field[offset / 8], field[offset / 8 + 1], field[offset / 8 + 2]};
  }
};

HWY_INLINE Lanes series(const std::array<double, 11>& c, Lanes q) {
  const Lanes q2 = q * q;
  const Lanes q4 = q2 * q2;
  const Lanes head = (all(c[0]) + all(c[1]) * q) + (all(c[2]) + all(c[3]) * q) * q2;
  const Lanes middle = (all(c[4]) + all(c[5]) * q) + (all(c[6]) + all(c[7]) * q) * q2;
  const Lanes tail = (all(c[8]) + all(c[9]) * q) + all(c[10]) * q2;
  return (head + middle * q4) + tail * (q4 * q4);
}

/// An end: a point in straight flight, and a circle about that point.
struct Path {
  Lanes3 centre;  ///< at the start of the search
  Lanes3 drift;
  Lanes3 start;
  Lanes3 quarter;
  Lanes age;
  Lanes half_turn_rate;
  Lanes rate;
  Lanes radius;
  Lanes sine;
  Lanes cosine;

  HWY_INLINE void load(const Record& motion, const Record& rotation, Lanes arm, Lanes time) {
    drift = motion.vector(offsetof(Motion, velocity));
    age = time - motion.number(offsetof(Motion, birth));
    half_turn_rate = rotation.number(offsetof(Rotation, half_turn_rate));
    rate = half_turn_rate * all(std::numbers::pi);
    const Lanes3 rod = rotation.vector(offsetof(Rotation, axis)) * arm;
    const Lanes3 pole = rotation.vector(offsetof(Rotation, momentum)) *
                        rotation.number(offsetof(Rotation, inverse_momentum));
    const Lanes3 along = pole * dot(pole, rod);
    centre = motion.vector(offsetof(Motion, position)) + drift * age + along;
    start = rod - along;
    quarter = cross(pole, rod);
    radius = hn::Sqrt(dot(start, start));
  }

  HWY_INLINE Lanes speed() const {
    return hn::Abs(drift.x) + hn::Abs(drift.y) + hn::Abs(drift.z) + radius * rate;
  }

  /// Sets the sine and cosine of the turn, `lapse` into the search.
  HWY_INLINE void turn(Lanes lapse) {
    const Lanes half_turns = (lapse + age) * half_turn_rate;
    const Lanes shifted = half_turns + all(elementary::rounding_shift);
    const Lanes x =
        (half_turns - (shifted - all(elementary::rounding_shift))) * all(std::numbers::pi);
    const hn::RebindToUnsigned<Doubles> bits;
    const Lanes odd = hn::BitCast(Doubles(), hn::ShiftLeft<63>(hn::BitCast(bits, shifted)));
    const Lanes q = x * x;
    sine = series(elementary::sine_series, q) * hn::Xor(x, odd);
    cosine = hn::Xor(series(elementary::cosine_series, q), odd);
  }

  HWY_INLINE Lanes3 place() const { return start * cosine + quarter * sine; }
  HWY_INLINE Lanes3 velocity() const { return quarter * (cosine * rate) - start * (sine * rate); }
};

/// A safe step for ends that linger at one distance, where the parabola allows only tiny ones. It
/// takes half their squared separation to second order, and bounds the third derivative. `room` is
/// how far that may fall, `opening` its rate and `curvature` its second derivative.
HWY_INLINE Lanes lingering_step(const Path& a, const Path& b, Lanes separation, Lanes room,
                                Lanes opening, Lanes curvature) {
  const Lanes3 drift = a.drift - b.drift;
  const Lanes speed = hn::Sqrt(dot(drift, drift)) + (a.radius * a.rate + b.radius * b.rate);
  const Lanes pull_a = a.radius * a.rate * a.rate;
  const Lanes pull_b = b.radius * b.rate * b.rate;
  const Lanes jerk = all(3) * speed * (pull_a + pull_b) +
                     all(1.1) * separation * (pull_a * a.rate + pull_b * b.rate);
  const Lanes longest = all(0x1p-11) / (speed / separation + (a.rate + b.rate));
  const Lanes bend = hn::Max(hn::Neg(curvature), all(0)) + jerk * longest * all(1.0 / 3);
  const Lanes reach = hn::Sqrt(hn::Max(opening * opening + (bend + bend) * room, all(0)));
  return hn::IfThenElseZero(bend > all(0), hn::Min((opening + reach) / bend, longest));
}

/// A vector's worth of searches.
struct Search {
  Path a, b;
  Lanes3 d, w;  ///< of a's centre against b's
  Lanes start, distance, horizon, exit, pull, least_root, resolution;
  Lanes lapse, contact;
  Lanes separation, opening, speed_squared;  ///< of the ends, at `lapse`
  hn::Mask<Doubles> searching;
  bool one_group;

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
    one_group = pairs[0]->group == pairs[lane_count - 1]->group;
  }

  /// Ends can only touch while the spheres that bound their circles overlap.
  HWY_INLINE void bracket() {
    const Lanes zero = all(0);
    const Lanes bound = (distance + (a.radius + b.radius)) * all(1 + 0x1p-30);
    const Lanes approach = hn::Neg(dot(d, w));
    const Lanes excess = dot(d, d) - bound * bound;
    const Lanes discriminant = approach * approach - dot(w, w) * excess;
    const Lanes far_root = approach + hn::Sqrt(hn::Max(discriminant, zero));
    const auto outside = excess > zero;
    lapse = hn::IfThenElseZero(outside, excess / far_root);
    exit = hn::IfThenElse(dot(w, w) > zero, far_root / dot(w, w), all(never));
    searching = hn::Or(hn::Not(outside), hn::And(approach > zero, discriminant > zero));
    searching = hn::And(searching, lapse + start < horizon);
    pull = a.radius * a.rate * a.rate + b.radius * b.rate * b.rate;
    least_root = hn::Sqrt((pull + pull) * (distance * all(resting_depth)));
    resolution = (a.speed() + b.speed()) * distance * all(-speed_rounding);
    contact = all(never);
  }

  HWY_INLINE Lanes3 place() const { return (d + w * lapse) + (a.place() - b.place()); }

  HWY_INLINE void measure() {
    const Lanes3 between = place();
    const Lanes3 velocity = w + (a.velocity() - b.velocity());
    separation = hn::Sqrt(dot(between, between));
    opening = dot(between, velocity);
    speed_squared = dot(velocity, velocity);
  }

  /// Gap, rate and pull are all multiplied by the separation, which saves a division.
  HWY_INLINE void step(bool lingering) {
    const Lanes zero = all(0);
    const auto closing = opening < resolution;
    const Lanes gap = separation - distance;
    const Lanes room = separation * hn::IfThenElse(closing, hn::Max(gap, zero),
                                                   gap + distance * all(resting_depth));
    const Lanes bend = separation * pull;
    const Lanes reach = hn::Sqrt(hn::Max(opening * opening + (bend + bend) * room, zero));
    Lanes length =
        hn::IfThenElse(closing, room + room, hn::Max(opening + reach, separation * least_root)) /
        hn::IfThenElse(closing, reach - opening, bend);
    const Lanes doubt = (pull * distance + speed_squared) * (length * length);
    const auto converged = hn::And(closing, doubt <= distance * distance * all(gap_tolerance));
    if (HWY_UNLIKELY(lingering)) {
      const Lanes3 pulled = b.place() * (b.rate * b.rate) - a.place() * (a.rate * a.rate);
      const Lanes longer = lingering_step(a, b, separation, room * all(0.5), opening,
                                          speed_squared + dot(place(), pulled));
      length = hn::IfThenElse(hn::AndNot(converged, longer > length), longer, length);
    }
    lapse = lapse + length;

    // Ends that neither turn nor close get an infinite or undefined step, and drop out here.
    const Lanes time = lapse + start;
    searching = hn::And(searching, time < horizon);
    contact = hn::IfThenElse(hn::And(searching, converged), time, contact);
    searching = hn::AndNot(converged, hn::And(searching, lapse <= exit));
    if (one_group) searching = hn::And(searching, time <= hn::MinOfLanes(Doubles(), contact));
  }
};

}  // namespace

// Many searches take each part of a step in turn: one alone is a single long chain of instructions.
void search_pairs(std::span<const EndPair> pairs, double* times) {
  constexpr std::size_t stretch = 12;
  Search searches[stretch];
  Search* active[stretch];
  for (std::size_t first = 0; first < pairs.size(); first += stretch * lane_count) {
    const std::size_t count =
        std::min(stretch, (pairs.size() - first + lane_count - 1) / lane_count);
    for (std::size_t i = 0; i < count; ++i) {
      const EndPair* lanes[lane_count];
      for (std::size_t k = 0; k < lane_count; ++k) {
        lanes[k] = &pairs[std::min(first + i * lane_count + k, pairs.size() - 1)];
      }
      searches[i].load(lanes);
      active[i] = &searches[i];
    }
    for (std::size_t i = 0; i < count; ++i) searches[i].bracket();
    for (std::size_t steps = 0, left = count; left > 0; ++steps) {
      for (std::size_t i = 0; i < left; ++i) {
        active[i]->a.turn(active[i]->lapse);
        active[i]->b.turn(active[i]->lapse);
      }
      for (std::size_t i = 0; i < left; ++i) active[i]->measure();
      for (std::size_t i = 0; i < left; ++i) active[i]->step(steps >= 24);
      for (std::size_t i = 0, before = std::exchange(left, 0); i < before; ++i) {
        active[left] = active[i];
        left += hn::AllFalse(Doubles(), active[i]->searching) ? 0 : 1;
      }
    }
    for (std::size_t i = 0; i < count; ++i) {
      hn::StoreU(searches[i].contact, Doubles(), times + first + i * lane_count);
    }
  }
}

}  // namespace rotorgas::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace rotorgas {

HWY_EXPORT(search_pairs);

void end_contacts(std::span<const EndPair> pairs, double* times) {
  HWY_DYNAMIC_DISPATCH(search_pairs)(pairs, times);
}

}  // namespace rotorgas
#endif
