// A counting sort in two stages, both parallel and stable. Shares of the indices are first dealt
// into bands of consecutive slices, and then each band is sorted alone.

#include "spatial/slice_order.hpp"

#include <bit>
#include <numeric>
#include <span>
#include <utility>

namespace rotorgas {

SliceOrder::SliceOrder(const std::vector<std::uint32_t>& slices, std::size_t slice_count)
    : starts(slice_count + 1) {
  order.reserve(slices.size() + 16);  // so that an owner can add spare entries without a copy
  order.resize(slices.size());
  const std::size_t shares = share_count(slices.size());
  const auto shift = std::bit_width(slice_count / shares);
  const std::size_t bands = (slice_count >> shift) + 1;

  std::vector<std::vector<std::uint32_t>> next(shares);  // by share and band
  const auto for_each_index = [&](auto&& step) {
    for_each_share(shares, shares, [&](std::size_t share, std::size_t) {
      std::vector<std::uint32_t>& own = next[share];
      own.resize(bands + 16);  // the spare cache line keeps threads apart
      const std::size_t end = slices.size() * (share + 1) / shares;
      for (std::size_t i = slices.size() * share / shares; i < end; ++i) {
        step(own[std::size_t{slices[i]} >> shift]++, static_cast<std::uint32_t>(i));
      }
    });
  };
  for_each_index([](std::uint32_t, std::uint32_t) {});
  std::vector<std::uint32_t> band_starts{0};
  for (std::size_t band = 0; band < bands; ++band) {
    std::uint32_t total = band_starts.back();
    for (auto& own : next) total += std::exchange(own[band], total);
    band_starts.push_back(total);
  }
  for_each_index([&](std::uint32_t place, std::uint32_t index) { order[place] = index; });

  for_each_share(bands, bands, [&](std::size_t band, std::size_t) {
    const std::vector<std::uint32_t> members(order.begin() + band_starts[band],
                                             order.begin() + band_starts[band + 1]);
    const std::size_t first = band << shift;
    const std::span own(&starts[first], std::min((band + 1) << shift, starts.size()) - first);
    for (const std::uint32_t index : members) ++starts[slices[index]];
    std::inclusive_scan(own.begin(), own.end(), own.begin(), std::plus(), band_starts[band]);
    for (std::size_t k = members.size(); k-- > 0;) order[--starts[slices[members[k]]]] = members[k];
  });
}

}  // namespace rotorgas
