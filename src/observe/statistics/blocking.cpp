// Neighbouring samples are correlated, so their spread misstates the error of their mean. The means
// of blocks much longer than the correlation are independent, and their spread is honest.
//
// Blocks of B samples understate the variance by about g/B, where g is the number of samples that
// count as one, while few blocks make the variance noisy. The two faults balance where B^3 reaches
// 2 n g^2, so blocks grow until then. Every start of a block is used (overlapping batch means),
// which takes a third off the noise. A series that ends before it has five such blocks is too
// short.
//
// That rule sees only the fastest correlation. A slow one beneath it, or a flow that swings back,
// shows as a variance that goes on changing with B, by a term in 1/B. Blocks then grow further, and
// that term is extrapolated away.

#include "observe/statistics/blocking.hpp"

#include <algorithm>
#include <cmath>
#include <numeric>
#include <vector>

#include "observe/statistics/drift.hpp"

namespace rotorgas {
namespace {

constexpr std::size_t fewest_samples = 16;
constexpr std::size_t fewest_blocks = 5;

double sum_of(std::span<const double> values) {
  return std::accumulate(values.begin(), values.end(), 0.0);
}

struct Blocked {
  double variance = 0;    ///< of the mean
  std::size_t block = 0;  ///< 0 if the series is too short for any
  bool falling = false;   ///< longer blocks would give a much smaller variance
};

/// The variance of the mean of at least two residuals, whose mean is zero, by blocks of any length.
class BlockVariances {
 public:
  explicit BlockVariances(std::span<const double> residuals)
      : size_(residuals.size()), running_(size_ + 1) {
    std::partial_sum(residuals.begin(), residuals.end(), running_.begin() + 1);
  }

  /// By the shortest blocks that are independent.
  Blocked first_plateau() const {
    const double unblocked = at(1);
    if (unblocked == 0) return {0, 1};
    double greatest = 0;
    for (std::size_t block = 1; 2 * block <= size_; block += std::max<std::size_t>(1, block / 3)) {
      const double variance = at(block);
      const double g = std::max(1.0, variance / unblocked);
      const auto b = static_cast<double>(block);
      if (b * b * b >= 2 * static_cast<double>(size_) * g * g && fits(block)) {
        return {variance, block};
      }
      greatest = std::max(greatest, variance);
    }
    return {greatest};
  }

  /// By longer blocks, if the variance has not come to rest at the first plateau.
  Blocked last_plateau() const {
    const Blocked first = first_plateau();
    if (first.block == 0 || first.variance == 0 || is_level(first)) return first;
    std::size_t half = std::max<std::size_t>(1, size_ / 64);
    while (fits(4 * half) &&
           (2 * half < first.block || changes(half, 2 * half, 0.75) || falls_after(2 * half))) {
      half *= 2;
    }
    const double shorter = at(half);
    const double longer = at(2 * half);
    const double share = share_of(2 * half);
    // Chance alone can make the variance fall, so only a fall from far above is followed far.
    double peak = shorter;
    for (std::size_t block = 1; block < half; block *= 2) peak = std::max(peak, at(block));
    const double least = longer * (peak > (2.5 + 300 * share_of(1)) * longer ? 0.3 : 0.75);
    return {std::max(longer + (longer - shorter) * (1 - share), least), 2 * half,
            !fits(4 * half) && shorter > 1.5 * longer &&
                at(std::max<std::size_t>(1, half / 4)) > (2.5 + 150 * share_of(1)) * longer};
  }

 private:
  double share_of(std::size_t block) const {
    return static_cast<double>(block) / static_cast<double>(size_);
  }
  bool fits(std::size_t block) const { return block * fewest_blocks <= size_; }

  double at(std::size_t block) const {
    double squares = 0;
    for (std::size_t start = 0; start + block <= size_; ++start) {
      const double sum = running_[start + block] - running_[start];
      squares += sum * sum;
    }
    const auto n = static_cast<double>(size_);
    const auto b = static_cast<double>(block);
    return squares / (b * (n - b) * (n - b + 1));
  }

  /// The factor by which two lengths of block may differ within `sigmas` standard errors.
  double leeway(std::size_t shorter, std::size_t longer, double sigmas) const {
    const double x = sigmas * std::sqrt(4 * share_of(longer - shorter) / 3);
    return 1 + x + x * x / 2;
  }

  bool changes(std::size_t shorter, std::size_t longer, double sigmas) const {
    const auto [low, high] = std::minmax({at(shorter), at(longer)});
    return high > low * leeway(shorter, longer, sigmas);
  }

  bool falls_after(std::size_t block) const {
    const double variance = at(block);
    for (std::size_t longer = 2 * block; fits(longer); longer *= 2) {
      if (variance > at(longer) * leeway(block, longer, 2)) return true;
    }
    return false;
  }

  bool is_level(const Blocked& plateau) const {
    const std::size_t block = plateau.block;
    for (std::size_t shorter = 1; shorter < block; shorter *= 2) {
      if (at(shorter) > plateau.variance * leeway(shorter, block, 1.5)) return false;
    }
    for (const std::size_t longer : {size_ / 32, size_ / 16}) {
      if (longer > block && changes(block, longer, 1.5)) return false;
    }
    return !falls_after(block);
  }

  std::size_t size_;
  std::vector<double> running_;
};

}  // namespace

double blocked_variance(std::span<const double> residuals) {
  return BlockVariances(residuals).first_plateau().variance;
}

Estimate blocked_ratio(std::span<const double> amounts, std::span<const double> weights,
                       double flights) {
  const std::size_t size = amounts.size();
  const double weight = sum_of(weights);
  Estimate estimate;
  if (weight != 0) estimate.mean = sum_of(amounts) / weight;
  if (size < 2 || weight == 0) {
    estimate.error = std::abs(estimate.mean);
    estimate.warnings = {too_short_warning()};
    return estimate;
  }

  // To first order the ratio errs by the mean of these. They are scaled to order one, so that
  // their squares stay in range in any units.
  std::vector<double> residuals(size);
  double scale = 0;
  for (std::size_t k = 0; k < size; ++k) {
    residuals[k] = (amounts[k] - estimate.mean * weights[k]) / (weight / static_cast<double>(size));
    scale = std::max(scale, std::abs(residuals[k]));
  }
  if (scale == 0) return estimate;
  for (double& residual : residuals) residual /= scale;

  const Blocked blocked = BlockVariances(residuals).last_plateau();
  estimate.error = scale * std::sqrt(blocked.variance);
  if (scale < 1e-10 * std::abs(estimate.mean)) return estimate;  // conserved, but for round-off
  // A few rare events say little of their own spread, and nothing of a drift.
  const bool ample = size - std::ranges::count(amounts, 0.0) >= fewest_samples;
  if (ample) estimate.shifts = shifts_of(residuals, scale);
  if (ample && drifts(residuals, flights)) {
    estimate.warnings = {drift_warning()};
  } else if (!ample || blocked.block == 0) {
    estimate.warnings = {too_short_warning()};
  } else if (blocked.falling) {
    estimate.warnings = {loose_error_warning()};
  }
  return estimate;
}

Estimate blocked_mean(std::span<const double> values, double flights) {
  return blocked_ratio(values, std::vector<double>(values.size(), 1.0), flights);
}

Estimate independent_mean(std::span<const double> values) {
  if (values.size() < 2) {
    const double only = values.empty() ? 0 : values[0];
    return {only, std::abs(only), {one_value_warning()}};
  }
  const auto n = static_cast<double>(values.size());
  const double mean = sum_of(values) / n;
  double scale = 0;
  for (const double value : values) scale = std::max(scale, std::abs(value - mean));
  if (scale == 0) return {mean, 0};
  double squares = 0;
  for (const double value : values) squares += ((value - mean) / scale) * ((value - mean) / scale);
  return {mean, scale * std::sqrt(squares / (n * (n - 1)))};
}

}  // namespace rotorgas
