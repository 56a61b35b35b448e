#pragma once

#include <filesystem>

#include "rotorgas/ensemble/results.hpp"
#include "storage/file_store.hpp"

namespace rotorgas {

/// Averages the finished ones among a point's `replicas`. They are read in parallel and added in
/// order of number, so the result depends on no thread or shard, and memory on no count.
PointResults average_point(const std::filesystem::path& folder, const SweepPoint& point,
                           std::size_t replicas, const storage::FileStore& files,
                           const TimeSpan& span = {});

}  // namespace rotorgas
