#pragma once

#include <filesystem>

#include "run/ensemble_results.hpp"
#include "storage/stencil.hpp"

namespace rotorgas {

/// Averages the finished ones among a point's `replicas`. They are read in parallel and added in
/// order of number, so the result depends on no thread or shard, and memory on no count.
PointResults average_point(const std::filesystem::path& folder, const SweepPoint& point,
                           std::size_t replicas, storage::Stencils& stencils);

}  // namespace rotorgas
