#pragma once

#include <array>
#include <cmath>
#include <limits>
#include <vector>

#include "rotorgas/observe/estimate.hpp"

namespace rotorgas {

/// A mean and its spread by Welford's updates. Values that are not finite are no measurements.
struct RunningMean {
  double count = 0;
  double mean = 0;
  double squares = 0;

  void add(double value) {
    if (!std::isfinite(value)) return;
    const double step = value - mean;
    mean += step / ++count;
    squares += step * (value - mean);
  }
  double value() const { return count > 0 ? mean : std::numeric_limits<double>::quiet_NaN(); }
  double error() const {
    return count > 1 ? std::sqrt(squares / (count * (count - 1)))
                     : std::numeric_limits<double>::quiet_NaN();
  }
};

/// What the replicas of a point give for one quantity.
class ReplicaEstimates {
 public:
  void add(const Estimate& estimate);
  bool empty() const { return values_.count == 0; }

  /// Their mean, with the error from their spread and the warnings that averaging does not mend.
  /// `of_means` is the estimate from the mean of their arrays, if those give one. `identical` says
  /// that they are all the same run.
  Estimate combined(const Estimate* of_means, std::size_t planned, bool identical) const;

 private:
  bool has_shifted(double errors) const;
  std::vector<Warning> biases(const Estimate* of_means) const;

  RunningMean values_;
  std::array<RunningMean, 3> shifts_;
  double first_error_ = 0;
  std::vector<Warning> warnings_;  ///< one of each kind, with the count of replicas that gave it
};

}  // namespace rotorgas
