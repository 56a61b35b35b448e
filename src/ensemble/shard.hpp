#pragma once

#include <cstddef>
#include <functional>
#include <optional>
#include <queue>
#include <utility>
#include <vector>

#include "rotorgas/ensemble/ensemble.hpp"
#include "rotorgas/model/errors.hpp"

namespace rotorgas {

/// Another process is running the same share of an ensemble.
class ShareBusy : public InputError {
 public:
  using InputError::InputError;
};

struct RunIndex {
  std::size_t point;
  std::size_t replica;
};

/// The runs of one shard, the costliest first. Each run goes to the shard that has least so far,
/// which every shard works out for itself, and alike.
class ShardRuns {
 public:
  ShardRuns() = default;
  /// `costs` are those of one replica of each point.
  ShardRuns(std::vector<double> costs, std::size_t replicas, Shard shard);

  std::optional<RunIndex> next();

 private:
  using Load = std::pair<double, std::size_t>;  ///< a shard's cost so far, and its index

  std::vector<double> costs_;
  std::vector<std::size_t> order_;
  std::size_t replicas_ = 0;
  std::size_t index_ = 0;
  std::size_t dealt_ = 0;
  std::priority_queue<Load, std::vector<Load>, std::greater<>> loads_;
};

}  // namespace rotorgas
