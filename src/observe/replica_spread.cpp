// The spread of a few replicas is too rough an error: that of two is under a tenth of the true one
// in one case of twelve. But each replica also shows its own noise, from block to block. That is
// taken from the differences between the replicas, in which any common drift cancels, and pooled
// with their spread. Only where the replicas differ by more than that noise allows, as when each
// keeps an energy of its own, does the spread stand alone.
//
// Many replicas come in batches, of which only the sums are known. A batch of n differs from n
// times the mean by n times the variance of one, so the squares of those differences add up alike.

#include "observe/replica_spread.hpp"

#include <algorithm>
#include <cmath>

#include "observe/statistics/transient.hpp"

namespace rotorgas {
namespace {

/// From so many replicas on, their spread is known well enough.
constexpr double many_replicas = 32;
/// What the error from the blocks is worth at most, in degrees of freedom: it rests on a model.
constexpr double most_own_freedom = 30;

/// The ratio of variances that chance passes about once in 300 times, by Wilson and Hilferty.
double rare_ratio(double freedom, double own_freedom) {
  const double spread = 2 / (9 * freedom);
  const double root = 1 - spread + 2.7 * std::sqrt(spread + 2 / (9 * own_freedom));
  return root * root * root;
}

}  // namespace

ReplicaSpread::ReplicaSpread(const Averages& averages, std::vector<const Formula*> formulas,
                             double batches)
    : averages_(averages),
      formulas_(std::move(formulas)),
      batches_(batches),
      pools_(batches < many_replicas && averages.groups().size() > fewest_analysed_blocks),
      moments_(formulas_.size()) {}

void ReplicaSpread::Moments::add(const std::vector<double>& values, double count) {
  sums.resize(values.size());
  weighted.resize(values.size());
  squares.resize(values.size());
  if (scale == 0) {
    for (const double value : values) scale = std::max(scale, std::abs(value));
  }
  for (std::size_t k = 0; k < values.size() && scale != 0; ++k) {
    sums[k] += values[k] / scale;
    weighted[k] += count * (values[k] / scale);
    squares[k] += (values[k] / scale) * (values[k] / scale);
  }
}

void ReplicaSpread::add(const Blocks& batch, double count) {
  const std::size_t width = averages_.width();
  const std::size_t blocks = batch.size();
  std::vector<double> rows = averages_.rows_of(batch);
  double* whole = &rows[blocks * width];
  for (std::size_t k = averages_.first_block() * width; k < blocks * width; ++k) {
    whole[k % width] += rows[k];
  }
  for (std::size_t f = 0; f < formulas_.size(); ++f) {
    std::vector<double> values = averages_.effects(*formulas_[f], whole, 1);
    if (pools_) {
      const std::vector<double> waves = cosine_waves(
          group_sums(averages_.effects(*formulas_[f], rows.data(), blocks), averages_.groups()));
      values.insert(values.end(), waves.begin(), waves.end());
    }
    moments_[f].add(values, count);
  }
}

double ReplicaSpread::error(std::size_t formula, std::optional<double> own, double memory) const {
  const Moments& moments = moments_[formula];
  if (!(moments.scale > 0)) return own.value_or(moments.scale);
  const double count = averages_.copies;
  const double freedom = batches_ - 1;
  std::vector<double> variances;  // of the sums over replicas
  for (std::size_t k = 0; k < moments.sums.size(); ++k) {
    const double sum = moments.sums[k];
    const double squares =
        moments.squares[k] - sum * (2 * moments.weighted[k] / count - sum / batches_);
    variances.push_back(std::max(squares, 0.0) * batches_ / freedom);
  }
  const double spread = variances[0];
  const double alone = moments.scale * std::sqrt(spread) * student_factor(freedom);
  if (batches_ >= many_replicas || (!own && !pools_)) return alone;

  double own_freedom = most_own_freedom;
  if (own) {
    *own /= moments.scale;
  } else {
    const auto waves = std::span(variances).subspan(1);
    const auto size = static_cast<double>(waves.size());
    own = error_from_waves(waves, freedom, averages_.pacing(memory)).likely_error;
    own_freedom = std::min(own_freedom, freedom * size / 2);
  }
  const double variance = *own * *own;
  if (spread > variance * rare_ratio(freedom, own_freedom)) return alone;
  return moments.scale *
         std::sqrt((freedom * spread + own_freedom * variance) / (freedom + own_freedom));
}

}  // namespace rotorgas
