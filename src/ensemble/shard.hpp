#pragma once

#include <cstddef>
#include <functional>
#include <optional>
#include <queue>
#include <utility>
#include <vector>

#include "ensemble/batches.hpp"
#include "ensemble/plan.hpp"
#include "rotorgas/model/errors.hpp"

namespace rotorgas {

/// Another process is running the same share of an ensemble.
class ShareBusy : public InputError {
 public:
  using InputError::InputError;
};

/// What one thread takes on: a run file, or the rest of a batch for a pack.
struct Task {
  std::size_t point = 0;
  ReplicaRange replicas;
  bool is_packed = false;
};

/// The task that begins with the replica `first` of a point, and goes no further than `end`.
Task task_at(const EnsemblePlan& plan, std::size_t point, std::size_t first, std::size_t end);

/// The tasks of one shard, those of the costliest runs first. Each goes to the shard that has least
/// so far, which every shard works out for itself, and alike.
class ShardTasks {
 public:
  /// `costs` are those of one replica of each point. `plan` must outlive this.
  ShardTasks(const EnsemblePlan& plan, std::vector<double> costs, Shard shard);

  std::optional<Task> next();

 private:
  using Load = std::pair<double, std::size_t>;  ///< a shard's cost so far, and its index

  const EnsemblePlan& plan_;
  std::vector<double> costs_;
  std::vector<std::size_t> order_;
  std::size_t index_ = 0;
  std::size_t points_dealt_ = 0;
  std::size_t replicas_dealt_ = 0;  ///< of the next point
  std::priority_queue<Load, std::vector<Load>, std::greater<>> loads_;
};

}  // namespace rotorgas
