#include "ensemble/shard.hpp"

#include <algorithm>
#include <numeric>

namespace rotorgas {

ShardRuns::ShardRuns(std::vector<double> costs, std::size_t replicas, Shard shard)
    : costs_(std::move(costs)), order_(costs_.size()), replicas_(replicas), index_(shard.index) {
  std::iota(order_.begin(), order_.end(), 0);
  std::ranges::stable_sort(order_, std::greater{}, [&](std::size_t k) { return costs_[k]; });
  for (std::size_t k = 0; k < std::min(shard.count, costs_.size() * replicas); ++k) {
    loads_.emplace(0, k);
  }
}

std::optional<RunIndex> ShardRuns::next() {
  while (dealt_ < order_.size() * replicas_) {
    const RunIndex run{order_[dealt_ / replicas_], dealt_ % replicas_};
    ++dealt_;
    const auto [load, shard] = loads_.top();
    loads_.pop();
    loads_.emplace(load + costs_[run.point], shard);
    if (shard == index_) return run;
  }
  return std::nullopt;
}

}  // namespace rotorgas
