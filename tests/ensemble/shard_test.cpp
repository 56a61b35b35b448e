#include "ensemble/shard.hpp"

#include <gtest/gtest.h>

#include <algorithm>
#include <set>

#include "numerics/random.hpp"

namespace rotorgas {
namespace {

TEST(Shards, TakeEachRunOnceAndDifferByAtMostOneTasksCost) {
  Random random(2, 0, Purpose::test, 0);
  for (int trial = 0; trial < 200; ++trial) {
    std::vector<double> costs(1 + random.bits() % 12);
    EnsemblePlan plan{.replicas = 1 + random.bits() % (trial % 2 == 0 ? 9 : 700),
                      .run_files = random.bits() % 400};
    for (double& cost : costs) {
      cost = random.exponential() * random.exponential();
      plan.points.push_back({.largest_batch = std::size_t{1} << random.bits() % 5});
    }
    std::vector<double> loads(1 + random.bits() % 20);
    std::set<std::pair<std::size_t, std::size_t>> taken;
    double costliest = 0;
    for (std::size_t index = 0; index < loads.size(); ++index) {
      for (ShardTasks tasks(plan, costs, {index, loads.size()}); const auto task = tasks.next();) {
        for (std::size_t k = task->replicas.first; k < task->replicas.end; ++k) {
          EXPECT_TRUE(taken.emplace(task->point, k).second);
          EXPECT_EQ(task->is_packed, k >= plan.run_files);
        }
        const double cost = costs[task->point] * static_cast<double>(task->replicas.size());
        loads[index] += cost;
        costliest = std::max(costliest, cost);
      }
    }
    EXPECT_EQ(taken.size(), costs.size() * plan.replicas);
    EXPECT_LE(std::ranges::max(loads) - std::ranges::min(loads), costliest * (1 + 1e-9));
  }
}

}  // namespace
}  // namespace rotorgas
