#pragma once

#include <filesystem>
#include <functional>
#include <vector>

#include "rotorgas/ensemble/ensemble.hpp"
#include "rotorgas/ensemble/results.hpp"

namespace rotorgas {

struct Merge {
  EnsembleProgress counts;
  std::vector<PointResults> points;  ///< as ensemble.h5 has them, but for their arrays
};

/// merge_ensemble(), for a caller that is to show the result.
Merge merge_points(const std::filesystem::path& folder, const std::function<bool()>& stop);

}  // namespace rotorgas
