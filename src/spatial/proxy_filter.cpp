// The float filter. Proxies are stored whole, so that a search touches few cache lines and an
// update only one, and are turned into SIMD lanes as they are read. Rounding may differ between
// targets: the margins in the radii cover it, and only exact tests decide anything.

#include "spatial/proxy.hpp"

#include <algorithm>
#include <bit>

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "spatial/proxy_filter.cpp"
#include <hwy/foreach_target.h>
#include <hwy/highway.h>

HWY_BEFORE_NAMESPACE();
namespace rotorgas::HWY_NAMESPACE {
namespace {

namespace hn = hwy::HWY_NAMESPACE;
using Floats = hn::CappedTag<float, block_size>;
using Integers = hn::RebindToSigned<Floats>;
using Words = hn::RebindToUnsigned<Floats>;
using FloatLanes = hn::Vec<Floats>;
using WordLanes = hn::Vec<Words>;
constexpr std::size_t lane_count = hn::MaxLanes(Floats());

/// One half of several proxies, a field in each vector.
struct Fields {
  FloatLanes x, y, z, last;
};

/// Reads floats `first` to `first + 3` of the proxy at each address.
template <class Tag>
HWY_INLINE Fields transpose(Tag tag, const Proxy* const* proxies, std::size_t first) {
  const auto at = [&](std::size_t lane) {
    return reinterpret_cast<const float*>(proxies[lane]) + first;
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

/// From `own` to each of `places`, along one axis.
HWY_INLINE FloatLanes offset(FloatLanes places, const Proxy& own, const Filter& filter,
                             std::size_t axis) {
  const auto steps = hn::BitCast(Words(), places) - hn::Set(Words(), own.place[axis]);
  return hn::ConvertTo(Floats(), hn::BitCast(Integers(), steps)) *
         hn::Set(Floats(), filter.step[axis]);
}

/// The proxies at `stride` times each of several entries.
struct ProxyLanes {
  Fields place;   ///< and the radius
  Fields travel;  ///< and the owner

  HWY_INLINE ProxyLanes(const Proxy* proxies, const std::uint32_t* entries, std::size_t stride) {
    const Proxy* addresses[lane_count];
    for (std::size_t k = 0; k < lane_count; ++k) addresses[k] = proxies + stride * entries[k];
    place = transpose(Floats(), addresses, 0);
    travel = transpose(Floats(), addresses, 4);
  }

  HWY_INLINE WordLanes owners() const { return hn::BitCast(Words(), travel.last); }

  HWY_INLINE hn::Mask<Words> owned_by(std::uint32_t owner) const {
    return owners() == hn::Set(Words(), owner);
  }

  /// The lanes whose closest approach to `own`, in the probe's time, is within the two radii.
  HWY_INLINE hn::Mask<Words> meet(const Proxy& own, const Probe& probe,
                                  const Filter& filter) const {
    const Floats tag;
    const FloatLanes dx = offset(place.x, own, filter, 0);
    const FloatLanes dy = offset(place.y, own, filter, 1);
    const FloatLanes dz = offset(place.z, own, filter, 2);
    const FloatLanes wx = hn::Set(tag, own.travel[0]) - travel.x;
    const FloatLanes wy = hn::Set(tag, own.travel[1]) - travel.y;
    const FloatLanes wz = hn::Set(tag, own.travel[2]) - travel.z;
    const FloatLanes closing = hn::MulAdd(dx, wx, hn::MulAdd(dy, wy, dz * wz));
    const FloatLanes speed_squared =
        hn::MulAdd(wx, wx, hn::MulAdd(wy, wy, hn::MulAdd(wz, wz, hn::Set(tag, 1e-18F))));
    const FloatLanes when = hn::Min(hn::Max(closing / speed_squared, hn::Set(tag, probe.from)),
                                    hn::Set(tag, probe.until));
    const FloatLanes x = hn::NegMulAdd(wx, when, dx);
    const FloatLanes y = hn::NegMulAdd(wy, when, dy);
    const FloatLanes z = hn::NegMulAdd(wz, when, dz);
    const FloatLanes radii = place.last + hn::Set(tag, own.radius);
    return hn::RebindMask(Words(), hn::MulAdd(x, x, hn::MulAdd(y, y, z * z)) <= radii * radii);
  }
};

/// For each set of lanes, their numbers in order. Highway's own Compress copies its table to the
/// stack at every call, which takes longer than all the rest of a filter.
constexpr auto lanes_in_set = [] {
  std::array<std::array<std::uint8_t, block_size>, 256> table{};
  for (std::size_t set = 0; set < table.size(); ++set) {
    for (std::size_t lane = 0, count = 0; lane < block_size; ++lane) {
      if ((set >> lane) % 2 == 1) table[set][count++] = static_cast<std::uint8_t>(lane);
    }
  }
  return table;
}();

/// Stores side by side those of a vector's worth of `values` that are in `set`.
HWY_INLINE void store_set(std::uint8_t set, WordLanes values, std::uint32_t* out) {
  const hn::Rebind<std::uint8_t, Words> bytes;
  const auto lanes = hn::PromoteTo(Words(), hn::LoadU(bytes, lanes_in_set[set].data()));
  hn::StoreU(hn::TableLookupLanes(values, hn::IndicesFromVec(Words(), lanes)), Words(), out);
}

/// One vector's worth of entries, on its way through a filter.
struct Verdict {
  WordLanes values;
  WordLanes notes;
};

/// Runs `judge(entries, probe, verdict)` on each vector's worth of entries, and `keep(set, verdict,
/// probe's number)` with the lanes that it chose. They are separate loops since the processor
/// overlaps short chains of instructions far better than long ones.
template <class Judge, class Keep>
HWY_INLINE void judge_and_keep(const Probe* probes, const Blocks blocks, Judge&& judge,
                               Keep&& keep) {
  constexpr std::size_t stretch = 32;
  Verdict verdicts[stretch];
  std::uint8_t sets[stretch + 8];
  const std::size_t vectors = blocks.count * block_size / lane_count;
  for (std::size_t first = 0; first < vectors; first += stretch) {
    const std::size_t count = std::min(stretch, vectors - first);
    const std::uint32_t* entries = blocks.entries + first * lane_count;
    const std::uint8_t* numbers = blocks.probes + first * lane_count / block_size;
    for (std::size_t k = 0; k < count; ++k) {
      const Probe& probe = probes[numbers[k * lane_count / block_size]];
      hn::StoreMaskBits(Words(), judge(entries + k * lane_count, probe, verdicts[k]), sets + k);
    }
    for (std::size_t k = 0; k < count; ++k) {
      keep(sets[k], verdicts[k], numbers[k * lane_count / block_size]);
    }
  }
}

}  // namespace

std::size_t find_bodies(const Filter& shared, const Proxy* proxies, const Blocks& blocks,
                        const Meetings& out) {
  const Filter filter = shared;
  const Meetings met = out;
  std::size_t kept = 0;
  const auto judge = [&](const std::uint32_t* entries, const Probe& probe,
                         Verdict& verdict) HWY_ATTR {
    const ProxyLanes lanes(proxies, entries, 1);
    verdict.values = lanes.owners();
    const auto visible = hn::RebindMask(Words(), lanes.place.last > hn::Zero(Floats()));
    const auto unwanted = hn::Or(lanes.owned_by(probe.body.owner), lanes.owned_by(probe.skip));
    return hn::And(lanes.meet(probe.body, probe, filter), hn::AndNot(unwanted, visible));
  };
  const auto keep = [&](std::uint8_t set, const Verdict& verdict, std::uint32_t probe) HWY_ATTR {
    store_set(set, verdict.values, met.owners + kept);
    hn::StoreU(hn::Set(Words(), probe * 16 + 15), Words(), met.notes + kept);
    kept += std::popcount(set);
  };
  judge_and_keep(filter.probes, blocks, judge, keep);
  return kept;
}

std::size_t list_bodies(const Filter& shared, const Proxy* proxies, const Blocks& blocks,
                        const Blocks& out) {
  const Filter filter = shared;
  const Blocks sifted = out;
  std::size_t kept = 0;
  std::uint8_t last = 0;
  const auto judge = [&](const std::uint32_t* entries, const Probe& probe,
                         Verdict& verdict) HWY_ATTR {
    const Fields place = ProxyLanes(proxies, entries, 1).place;
    const FloatLanes x = offset(place.x, probe.body, filter, 0);
    const FloatLanes y = offset(place.y, probe.body, filter, 1);
    const FloatLanes z = offset(place.z, probe.body, filter, 2);
    const FloatLanes radii = place.last + hn::Set(Floats(), probe.swept_radius);
    const auto near = hn::And(hn::MulAdd(x, x, hn::MulAdd(y, y, z * z)) <= radii * radii,
                              place.last > hn::Zero(Floats()));
    verdict.values = hn::LoadU(Words(), entries);
    return hn::AndNot(verdict.values == hn::Set(Words(), probe.entry),
                      hn::RebindMask(Words(), near));
  };
  const auto keep = [&](std::uint8_t set, const Verdict& verdict, std::uint8_t probe) HWY_ATTR {
    // A new probe starts a new block, and padding always follows the last entry.
    const std::size_t rounding = (block_size - 1) & -std::size_t{probe != last};
    kept = (kept + rounding) & ~rounding;
    last = probe;
    const WordLanes padding = hn::Set(Words(), filter.probes[probe].entry);
    store_set(set, verdict.values, sifted.entries + kept);
    sifted.probes[kept / block_size] = sifted.probes[kept / block_size + 1] = probe;
    kept += std::popcount(set);
    for (std::size_t k = 0; k < block_size; k += lane_count) {
      hn::StoreU(padding, Words(), sifted.entries + kept + k);
    }
  };
  judge_and_keep(filter.probes, blocks, judge, keep);
  return (kept + block_size - 1) / block_size;
}

std::size_t find_ends(const Filter& shared, const Proxy* ends, const Blocks& blocks,
                      const Meetings& out) {
  const Filter filter = shared;
  const Meetings met = out;
  std::size_t kept = 0;
  const auto judge = [&](const std::uint32_t* entries, const Probe& probe,
                         Verdict& verdict) HWY_ATTR {
    const ProxyLanes first(ends, entries, 2);
    const ProxyLanes second(ends + 1, entries, 2);
    WordLanes pairs = hn::Zero(Words());
#pragma GCC unroll 4
    for (std::uint32_t k = 0; k < 4; ++k) {
      const auto meets = (k < 2 ? first : second).meet(probe.ends[k % 2], probe, filter);
      pairs = hn::Or(pairs, hn::IfThenElseZero(meets, hn::Set(Words(), 1U << k)));
    }
    pairs = hn::AndNot(
        hn::IfThenElseZero(first.owned_by(probe.skip), hn::Set(Words(), probe.skipped_ends)),
        pairs);
    verdict = {first.owners(), pairs};
    return hn::Not(hn::Or(pairs == hn::Zero(Words()), first.owned_by(probe.body.owner)));
  };
  const auto keep = [&](std::uint8_t set, const Verdict& verdict, std::uint32_t probe) HWY_ATTR {
    store_set(set, verdict.values, met.owners + kept);
    store_set(set, verdict.notes + hn::Set(Words(), probe * 16), met.notes + kept);
    kept += std::popcount(set);
  };
  judge_and_keep(filter.probes, blocks, judge, keep);
  return kept;
}

}  // namespace rotorgas::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace rotorgas {

HWY_EXPORT(find_bodies);
HWY_EXPORT(list_bodies);
HWY_EXPORT(find_ends);

std::size_t meet_bodies(const Filter& filter, const Proxy* proxies, const Blocks& blocks,
                        const Meetings& met) {
  return HWY_DYNAMIC_DISPATCH(find_bodies)(filter, proxies, blocks, met);
}

std::size_t sift_bodies(const Filter& filter, const Proxy* proxies, const Blocks& blocks,
                        const Blocks& sifted) {
  return HWY_DYNAMIC_DISPATCH(list_bodies)(filter, proxies, blocks, sifted);
}

std::size_t meet_ends(const Filter& filter, const Proxy* ends, const Blocks& blocks,
                      const Meetings& met) {
  return HWY_DYNAMIC_DISPATCH(find_ends)(filter, ends, blocks, met);
}

}  // namespace rotorgas
#endif
