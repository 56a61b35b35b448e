// Which pairs of balls in straight flight can meet, and how soon. Each lane has a pair.

#include <cmath>

#include "spatial/sieve.hpp"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "spatial/flight_filter.cpp"
#include <hwy/foreach_target.h>
#include <hwy/highway.h>

HWY_BEFORE_NAMESPACE();
namespace rotorgas::HWY_NAMESPACE {
namespace {

#include "spatial/proxy_lanes.inl"

HWY_INLINE Lanes dot(const Lanes (&a)[3], const Lanes (&b)[3], Lanes plus) {
  return hn::MulAdd(a[2], b[2], hn::MulAdd(a[1], b[1], hn::MulAdd(a[0], b[0], plus)));
}

/// A vector of pairs, at the start of their first balls' searches.
struct Approach {
  Lanes offset[3], velocity[3];
  Lanes reach, drift, horizon, first_bucket;
  Lanes past;     ///< how long ago they were nearest
  Lanes inverse;  ///< of their squared speed
  Lanes half;     ///< of the time for which they overlap
  hn::Mask<Floats> misses;
  hn::Vec<Words> own, other;

  HWY_INLINE void load(const Sieve& sieve, const BallBatch& balls, std::size_t first) {
    const std::uint32_t* ball = &sieve.pair_balls[first];
    const std::uint32_t* slot = &sieve.pair_slots[first];
    Fields span;
    Fields place_a;
    Fields motion_a;
    Fields place_b;
    Fields motion_b;
    const auto at = [](const void* base, const std::uint32_t* list, std::size_t scale) {
      return [=](std::size_t k) -> const Quad& {
        return *reinterpret_cast<const Quad*>(static_cast<const char*>(base) + list[k] * scale);
      };
    };
    // Row by row, so that the indices in use fit the registers.
#pragma GCC unroll 4
    for (std::size_t row = 0; row < row_count; ++row) {
      span.load_row(at(balls.span.data(), ball, Sieve::pair_scale), row);
      place_a.load_row(at(balls.place.data(), ball, Sieve::pair_scale), row);
      motion_a.load_row(at(balls.motion.data(), ball, Sieve::pair_scale), row);
      place_b.load_row(at(&sieve.proxies[0].place, slot, Sieve::pair_scale), row);
      motion_b.load_row(at(&sieve.proxies[0].motion, slot, Sieve::pair_scale), row);
    }
    span.transpose();
    place_a.transpose();
    motion_a.transpose();
    place_b.transpose();
    motion_b.transpose();
    const FlightFilter& filter = sieve.filter;
    reach = place_a[3] + place_b[3];
    drift = place_a.drift() + place_b.drift();
    horizon = span[1];
    first_bucket = span[2];
    own = motion_a.word();
    other = motion_b.word();
#pragma GCC unroll 3
    for (std::size_t k = 0; k < 3; ++k) {
      velocity[k] = motion_a[k] - motion_b[k];
      offset[k] = hn::MulAdd(velocity[k], span[0], place_a[k] - place_b[k]);
    }
    if (filter.strained) {
#pragma GCC unroll 3
      for (std::size_t k = 0; k < 3; ++k)
        follow_edge(filter.edges[k], span[0], offset[k], velocity[k]);
    } else if (filter.sheared) {
      const Lanes boxes = hn::Round(offset[1] * all(filter.per_period[1]));
      const Lanes slide = hn::MulAdd(span[0], all(filter.slide_speed), all(filter.slide));
      offset[0] = hn::NegMulAdd(boxes, slide, offset[0]);
      velocity[0] = hn::NegMulAdd(boxes, all(filter.slide_speed), velocity[0]);
    }
  }

  /// An axis along which a second image comes within reach tells nothing, and is left out.
  HWY_INLINE void take_nearest_image(const FlightFilter& filter) {
    hn::Mask<Floats> doubtful[3];
#pragma GCC unroll 3
    for (std::size_t k = 0; k < 3; ++k) {
      const Lanes period = all(filter.period[k]);
      offset[k] =
          hn::NegMulAdd(hn::Round(offset[k] * all(filter.per_period[k])), period, offset[k]);
      const Lanes last = hn::MulAdd(velocity[k], horizon, offset[k]);
      doubtful[k] =
          hn::Max(hn::Abs(offset[k]), hn::Abs(last)) + reach >= all(filter.period[k] * 0.999F);
    }
    const auto any = hn::Or(doubtful[0], hn::Or(doubtful[1], doubtful[2]));
    if (HWY_LIKELY(hn::AllFalse(Floats(), any))) return;
    if (filter.sheared) doubtful[0] = hn::Or(doubtful[0], doubtful[1]);
    for (std::size_t k = 0; k < 3; ++k) {
      offset[k] = hn::IfThenZeroElse(doubtful[k], offset[k]);
      velocity[k] = hn::IfThenZeroElse(doubtful[k], velocity[k]);
    }
    drift = hn::IfThenElse(any, all(HUGE_VALF), drift);
  }

  HWY_INLINE void find_nearest(float slack_time) {
    const Lanes opening = dot(offset, velocity, all(0));
    const Lanes speed_squared = dot(velocity, velocity, all(1e-20F));
    inverse = all(1) / speed_squared;
    past = opening * inverse;
    // Spheres that part faster than their errors can account for do not close.
    const Lanes speed = hn::MulAdd(speed_squared, all(0.25F), all(1));
    misses = opening > drift * hn::MulAdd(speed, all(slack_time), reach);
  }

  HWY_INLINE void find_overlap() {
    Lanes nearest[3];
    for (std::size_t k = 0; k < 3; ++k) nearest[k] = hn::NegMulAdd(velocity[k], past, offset[k]);
    const Lanes room = hn::Neg(dot(nearest, nearest, hn::Neg(reach * reach)));
    half = hn::Sqrt(hn::Abs(room) * inverse);
    misses = hn::Or(misses, room < all(0));
  }
};

}  // namespace

void filter_pairs(Sieve& sieve, const BallBatch& balls, std::size_t pairs) {
  const Words w;
  SieveHits& hits = sieve.hits;
  hits.size = 0;
  if (pairs == 0) return;
  hn::StoreU(hn::Zero(w), w, &sieve.pair_balls[pairs]);
  hn::StoreU(hn::Zero(w), w, &sieve.pair_slots[pairs]);
  const FlightFilter filter = sieve.filter;
  constexpr std::size_t stretch = 6;
  constexpr std::size_t ahead = stretch * lane_count;
  const auto fetch = [&](std::size_t from, std::size_t count) {
    for (std::size_t k = from; sieve.cold && k < std::min(from + count, pairs); ++k) {
      prefetch(reinterpret_cast<const char*>(sieve.proxies.data()) +
               sieve.pair_slots[k] * Sieve::pair_scale);
    }
  };
  fetch(0, ahead);
  const std::array lists{hits.own.data(), hits.other.data(), hits.bucket.data()};
  std::size_t size = 0;
  for (std::size_t first = 0; first < pairs; first += ahead) {
    // The stages take turns, since together they are one long chain of instructions.
    Approach group[stretch];
    const std::size_t count = std::min(stretch, (pairs - first + lane_count - 1) / lane_count);
    for (std::size_t k = 0; k < count; ++k) {
      fetch(first + ahead + k * lane_count, lane_count);
      group[k].load(sieve, balls, first + k * lane_count);
    }
    for (std::size_t k = 0; k < count; ++k) {
      group[k].take_nearest_image(filter);
      group[k].find_nearest(filter.slack_time);
      group[k].find_overlap();
    }
    for (std::size_t k = 0; k < count; ++k) {
      const Approach& pair = group[k];
      const Lanes time = hn::Neg(pair.past + pair.half);
      const auto misses = hn::RebindMask(
          w, hn::Or(pair.misses, hn::Or(time > pair.horizon, pair.past > pair.half)));
      const auto alike =
          hn::And(hn::Xor(pair.own, pair.other), hn::Set(w, filter.owner_bits)) == hn::Zero(w);
      const auto kept =
          hn::AndNot(hn::Or(misses, alike),
                     hn::FirstN(w, std::min(pairs - first - k * lane_count, lane_count)));
      const Lanes bucket = hn::MulAdd(hn::IfThenElseZero(time > all(0), time),
                                      all(filter.buckets_per_time), pair.first_bucket);
      const auto whole = whole_part(bucket);
      size = pack<3>(kept, {pair.own, pair.other, whole}, lists, size);
    }
  }
  hits.size = size;
}

}  // namespace rotorgas::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace rotorgas {

HWY_EXPORT(filter_pairs);

void filter_flights(Sieve& sieve, const BallBatch& balls, std::size_t pairs) {
  HWY_DYNAMIC_DISPATCH(filter_pairs)(sieve, balls, pairs);
}

}  // namespace rotorgas
#endif
