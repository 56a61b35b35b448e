// How soon two capsules can touch, in floats. Their tips fly straight, as their balls' proxies do.
// A plane is laid between their nearest points and turns as those will, and no contact comes before
// a tip reaches it. Any plane gives a true bound, so only its evaluation needs a margin.

#include <cmath>

#include "engine/search/body_filter.hpp"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "engine/search/stick_filter.cpp"
#include <hwy/foreach_target.h>
#include <hwy/highway.h>

HWY_BEFORE_NAMESPACE();
namespace rotorgas::HWY_NAMESPACE {
namespace {

#include "spatial/proxy_lanes.inl"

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
HWY_INLINE Lanes dot(const Lanes3& a, const Lanes3& b) {
  return hn::MulAdd(a.x, b.x, hn::MulAdd(a.y, b.y, a.z * b.z));
}
HWY_INLINE Lanes within_stick(Lanes share) { return hn::Min(hn::Max(share, all(-1)), all(1)); }

/// A vector and its rate of change.
struct Moving {
  Lanes3 place, velocity;
};

/// A vector of pairs, from when both fly.
struct StickLanes {
  Moving middle;     ///< the first centre less the second
  Moving halves[2];  ///< from each centre to a tip
  Lanes reach, horizon, first_bucket;
  Lanes along[2];  ///< the nearest points, from -1 to 1
  Lanes ab, skew, squares[2];
  Lanes3 normal, turning;
  Lanes urgency;  ///< one over the bound

  HWY_INLINE void load(const BodyFilter::StickPair* const* pairs, const FlightFilter& filter) {
    const Fields span([&](std::size_t k) -> const Quad& { return pairs[k]->span; });
    const Fields scales([&](std::size_t k) -> const Quad& { return pairs[k]->scales; });
    horizon = span[1];
    first_bucket = span[2];
    reach = span[3];
    Moving centres[2];
    for (std::size_t side = 0; side < 2; ++side) {
      Moving balls[2];
      Lanes radius = all(0);
      for (std::size_t end = 0; end < 2; ++end) {
        const Fields place(
            [&](std::size_t k) -> const Quad& { return pairs[k]->proxies[side][end]->place; });
        const Fields motion(
            [&](std::size_t k) -> const Quad& { return pairs[k]->proxies[side][end]->motion; });
        balls[end].velocity = {motion[0], motion[1], motion[2]};
        balls[end].place = Lanes3{place[0], place[1], place[2]} + balls[end].velocity * span[0];
        radius = hn::Max(radius, place[3]);
      }
      centres[side] = {(balls[0].place + balls[1].place) * all(0.5F),
                       (balls[0].velocity + balls[1].velocity) * all(0.5F)};
      halves[side] = {(balls[1].place - balls[0].place) * scales[side],
                      (balls[1].velocity - balls[0].velocity) * scales[side]};
      reach = hn::MulAdd(radius + radius, scales[side], reach);
    }
    middle = {centres[0].place - centres[1].place, centres[0].velocity - centres[1].velocity};
    const auto wrap = [&](Lanes& offset, Lanes& velocity, std::size_t k) HWY_ATTR {
      if (filter.strained) follow_edge(filter.edges[k], span[0], offset, velocity);
      offset = hn::NegMulAdd(hn::Round(offset * all(filter.per_period[k])), all(filter.period[k]),
                             offset);
    };
    wrap(middle.place.x, middle.velocity.x, 0);
    wrap(middle.place.y, middle.velocity.y, 1);
    wrap(middle.place.z, middle.velocity.z, 2);
  }

  HWY_INLINE void find_nearest() {
    const Lanes3& a = halves[0].place;
    const Lanes3& b = halves[1].place;
    squares[0] = dot(a, a) + all(1e-12F);
    squares[1] = dot(b, b) + all(1e-12F);
    ab = dot(a, b);
    const Lanes both = squares[0] * squares[1];
    skew = hn::Max(both - ab * ab, both * all(1e-4F));
    const Lanes da = dot(middle.place, a);
    const Lanes db = dot(middle.place, b);
    const Lanes guess = within_stick((ab * db - squares[1] * da) / skew);
    along[1] = within_stick((db + guess * ab) / squares[1]);
    along[0] = within_stick((along[1] * ab - da) / squares[0]);
  }

  /// As Sticks::normal_rate(): the normal stays at right angles to a stick that its point slides
  /// on.
  HWY_INLINE void lay_plane() {
    const auto& [a, b] = halves;
    const Lanes3 between = middle.place + (a.place * along[0] - b.place * along[1]);
    const Lanes inverse = all(1) / hn::Sqrt(dot(between, between) + all(1e-12F));
    normal = between * inverse;
    const auto slides_a = hn::Abs(along[0]) < all(1);
    const auto slides_b = hn::Abs(along[1]) < all(1);
    const auto both = hn::And(slides_a, slides_b);
    const Lanes3 free = (middle.velocity + (a.velocity * along[0] - b.velocity * along[1])) *
                        hn::IfThenZeroElse(both, inverse);
    const Lanes tilt_a = dot(normal, a.velocity) + dot(free, a.place);
    const Lanes tilt_b = dot(normal, b.velocity) + dot(free, b.place);
    const Lanes back_a = hn::IfThenElse(both, tilt_a * squares[1] - tilt_b * ab, tilt_a) /
                         hn::IfThenElse(both, skew, squares[0]);
    const Lanes back_b = hn::IfThenElse(both, tilt_b * squares[0] - tilt_a * ab, tilt_b) /
                         hn::IfThenElse(both, skew, squares[1]);
    turning = free - (a.place * hn::IfThenElseZero(slides_a, back_a) +
                      b.place * hn::IfThenElseZero(slides_b, back_b));
    turning = turning - normal * dot(turning, normal);
  }

  /// Each pair of tips keeps (normal + turning t) . (its offset) above reach (1 + turning^2 t^2 /
  /// 2), which is at least reach times the length of that vector, until a parabola's first root.
  HWY_INLINE void bound() {
    const auto terms = [&](const Moving& vector) HWY_ATTR {
      return Lanes3{dot(normal, vector.place),
                    dot(normal, vector.velocity) + dot(turning, vector.place),
                    all(-2) * dot(turning, vector.velocity)};
    };
    const Lanes turn = dot(turning, turning);
    const Lanes lengths = hn::Sqrt(all(2) * (squares[0] + squares[1])) + reach;
    const Lanes floor = hn::MulAdd(lengths, all(0x1p-17F), reach);
    const Lanes3 centre = terms(middle) + Lanes3{hn::Neg(floor), all(0), floor * turn};
    const Lanes3 first = terms(halves[0]);
    const Lanes3 second = terms(halves[1]);
    // The plane may turn by no more than the angle whose tangent is a half.
    urgency = all(2) * hn::Sqrt(turn);
    for (const Lanes3& tips : {centre + first + second, centre + first - second,
                               centre - first + second, centre - first - second}) {
      const Lanes twice_gap = hn::Max(tips.x + tips.x, all(1e-20F));
      const Lanes bend = hn::Max(tips.z, all(0));
      const Lanes sum = hn::Sqrt(hn::MulAdd(tips.y, tips.y, bend * twice_gap)) + hn::Abs(tips.y);
      const auto rises = tips.y > all(0);
      const Lanes own = hn::IfThenElse(rises, bend, sum) / hn::IfThenElse(rises, sum, twice_gap);
      urgency = hn::Max(urgency, hn::IfThenElse(tips.x > all(0), own, all(HUGE_VALF)));
    }
  }
};

}  // namespace

void bound_in_lanes(const FlightFilter& filter, std::span<const BodyFilter::StickPair> pairs,
                    std::uint32_t* buckets) {
  constexpr std::size_t stretch = 4;
  for (std::size_t first = 0; first < pairs.size(); first += stretch * lane_count) {
    StickLanes group[stretch];
    const std::size_t count =
        std::min(stretch, (pairs.size() - first + lane_count - 1) / lane_count);
    for (std::size_t k = 0; k < count; ++k) {
      const BodyFilter::StickPair* lanes[lane_count];
      for (std::size_t lane = 0; lane < lane_count; ++lane) {
        lanes[lane] = &pairs[std::min(first + k * lane_count + lane, pairs.size() - 1)];
      }
      group[k].load(lanes, filter);
    }
    for (std::size_t k = 0; k < count; ++k) group[k].find_nearest();
    for (std::size_t k = 0; k < count; ++k) group[k].lay_plane();
    for (std::size_t k = 0; k < count; ++k) group[k].bound();
    for (std::size_t k = 0; k < count; ++k) {
      const Lanes bound = all(1 - 0x1p-16F) / hn::Abs(group[k].urgency);
      const Lanes time = hn::IfThenElseZero(bound > all(0), bound);
      const auto bucket =
          whole_part(hn::MulAdd(time, all(filter.buckets_per_time), group[k].first_bucket));
      const auto misses = hn::VecFromMask(Floats(), time > group[k].horizon);
      hn::StoreU(hn::Or(bucket, hn::BitCast(Words(), misses)), Words(),
                 buckets + first + k * lane_count);
    }
  }
}

}  // namespace rotorgas::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace rotorgas {

HWY_EXPORT(bound_in_lanes);

void bound_sticks(const FlightFilter& filter, std::span<const BodyFilter::StickPair> pairs,
                  std::uint32_t* buckets) {
  HWY_DYNAMIC_DISPATCH(bound_in_lanes)(filter, pairs, buckets);
}

}  // namespace rotorgas
#endif
