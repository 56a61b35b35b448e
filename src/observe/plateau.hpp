#pragma once

// The level that the slope of a mean-square displacement reaches, be that of a body or of the
// integral of a current.

#include <optional>
#include <vector>

#include "observe/averages.hpp"

namespace rotorgas {

/// A mean square against its lag, scaled so that its slope tends to the wanted coefficient.
struct Moments {
  std::vector<double> lags;  ///< rising
  std::vector<Formula> formulas;
  double components = 1;    ///< independent ones, that are averaged
  double least_lag = 0;     ///< before which the slope is known not to be level
  double least_span = 0;    ///< of each run
  double least_spans = 16;  ///< of a lag in each run, for it to be read off

  /// From a lag to its double; nothing unless both are there.
  std::optional<Formula> slope(double lag) const;
};

struct Plateau {
  Average level;   ///< withheld unless it is shown
  double lag = 0;  ///< the slope is from here to twice this
};

Plateau find_plateau(const Averages& averages, const Moments& moments);

}  // namespace rotorgas
