#include "ensemble/shard.hpp"

#include <algorithm>
#include <numeric>

namespace rotorgas {

Task task_at(const EnsemblePlan& plan, std::size_t point, std::size_t first, std::size_t end) {
  if (first < plan.run_files) return {point, {first, first + 1}, false};
  return {point, {first, batch_of(plan.points[point], first, end).end}, true};
}

ShardTasks::ShardTasks(const EnsemblePlan& plan, std::vector<double> costs, Shard shard)
    : plan_(plan), costs_(std::move(costs)), order_(costs_.size()), index_(shard.index) {
  std::iota(order_.begin(), order_.end(), 0);
  std::ranges::stable_sort(order_, std::greater{}, [&](std::size_t k) { return costs_[k]; });
  for (std::size_t k = 0; k < std::min(shard.count, costs_.size() * plan.replicas); ++k) {
    loads_.emplace(0, k);
  }
}

std::optional<Task> ShardTasks::next() {
  while (points_dealt_ < order_.size()) {
    const Task task = task_at(plan_, order_[points_dealt_], replicas_dealt_, plan_.replicas);
    replicas_dealt_ = task.replicas.end % plan_.replicas;
    if (replicas_dealt_ == 0) ++points_dealt_;
    const auto [load, shard] = loads_.top();
    loads_.pop();
    loads_.emplace(load + costs_[task.point] * static_cast<double>(task.replicas.size()), shard);
    if (shard == index_) return task;
  }
  return std::nullopt;
}

}  // namespace rotorgas
