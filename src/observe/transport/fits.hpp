#pragma once

// Numbers from the curves of transport. The curves may be one run's, or the mean of replicas'.

#include <cstddef>
#include <vector>

#include "rotorgas/observe/estimate.hpp"

namespace rotorgas {

struct LagCurve {
  std::vector<double> lags;  ///< rising, and holding the double of each as far as they go
  std::vector<double> values;
  std::vector<double> errors;
  double duration = 0;  ///< that it was gathered over, by all replicas together
};

struct Plateau {
  Estimate value;
  double lag = 0;  ///< the fit is from here to twice this
};

/// The level that the `slopes` of the `moments` reach, in a mean over so many `components`.
Plateau find_plateau(const LagCurve& slopes, const std::vector<double>& moments, double components,
                     double least_lag);

/// The time in which an autocorrelation falls from 1 to 1/e.
Estimate fall_time(const LagCurve& correlation);

}  // namespace rotorgas
