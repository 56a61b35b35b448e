#include <gtest/gtest.h>

#include <algorithm>
#include <cmath>
#include <numeric>
#include <set>

#include "numerics/random.hpp"
#include "observe/statistics/geometric_bins.hpp"
#include "observe/statistics/multiple_tau.hpp"
#include "observe/statistics/sum_error.hpp"
#include "observe/statistics/transient.hpp"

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

double mean_of(const std::vector<double>& values) {
  return std::accumulate(values.begin(), values.end(), 0.0) / static_cast<double>(values.size());
}

/// The standard error of a share that should be `share`, among so many trials.
double binomial_error(double share, int trials) { return std::sqrt(share * (1 - share) / trials); }

TEST(SumError, CoversTheTruthTwoTimesInThree) {
  constexpr int seeds = 1000;
  for (const auto& [size, memory] : {std::pair{50, 0.0}, {200, 0.5}, {4000, 0.9}, {4000, 0.985}}) {
    int within_one = 0;
    int beyond_three = 0;
    for (int seed = 0; seed < seeds; ++seed) {
      const std::vector<double> values = correlated_series(size, memory, seed);
      // The gas forgets in two flights.
      const double flights = 2 * size * (1 - memory);
      const double distance = std::abs(mean_of(values) - 10) / mean_error(values, flights);
      within_one += distance <= 1 ? 1 : 0;
      beyond_three += distance > 3 ? 1 : 0;
    }
    // Errors are promised to cover it 62 to 75 times in a hundred.
    EXPECT_NEAR(1.0 * within_one / seeds, 0.685, 0.065 + 3 * binomial_error(0.683, seeds))
        << memory;
    EXPECT_LE(beyond_three, seeds / 100) << memory;
  }
}

TEST(SumError, KnowsASeriesThatRemembersItsStart) {
  constexpr int seeds = 200;
  const auto slow_ones = [](double memory) {
    int count = 0;
    for (int seed = 0; seed < seeds; ++seed) {
      count += sum_error(correlated_series(40, memory, seed), {10}).slow > 0.5 ? 1 : 0;
    }
    return count;
  };
  EXPECT_LE(slow_ones(0.3), seeds / 100);
  EXPECT_GE(slow_ones(0.999), seeds / 2);
}

TEST(SumError, AllowsForAFlowThatSwingsBack) {
  constexpr int seeds = 200;
  constexpr std::size_t size = 2000;
  double squares = 0;
  for (int seed = 0; seed < seeds; ++seed) {
    const std::vector<double> store = correlated_series(size + 1, 0.95, seed);
    std::vector<double> flow = correlated_series(size, 0, seeds + seed);
    for (std::size_t k = 0; k < size; ++k) flow[k] += 6 * (store[k + 1] - store[k]);
    squares += std::pow(mean_error(flow, 200), 2);
  }
  // The scatter of the flow itself would give nearly three times the true error.
  const double ratio = std::sqrt(squares / seeds) / (std::sqrt(size + 2 * 36.0) / size);
  EXPECT_GT(ratio, 0.85);
  EXPECT_LT(ratio, 1.5);
}

TEST(SumError, WorksInAnyUnits) {
  const std::vector<double> values = correlated_series(50, 0.5, 1);
  for (const int exponent : {-700, 700}) {
    std::vector<double> others = values;
    for (double& value : others) value = std::ldexp(value, exponent);
    EXPECT_EQ(sum_error(others, {3}).error, std::ldexp(sum_error(values, {3}).error, exponent));
  }
}

/// For 48 blocks of unit length.
TransientFinder even_finder(double earliest = 0) {
  std::vector<double> edges(49);
  std::iota(edges.begin(), edges.end(), 0.0);
  return {edges, earliest, 500};
}

TEST(Transient, LeavesABiasThatIsSmallBesideTheError) {
  constexpr int seeds = 200;
  const TransientFinder finder = even_finder(48.0 / 32);  // as for a run
  for (const double height : {3.0, 10.0, 1000.0}) {
    double bias = 0;  // in standard errors
    double start = 0;
    int refusals = 0;
    for (int seed = 0; seed < seeds; ++seed) {
      std::vector<double> values = correlated_series(48, 0, seed);
      for (int k = 0; k < 48; ++k) values[k] += height * std::exp(-k / 2.0) - 10;
      const double first = std::ceil(finder.find(values).prudent);
      if (first > 36) {
        ++refusals;
        continue;
      }
      bias += height * std::exp(-first / 2) / (1 - std::exp(-0.5)) / std::sqrt(48 - first) / seeds;
      start += first / seeds;
    }
    EXPECT_LT(bias, 0.4) << height;
    EXPECT_LE(refusals, seeds / 50) << height;
    EXPECT_LT(start, 2 * std::log(height) + 12) << height;
  }
}

TEST(Transient, NeverEndsInATrendOrAfterALateStep) {
  const TransientFinder finder = even_finder();
  for (int seed = 0; seed < 20; ++seed) {
    std::vector<double> trend = correlated_series(48, 0.2, seed);
    std::vector<double> step = trend;
    for (int k = 0; k < 48; ++k) {
      trend[k] += 1.5 * k;
      step[k] += k < 20 ? 10 : 0;
    }
    EXPECT_TRUE(finder.find(trend).settled > 36 || sum_error(trend, {10}).slow > 0.5) << seed;
    EXPECT_GE(finder.find(step).settled, 20) << seed;
  }
}

TEST(Transient, SeldomTakesNoiseForADrift) {
  constexpr int seeds = 1000;
  const TransientFinder finder = even_finder();
  for (const double memory : {0.0, 0.3, 0.6}) {
    int alarms = 0;
    for (int seed = 0; seed < seeds; ++seed) {
      alarms += finder.drifts(correlated_series(48, memory, seed)) ? 1 : 0;
    }
    EXPECT_LE(alarms, seeds / 100) << memory;
  }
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
