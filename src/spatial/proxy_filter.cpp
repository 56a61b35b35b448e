// The float filter of whole bodies. Proxies are stored whole, so that a search touches few cache
// lines and an update only one, and are turned into SIMD lanes as they are read. Rounding may
// differ between targets: the margins in the radii cover it, and only exact tests decide anything.

#include "spatial/proxy.hpp"

#include <algorithm>

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "spatial/proxy_filter.cpp"
#include <hwy/foreach_target.h>
#include <hwy/highway.h>

HWY_BEFORE_NAMESPACE();
namespace rotorgas::HWY_NAMESPACE {
namespace {

constexpr std::size_t most_lanes = block_size;
#include "spatial/proxy_lanes.inl"

template <Space space>
std::size_t find_bodies_in(const Filter& shared, const Proxy* proxies, const SlotBlocks& lists,
                           const FilterHits& out) {
  const Filter filter = shared;
  const SlotBlocks blocks = lists;
  const FilterHits hits = out;
  // Judging and keeping are separate loops, since the processor overlaps short chains of
  // instructions far better than long ones.
  constexpr std::size_t stretch = 32;
  WordLanes owners[stretch];
  hn::Mask<Words> met[stretch];
  const std::size_t vectors = blocks.count * block_size / lane_count;
  std::size_t kept = 0;
  for (std::size_t first = 0; first < vectors; first += stretch) {
    const std::size_t count = std::min(stretch, vectors - first);
    const std::uint32_t* entries = blocks.entries + first * lane_count;
    const std::uint8_t* numbers = blocks.probes + first * lane_count / block_size;
    for (std::size_t k = 0; k < count; ++k) {
      const Probe& probe = filter.probes[numbers[k * lane_count / block_size]];
      const ProxyLanes lanes(
          [&](std::size_t lane) { return proxies + entries[k * lane_count + lane]; });
      const auto unwanted = hn::Or(lanes.owned_by(probe.body.owner), lanes.owned_by(probe.skip));
      owners[k] = lanes.owners();
      met[k] = hn::And(lanes.meet<space>(probe.body, probe.from, probe.until, filter),
                       hn::AndNot(unwanted, lanes.visible()));
    }
    for (std::size_t k = 0; k < count; ++k) {
      const std::uint32_t number = numbers[k * lane_count / block_size];
      hn::StoreU(hn::Set(Words(), number * 16 + 15), Words(), hits.end_masks + kept);
      kept += store_chosen(met[k], owners[k], hits.owners + kept);
    }
  }
  return kept;
}

std::size_t find_bodies(const Filter& filter, const Proxy* proxies, const SlotBlocks& blocks,
                        const FilterHits& hits) {
  if (filter.narrow) return find_bodies_in<Space::narrow>(filter, proxies, blocks, hits);
  if (filter.lean.slope != 0) return find_bodies_in<Space::leaning>(filter, proxies, blocks, hits);
  return find_bodies_in<Space::plain>(filter, proxies, blocks, hits);
}

}  // namespace
}  // namespace rotorgas::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace rotorgas {

HWY_EXPORT(find_bodies);

std::size_t meet_bodies(const Filter& filter, const Proxy* proxies, const SlotBlocks& blocks,
                        const FilterHits& hits) {
  return HWY_DYNAMIC_DISPATCH(find_bodies)(filter, proxies, blocks, hits);
}

}  // namespace rotorgas
#endif
