// A series drifts if the means of two of its parts differ by far more than its noise. A change
// would inflate that noise and so hide itself, so each comparison judges the noise where its kind
// of change is absent, and with any straight trend removed.
//
// A series that spans few correlation times wanders much as a drift does, and its own scatter
// understates how far it may go. Its steps still tell: they bound its wandering by a random walk's.
// So the noise is also taken from a first-order autoregression with those steps, and with the
// longest memory that the series allows. Fast noise can hide a memory, so it is never taken as less
// than that of any gas: a few events for each body.

#include "observe/statistics/drift.hpp"

#include <algorithm>
#include <cmath>
#include <functional>
#include <numeric>
#include <vector>

#include "model/elementary.hpp"

namespace rotorgas {
namespace {

/// Series are cut into this many parts, if they are long enough.
constexpr std::size_t most_parts = 48;
constexpr double remembered_flights = 4;
/// The correlation of neighbours that stands for a random walk.
constexpr double longest_memory = 0.9999;

/// A stretch of a series, in 48ths.
struct Stretch {
  std::size_t from;
  std::size_t to;

  std::size_t begin(std::size_t size) const { return (size * from + 24) / most_parts; }
  std::size_t end(std::size_t size) const { return (size * to + 24) / most_parts; }
  std::span<const double> of(std::span<const double> values) const {
    return values.first(end(values.size())).subspan(begin(values.size()));
  }
};

constexpr Stretch first_sixteenth{0, 3};
constexpr Stretch first_quarter{0, 12};
constexpr Stretch first_third{0, 16};
constexpr Stretch first_half{0, 24};
constexpr Stretch last_half{24, 48};
constexpr Stretch last_third{32, 48};
constexpr Stretch last_quarter{36, 48};

double count_of(std::span<const double> values) { return static_cast<double>(values.size()); }

double mean_of(std::span<const double> values) {
  return std::accumulate(values.begin(), values.end(), 0.0) / count_of(values);
}

double squares_of(const std::vector<double>& values) {
  return std::inner_product(values.begin(), values.end(), values.begin(), 0.0);
}

std::vector<double> means_of_parts(std::span<const double> values, std::size_t most) {
  const std::size_t size = values.size();
  std::vector<double> means(std::min(size, most));
  for (std::size_t k = 0; k < means.size(); ++k) {
    means[k] =
        mean_of(values.first(size * (k + 1) / means.size()).subspan(size * k / means.size()));
  }
  return means;
}

/// `values` less the straight line that fits them best.
std::vector<double> detrended(std::span<const double> values) {
  const double n = count_of(values);
  const auto place = [&](std::size_t k) { return static_cast<double>(k) - (n - 1) / 2; };
  double moment = 0;
  for (std::size_t k = 0; k < values.size(); ++k) moment += place(k) * values[k];
  const double slope = 12 * moment / (n * (n * n - 1));
  const double mean = mean_of(values);
  std::vector<double> rest(values.size());
  for (std::size_t k = 0; k < rest.size(); ++k) rest[k] = values[k] - mean - slope * place(k);
  return rest;
}

/// Sums over the steps of detrended stretches.
struct Steps {
  double scatter = 0;  ///< the squares of the values themselves
  double squares = 0;
  double turns = 0;  ///< the products of neighbouring steps
  double terms = 0;
  double stretches = 0;

  void add(const std::vector<double>& values) {
    scatter += squares_of(values);
    for (std::size_t k = 1; k < values.size(); ++k) {
      const double step = values[k] - values[k - 1];
      squares += step * step;
      if (k > 1) turns += step * (values[k - 1] - values[k - 2]);
    }
    terms += count_of(values) - 2;
    ++stretches;
  }

  /// A bound on the correlation of neighbours. Removing a trend lowers the one that is seen, by a
  /// few over the length. At a `caution` of 1, hardly any random walk seems to forget.
  double memory(double caution) const {
    const double seen = std::max(0.0, 1 - squares / (2 * scatter));
    const double doubt = (5 + 14 * seen) * stretches / terms + 2 * std::sqrt((1 - seen) / terms);
    return std::min(longest_memory, seen + caution * doubt);
  }
};

/// The noise of a series, as some stretches of it show.
class SeriesNoise {
 public:
  SeriesNoise(std::span<const double> values, std::span<const double> parts, double flights,
              std::initializer_list<Stretch> stretches)
      : values_(values), parts_(parts.size()) {
    Steps fine_steps;
    Steps steps;
    for (const Stretch stretch : stretches) {
      const std::vector<double> fine = detrended(stretch.of(values));
      const double n = count_of(fine);
      per_sample_ += std::max(blocked_variance(fine) * n, squares_of(fine) / (n - 2)) /
                     static_cast<double>(stretches.size());
      fine_steps.add(fine);
      steps.add(detrended(stretch.of(parts)));
    }
    terms_ = steps.terms;
    if (steps.squares == 0 || fine_steps.squares == 0) return;
    // The samples bound a short memory best, and the parts a long one beneath it.
    const double samples_in_part = count_of(values) / count_of(parts);
    memory_ = std::max(steps.memory(0.4),
                       elementary::exp(samples_in_part * elementary::log(fine_steps.memory(1))));
    const double forgetting = std::min(50.0, flights / remembered_flights / count_of(parts));
    memory_ =
        std::clamp(elementary::exp(-forgetting), std::min(memory_, longest_memory), longest_memory);
    // Steps that tend to follow each other carry further.
    const double smooth = std::clamp(steps.turns / steps.squares, 0.0, 0.6);
    innovation_ = steps.squares / terms_ * (1 + memory_) / 2 * (1 + smooth) / (1 - smooth);
  }

  bool tells_apart(Stretch a, Stretch b) const {
    const auto first = a.of(values_);
    const auto second = b.of(values_);
    const double shift = mean_of(first) - mean_of(second);
    const double blocked = per_sample_ * (1 / count_of(first) + 1 / count_of(second));
    const double limit = rare_deviation(static_cast<std::size_t>(terms_) + 1);
    return shift * shift > limit * limit * std::max(blocked, wandering(a, b));
  }

 private:
  /// The variance of the difference of the two means, under the autoregression.
  double wandering(Stretch a, Stretch b) const {
    const auto weight = [&](Stretch stretch, std::size_t k) {
      const std::size_t begin = stretch.begin(parts_);
      const std::size_t end = stretch.end(parts_);
      return k >= begin && k < end ? 1 / static_cast<double>(end - begin) : 0;
    };
    double effect = 0;  // of the innovation at k
    double squares = 0;
    for (std::size_t k = parts_; k-- > 0;) {
      effect = memory_ * effect + weight(a, k) - weight(b, k);
      squares += effect * effect / (k == 0 ? 1 - memory_ * memory_ : 1);
    }
    return innovation_ * squares;
  }

  std::span<const double> values_;
  std::size_t parts_;
  double per_sample_ = 0;  ///< a long mean's variance, times its length
  double terms_ = 0;       ///< the degrees of freedom of the steps
  double memory_ = 0;      ///< the correlation of neighbouring parts
  double innovation_ = 0;  ///< the variance that each part adds
};

/// Whether the series only rises or only falls, as a decay does that is all curve and no noise.
bool is_monotonic(std::span<const double> values) {
  const std::vector<double> means = means_of_parts(values, 20);
  return std::ranges::adjacent_find(means, std::less_equal{}) == means.end() ||
         std::ranges::adjacent_find(means, std::greater_equal{}) == means.end();
}

}  // namespace

double rare_deviation(std::size_t count) {
  // Student's quantile: its series in 1/freedom, and its values where that series fails.
  constexpr std::array few{3800.0, 77.0, 23.6};
  if (count < 2 + few.size()) return few.at(count - 2);
  const auto freedom = static_cast<double>(count - 1);
  return 3.77 + (14.3 + (49 + 210 / freedom) / freedom) / freedom;
}

bool drifts(std::span<const double> values, double flights) {
  if (is_monotonic(values)) return true;
  const std::vector<double> parts = means_of_parts(values, most_parts);
  const SeriesNoise late(values, parts, flights, {{first_third.to, most_parts}});
  return late.tells_apart(first_quarter, last_half) ||
         late.tells_apart(first_sixteenth, last_half) ||
         SeriesNoise(values, parts, flights, {{0, last_third.from}})
             .tells_apart(last_quarter, first_half) ||
         SeriesNoise(values, parts, flights, {first_third, last_third})
             .tells_apart(first_third, last_third);
}

std::array<double, 3> shifts_of(std::span<const double> values, double scale) {
  const auto shift = [&](Stretch a, Stretch b) {
    return scale * (mean_of(a.of(values)) - mean_of(b.of(values)));
  };
  return {shift(first_sixteenth, last_half), shift(first_quarter, last_half),
          shift(last_quarter, first_half)};
}

}  // namespace rotorgas
