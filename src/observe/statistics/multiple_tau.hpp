#pragma once

#include <cstddef>
#include <cstdint>

/// The schedule of a multiple-tau correlator. Its lags are 0 to 7 samples, then 4 to 7 times each
/// power of two, and a lag of that power starts only from samples that the power divides. So the
/// samples kept and the lags grow as the logarithm of the run's length. Samples are skipped, never
/// averaged, which leaves every lag unbiased.
namespace rotorgas::multiple_tau {

/// The distance in samples between the origins of a lag.
constexpr std::int64_t spacing(std::size_t index) {
  return std::int64_t{1} << (index < 8 ? 0 : index / 4 - 1);
}

/// A lag in samples. Four indices on from any lag of 4 or more is its double.
constexpr std::int64_t lag(std::size_t index) {
  return static_cast<std::int64_t>(index < 8 ? index : 4 + index % 4) * spacing(index);
}

/// How many lags fit into `samples`.
constexpr std::size_t lag_count(std::int64_t samples) {
  std::size_t count = 0;
  while (lag(count) < samples) ++count;
  return count;
}

/// Whether the sample `origin` is the start of a lag that ends at the sample `next` or later.
constexpr bool is_needed(std::int64_t origin, std::int64_t next) {
  return origin == 0 || next - origin <= 7 * (origin & -origin);
}

}  // namespace rotorgas::multiple_tau
