// The variance of a long sum is the power of its series at zero frequency. A few dozen blocks show
// only the higher frequencies, so a model has to carry them down to zero. Here a fixed family does
// that: white noise, noise with an exponential memory, mixtures of the two, and flows into a store,
// which swing back. Each model is weighted by how likely it makes the series' cosine waves, and the
// variance is the weighted mean of theirs. So doubt about the memory widens the error by itself.
//
// A gas forgets in a few events for each body, and seldom needs many more. So the weights start
// from the length of a block in such events: long blocks are presumed to be independent.

#include "observe/statistics/sum_error.hpp"

#include <algorithm>
#include <array>
#include <cmath>
#include <mutex>
#include <numeric>

#include "numerics/elementary.hpp"

namespace rotorgas {
namespace {

struct NoiseModel {
  double memory = 0;  ///< in blocks; 0 for white noise
  double weight = 1;  ///< before the data, among the models of its memory
  bool is_slow = false;
  std::vector<double> inverse_powers;
  double log_powers = 0;    ///< their sum
  double sum_variance = 1;  ///< for each block
};

/// What depends on the count of blocks alone.
struct WaveBasis {
  std::vector<double> waves;  ///< by rows
  std::vector<NoiseModel> models;
};

/// The power of the block means of a noise with an exponential memory; 1 at zero frequency.
double remembered_power(double memory, double cosine) {
  const double kept = elementary::exp(-1 / memory);
  const double lost = 1 - kept;
  return 1 - memory * lost +
         memory * lost * lost * (cosine - kept) / (1 - 2 * kept * cosine + kept * kept);
}

WaveBasis make_basis(std::size_t size) {
  const auto n = static_cast<double>(size);
  WaveBasis basis;
  std::vector<double> cosines;
  for (std::size_t wave = 1; wave < size; ++wave) {
    const double half_turns = static_cast<double>(wave) / n;
    cosines.push_back(elementary::sin_cos_pi(half_turns).cosine);
    for (std::size_t k = 0; k < size; ++k) {
      basis.waves.push_back(
          std::sqrt(2 / n) *
          elementary::sin_cos_pi(half_turns * (static_cast<double>(k) + 0.5)).cosine);
    }
  }
  // The power is 1 + change * (1 - remembered_power()).
  const auto add = [&](double memory, double change, double weight) {
    NoiseModel& model = basis.models.emplace_back(NoiseModel{memory, weight});
    model.is_slow = change < -0.9 && 6 * memory > n;
    for (const double cosine : cosines) {
      const double power = 1 + (memory > 0 ? change * (1 - remembered_power(memory, cosine)) : 0);
      model.inverse_powers.push_back(1 / power);
      model.log_powers += elementary::log(power);
    }
    if (memory > 0) model.sum_variance += change * memory * (1 - elementary::exp(-n / memory)) / n;
  };
  add(0, 0, 1);
  for (int octave = -2; std::ldexp(1.0, octave) < n; ++octave) {
    const double memory = std::ldexp(1.0, octave);
    add(memory, -1, 0.4);
    if (memory >= 4) add(memory, -0.99, 0.1);
    if (memory >= 1) add(memory, -0.93, 0.15);
    if (memory >= 1) add(memory, -0.7, 0.15);
    if (octave != -2 && octave != 0 && octave != 2) continue;
    for (const double swing : {4.0, 30.0}) add(memory, swing / std::min(1.0, 2 * memory), 0.05);
  }
  return basis;
}

const WaveBasis& basis_of(std::size_t size) {
  static std::array<WaveBasis, most_analysed_blocks + 1> bases;
  static std::array<std::once_flag, most_analysed_blocks + 1> made;
  std::call_once(made.at(size), [&] { bases[size] = make_basis(size); });
  return bases[size];
}

/// Beside white noise, of each of the two octaves around a memory that the gas is known to have.
constexpr double known_memory_prior = 1.5;

/// How common, for each octave, is a memory of so many events for each body.
double memory_prior(double flights) {
  const double slowness = 1 + flights / 4;
  return 1 / std::sqrt(slowness * std::sqrt(slowness));
}

}  // namespace

std::vector<double> cosine_waves(std::span<const double> blocks) {
  if (blocks.size() < 2) return {};
  const WaveBasis& basis = basis_of(blocks.size());
  std::vector<double> amplitudes(blocks.size() - 1);
  for (std::size_t wave = 0; wave < amplitudes.size(); ++wave) {
    amplitudes[wave] =
        std::inner_product(blocks.begin(), blocks.end(), &basis.waves[wave * blocks.size()], 0.0);
  }
  return amplitudes;
}

SumError error_from_waves(std::span<const double> squares, double copies, Pacing pacing,
                          std::size_t skipped) {
  if (squares.size() <= skipped || !(std::ranges::max(squares.subspan(skipped)) > 0)) return {};
  const std::vector<NoiseModel>& models = basis_of(squares.size() + 1).models;
  const auto waves = static_cast<double>(squares.size() - skipped);
  // No model is exact, so many copies must not make one certain.
  const double evidence = std::min(copies, 4.0);
  std::vector<double> scales;
  std::vector<double> fits;
  scales.reserve(models.size());
  fits.reserve(models.size());
  for (const NoiseModel& model : models) {
    const auto seen = squares.subspan(skipped);
    scales.push_back(
        std::inner_product(seen.begin(), seen.end(), &model.inverse_powers[skipped], 0.0) / waves);
    double log_powers = model.log_powers;
    for (std::size_t k = 0; k < skipped; ++k)
      log_powers += elementary::log(model.inverse_powers[k]);
    fits.push_back(-0.5 * evidence * (log_powers + waves * elementary::log(scales.back())));
  }
  double white = 1;  // and every memory that is too short to show
  for (int octave = 0; octave < 12 && std::ldexp(4.0, octave) < pacing.flights; ++octave) {
    white += memory_prior(std::ldexp(1.0, octave));
  }
  const double best = std::ranges::max(fits);
  std::vector<double> likelihoods = fits;
  for (double& fit : likelihoods) fit -= best;
  elementary::exp_each(likelihoods);
  double weights = 0;
  SumError found;
  for (std::size_t m = 0; m < models.size(); ++m) {
    if (fits[m] < best - 40) continue;
    const NoiseModel& model = models[m];
    double prior = model.memory == 0 ? white : memory_prior(model.memory * pacing.flights);
    const double known = std::min(pacing.memory, waves / 2);
    if (model.sum_variance < 1 && model.memory > known / 2 && model.memory < 2 * known) {
      prior = std::max(prior, known_memory_prior * white);
    }
    const double weight = likelihoods[m] * model.weight * prior;
    weights += weight;
    found.error += weight * scales[m] * model.sum_variance;
    found.likely_error += weight * std::sqrt(scales[m] * model.sum_variance);
    found.slow += model.is_slow ? weight : 0;
  }
  const auto size = static_cast<double>(squares.size() + 1);
  const double factor = std::sqrt(size) * student_factor(copies * waves);
  return {factor * std::sqrt(found.error / weights), found.slow / weights,
          factor * found.likely_error / weights};
}

SumError sum_error(std::span<const double> blocks, Pacing pacing, std::size_t skipped) {
  std::vector<double> squares = cosine_waves(blocks);
  double scale = 0;  // keeps the squares in range
  for (const double amplitude : squares) scale = std::max(scale, std::abs(amplitude));
  if (!(scale > 0) || !std::isfinite(scale)) return {scale};
  for (double& square : squares) square = (square / scale) * (square / scale);
  SumError found = error_from_waves(squares, 1, pacing, skipped);
  found.error *= scale;
  found.likely_error *= scale;
  return found;
}

double mean_error(std::span<const double> values, double flights) {
  const auto size = static_cast<double>(values.size());
  const double mean = std::accumulate(values.begin(), values.end(), 0.0) / size;
  if (values.size() < 2) return std::abs(mean);
  std::vector<double> blocks(std::min<std::size_t>(values.size(), 64));
  for (std::size_t k = 0; k < values.size(); ++k) {
    blocks[k * blocks.size() / values.size()] += (values[k] - mean) / size;
  }
  return sum_error(blocks, {flights / static_cast<double>(blocks.size())}).error;
}

// The series of Student's quantile at one standard error.
double student_factor(double freedom) { return 1 + (0.5 + 0.34 / freedom) / freedom; }

}  // namespace rotorgas
