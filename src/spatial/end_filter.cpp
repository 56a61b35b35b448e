// The filters of a gas whose ends are followed. A sieve reads whole runs of swept spheres, a field
// at a time. The ends of those that it keeps are then tried in flight, each in a lane of its own.

#include <algorithm>
#include <bit>
#include <cstring>
#include <utility>

#include "spatial/proxy.hpp"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "spatial/end_filter.cpp"
#include <hwy/foreach_target.h>
#include <hwy/highway.h>

HWY_BEFORE_NAMESPACE();
namespace rotorgas::HWY_NAMESPACE {
namespace {

constexpr std::size_t most_lanes = 2 * block_size;
#include "spatial/proxy_lanes.inl"

std::size_t sift_runs(const Filter& shared, const SweptSpheres& columns, const ProbeRuns& lists,
                      const SlotBlocks& out) {
  const Filter filter = shared;
  const SweptSpheres spheres = columns;
  const SlotBlocks sifted = out;
  const auto lanes = hn::Iota(Integers(), 0);
  const EntryRun* next = lists.runs;
  std::size_t kept = 0;
  for (std::size_t number = 0; number < lists.count; ++number) {
    const Probe& probe = filter.probes[number];
    const Proxy own = probe.body;
    const FloatLanes own_radius = hn::Set(Floats(), probe.swept_radius);
    const std::size_t first_block = kept / block_size;
    for (const EntryRun* stop = lists.runs + lists.stops[number]; next != stop; ++next) {
      const EntryRun run = *next;
      const auto end = hn::Set(Integers(), static_cast<std::int32_t>(run.end)) - lanes;
      auto firsts = hn::Set(Integers(), static_cast<std::int32_t>(run.begin));
      // Reading a vector of every run, even an empty one, saves a branch that mispredicts. A single
      // lane reads only what it uses, so that ThreadSanitizer can judge that.
      const std::size_t last = std::max(run.end, run.begin + (lane_count > 1 ? 1U : 0U));
      for (std::size_t first = run.begin; first < last; first += lane_count) {
        const auto along = [&](std::size_t axis) HWY_ATTR {
          const WordLanes places = hn::LoadU(Words(), spheres.place[axis] + first);
          return offset(hn::BitCast(Floats(), places), own, filter, axis);
        };
        const FloatLanes x = along(0);
        const FloatLanes y = along(1);
        const FloatLanes z = along(2);
        const FloatLanes radii = hn::LoadU(Floats(), spheres.radius + first) + own_radius;
        const auto near = hn::MulAdd(x, x, hn::MulAdd(y, y, z * z)) <= radii * radii;
        const auto wanted =
            hn::And(hn::RebindMask(Words(), near), hn::RebindMask(Words(), firsts < end));
        kept += store_numbers(wanted, hn::BitCast(Words(), firsts), sifted.entries + kept);
        firsts = firsts + hn::Set(Integers(), static_cast<std::int32_t>(lane_count));
      }
    }
    std::fill_n(sifted.entries + kept, block_size, probe.entry);
    kept = (kept + block_size - 1) / block_size * block_size;
    const std::size_t blocks = kept / block_size - first_block;
    std::memset(sifted.probes + first_block, static_cast<int>(number), 16);
    if (blocks > 16) std::memset(sifted.probes + first_block, static_cast<int>(number), blocks);
  }
  return kept / block_size;
}

/// Bit 16 i + 8 j + e is set if end i of a probe met end j of entry e of one of its blocks.
struct BlockHits {
  std::uint32_t bits;
  std::uint32_t block;
};

/// A vector's worth of a block's ends, from `first` on: all first ends, and then all second ones.
HWY_INLINE ProxyLanes ends_of(const Proxy* ends, const std::uint32_t* entries, std::size_t first) {
#if HWY_MAX_BYTES >= 64
  if constexpr (lane_count == 2 * block_size) {
    // One load has both ends of an entry, with their places in the even blocks.
    const auto row = [&](std::size_t k) HWY_ATTR {
      return hn::LoadU(Floats(),
                       reinterpret_cast<const float*>(ends + 2 * std::size_t{entries[k]}));
    };
    const Fields a = transposed(row(0), row(1), row(2), row(3));
    const Fields b = transposed(row(4), row(5), row(6), row(7));
    const auto even = [](FloatLanes low, FloatLanes high)
                          HWY_ATTR { return hn::OddEvenBlocks(hn::SwapAdjacentBlocks(high), low); };
    const auto odd = [](FloatLanes low, FloatLanes high)
                         HWY_ATTR { return hn::OddEvenBlocks(high, hn::SwapAdjacentBlocks(low)); };
    return {{even(a.x, b.x), even(a.y, b.y), even(a.z, b.z), even(a.last, b.last)},
            {odd(a.x, b.x), odd(a.y, b.y), odd(a.z, b.z), odd(a.last, b.last)}};
  }
#endif
  return ProxyLanes([&](std::size_t lane) {
    return ends + (first + lane) / block_size +
           2 * std::size_t{entries[(first + lane) % block_size]};
  });
}

template <Space space>
HWY_INLINE std::uint32_t meet_block(const Filter& filter, const Probe& probe, const Proxy* ends,
                                    const std::uint32_t* entries) {
  std::uint32_t bits = 0;
#pragma GCC unroll 2
  for (std::size_t first = 0; first < 2 * block_size; first += lane_count) {
    const ProxyLanes lanes = ends_of(ends, entries, first);
    const auto own = lanes.owned_by(probe.body.owner);
    const auto met = [&](const Proxy& end) HWY_ATTR {
      return set_of(hn::AndNot(own, lanes.meet<space>(end, probe.from, probe.until, filter)));
    };
    bits |= (met(probe.ends[0]) | met(probe.ends[1]) << 16U) << first;
  }
  return bits;
}

template <Space space>
std::size_t find_ends_in(const Filter& shared, const Proxy* ends, const SlotBlocks& lists,
                         const FilterHits& out) {
  const Filter filter = shared;
  const SlotBlocks blocks = lists;
  const FilterHits hits = out;
  constexpr std::size_t stretch = 128;
  BlockHits found[stretch];
  std::size_t kept = 0;
  for (std::size_t first = 0; first < blocks.count; first += stretch) {
    std::size_t left = 0;
    for (std::size_t block = first; block < std::min(first + stretch, blocks.count); ++block) {
      const std::uint32_t bits = meet_block<space>(filter, filter.probes[blocks.probes[block]],
                                                   ends, blocks.entries + block * block_size);
      found[left] = {bits, static_cast<std::uint32_t>(block)};
      left += bits != 0 ? 1 : 0;
    }
    // Each round takes one entry from every block that has any left, so few branches mispredict.
    while (left > 0) {
      for (std::size_t k = 0, count = std::exchange(left, 0); k < count; ++k) {
        const auto [bits, block] = found[k];
        const unsigned shift = std::countr_zero(bits) % block_size;
        const std::uint32_t four = (bits >> shift) & 0x01010101U;
        found[left] = {bits ^ four << shift, block};
        left += bits != four << shift ? 1 : 0;

        const std::uint32_t number = blocks.probes[block];
        const Probe& probe = filter.probes[number];
        const std::uint32_t owner = ends[2 * blocks.entries[block * block_size + shift]].owner;
        const std::uint32_t skipped = probe.skipped_ends & -std::uint32_t{owner == probe.skip};
        // The product gathers the four in its top byte, as bits i + 2 j.
        const std::uint32_t pairs = (four * 0x01040208U >> 24U) & ~skipped;
        hits.owners[kept] = owner;
        hits.end_masks[kept] = 16 * number + pairs;
        kept += pairs != 0 ? 1 : 0;
      }
    }
  }
  return kept;
}

std::size_t find_ends(const Filter& filter, const Proxy* ends, const SlotBlocks& blocks,
                      const FilterHits& hits) {
  if (filter.narrow) return find_ends_in<Space::narrow>(filter, ends, blocks, hits);
  if (filter.lean.slope != 0) return find_ends_in<Space::leaning>(filter, ends, blocks, hits);
  return find_ends_in<Space::plain>(filter, ends, blocks, hits);
}

}  // namespace
}  // namespace rotorgas::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace rotorgas {

HWY_EXPORT(sift_runs);
HWY_EXPORT(find_ends);

std::size_t sift_bodies(const Filter& filter, const SweptSpheres& spheres, const ProbeRuns& lists,
                        const SlotBlocks& sifted) {
  return HWY_DYNAMIC_DISPATCH(sift_runs)(filter, spheres, lists, sifted);
}

std::size_t meet_ends(const Filter& filter, const Proxy* ends, const SlotBlocks& blocks,
                      const FilterHits& hits) {
  return HWY_DYNAMIC_DISPATCH(find_ends)(filter, ends, blocks, hits);
}

}  // namespace rotorgas
#endif
