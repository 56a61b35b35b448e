#include "spatial/slice_order.hpp"

#include <gtest/gtest.h>

#include <algorithm>
#include <numeric>

#include "numerics/random.hpp"

namespace rotorgas {
namespace {

TEST(SliceOrder, IsAStableSortOnAnyThreads) {
  for (std::uint64_t seed = 0; seed < 48; ++seed) {
    Random random(seed, 0, Purpose::test, 0);
    const std::size_t slice_count = std::array{1, 2, 7, 4096, 4097, 50000}[seed % 6];
    const double crowding = seed % 5 == 0 ? 0.01 : 1;
    std::vector<std::uint32_t> slices(std::array{0, 100, 9000, 40000}[seed / 6 % 4]);
    for (std::uint32_t& slice : slices) {
      slice = static_cast<std::uint32_t>(crowding * random.uniform() *
                                         static_cast<double>(slice_count));
    }
    std::vector<std::uint32_t> order(slices.size());
    std::iota(order.begin(), order.end(), 0);
    std::ranges::stable_sort(order, {}, [&](std::uint32_t index) { return slices[index]; });
    std::vector<std::uint32_t> starts(slice_count + 1);
    for (const std::uint32_t slice : slices) ++starts[slice + 1];
    std::partial_sum(starts.begin(), starts.end(), starts.begin());

    for (const int threads : {1, 2, 7}) {
      const auto sorted =
          tbb::task_arena(threads).execute([&] { return SliceOrder(slices, slice_count); });
      ASSERT_EQ(sorted.order, order) << "seed " << seed;
      ASSERT_EQ(sorted.starts, starts) << "seed " << seed;
    }
  }
}

}  // namespace
}  // namespace rotorgas
