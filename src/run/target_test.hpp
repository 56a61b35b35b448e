#pragma once

#include <vector>

#include "rotorgas/arrays/named_arrays.hpp"
#include "rotorgas/model/config.hpp"
#include "rotorgas/observe/estimate.hpp"

namespace rotorgas {

/// How a run stands against its `run.target`. It follows from the sums so far alone.
struct TargetTest {
  TargetTest() = default;
  /// Throws InputError if the run has no such estimate as the target names.
  TargetTest(const Config& config, const NamedArrays& sums, double impacts);

  std::vector<TargetResult> results;
  bool ends_run = false;  ///< each part of the target is met, or cannot be
  double expected_end = 0;
};

}  // namespace rotorgas
