#include <gtest/gtest.h>

#include <algorithm>
#include <cmath>
#include <vector>

#include "numerics/elementary.hpp"
#include "numerics/exact_sum.hpp"
#include "numerics/random.hpp"

namespace rotorgas {
namespace {

TEST(Elementary, AgreeWithLongDoubleToAFewUnitsInTheLastPlace) {
  Random random(1, 0, Purpose::test, 0);
  for (int k = 0; k < 20000; ++k) {
    const double turns = 200 * (random.uniform() - 0.5);
    const auto [sine, cosine] = elementary::sin_cos_pi(turns);
    ASSERT_NEAR(sine, std::sin(std::numbers::pi_v<long double> * turns), 6e-16);
    ASSERT_NEAR(cosine, std::cos(std::numbers::pi_v<long double> * turns), 6e-16);
    const long double power = 6 * turns;
    const double x = elementary::exp(static_cast<double>(power));
    ASSERT_NEAR(x / std::exp(power), 1, 5e-16);
    ASSERT_NEAR(elementary::log(x) / std::log(static_cast<long double>(x)), 1, 5e-16);
    ASSERT_NEAR(elementary::cbrt(x) / std::cbrt(static_cast<long double>(x)), 1, 5e-16);
  }
}

TEST(Elementary, ShortcutsKeepTheBits) {
  Random random(4, 0, Purpose::test, 0);
  std::vector<double> values{-1e9, -745, -720, 0, 709, 710};
  while (values.size() < 1003) values.push_back(100 * random.normal());
  std::vector<double> together = values;
  elementary::exp_each(together);
  for (std::size_t k = 0; k < values.size(); ++k)
    EXPECT_EQ(together[k], elementary::exp(values[k]));
  for (int exponent = -1100; exponent < 1100; ++exponent) {
    const double value = random.normal();
    EXPECT_EQ(elementary::scaled(value, exponent), std::ldexp(value, exponent));
  }
}

TEST(ExactSum, GivesBackAnyOneTermAndClearsWhateverItHeld) {
  Random random(5, 0, Purpose::test, 0);
  ExactSum sum;
  for (int exponent = -1074; exponent < 1020; ++exponent) {
    const double term = std::ldexp(random.normal(), exponent);
    ExactSum other;
    other.add(term);
    // A negative sum that has been carried fills all the digits above it.
    const std::uint64_t way = random.bits() % 3;
    if (way == 0) sum.add(term);
    if (way == 1) sum = ExactSum::from_words(other.words());
    if (way == 2) sum += other;
    EXPECT_EQ(sum.value(), term);
    sum.clear();
    EXPECT_EQ(sum.value(), 0);
    EXPECT_EQ(sum.words(), ExactSum().words());
  }
}

TEST(ExactSum, KeepsWhatDoublesWouldLose) {
  ExactSum sum;
  for (const double term : {1e300, 5e-324, -3.5, -1e300, 3.5}) sum.add(term);
  EXPECT_EQ(sum.value(), 5e-324);
  sum.add(-0.25);
  EXPECT_EQ(sum.value(), -0.25);
  EXPECT_EQ(ExactSum::from_words(sum.words()).words(), sum.words());
}

TEST(ExactSum, DoesNotDependOnOrderOrGrouping) {
  Random random(2, 0, Purpose::test, 0);
  std::vector<double> terms(5000);
  for (double& term : terms) term = random.normal() * std::exp(30 * random.normal());
  ExactSum whole;
  for (const double term : terms) whole.add(term);
  std::ranges::sort(terms);
  std::array<ExactSum, 2> parts;
  for (const double term : terms) parts[random.bits() % 2].add(term);
  parts[0] += parts[1];
  EXPECT_EQ(parts[0].words(), whole.words());
}

TEST(Random, EveryPartOfTheAddressGivesAnotherStream) {
  std::vector<std::uint64_t> firsts{
      Random(0, 0, Purpose::test, 0, 0).bits(), Random(1, 0, Purpose::test, 0, 0).bits(),
      Random(0, 1, Purpose::test, 0, 0).bits(), Random(0, 0, Purpose::placement, 0, 0).bits(),
      Random(0, 0, Purpose::test, 1, 0).bits(), Random(0, 0, Purpose::test, 0, 1).bits()};
  EXPECT_EQ(firsts[0], Random(0, 0, Purpose::test, 0, 0).bits());
  std::ranges::sort(firsts);
  EXPECT_EQ(std::ranges::adjacent_find(firsts), firsts.end());
}

TEST(Random, MomentsAreWithinFourStandardErrors) {
  constexpr int draws = 40000;
  Random random(3, 0, Purpose::test, 0);
  const auto expect_mean = [&](double expected, auto&& draw) {
    double sum = 0;
    double squares = 0;
    for (int k = 0; k < draws; ++k) {
      const double value = draw();
      sum += value;
      squares += value * value;
    }
    const double mean = sum / draws;
    EXPECT_NEAR(mean, expected, 4 * std::sqrt((squares / draws - mean * mean) / draws));
  };
  expect_mean(0.5, [&] { return random.uniform(); });
  expect_mean(2, [&] { return std::pow(random.exponential(), 2); });
  expect_mean(3, [&] { return std::pow(random.normal(), 4); });
  expect_mean(15, [&] { return std::pow(norm(random.normal_vector()), 4); });
  expect_mean(0.2, [&] { return std::pow(random.direction().x, 4); });
}

}  // namespace
}  // namespace rotorgas
