#include "numerics/elementary.hpp"

#include <algorithm>
#include <cmath>

namespace rotorgas::elementary {
namespace {

// ln 2 in two parts; the first is short enough that its product with an exponent is exact.
constexpr double ln2_high = 0x1.62e42feep-1;
constexpr double ln2_low = 0x1.a39ef35793c76p-33;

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
  x = std::clamp(x, -800.0, 800.0);
  const double exponent = nearest_integer(x / std::numbers::ln2);
  const double r = (x - exponent * ln2_high) - exponent * ln2_low;
  double series = 1;
  for (int k = 14; k > 0; --k) series = 1 + series * r / k;
  return std::ldexp(series, static_cast<int>(exponent));
}

double cbrt(double x) {
  if (x == 0 || !std::isfinite(x)) return x;
  const double guess = exp(log(x) / 3);
  return guess + (x / (guess * guess) - guess) / 3;
}

}  // namespace rotorgas::elementary
