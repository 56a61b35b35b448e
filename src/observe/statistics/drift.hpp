#pragma once

#include <array>
#include <cstddef>
#include <span>

namespace rotorgas {

/// Whether a series of at least 16 values of order one changes by more than its noise can explain.
/// It spans so many `flights`: events for each body.
bool drifts(std::span<const double> values, double flights);

/// The Estimate::shifts of such a series, multiplied by `scale`.
std::array<double, 3> shifts_of(std::span<const double> values, double scale);

/// The multiple of its standard error that a mean of `count` independent values exceeds about once
/// in 6,000 times: a table has many rows, and none should cry wolf.
double rare_deviation(std::size_t count);

/// The variance of the mean of `residuals`, whose mean is zero. blocking.cpp defines it.
double blocked_variance(std::span<const double> residuals);

}  // namespace rotorgas
