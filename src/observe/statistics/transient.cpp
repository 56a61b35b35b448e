// From each of a dozen starts, an exponential is fitted to the rest of the series, and its size is
// set against the noise of the last half. The latest start with a clear one tells how the transient
// ends, whatever its shape was before. The series has settled once that exponential, followed on,
// would move the mean by a small part of its error.
//
// A transient that is too small to be clear can still bias a mean. So the start also moves past any
// that is merely likely, which costs a little precision where it was only noise.

#include "observe/statistics/transient.hpp"

#include <algorithm>
#include <cmath>
#include <numeric>

#include "numerics/elementary.hpp"
#include "observe/statistics/sum_error.hpp"

namespace rotorgas {
namespace {

// In standard errors. Chance alone seldom reaches the first in any of a run's series.
constexpr double clear_transient = 4.5;
constexpr double plain_transient = 8;
constexpr double likely_transient = 2.2;  // for a quick one
constexpr double harmless_bias = 0.2;

/// Scales a series to order one, so that its squares stay in range in any units.
bool normalise(std::vector<double>& amounts, std::size_t first) {
  double scale = 0;
  for (std::size_t k = first; k < amounts.size(); ++k) {
    scale = std::max(scale, std::abs(amounts[k]));
  }
  if (!(scale > 0) || !std::isfinite(scale)) return false;
  for (double& amount : amounts) amount /= scale;
  return true;
}

}  // namespace

std::vector<std::size_t> even_groups(std::span<const double> edges, std::size_t first) {
  const std::size_t blocks = edges.size() - 1;
  double length = (edges.back() - edges[first]) / (0.7 * most_analysed_blocks);
  for (std::size_t k = first; k < blocks; ++k) length = std::max(length, edges[k + 1] - edges[k]);
  std::vector<std::size_t> groups{first};
  for (std::size_t k = first + 1; k < blocks; ++k) {
    if (edges[k] - edges[groups.back()] > 0.72 * length && edges.back() - edges[k] > 0.4 * length) {
      groups.push_back(k);
    }
  }
  groups.push_back(blocks);
  return groups;
}

std::vector<double> group_sums(std::span<const double> blocks,
                               std::span<const std::size_t> groups) {
  std::vector<double> sums(groups.size() - 1);
  for (std::size_t g = 0; g < sums.size(); ++g) {
    for (std::size_t k = groups[g]; k < groups[g + 1]; ++k) sums[g] += blocks[k];
  }
  return sums;
}

TransientFinder::TransientFinder(std::span<const double> edges, double earliest, double flights)
    : origin_(edges.front()), length_(edges.back() - edges.front()), flights_(flights) {
  for (const double edge : edges) edges_.push_back((edge - origin_) / length_);
  const std::size_t blocks = edges.size() - 1;
  const auto block_from = [&](double share) {
    return std::min<std::size_t>(std::ranges::lower_bound(edges_, share - 1e-9) - edges_.begin(),
                                 blocks - 1);
  };
  late_groups_ = even_groups(edges_, block_from(0.48));
  const double least = (earliest - origin_) / length_;
  for (const double share : {0.0, 0.04, 0.08, 0.12, 0.17, 0.22, 0.28, 0.35, 0.42, 0.5, 0.6}) {
    const std::size_t first = block_from(std::max(share, least));
    if (!starts_.empty() && first <= starts_.back().block) continue;
    Start& start = starts_.emplace_back(Start{first});
    const double rest = 1 - edges_[first];
    for (int octave = -5; octave <= 0; ++octave) {
      Decay& decay = start.decays.emplace_back(Decay{std::ldexp(rest, octave)});
      const double mean = decay.time * (1 - elementary::exp(-rest / decay.time)) / rest;
      // The shape is first the exponential at the end of each block.
      decay.shape.assign(edges_.begin() + static_cast<std::ptrdiff_t>(first) + 1, edges_.end());
      for (double& edge : decay.shape) edge = (edges_[first] - edge) / decay.time;
      elementary::exp_each(decay.shape);
      double before = 1;
      for (std::size_t k = first; k < blocks; ++k) {
        const double after = decay.shape[k - first];
        const double width = edges_[k + 1] - edges_[k];
        const double height = (width > 1e-9 ? decay.time * (before - after) / width : after) - mean;
        decay.shape[k - first] = height;
        decay.square += height * height * width;
        before = after;
      }
    }
  }
}

TransientFinder::Fit TransientFinder::best_fit(const Start& start,
                                               std::span<const double> amounts) const {
  Fit best;
  for (const Decay& decay : start.decays) {
    if (!(decay.square > 1e-12)) continue;
    const double overlap =
        std::inner_product(decay.shape.begin(), decay.shape.end(), &amounts[start.block], 0.0);
    const double size = std::abs(overlap) / std::sqrt(decay.square);
    if (size > best.size) best = {&decay, overlap / decay.square, size};
  }
  return best;
}

// A flow that swings back has a small error in the long run, but not over a short stretch.
double TransientFinder::noise_of(std::span<const double> amounts,
                                 std::span<const std::size_t> groups, std::size_t skipped) const {
  std::vector<double> sums = group_sums(amounts, groups);
  const double length = 1 - edges_[groups.front()];
  const double level = std::accumulate(sums.begin(), sums.end(), 0.0) / length;
  for (std::size_t g = 0; g < sums.size(); ++g) {
    sums[g] -= level * (edges_[groups[g + 1]] - edges_[groups[g]]);
  }
  const double scatter = std::sqrt(std::inner_product(sums.begin(), sums.end(), sums.begin(), 0.0));
  const double flights = flights_ * length / static_cast<double>(sums.size());
  return std::max({sum_error(sums, {flights}, skipped).error, scatter, 1e-12}) / std::sqrt(length);
}

// The late noise may be low by chance, so a doubtful case is also set against what the fit leaves.
bool TransientFinder::is_clear(const Start& start, const Fit& fit, std::span<const double> amounts,
                               double noise) const {
  if (!(fit.size > clear_transient * noise)) return false;
  if (fit.size > plain_transient * noise) return true;
  std::vector<double> rest(amounts.begin(), amounts.end());
  for (std::size_t k = start.block; k < rest.size(); ++k) {
    rest[k] -= fit.amplitude * fit.decay->shape[k - start.block] * (edges_[k + 1] - edges_[k]);
  }
  return fit.size > clear_transient * noise_of(rest, even_groups(edges_, start.block), 1);
}

TransientFinder::Finding TransientFinder::find(std::vector<double> amounts) const {
  double settled = edges_[starts_.front().block];
  double prudent = settled;
  if (normalise(amounts, starts_.front().block)) {
    const double noise = noise_of(amounts, late_groups_, 0);
    std::vector<Fit> fits;
    fits.reserve(starts_.size());
    for (const Start& start : starts_) fits.push_back(best_fit(start, amounts));
    const auto end_of = [&](std::size_t k) {
      const double begin = edges_[starts_[k].block];
      const double time = fits[k].decay->time;
      const double bias = std::abs(fits[k].amplitude) * time / std::sqrt(1 - begin) / noise;
      return begin + time * elementary::log(std::max(bias / harmless_bias, 2.0));
    };
    for (std::size_t k = starts_.size(); k-- > 0;) {
      if (!is_clear(starts_[k], fits[k], amounts, noise)) continue;
      settled = end_of(k);
      break;
    }
    // The slower a transient, the rarer it is.
    const auto is_likely = [&](const Fit& fit) {
      if (fit.decay == nullptr) return false;
      const double rarity = 1.5 * elementary::log(1 + fit.decay->time * flights_ / 4);
      return fit.size > std::sqrt(likely_transient * likely_transient + rarity) * noise;
    };
    for (std::size_t k = 0; k < starts_.size() && is_likely(fits[k]); ++k) {
      prudent = std::min(end_of(k), 0.5);
    }
  }
  return {origin_ + length_ * settled, origin_ + length_ * std::max(prudent, settled)};
}

bool TransientFinder::drifts(std::vector<double> amounts) const {
  const Start& start = starts_.front();
  return normalise(amounts, start.block) &&
         is_clear(start, best_fit(start, amounts), amounts, noise_of(amounts, late_groups_, 0));
}

}  // namespace rotorgas
