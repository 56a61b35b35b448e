#include <gtest/gtest.h>

#include <algorithm>
#include <cmath>
#include <set>

#include "model/random.hpp"
#include "observe/statistics/block_sums.hpp"
#include "observe/statistics/blocking.hpp"
#include "observe/statistics/geometric_bins.hpp"
#include "observe/statistics/multiple_tau.hpp"

namespace rotorgas {
namespace {

/// Noise of variance 1 about 10, with the correlation `memory` between neighbours.
std::vector<double> correlated_series(std::size_t size, double memory, std::uint64_t seed) {
  Random random(seed, 0, Purpose::test, 0);
  std::vector<double> values;
  for (double x = random.normal(); values.size() < size;) {
    values.push_back(10 + x);
    x = memory * x + std::sqrt(1 - memory * memory) * random.normal();
  }
  return values;
}

TEST(Blocking, StatesTheTrueErrorAndSeldomWarns) {
  constexpr int seeds = 400;
  for (const auto& [size, memory] : {std::pair{50, 0.0}, {200, 0.5}, {4000, 0.9}, {200, -0.3}}) {
    double squares = 0;
    int warnings = 0;
    for (int seed = 0; seed < seeds; ++seed) {
      const Estimate estimate = blocked_mean(correlated_series(size, memory, seed));
      squares += estimate.error * estimate.error;
      warnings += estimate.warnings.empty() ? 0 : 1;
    }
    const double exact = std::sqrt((1 + memory) / (1 - memory) / size);
    EXPECT_NEAR(std::sqrt(squares / seeds) / exact, 1, 0.1) << size << " samples, " << memory;
    EXPECT_LT(warnings, seeds / 20) << size << " samples, " << memory;
  }
}

TEST(Blocking, WarnsOfAShortRun) {
  int warnings = 0;
  for (int seed = 0; seed < 100; ++seed) {
    warnings += blocked_mean(correlated_series(100, 0.95, seed)).warnings.empty() ? 0 : 1;
  }
  EXPECT_GE(warnings, 95);
  for (const std::size_t size : {0, 1, 2, 3, 10}) {
    const Estimate estimate = blocked_mean(correlated_series(size, 0, 1));
    EXPECT_EQ(estimate.warnings, std::vector{too_short_warning()});
    EXPECT_TRUE(std::isfinite(estimate.mean) && std::isfinite(estimate.error));
  }
}

TEST(Blocking, WarnsOfATrendAndOfAnEarlyTransient) {
  for (int seed = 0; seed < 20; ++seed) {
    std::vector<double> trend = correlated_series(100, 0.3, seed);
    std::vector<double> transient = trend;
    for (int k = 0; k < 100; ++k) {
      trend[k] += 0.06 * k;
      transient[k] += 30 * std::exp(-k / 2.0);
    }
    EXPECT_EQ(blocked_mean(trend).warnings, std::vector{drift_warning()});
    EXPECT_EQ(blocked_mean(transient).warnings, std::vector{drift_warning()});
  }
}

TEST(Blocking, WarnsOfAStepAnywhere) {
  for (const std::size_t place : {40, 130, 200, 270, 360}) {
    std::vector<double> values = correlated_series(400, 0.7, place);
    for (std::size_t k = place; k < values.size(); ++k) values[k] -= 8;
    EXPECT_EQ(blocked_mean(values).warnings, std::vector{drift_warning()}) << place;
  }
}

TEST(Blocking, SeldomTakesNoiseForADrift) {
  constexpr int seeds = 600;
  for (const std::size_t size : {20, 80, 300}) {
    for (const double memory : {0.0, 0.6, 0.9, 0.97, 0.999}) {
      int alarms = 0;
      for (int seed = 0; seed < seeds; ++seed) {
        alarms += blocked_mean(correlated_series(size, memory, seed)).has_warning("drift") ? 1 : 0;
      }
      EXPECT_LE(alarms, memory > 0.9 ? seeds / 75 : seeds / 200) << size << " samples, " << memory;
    }
  }
}

TEST(Blocking, StatesTheTrueErrorOfAFlowThatSwingsBack) {
  constexpr int seeds = 200;
  constexpr std::size_t size = 2000;
  double squares = 0;
  for (int seed = 0; seed < seeds; ++seed) {
    const std::vector<double> store = correlated_series(size + 1, 0.95, seed);
    std::vector<double> flow = correlated_series(size, 0, seeds + seed);
    for (std::size_t k = 0; k < size; ++k) flow[k] += 6 * (store[k + 1] - store[k]);
    squares += std::pow(blocked_mean(flow).error, 2);
  }
  EXPECT_NEAR(std::sqrt(squares / seeds) / (std::sqrt(size + 2 * 36.0) / size), 1, 0.15);
}

TEST(Blocking, WorksInAnyUnits) {
  const std::vector<double> values = correlated_series(300, 0.5, 1);
  for (const int exponent : {-700, 700}) {
    std::vector<double> others = values;
    for (double& value : others) value = std::ldexp(value, exponent);
    EXPECT_EQ(blocked_mean(others).error, std::ldexp(blocked_mean(values).error, exponent));
  }
}

TEST(BlockSums, GivesTheMeanAndErrorOfALongSeries) {
  double squares = 0;
  for (int seed = 0; seed < 50; ++seed) {
    const std::vector<double> values = correlated_series(3000, 0.8, seed);
    BlockSums sums;
    for (const double value : values) sums.add(std::array{1.0, value});
    const Estimate estimate = sums.ratio(1, 0);
    ASSERT_NEAR(estimate.mean, blocked_mean(values).mean, 1e-12);
    squares += estimate.error * estimate.error;
  }
  EXPECT_NEAR(std::sqrt(squares / 50) / std::sqrt(9.0 / 3000), 1, 0.1);
}

TEST(GeometricBins, AgreeWithTheirEdgesToTheLastBit) {
  for (const double low : {1e-40, 3e-5, 7.0}) {
    const GeometricBins bins(low, low * 1e9);
    const std::vector<double> edges = bins.edges();
    ASSERT_EQ(edges.size(), bins.size() + 1);
    EXPECT_LE(edges[1], low);
    EXPECT_GE(edges.back(), low * 1e9);
    for (std::size_t bin = 0; bin < bins.size(); ++bin) {
      EXPECT_EQ(bins.find(edges[bin]), bin);
      EXPECT_EQ(bins.find(std::nextafter(edges[bin + 1], 0)), bin);
      EXPECT_TRUE(bin == 0 || std::abs(edges[bin + 1] / edges[bin] - std::exp2(0.2)) < 1e-15);
    }
    EXPECT_EQ(bins.find(1e300), bins.size() - 1);
  }
}

TEST(MultipleTau, KeepsEveryOriginThatItNeedsAndFewOthers) {
  std::set<std::int64_t> kept;
  for (std::int64_t now = 0; now < 20000; ++now) {
    kept.insert(now);
    for (std::size_t lag = 0; lag < multiple_tau::lag_count(now + 1); ++lag) {
      if (now % multiple_tau::spacing(lag) != 0) continue;
      ASSERT_TRUE(kept.contains(now - multiple_tau::lag(lag))) << now << ", " << lag;
    }
    std::erase_if(kept, [&](std::int64_t k) { return !multiple_tau::is_needed(k, now + 1); });
    ASSERT_LE(kept.size(), 4 * std::log2(now + 2) + 4);
  }
}

}  // namespace
}  // namespace rotorgas
