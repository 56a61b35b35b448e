// The float filter. Proxies are stored whole, so that a search touches few cache lines and an
// update only one, and are turned into SIMD lanes as they are read. Rounding may differ between
// targets: the margins in the radii cover it, and only exact tests decide anything.

#include "spatial/proxy.hpp"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "spatial/proxy_filter.cpp"
#include <hwy/foreach_target.h>
#include <hwy/highway.h>

HWY_BEFORE_NAMESPACE();
namespace rotorgas::HWY_NAMESPACE {
namespace {

namespace hn = hwy::HWY_NAMESPACE;
using Floats = hn::CappedTag<float, filter_slack>;
using Integers = hn::RebindToSigned<Floats>;
using FloatLanes = hn::Vec<Floats>;
constexpr std::size_t lane_count = hn::MaxLanes(Floats());

/// One half of several proxies, a field in each vector.
struct Fields {
  FloatLanes x, y, z, last;
};

/// Reads floats `first` to `first + 3` of the proxies at `stride` times each entry of `list`.
template <class Tag>
HWY_INLINE Fields transpose(Tag tag, const Proxy* proxies, const std::uint32_t* list,
                            std::size_t stride, std::size_t first) {
  const auto at = [&](std::size_t lane) {
    return reinterpret_cast<const float*>(proxies + stride * list[lane]) + first;
  };
#if HWY_TARGET == HWY_SCALAR
  return {hn::Load(tag, at(0)), hn::Load(tag, at(0) + 1), hn::Load(tag, at(0) + 2),
          hn::Load(tag, at(0) + 3)};
#else
  FloatLanes rows[4];
  for (std::size_t k = 0; k < 4; ++k) {
    if constexpr (hn::MaxLanes(Tag()) == 8) {
      const hn::Half<Tag> half;
      rows[k] = hn::Combine(tag, hn::Load(half, at(k + 4)), hn::Load(half, at(k)));
    } else {
      rows[k] = hn::Load(tag, at(k));
    }
  }
  const FloatLanes low_even = hn::InterleaveLower(tag, rows[0], rows[2]);
  const FloatLanes low_odd = hn::InterleaveLower(tag, rows[1], rows[3]);
  const FloatLanes high_even = hn::InterleaveUpper(tag, rows[0], rows[2]);
  const FloatLanes high_odd = hn::InterleaveUpper(tag, rows[1], rows[3]);
  return {hn::InterleaveLower(tag, low_even, low_odd), hn::InterleaveUpper(tag, low_even, low_odd),
          hn::InterleaveLower(tag, high_even, high_odd),
          hn::InterleaveUpper(tag, high_even, high_odd)};
#endif
}

HWY_INLINE FloatLanes offset(FloatLanes places, std::uint32_t origin, float step) {
  const hn::RebindToUnsigned<Floats> words;
  const auto steps = hn::BitCast(Integers(), hn::BitCast(words, places) - hn::Set(words, origin));
  return hn::ConvertTo(Floats(), steps) * hn::Set(Floats(), step);
}

/// The lanes whose closest approach to `probe` within the sweep is less than the two radii.
HWY_INLINE hn::Mask<Floats> meets(const Fields& place, const Fields& travel, const Proxy& probe,
                                  const Sweep& sweep) {
  const Floats tag;
  const FloatLanes dx = offset(place.x, probe.place[0], sweep.step[0]);
  const FloatLanes dy = offset(place.y, probe.place[1], sweep.step[1]);
  const FloatLanes dz = offset(place.z, probe.place[2], sweep.step[2]);
  const FloatLanes wx = hn::Set(tag, probe.travel[0]) - travel.x;
  const FloatLanes wy = hn::Set(tag, probe.travel[1]) - travel.y;
  const FloatLanes wz = hn::Set(tag, probe.travel[2]) - travel.z;
  const FloatLanes closing = hn::MulAdd(dx, wx, hn::MulAdd(dy, wy, dz * wz));
  const FloatLanes speed_squared =
      hn::MulAdd(wx, wx, hn::MulAdd(wy, wy, hn::MulAdd(wz, wz, hn::Set(tag, 1e-18F))));
  const FloatLanes when = hn::Min(hn::Max(closing / speed_squared, hn::Set(tag, sweep.from)),
                                  hn::Set(tag, sweep.until));
  const FloatLanes x = hn::NegMulAdd(wx, when, dx);
  const FloatLanes y = hn::NegMulAdd(wy, when, dy);
  const FloatLanes z = hn::NegMulAdd(wz, when, dz);
  const FloatLanes radii = place.last + hn::Set(tag, probe.radius);
  return hn::MulAdd(x, x, hn::MulAdd(y, y, z * z)) <= radii * radii;
}

/// Appends the owners of the visible proxies in `met`, but for `self`.
HWY_INLINE std::size_t keep(hn::Mask<Floats> met, const Fields& place, const Fields& travel,
                            std::uint32_t self, std::uint32_t* owners) {
  const hn::RebindToUnsigned<Floats> words;
  const auto owner = hn::BitCast(words, travel.last);
  const auto visible = hn::RebindMask(words, hn::And(met, place.last > hn::Zero(Floats())));
  return hn::CompressStore(owner, hn::AndNot(owner == hn::Set(words, self), visible), words,
                           owners);
}

}  // namespace

std::size_t filter_one(const Proxy* HWY_RESTRICT proxies, const std::uint32_t* HWY_RESTRICT list,
                       std::size_t count, const Proxy& probe, const Sweep& sweep,
                       std::uint32_t* HWY_RESTRICT owners) {
  const Proxy own = probe;
  const Sweep span = sweep;
  std::size_t kept = 0;
  for (std::size_t i = 0; i < count; i += lane_count) {
    const Fields place = transpose(Floats(), proxies, list + i, 1, 0);
    const Fields travel = transpose(Floats(), proxies, list + i, 1, 4);
    kept += keep(meets(place, travel, own, span), place, travel, own.owner, owners + kept);
  }
  return kept;
}

std::size_t filter_two(const Proxy* proxies, const std::uint32_t* list, std::size_t count,
                       const Proxy* probes, const Sweep& sweep, std::uint32_t* owners) {
  std::size_t kept = 0;
  for (std::size_t i = 0; i < count; i += lane_count) {
    Fields place{};
    Fields travel{};
    auto met = hn::FirstN(Floats(), 0);
    for (std::size_t end = 0; end < 2; ++end) {
      place = transpose(Floats(), proxies + end, list + i, 2, 0);
      travel = transpose(Floats(), proxies + end, list + i, 2, 4);
      met = hn::Or(met, hn::Or(meets(place, travel, probes[0], sweep),
                               meets(place, travel, probes[1], sweep)));
    }
    kept += keep(met, place, travel, probes[0].owner, owners + kept);
  }
  return kept;
}

}  // namespace rotorgas::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace rotorgas {

HWY_EXPORT(filter_one);
HWY_EXPORT(filter_two);

std::size_t filter_proxies(const Proxy* proxies, const std::uint32_t* list, std::size_t count,
                           const Proxy& probe, const Sweep& sweep, std::uint32_t* owners) {
  return HWY_DYNAMIC_DISPATCH(filter_one)(proxies, list, count, probe, sweep, owners);
}

std::size_t filter_proxy_pairs(const Proxy* proxies, const std::uint32_t* list, std::size_t count,
                               const Proxy* probes, const Sweep& sweep, std::uint32_t* owners) {
  return HWY_DYNAMIC_DISPATCH(filter_two)(proxies, list, count, probes, sweep, owners);
}

}  // namespace rotorgas
#endif
