#include "numerics/elementary.hpp"

#include <algorithm>
#include <cmath>
#include <cstring>
#include <type_traits>

namespace rotorgas::elementary {
namespace {

// ln 2 in two parts; the first is short enough that its product with an exponent is exact.
constexpr double ln2_high = 0x1.62e42feep-1;
constexpr double ln2_low = 0x1.a39ef35793c76p-33;

using Duo = double __attribute__((vector_size(16)));

/// For doubles or vectors of them. One alone is a single long chain of divisions, so several take
/// turns.
template <class Real, std::size_t Count>
void exp_of(double* values) {
  constexpr std::size_t size = (std::is_same_v<Real, Duo> ? 2 : 1) * Count;
  std::array<double, size> exponents;
  for (std::size_t j = 0; j < size; ++j) {
    const double x = std::clamp(values[j], -800.0, 800.0);
    exponents[j] = nearest_integer(x / std::numbers::ln2);
    values[j] = (x - exponents[j] * ln2_high) - exponents[j] * ln2_low;
  }
  Real rests[Count];
  Real series[Count];
  std::memcpy(rests, values, sizeof rests);
  std::ranges::fill(series, Real{} + 1);
  for (double k = 14; k > 0; --k) {
    for (std::size_t j = 0; j < Count; ++j) series[j] = 1 + series[j] * rests[j] / k;
  }
  std::memcpy(values, series, sizeof series);
  for (std::size_t j = 0; j < size; ++j)
    values[j] = scaled(values[j], static_cast<int>(exponents[j]));
}

}  // namespace

double log(double x) {
  int exponent = 0;
  double m = std::frexp(x, &exponent);
  if (m < std::numbers::sqrt2 / 2) {
    m *= 2;
    --exponent;
  }
  const double s = (m - 1) / (m + 1);  // ln m = 2 artanh s
  double series = 0;
  for (int k = 23; k > 1; k -= 2) series = (series + 1.0 / k) * (s * s);
  return exponent * ln2_high + (2 * s + (2 * s * series + exponent * ln2_low));
}

double exp(double x) {
  exp_of<double, 1>(&x);
  return x;
}

void exp_each(std::span<double> values) {
  for (std::array<double, 8> some{}; !values.empty();) {
    const std::size_t count = std::min(some.size(), values.size());
    std::copy_n(values.begin(), count, some.begin());
    exp_of<Duo, 4>(some.data());
    std::copy_n(some.begin(), count, values.begin());
    values = values.subspan(count);
  }
}

double cbrt(double x) {
  if (x == 0 || !std::isfinite(x)) return x;
  const double guess = exp(log(x) / 3);
  return guess + (x / (guess * guess) - guess) / 3;
}

}  // namespace rotorgas::elementary
