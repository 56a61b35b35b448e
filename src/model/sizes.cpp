#include "rotorgas/model/sizes.hpp"

#include <algorithm>
#include <cmath>
#include <numbers>
#include <numeric>
#include <utility>

#include "numerics/digest.hpp"
#include "numerics/elementary.hpp"

namespace rotorgas {
namespace {

/// A normal law that is cut at this many of its own deviations is cut at 3 of those that remain.
constexpr double normal_cut = 2.9545385593493365;

double normal_density(double x) {
  return elementary::exp(-0.5 * x * x) * (std::numbers::inv_sqrtpi / std::numbers::sqrt2);
}

/// The share of a normal law between 0 and x.
double normal_share(double x) {
  double sum = 0;
  double odd = 1;
  for (double term = x; sum + term != sum; term *= x * x / (odd += 2)) sum += term;
  return sum * normal_density(x);
}

/// The even quantiles of the middle `share` of a normal law. Newton's steps approach each from
/// the one nearer to 0, and so never overshoot.
std::vector<double> normal_quantiles(std::size_t count, double share) {
  std::vector<double> quantiles(count);
  double x = 0;
  for (std::size_t k = count / 2; k < count; ++k) {
    const double wanted = share * ((static_cast<double>(k) + 0.5) / count - 0.5);
    for (double step = 1; step > 1e-8; x += step) {
      step = (wanted - normal_share(x)) / normal_density(x);
    }
    quantiles[count - 1 - k] = -x;
    quantiles[k] = x;
  }
  return quantiles;
}

std::vector<double> rising_scales(const SizeSpread& spread, std::size_t count) {
  const double width = spread.width;
  std::vector<double> scales(count, 1);
  if (spread.kind == SizeSpread::Kind::uniform) {
    for (std::size_t k = 0; k < count; ++k) {
      scales[k] += width * std::numbers::sqrt3 * ((2 * static_cast<double>(k) + 1) / count - 1);
    }
  } else if (spread.kind == SizeSpread::Kind::normal) {
    scales = normal_quantiles(count, 2 * normal_share(normal_cut));
    for (double& scale : scales) scale = 1 + scale * (3 * width / normal_cut);
  } else if (spread.kind == SizeSpread::Kind::lognormal) {
    const double deviation = std::sqrt(elementary::log(1 + width * width));
    scales = normal_quantiles(count, 1);
    for (double& scale : scales) scale = elementary::exp(deviation * scale);
    const double mean = std::accumulate(scales.begin(), scales.end(), 0.0) / count;
    for (double& scale : scales) scale /= mean;
  }
  return scales;
}

/// A lattice fills its sites in the order of the bodies, which must not sort them by size.
std::vector<double> shuffled(std::vector<double> scales) {
  for (std::size_t k = scales.size(); k > 1; --k)
    std::swap(scales[k - 1], scales[split_mix(k) % k]);
  return scales;
}

}  // namespace

Sizes::Sizes(const SizeSpread& stated, std::size_t count, std::size_t dimensions)
    : Sizes(shuffled(rising_scales(stated, count)), stated.equal_mass, dimensions) {
  spread = stated;
}

Sizes::Sizes(std::vector<double> given, bool equal_mass, std::size_t dimensions)
    : spread{.equal_mass = equal_mass},
      scales(std::move(given)),
      volume_power(dimensions),
      mass_power(equal_mass ? 0 : dimensions) {
  if (scales.empty()) {
    moments.fill(1);
    return;
  }
  for (const double scale : scales) {
    double power = 1;
    for (double& moment : moments) moment += std::exchange(power, power * scale);
  }
  for (double& moment : moments) moment /= static_cast<double>(scales.size());
  least = std::ranges::min(scales);
  greatest = std::ranges::max(scales);
}

}  // namespace rotorgas
