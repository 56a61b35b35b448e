#pragma once

// A point's replicas are summed in batches, and its errors come from the spread between those. So a
// pack need keep no more than the sums of each batch. The first 128 replicas are a batch each; then
// every doubling of the count is cut into 64. The edges follow from the config alone, so the sums
// have the same bits wherever a replica is stored, and whoever ran it.

#include <cstddef>

#include "rotorgas/ensemble/sweep.hpp"

namespace rotorgas {

/// The replicas from `first` up to `end`.
struct ReplicaRange {
  std::size_t first = 0;
  std::size_t end = 0;

  std::size_t size() const { return end - first; }
};

/// For SweepPoint::largest_batch. A batch is one task, so it must not take long.
std::size_t largest_batch_for(const Config& point);

/// The whole batch that has this replica, and the whole pack.
ReplicaRange batch_of(const SweepPoint& point, std::size_t replica);
ReplicaRange pack_of(const SweepPoint& point, std::size_t replica);
/// The part of its batch that is among the first `replicas`.
ReplicaRange batch_of(const SweepPoint& point, std::size_t replica, std::size_t replicas);

/// How many equal batches would show the spread as well as those of the first `replicas` do.
double effective_batches(const SweepPoint& point, std::size_t replicas);

}  // namespace rotorgas
