#pragma once

// What the runs of an ensemble cost, with their set-up and their files.

#include <cstddef>

#include "ensemble/plan.hpp"
#include "rotorgas/cost/cost.hpp"

namespace rotorgas {

/// The most memory that the finished batches of one pack take while they wait for the disk.
std::size_t most_waiting_bytes();

/// Of one replica of a point as a run of its own, at the length that it has so far.
Cost replica_cost(const Config& point);
/// Its seconds on one core if it is packed.
double replica_seconds(const Config& point);
/// What a run file adds to those, where others like it have been written.
double file_seconds(const Config& point);
/// What a point adds to a merge.
double merge_seconds(const Config& point);

/// Of a point's first `replicas` together, and of their averages. The memory is that of one thread.
Cost point_cost(const EnsemblePlan& plan, const SweepPoint& point, std::size_t replicas);
/// About how many replicas of its present length a point's target takes, going by the config alone.
double expected_replicas(const EnsemblePlan& plan, const SweepPoint& point);
/// The same, going by the averages that are `found` so far.
double expected_replicas(const EnsemblePlan& plan, const SweepPoint& point,
                         const PointResults& found);

}  // namespace rotorgas
