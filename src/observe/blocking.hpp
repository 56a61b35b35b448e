#pragma once

#include <span>
#include <string_view>

#include "observe/estimate.hpp"

namespace rotorgas {

inline constexpr std::string_view too_short_warning = "the run is too short for a reliable error";
inline constexpr std::string_view drift_warning = "still drifting after equilibration";

/// The mean of a series whose neighbouring values may be correlated.
Estimate blocked_mean(std::span<const double> values);

/// The sum of `amounts` over the sum of `weights`, two such series of one length.
Estimate blocked_ratio(std::span<const double> amounts, std::span<const double> weights);

}  // namespace rotorgas
