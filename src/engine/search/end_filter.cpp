// Which ends of two rotors may touch, in a gas so thin that the sieve holds each rotor as one ball.
// It takes the safe steps of rotor_contact.cpp in floats, for all four pairs of ends at once, and
// marks those whose steps grow short. docs/contributing/engine.md derives the margins.

#include "engine/search/end_filter.hpp"

#include <cstddef>
#include <cstring>
#include <utility>

#include "collision/contact/contact.hpp"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "engine/search/end_filter.cpp"
#include <hwy/foreach_target.h>
#include <hwy/highway.h>

HWY_BEFORE_NAMESPACE();
namespace rotorgas::HWY_NAMESPACE {
namespace {

#include "collision/contact/flight_lanes.inl"

using Floats = hn::CappedTag<float, 16>;
using Words = hn::RebindToUnsigned<Floats>;
using Rough = hn::Vec<Floats>;
constexpr std::size_t rough_count = hn::MaxLanes(Floats());

/// Covers the series of sine and cosine and all rounding, as a share of what they act on.
constexpr double rough_error = 0x1p-16;
/// Ends whose safe step takes them less far than this, in units of length, are marked.
constexpr double least_travel = 0.02;
/// After so many steps, all ends that are left are marked.
constexpr int most_steps = 20;

HWY_INLINE Rough rough(float value) { return hn::Set(Floats(), value); }

/// A vector of pairs, from when their bounding spheres first overlap.
class Encounters {
 public:
  /// Sets some of the lanes, from `at` on.
  HWY_INLINE void load(const WholePair* const* pairs, std::size_t at, double length, double speed) {
    const Doubles tag;
    const Record sizes(tag, [&](std::size_t k) { return &pairs[k]->arms; });
    const Record pair(tag, [&](std::size_t k) { return &pairs[k]->shift; });
    const Record motions[]{Record(tag, [&](std::size_t k) { return pairs[k]->motion[0]; }),
                           Record(tag, [&](std::size_t k) { return pairs[k]->motion[1]; })};
    const auto put = [&](Row& row, Lanes value) HWY_ATTR {
      const hn::Rebind<float, Doubles> narrow;
      hn::StoreU(hn::DemoteTo(narrow, value), narrow, &row[at]);
    };
    const auto put_vector = [&](Row* rows, const Lanes3& value) HWY_ATTR {
      put(rows[0], value.x);
      put(rows[1], value.y);
      put(rows[2], value.z);
    };
    const auto velocity = [&](std::size_t k)
                              HWY_ATTR { return motions[k].vector(offsetof(Motion, velocity)); };
    const Lanes from = pair.field[3];
    const auto place = [&](std::size_t k) HWY_ATTR {
      return motions[k].vector(offsetof(Motion, position)) +
             velocity(k) * (from - motions[k].number(offsetof(Motion, birth)));
    };
    const Lanes3 d = place(0) - place(1) - pair.vector(0);
    const Lanes3 w = velocity(0) - velocity(1);
    const auto longer = [&](std::size_t k) HWY_ATTR {
      return hn::Max(hn::Abs(sizes.field[k]), hn::Abs(sizes.field[k + 1]));
    };
    const Lanes bound = (longer(0) + longer(2) + longer(4) + longer(6)) * all(1.001);

    const Lanes square = dot(w, w) + all(1e-30 * speed * speed);
    const Lanes nearest = hn::Neg(dot(d, w)) / square;
    const Lanes3 miss = d + w * nearest;
    const Lanes half = hn::Sqrt(hn::Max(bound * bound - dot(miss, miss), all(0)) / square);
    const Lanes entry = hn::Min(hn::Max(nearest - half, all(0)), pair.field[4] - from);
    const Lanes span = hn::Max(hn::Min(nearest + half, pair.field[4] - from) - entry, all(0));

    const Lanes per_length = all(1 / length);
    const Lanes per_speed = all(1 / speed);
    Lanes speeds = hn::Sqrt(square);
    for (std::size_t k = 0; k < 2; ++k) {
      const Record rotation(tag, [&](std::size_t lane) { return pairs[lane]->rotation[k]; });
      Path path;
      put_vector(axes_[k].along, path.load(motions[k], rotation, all(1), from));
      path.turn(entry);
      put_vector(axes_[k].start, path.place());
      put_vector(axes_[k].quarter, path.quarter * path.cosine - path.start * path.sine);
      put(axes_[k].rate, path.rate * all(length / speed));
      speeds = speeds + longer(2 * k) * path.rate;
    }
    for (std::size_t k = 0; k < 8; ++k) put(sizes_[k], sizes.field[k] * per_length);
    put_vector(offset_, (d + w * entry) * per_length);
    put_vector(velocity_, w * per_speed);
    put(span_, span * all(speed / length * (1 + rough_error)));
    put(slack_, (bound + speeds * span) * per_length * all(rough_error));
    put(speed_, speeds * per_speed);
  }

  HWY_INLINE void begin() {
    time = rough(0);
    marked = hn::Zero(Words());
    open = time == time;
  }

  HWY_INLINE void step() {
    Rough axes[2][3];
    Rough turns[2][3];
    Rough squares[2];
    Rough angles = rough(1);
    for (std::size_t side = 0; side < 2; ++side) {
      const Axis& axis = axes_[side];
      const Rough rate = get(axis.rate);
      const auto [sine, cosine] = turn_of(rate * time);
      for (std::size_t k = 0; k < 3; ++k) {
        axes[side][k] = hn::MulAdd(get(axis.start[k]), cosine,
                                   hn::MulAdd(get(axis.quarter[k]), sine, get(axis.along[k])));
        turns[side][k] =
            hn::NegMulAdd(get(axis.start[k]), sine, get(axis.quarter[k]) * cosine) * rate;
      }
      squares[side] = rate * rate;
      angles = hn::MulAdd(rate, time, angles);
    }
    const Rough slack = get(slack_);
    const Rough drift = get(speed_) * angles * rough(rough_error);
    const Rough shortest = rough(least_travel) / get(speed_);
    Rough length = rough(HUGE_VALF);
    auto crossed = time < rough(0);
#pragma GCC unroll 4
    for (std::size_t ends = 0; ends < 4; ++ends) {
      const Rough arm_a = get(sizes_[ends % 2]);
      const Rough arm_b = get(sizes_[2 + ends / 2]);
      Rough square = rough(1e-12F);
      Rough opening = rough(0);
      for (std::size_t k = 0; k < 3; ++k) {
        const Rough centre = hn::MulAdd(get(velocity_[k]), time, get(offset_[k]));
        const Rough place = hn::NegMulAdd(axes[1][k], arm_b, hn::MulAdd(axes[0][k], arm_a, centre));
        const Rough speed =
            hn::NegMulAdd(turns[1][k], arm_b, hn::MulAdd(turns[0][k], arm_a, get(velocity_[k])));
        square = hn::MulAdd(place, place, square);
        opening = hn::MulAdd(place, speed, opening);
      }
      const Rough distance = hn::Sqrt(square);
      const Rough inverse = rough(1) / distance;
      const Rough gap = distance - (get(sizes_[4 + ends % 2]) + get(sizes_[6 + ends / 2]));
      const Rough clearance = hn::Max(gap - slack, rough(0));
      const Rough rate =
          hn::MulAdd(hn::NegMulAdd(get(speed_), slack + slack, opening), inverse, hn::Neg(drift));
      const Rough pull = hn::MulAdd(hn::Abs(arm_a), squares[0],
                                    hn::MulAdd(hn::Abs(arm_b), squares[1], rough(1e-12F)));
      const Rough root = hn::Sqrt(hn::MulAdd(rate, rate, (pull + pull) * clearance));
      // Ends that may touch now cannot collide while they still part.
      const auto parts = rate > rough(0);
      const Rough safe =
          hn::IfThenElse(parts, rate + hn::IfThenElseZero(clearance > rough(0), root),
                         clearance + clearance) /
          hn::IfThenElse(parts, pull, root - rate);
      const auto bit = hn::Set(Words(), 1U << ends);
      const auto marks = hn::AndNot(safe > shortest, open);
      marked = hn::Or(marked, hn::IfThenElseZero(hn::RebindMask(Words(), marks), bit));
      const auto is_marked = hn::RebindMask(Floats(), hn::TestBit(marked, bit));
      length = hn::IfThenElse(is_marked, length, hn::Min(length, safe));
      crossed = hn::Or(crossed, gap + slack < rough(-1e-3F));
    }
    // Ends that have sunk into each other have touched, and nothing after that matters.
    time = hn::MulAdd(length, rough(1 - 0x1p-12F), time);
    open = hn::AndNot(crossed, hn::And(open, time <= get(span_)));
    time = hn::IfThenElseZero(open, time);
  }

  Rough time;
  hn::Vec<Words> marked;
  hn::Mask<Floats> open;

 private:
  using Row = float[rough_count];
  /// A unit vector that circles about `along`.
  struct Axis {
    Row along[3], start[3], quarter[3], rate;
  };
  struct Turn {
    Rough sine, cosine;
  };

  static HWY_INLINE Rough get(const Row& row) { return hn::LoadU(Floats(), row); }

  static HWY_INLINE Turn turn_of(Rough angle) {
    const Rough shifted = hn::MulAdd(angle, rough(std::numbers::inv_pi_v<float>), rough(0x1.8p23F));
    const Rough x =
        hn::NegMulAdd(shifted - rough(0x1.8p23F), rough(std::numbers::pi_v<float>), angle);
    const Rough odd = hn::BitCast(Floats(), hn::ShiftLeft<31>(hn::BitCast(Words(), shifted)));
    const auto sum = [&](const std::array<double, 11>& terms, std::size_t last) HWY_ATTR {
      Rough value = rough(static_cast<float>(terms[last]));
      while (last-- > 0) value = hn::MulAdd(value, x * x, rough(static_cast<float>(terms[last])));
      return value;
    };
    return {sum(elementary::sine_series, 4) * hn::Xor(x, odd),
            hn::Xor(sum(elementary::cosine_series, 5), odd)};
  }

  Axis axes_[2];
  Row sizes_[8];  ///< the arms and radii of a WholePair
  Row offset_[3], velocity_[3];
  Row span_;
  Row slack_;  ///< the most that a place errs by
  Row speed_;  ///< the greatest of any two ends
};

}  // namespace

void mark_ends(std::span<const WholePair> pairs, double unit_length, double unit_speed,
               std::uint32_t* ends) {
  constexpr std::size_t stretch = 4;
  for (std::size_t first = 0; first < pairs.size(); first += stretch * rough_count) {
    Encounters group[stretch];
    const std::size_t count =
        std::min(stretch, (pairs.size() - first + rough_count - 1) / rough_count);
    for (std::size_t at = 0; at < count * rough_count; at += lane_count) {
      const WholePair* lanes[lane_count];
      for (std::size_t k = 0; k < lane_count; ++k)
        lanes[k] = &pairs[std::min(first + at + k, pairs.size() - 1)];
      group[at / rough_count].load(lanes, at % rough_count, unit_length, unit_speed);
    }
    Encounters* active[stretch];
    for (std::size_t k = 0; k < count; ++k) (active[k] = &group[k])->begin();
    std::size_t left = count;
    for (int steps = 0; left > 0 && steps < most_steps; ++steps) {
      for (std::size_t k = 0; k < left; ++k) active[k]->step();
      for (std::size_t k = 0, before = std::exchange(left, 0); k < before; ++k) {
        active[left] = active[k];
        left += hn::AllFalse(Floats(), active[k]->open) ? 0 : 1;
      }
    }
    for (std::size_t k = 0; k < count; ++k) {
      const auto unfinished = hn::RebindMask(Words(), group[k].open);
      hn::StoreU(hn::IfThenElse(unfinished, hn::Set(Words(), 0b1111), group[k].marked), Words(),
                 ends + first + k * rough_count);
    }
  }
}

}  // namespace rotorgas::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace rotorgas {

HWY_EXPORT(mark_ends);

void meet_ends(std::span<const WholePair> pairs, double unit_length, double unit_speed,
               std::uint32_t* ends) {
  HWY_DYNAMIC_DISPATCH(mark_ends)(pairs, unit_length, unit_speed, ends);
}

}  // namespace rotorgas
#endif
