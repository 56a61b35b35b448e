// An end moves on a circle and its proxy on a line: the tangent at the middle of the time left,
// moved inwards by `bend`. The radius grows by `slack`, the most that the two can differ. If the
// rotor turns too far for that to help, each end gets the proxy of the whole body.

#include "spatial/end_proxies.hpp"

#include <algorithm>
#include <cstring>

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "spatial/end_proxies.cpp"
#include <hwy/foreach_target.h>
#include <hwy/highway.h>

HWY_BEFORE_NAMESPACE();
namespace rotorgas::HWY_NAMESPACE {
namespace {

constexpr std::size_t most_lanes = 8;
#include "spatial/proxy_lanes.inl"

HWY_INLINE FloatLanes all(float value) { return hn::Set(Floats(), value); }

/// Half a proxy for each lane, on its way to memory.
struct Halves {
  alignas(64) float rows[4 * lane_count];

  HWY_INLINE void set(const Fields& fields) {
#if HWY_TARGET == HWY_SCALAR
    const Fields& turned = fields;
#else
    const Fields turned = transposed(fields.x, fields.y, fields.z, fields.last);
#endif
    hn::Store(turned.x, Floats(), rows);
    hn::Store(turned.y, Floats(), rows + lane_count);
    hn::Store(turned.z, Floats(), rows + 2 * lane_count);
    hn::Store(turned.last, Floats(), rows + 3 * lane_count);
  }
  HWY_INLINE const float* of(std::size_t lane) const {
    return rows + lane % 4 * lane_count + lane / 4 * 4;
  }
};

/// From the centre to an end at an arm of 1, in the middle of the window, and its travel.
struct Tangent {
  FloatLanes rod[3];
  FloatLanes turning[3];
};

HWY_INLINE Tangent tangent_of(const Fields& axis, const Fields& pole, const Fields& wave,
                              FloatLanes bend) {
  const FloatLanes along = pole.x * axis.x + pole.y * axis.y + pole.z * axis.z;
  Tangent tangent;
#pragma GCC unroll 3
  for (std::size_t k = 0; k < 3; ++k) {
    const FloatLanes centre = pole[k] * along;
    const FloatLanes start = axis[k] - centre;
    const FloatLanes quarter =
        pole[(k + 1) % 3] * axis[(k + 2) % 3] - pole[(k + 2) % 3] * axis[(k + 1) % 3];
    tangent.turning[k] = (quarter * wave.y - start * wave.x) * pole.last;
    tangent.rod[k] = centre + (start * wave.y + quarter * wave.x) * (all(1) - bend) -
                     tangent.turning[k] * axis.last;
  }
  return tangent;
}

/// `place` moved by a length. Whole periods come off, so that the rest fits in 31 bits.
HWY_INLINE FloatLanes moved(FloatLanes place, FloatLanes length, float steps_per_unit) {
  FloatLanes turns = length * all(steps_per_unit * 0x1p-32F);
  turns = turns - ((turns + all(0x1.8p23F)) - all(0x1.8p23F));
  const auto steps = hn::ConvertTo(Integers(), turns * all(0x1.fffffep31F));
  return hn::BitCast(Floats(), hn::BitCast(Words(), place) + hn::BitCast(Words(), steps));
}

HWY_INLINE void follow_lanes(const ProxyRules& rules, const TurningRotor* rotors,
                             std::size_t count) {
  const void* records[lane_count];
#pragma GCC unroll 16
  for (std::size_t k = 0; k < lane_count; ++k) records[k] = rotors + std::min(k, count - 1);
  const ProxyLanes body([&](std::size_t lane) {
    return &static_cast<const TurningRotor*>(records[lane])->probe->body;
  });
  const Fields axis = fields_of(records, offsetof(TurningRotor, axis) / 4);
  const Fields pole = fields_of(records, offsetof(TurningRotor, pole) / 4);
  const Fields sizes = fields_of(records, offsetof(TurningRotor, arm) / 4);

  const FloatLanes angle = pole.last * (all(0.5F) - axis.last);
  const FloatLanes bend = angle * angle * all(0.25F);
  const FloatLanes slack = bend + bend * angle * all(2.0F / 3) + all(rough_error);
  Tangent tangent =
      tangent_of(axis, pole, fields_of(records, offsetof(TurningRotor, sine) / 4), bend);
  auto& [rod, turning] = tangent;
  if (rules.stretch != 1) {
    rod[0] = rod[0] - all(rules.lean) * rod[1];
    turning[0] = turning[0] - (all(rules.lean) * turning[1] + all(rules.shear) * rod[1]);
  }

  auto followed = hn::And(hn::And(slack < all(1), pole.last < all(TurningRotor::most_turn)),
                          body.place.last < all(rules.shortest_period));
  Halves halves[4];
#pragma GCC unroll 2
  for (std::size_t end = 0; end < 2; ++end) {
    const FloatLanes arm = end == 0 ? sizes.x : sizes.y;
    FloatLanes radius = (end == 0 ? sizes.z : sizes.last) + slack * hn::Abs(arm);
    if (rules.stretch != 1) {
      radius =
          radius * all(rules.stretch) +
          all(std::abs(rules.shear / 4)) * (hn::Abs(turning[1] * arm) + hn::Abs(body.travel.y));
    }
    const Fields travel{body.travel.x + turning[0] * arm, body.travel.y + turning[1] * arm,
                        body.travel.z + turning[2] * arm, body.travel.last};
    radius = radius * all(radius_margin) + all(rules.margin) +
             (hn::Abs(travel.x) + hn::Abs(travel.y) + hn::Abs(travel.z)) * all(travel_margin);
#pragma GCC unroll 3
    for (std::size_t k = 0; k < 3; ++k) {
      followed =
          hn::And(followed, hn::Abs(travel[k]) * all(0.5F) + radius < all(rules.quarter_period[k]));
    }
    halves[2 * end].set({moved(body.place.x, rod[0] * arm, rules.steps_per_unit[0]),
                         moved(body.place.y, rod[1] * arm, rules.steps_per_unit[1]),
                         moved(body.place.z, rod[2] * arm, rules.steps_per_unit[2]), radius});
    halves[2 * end + 1].set(travel);
  }

  const Fields& w = body.travel;
  alignas(64) float swept[lane_count];
  hn::Store(body.place.last + all(0.5F) * hn::Sqrt(w.x * w.x + w.y * w.y + w.z * w.z), Floats(),
            swept);
  const std::uint32_t set = set_of(hn::RebindMask(Words(), followed));
  for (std::size_t lane = 0; lane < count; ++lane) {
    Probe& probe = *rotors[lane].probe;
    probe.swept_radius = swept[lane];
    for (std::size_t k = 0; k < 4; ++k) {
      const void* half = (set >> lane) % 2 == 1
                             ? static_cast<const void*>(halves[k].of(lane))
                             : reinterpret_cast<const char*>(&probe.body) + k % 2 * 16;
      std::memcpy(reinterpret_cast<char*>(&probe.ends) + 16 * k, half, 16);
    }
  }
}

void follow_rotors(const ProxyRules& shared, std::span<const TurningRotor> rotors) {
  const ProxyRules rules = shared;
  for (std::size_t first = 0; first < rotors.size(); first += lane_count) {
    follow_lanes(rules, &rotors[first], std::min(lane_count, rotors.size() - first));
  }
}

}  // namespace
}  // namespace rotorgas::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace rotorgas {

HWY_EXPORT(follow_rotors);

void set_end_proxies(const ProxyRules& rules, std::span<const TurningRotor> rotors) {
  HWY_DYNAMIC_DISPATCH(follow_rotors)(rules, rotors);
}

}  // namespace rotorgas
#endif
