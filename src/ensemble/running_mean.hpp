#pragma once

#include <cmath>
#include <limits>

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

}  // namespace rotorgas
