#include "ensemble/shard.hpp"

#include <gtest/gtest.h>

#include <algorithm>
#include <set>

#include "numerics/random.hpp"

namespace rotorgas {
namespace {

TEST(Shards, TakeEachRunOnceAndDifferByAtMostOneRunsCost) {
  Random random(2, 0, Purpose::test, 0);
  for (int trial = 0; trial < 200; ++trial) {
    std::vector<double> costs(1 + random.bits() % 12);
    for (double& cost : costs) cost = random.exponential() * random.exponential();
    const std::size_t replicas = 1 + random.bits() % 9;
    std::vector<double> loads(1 + random.bits() % 20);
    std::set<std::pair<std::size_t, std::size_t>> taken;
    for (std::size_t index = 0; index < loads.size(); ++index) {
      for (ShardRuns runs(costs, replicas, {index, loads.size()}); const auto run = runs.next();) {
        EXPECT_TRUE(taken.emplace(run->point, run->replica).second);
        loads[index] += costs[run->point];
      }
    }
    EXPECT_EQ(taken.size(), costs.size() * replicas);
    EXPECT_LE(std::ranges::max(loads) - std::ranges::min(loads), std::ranges::max(costs));
  }
}

}  // namespace
}  // namespace rotorgas
