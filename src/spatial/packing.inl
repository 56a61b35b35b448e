// Moving the chosen lanes of several vectors to their fronts. It is compiled once for each target,
// so it has no guard and is included inside their namespace.

namespace hn = hwy::HWY_NAMESPACE;
using Floats = hn::CappedTag<float, 16>;
using Integers = hn::RebindToSigned<Floats>;
using Words = hn::RebindToUnsigned<Floats>;
constexpr std::size_t lane_count = hn::MaxLanes(Words());

/// For each mask of eight lanes, those that it chooses. Highway's own Compress builds its table
/// anew at each call, in some versions, where the processor has no such instruction.
[[maybe_unused]] constexpr auto chosen_lanes = [] {
  std::array<std::array<std::uint8_t, 8>, 256> table{};
  for (unsigned mask = 0; mask < table.size(); ++mask) {
    for (unsigned lane = 0, count = 0; lane < 8; ++lane) {
      if ((mask >> lane & 1U) != 0) table[mask][count++] = static_cast<std::uint8_t>(lane);
    }
  }
  return table;
}();

/// Writes the `kept` lanes of each of `values` at `size` in its list, and up to a whole vector
/// more. Returns the new size.
template <std::size_t Count>
HWY_INLINE std::size_t pack(hn::Mask<Words> kept, const hn::Vec<Words> (&values)[Count],
                            const std::array<std::uint32_t*, Count>& lists, std::size_t size) {
  const Words tag;
  if constexpr (lane_count == 1 || lane_count > 8) {
    for (std::size_t k = 0; k < Count; ++k)
      hn::StoreU(hn::Compress(values[k], kept), tag, lists[k] + size);
  } else {
    std::uint8_t mask[8]{};
    hn::StoreMaskBits(tag, kept, mask);
    const auto bytes = hn::LoadU(hn::Rebind<std::uint8_t, Words>(), chosen_lanes[mask[0]].data());
    const auto order = hn::IndicesFromVec(tag, hn::PromoteTo(tag, bytes));
    for (std::size_t k = 0; k < Count; ++k) {
      hn::StoreU(hn::TableLookupLanes(values[k], order), tag, lists[k] + size);
    }
  }
  return size + hn::CountTrue(tag, kept);
}
