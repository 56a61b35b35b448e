#pragma once

// The error of a sum over blocks of time, whose neighbours may be correlated.

#include <cstddef>
#include <span>
#include <vector>

namespace rotorgas {

/// No series here has more blocks, and none with fewer than the second says much of its own noise.
inline constexpr std::size_t most_analysed_blocks = 128;
inline constexpr std::size_t fewest_analysed_blocks = 6;

/// What is known of a series' noise before it is seen.
struct Pacing {
  double flights = 0;  ///< of each body in a block
  double memory = 0;   ///< in blocks, of a slow mode that may have a part in it
};

struct SumError {
  double error = 0;
  /// The chance that the series remembers itself for over a sixth of its length, in which case no
  /// error can be trusted.
  double slow = 0;
  /// The error without its allowance for unlikely memories, for pooling with other evidence.
  double likely_error = error;
};

/// The amplitudes of a series' cosine waves, from the longest on. Its mean is left out. For
/// independent blocks, each has the variance of one block.
std::vector<double> cosine_waves(std::span<const double> blocks);

/// From the mean square of each wave in so many `copies` of a series. The first `skipped` waves
/// have gone into a fit, and are not looked at.
SumError error_from_waves(std::span<const double> squares, double copies, Pacing pacing,
                          std::size_t skipped = 0);

/// The same for one series, in any units.
SumError sum_error(std::span<const double> blocks, Pacing pacing, std::size_t skipped = 0);

/// The error of the mean of evenly spaced `values`, in whose span each body has `flights` events.
double mean_error(std::span<const double> values, double flights);

/// The factor by which an error with so many degrees of freedom must grow to cover the truth as
/// often as a known one would.
double student_factor(double freedom);

}  // namespace rotorgas
