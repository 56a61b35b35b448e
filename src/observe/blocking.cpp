// Neighbouring samples are correlated, so their spread understates the error of their mean. The
// means of blocks much longer than the correlation are independent, and their spread is honest.
//
// Blocks of B samples understate the variance by about g/B, where g is the number of samples that
// count as one, while few blocks make the variance noisy. The two faults balance where B^3 reaches
// 2 n g^2, so blocks grow until then. Every start of a block is used (overlapping batch means),
// which takes a third off the noise. A series that ends before it has five such blocks is too
// short.

#include "observe/blocking.hpp"

#include <algorithm>
#include <cmath>
#include <numeric>
#include <vector>

namespace rotorgas {
namespace {

constexpr std::size_t fewest_samples = 16;
constexpr std::size_t fewest_blocks = 5;
// In standard errors. An error from a handful of blocks has heavy tails, and a table many rows.
constexpr double drift_threshold = 5;

double sum_of(std::span<const double> values) {
  return std::accumulate(values.begin(), values.end(), 0.0);
}

double mean_of(std::span<const double> values) {
  return sum_of(values) / static_cast<double>(values.size());
}

struct Blocked {
  double variance = 0;  ///< of the mean
  bool settled = false;
};

/// For at least two `residuals`, whose mean is zero.
Blocked block_until_independent(std::span<const double> residuals) {
  const std::size_t size = residuals.size();
  const auto n = static_cast<double>(size);
  std::vector<double> running(size + 1);
  std::partial_sum(residuals.begin(), residuals.end(), running.begin() + 1);

  double unblocked = 0;
  double greatest = 0;
  for (std::size_t block = 1; 2 * block <= size; block += std::max<std::size_t>(1, block / 3)) {
    double squares = 0;
    for (std::size_t start = 0; start + block <= size; ++start) {
      const double sum = running[start + block] - running[start];
      squares += sum * sum;
    }
    const auto b = static_cast<double>(block);
    const double variance = squares / (b * (n - b) * (n - b + 1));
    if (block == 1) unblocked = variance;
    if (unblocked == 0) return {0, true};
    const double g = std::max(1.0, variance / unblocked);
    if (b * b * b >= 2 * n * g * g && block * fewest_blocks <= size) return {variance, true};
    greatest = std::max(greatest, variance);
  }
  return {greatest, false};
}

/// `values` less the straight line that fits them best.
std::vector<double> detrended(std::span<const double> values) {
  const auto n = static_cast<double>(values.size());
  const auto place = [&](std::size_t k) { return static_cast<double>(k) - (n - 1) / 2; };
  double moment = 0;
  for (std::size_t k = 0; k < values.size(); ++k) moment += place(k) * values[k];
  const double slope = 12 * moment / (n * (n * n - 1));
  const double mean = mean_of(values);
  std::vector<double> rest(values.size());
  for (std::size_t k = 0; k < rest.size(); ++k) rest[k] = values[k] - mean - slope * place(k);
  return rest;
}

/// Whether the early part differs from the second half. The noise is judged on the rest of the
/// series with its trend removed, since a drift would inflate it and so hide itself.
bool drifts(std::span<const double> residuals) {
  const std::size_t size = residuals.size();
  const auto rest = residuals.subspan(size / 4);
  const auto late = residuals.subspan(size / 2);
  const auto count = [](std::span<const double> part) { return static_cast<double>(part.size()); };
  const std::vector<double> noise = detrended(rest);
  const double scatter = std::inner_product(noise.begin(), noise.end(), noise.begin(), 0.0);
  const double per_sample =
      std::max(block_until_independent(noise).variance * count(rest), scatter / (count(rest) - 2));
  for (const std::size_t length : {size / 4, size / 16}) {
    const auto early = residuals.first(length);
    const double variance = per_sample * (1 / count(early) + 1 / count(late));
    if (std::abs(mean_of(early) - mean_of(late)) > drift_threshold * std::sqrt(variance)) {
      return true;
    }
  }
  return false;
}

}  // namespace

Estimate blocked_ratio(std::span<const double> amounts, std::span<const double> weights) {
  const std::size_t size = amounts.size();
  const double weight = sum_of(weights);
  Estimate estimate;
  if (weight != 0) estimate.mean = sum_of(amounts) / weight;
  if (size < 2 || weight == 0) {
    estimate.error = std::abs(estimate.mean);
    estimate.warning = too_short_warning;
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

  const Blocked blocked = block_until_independent(residuals);
  estimate.error = scale * std::sqrt(blocked.variance);
  if (scale < 1e-10 * std::abs(estimate.mean)) return estimate;  // conserved, but for round-off
  if (size >= fewest_samples && drifts(residuals)) {
    estimate.warning = drift_warning;
  } else if (size < fewest_samples || !blocked.settled) {
    estimate.warning = too_short_warning;
  }
  return estimate;
}

Estimate blocked_mean(std::span<const double> values) {
  return blocked_ratio(values, std::vector<double>(values.size(), 1.0));
}

Estimate independent_mean(std::span<const double> values) {
  if (values.size() < 2) {
    const double only = values.empty() ? 0 : values[0];
    return {only, std::abs(only), "one value gives no spread"};
  }
  const double mean = mean_of(values);
  double scale = 0;
  for (const double value : values) scale = std::max(scale, std::abs(value - mean));
  if (scale == 0) return {mean, 0};
  double squares = 0;
  for (const double value : values) squares += ((value - mean) / scale) * ((value - mean) / scale);
  const auto n = static_cast<double>(values.size());
  return {mean, scale * std::sqrt(squares / (n * (n - 1)))};
}

}  // namespace rotorgas
