#pragma once

// Elementary functions built from +, -, * and /. The C library picks its versions by CPU, and they
// differ in the last bit, so anything that a trajectory or a stored result depends on calls these.

#include <array>
#include <bit>
#include <cmath>
#include <cstddef>
#include <cstdint>
#include <numbers>
#include <span>

namespace rotorgas::elementary {

/// Adding this and taking it away again rounds a double below 2^51 to the nearest integer, which
/// meanwhile sits in the low bits of the sum.
inline constexpr double rounding_shift = 0x1.8p52;

inline double nearest_integer(double x) { return (x + rounding_shift) - rounding_shift; }

/// Taylor coefficients in x^2 of cos(x) for `power` 0, and of sin(x)/x for 1: enough of them for
/// full precision up to |x| = pi/2.
constexpr std::array<double, 11> taylor_series(int power) {
  std::array<double, 11> terms{};
  double factorial = 1;
  for (std::size_t k = 0; k < terms.size(); ++k, power += 2) {
    terms[k] = (k % 2 == 0 ? 1 : -1) / factorial;
    factorial *= (power + 1) * (power + 2);
  }
  return terms;
}

inline constexpr auto cosine_series = taylor_series(0);
inline constexpr auto sine_series = taylor_series(1);

template <class Real>
struct SineAndCosine {
  Real sine;
  Real cosine;
};
using SineCosine = SineAndCosine<double>;

/// sin_cos_pi() for a double or a vector of them, whose bits `Bits` holds.
template <class Bits, class Real>
SineAndCosine<Real> sin_cos_pi_of(Real half_turns) {
  const Real shifted = half_turns + rounding_shift;
  const Real x = (half_turns - (shifted - rounding_shift)) * std::numbers::pi;
  const Real q = x * x;
  const Real q2 = q * q;
  const Real q4 = q2 * q2;
  const auto sum = [&](const std::array<double, 11>& c) {
    const Real middle = (c[3] + c[4] * q) + (c[5] + c[6] * q) * q2;
    const Real tail = (c[7] + c[8] * q) + (c[9] + c[10] * q) * q2;
    return (c[0] + c[1] * q) + (c[2] * q2 + (middle + tail * q4) * (q2 * q));
  };
  const auto flip = [&](Real value) {
    const Bits odd = std::bit_cast<Bits>(shifted) << 63U;
    return std::bit_cast<Real>(std::bit_cast<Bits>(value) ^ odd);
  };
  return {flip(x * sum(sine_series)), flip(sum(cosine_series))};
}

/// The sine and cosine of `half_turns` * pi. In this unit, whole turns come off without error.
inline SineCosine sin_cos_pi(double half_turns) { return sin_cos_pi_of<std::uint64_t>(half_turns); }

/// The same as std::ldexp, mostly without its call.
inline double scaled(double value, int exponent) {
  if (exponent < -1022 || exponent > 1023) [[unlikely]]
    return std::ldexp(value, exponent);
  return value * std::bit_cast<double>(static_cast<std::uint64_t>(exponent + 1023) << 52U);
}

/// The natural logarithm of a positive number.
double log(double x);
double exp(double x);
/// Replaces each value by its exp(), several times as fast as one by one.
void exp_each(std::span<double> values);
/// The cube root of a number that is not negative.
double cbrt(double x);

/// `a` times `b`, less a whole number of `period`, with the digits that the product would lose.
/// IEEE 754 defines fma and remainder exactly, so they give the same bits everywhere.
inline double product_remainder(double a, double b, double period) {
  const double product = a * b;
  return std::remainder(product, period) + std::fma(a, b, -product);
}

/// The greatest power of two that is at most `value`. Its multiples are exact, so they make a grid
/// of times that no rounding can shift.
inline double power_of_two_below(double value) { return std::ldexp(1.0, std::ilogb(value)); }

}  // namespace rotorgas::elementary
