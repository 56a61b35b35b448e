// The filter for a window's start, when whole runs of proxies search at once. A group is turned
// into SIMD lanes once, and each proxy around it is then tried against all of those: first roughly,
// by their boxes, and then in flight.

#include <algorithm>
#include <bit>
#include <utility>

#include "spatial/proxy.hpp"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "spatial/proxy_sweep.cpp"
#include <hwy/foreach_target.h>
#include <hwy/highway.h>

HWY_BEFORE_NAMESPACE();
namespace rotorgas::HWY_NAMESPACE {
namespace {

constexpr std::size_t most_lanes = 16;
#include "spatial/proxy_lanes.inl"

/// An entry, and the lanes that it may meet.
struct Near {
  std::uint32_t entry;
  std::uint32_t set;
};

/// Writes the pairs that the entries in `nears` make with the lanes' `entries`.
template <Space space>
SweptPair* keep_bodies(const Filter& filter, const Proxy* proxies, const ProxyLanes& lanes,
                       const std::uint32_t* entries, std::span<const Near> nears, SweptPair* out) {
  for (auto [entry, set] : nears) {
    for (set &= set_of(lanes.may_meet<space>(proxies[entry], filter)); set != 0; set &= set - 1) {
      *out++ = {proxies[entry].owner, proxies[entries[std::countr_zero(set)]].owner};
    }
  }
  return out;
}

/// The lanes whose boxes, at `centres` with `halves`, overlap `own`.
HWY_INLINE std::uint32_t overlap_boxes(WordLanes centres, WordLanes halves, const SweptBox& own) {
#if HWY_TARGET == HWY_SCALAR
  // This target cannot take a word as bytes, so only hidden boxes are left out.
  return set_of(hn::Or(centres, halves) == hn::Or(centres, halves)) & ~(own.centre >> 31U);
#else
  const hn::Repartition<std::uint8_t, Words> bytes;
  const auto apart = hn::BitCast(bytes, centres) - hn::BitCast(bytes, hn::Set(Words(), own.centre));
  const auto distance = hn::Min(apart, hn::Zero(bytes) - apart);
  const auto reach =
      hn::SaturatedAdd(hn::BitCast(bytes, halves), hn::BitCast(bytes, hn::Set(Words(), own.half)));
  return set_of(hn::BitCast(Words(), hn::SaturatedSub(distance, reach)) == hn::Zero(Words()));
#endif
}

/// The lanes hold the entries of `group` from `lowest` on.
template <Space space>
SweptPair* sweep_lanes(const Filter& shared, const Swept& swept, EntryRun group,
                       std::uint32_t lowest, std::span<const EntryRun> runs, SweptPair* out) {
  const Filter filter = shared;
  const Proxy* proxies = swept.proxies;
  const SweptBox* boxes = swept.boxes;
  std::uint32_t entries[lane_count];
  std::uint32_t own_centres[lane_count];
  std::uint32_t own_halves[lane_count];
  for (std::uint32_t k = 0; k < lane_count; ++k) {
    entries[k] = std::min(lowest + k, group.end - 1);
    own_centres[k] = boxes[entries[k]].centre;
    own_halves[k] = boxes[entries[k]].half;
  }
  const ProxyLanes lanes([&](std::size_t lane) { return proxies + entries[lane]; });
  const WordLanes centres = hn::LoadU(Words(), own_centres);
  const WordLanes halves = hn::LoadU(Words(), own_halves);
  const std::uint32_t used = std::min<std::uint32_t>(lane_count, group.end - lowest);
  const std::uint32_t live = set_of(lanes.visible()) & ((1U << used) - 1);

  constexpr std::uint32_t stretch = 128;
  Near nears[2 * stretch];
  std::size_t count = 0;
  const auto judge = [&](std::uint32_t entry, std::uint32_t wanted) HWY_ATTR {
    const std::uint32_t set = wanted & overlap_boxes(centres, halves, boxes[entry]);
    nears[count] = {entry, set};
    count += set != 0 ? 1 : 0;
  };
  const auto keep = [&]() HWY_ATTR {
    const std::span<const Near> some(nears, std::exchange(count, 0));
    out = keep_bodies<space>(filter, proxies, lanes, entries, some, out);
  };
  for (std::uint32_t entry = group.begin; entry + 1 < lowest + used; ++entry) {
    judge(entry, entry < lowest ? live : live & (~1U << (entry - lowest)));
  }
  for (const EntryRun run : runs) {
    for (std::uint32_t first = run.begin; first < run.end; first += stretch) {
      const std::uint32_t last = std::min(first + stretch, run.end);
      for (std::uint32_t entry = first; entry < last; ++entry) judge(entry, live);
      if (count > stretch) keep();
    }
  }
  keep();
  return out;
}

auto sweep_kernel(const Filter& filter) {
  if (filter.narrow) return &sweep_lanes<Space::narrow>;
  if (filter.lean.slope != 0) return &sweep_lanes<Space::leaning>;
  return &sweep_lanes<Space::plain>;
}

std::size_t sweep(const Filter& filter, const Swept& swept, EntryRun group,
                  std::span<const EntryRun> runs, SweptPair* pairs) {
  const auto kernel = sweep_kernel(filter);
  SweptPair* out = pairs;
  for (std::uint32_t lowest = group.begin; lowest < group.end; lowest += lane_count) {
    out = kernel(filter, swept, group, lowest, runs, out);
  }
  return out - pairs;
}

std::uint32_t group_size() { return std::max<std::uint32_t>(lane_count, 8); }

void fill_boxes(const Filter& filter, const Cell& repeats, const Swept& swept, EntryRun run) {
  for (std::uint32_t first = run.begin; first < run.end; first += lane_count) {
    std::uint32_t entries[lane_count];
    for (std::uint32_t k = 0; k < lane_count; ++k) entries[k] = std::min(first + k, run.end - 1);
    const ProxyLanes lanes([&](std::size_t lane) { return swept.proxies + entries[lane]; });
    WordLanes centre = hn::IfThenZeroElse(lanes.visible(), hn::Set(Words(), 0x80));
    WordLanes half = hn::Zero(Words());
#pragma GCC unroll 3
    for (std::size_t axis = 0; axis < 3; ++axis) {
      const WordLanes place =
          hn::BitCast(Words(), lanes.place[axis]) * hn::Set(Words(), repeats[axis]);
      centre = hn::Or(hn::ShiftLeft<8>(centre), hn::ShiftRight<24>(place));
      const FloatLanes reach = hn::MulAdd(hn::Abs(lanes.travel[axis]), hn::Set(Floats(), 0.5F),
                                          hn::Abs(lanes.place.last));
      // Rounded up, and by half the step that two centres can lose between them.
      const float scale = static_cast<float>(repeats[axis]) * 0x1p-24F / filter.step[axis];
      const FloatLanes steps =
          hn::MulAdd(reach, hn::Set(Floats(), scale), hn::Set(Floats(), 1.51F));
      const auto whole = hn::ConvertTo(Integers(), hn::Min(steps, hn::Set(Floats(), 255.0F)));
      half = hn::Or(hn::ShiftLeft<8>(half), hn::BitCast(Words(), whole));
    }
    std::uint32_t centres[lane_count];
    std::uint32_t halves[lane_count];
    hn::StoreU(centre, Words(), centres);
    hn::StoreU(half, Words(), halves);
    for (std::uint32_t k = 0; k < lane_count; ++k)
      swept.boxes[entries[k]] = {centres[k], halves[k]};
  }
}

}  // namespace
}  // namespace rotorgas::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace rotorgas {

HWY_EXPORT(fill_boxes);
HWY_EXPORT(sweep);
HWY_EXPORT(group_size);

std::uint32_t sweep_group_size() { return HWY_DYNAMIC_DISPATCH(group_size)(); }

void box_proxies(const Filter& filter, const Cell& repeats, const Swept& swept, EntryRun run) {
  HWY_DYNAMIC_DISPATCH(fill_boxes)(filter, repeats, swept, run);
}

std::size_t sweep_group(const Filter& filter, const Swept& swept, EntryRun group,
                        std::span<const EntryRun> runs, SweptPair* pairs) {
  return HWY_DYNAMIC_DISPATCH(sweep)(filter, swept, group, runs, pairs);
}

}  // namespace rotorgas
#endif
