#pragma once

#include <cmath>
#include <span>

#include "observe/estimate.hpp"
#include "observe/warnings.hpp"

namespace rotorgas {

/// The mean of a series whose neighbouring values may be correlated. `flights` is how many
/// events each body has in its span, if that is known.
Estimate blocked_mean(std::span<const double> values, double flights = HUGE_VAL);

/// The sum of `amounts` over the sum of `weights`, two such series of one length.
Estimate blocked_ratio(std::span<const double> amounts, std::span<const double> weights,
                       double flights = HUGE_VAL);

}  // namespace rotorgas
