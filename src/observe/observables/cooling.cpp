// What stays constant while an inelastic gas cools: the time t0 of Haff's law T = T0/(1 + t/t0)^2,
// and the ratio of the rotational temperature to the translational.

#include <algorithm>
#include <cmath>

#include "observe/observable.hpp"
#include "observe/predictions.hpp"
#include "observe/statistics/blocking.hpp"

namespace rotorgas {
namespace {

// The fit ends when the temperature has fallen this far; later, most gases have formed clusters.
constexpr double fitted_fall = 100;
// A smaller departure from the law, as a share of the temperature, is not worth a warning.
constexpr double least_misfit = 0.02;

constexpr WarningKind not_haff_warning{"not_haff", "the cooling departs from Haff's law", true};

/// How far a temperature strays from the fitted law, as a share of it, beside what noise would do.
/// Noise ties sqrt(T0/T) to the law at both ends, as a Brownian bridge, and shows in the
/// differences of neighbouring steps, which a smooth bend hardly touches.
Estimate haff_misfit(const std::vector<double>& growth, const std::vector<double>& intervals,
                     double rate) {
  double root = 1;
  double fitted = 1;
  double worst = 0;
  double widest = 0;
  double noise = 0;
  for (std::size_t k = 0; k < growth.size(); ++k) {
    root += growth[k];
    fitted += rate * intervals[k];
    worst = std::max(worst, std::abs(fitted * fitted / (root * root) - 1));
    widest = std::max(widest, std::abs(root - fitted));
    if (k == 0) continue;
    const double bend = growth[k] - growth[k - 1] - rate * (intervals[k] - intervals[k - 1]);
    noise += bend * bend / 2;
  }
  // A bridge passes twice the root of its whole variance about once in 1,500 times.
  const double limit = 2 + 8 / static_cast<double>(growth.size());
  Estimate misfit{worst, widest > 0 ? worst * std::sqrt(noise) / (2 * widest) : 0};
  if (worst > least_misfit && widest * widest > limit * limit * noise) {
    misfit.warnings = {not_haff_warning()};
  }
  return misfit;
}

/// Under Haff's law sqrt(T0/T) grows at the constant rate 1/t0, in steps that are nearly
/// independent.
void estimate_cooling_time(const StoredSeries& series, Estimates& estimates) {
  const auto temperature = series.column("temperature");
  const auto& times = series.times();
  std::vector<double> growth;
  std::vector<double> intervals;
  for (std::size_t k = 1; k < times.size() && temperature[k] > 0; ++k) {
    growth.push_back(std::sqrt(temperature[0] / temperature[k]) -
                     std::sqrt(temperature[0] / temperature[k - 1]));
    intervals.push_back(times[k] - times[k - 1]);
    if (temperature[k] * fitted_fall < temperature[0]) break;
  }
  const Estimate rate = blocked_ratio(growth, intervals);
  if (!(rate.mean > 0)) return;
  Estimate& time = estimates["cooling_time"];
  time = {1 / rate.mean, rate.error / rate.mean / rate.mean};
  if (rate.has_warning(too_short_warning.name)) time.warnings = {too_short_warning()};
  if (growth.size() < 3) return;

  Estimate misfit = haff_misfit(growth, intervals, rate.mean);
  if (!misfit.warnings.empty() ||
      (rate.has_warning(drift_warning.name) && misfit.mean > least_misfit)) {
    // A t0 that is off by some share moves the temperature by up to twice that.
    time.error = std::max(time.error, time.mean * misfit.mean / 2);
    time.warnings = {not_haff_warning()};
  }
  estimates["cooling_misfit"] = {misfit.mean, misfit.error};
}

void estimate_cooling(const StoredSeries& series, Estimates& estimates) {
  const Physics& physics = series.physics();
  if (!is_dissipative(physics)) return;
  const bool left_alone =
      !physics.hottest_bath() && !physics.driven() && !physics.box.has_gravity();
  if (left_alone && !is_sticky(physics)) estimate_cooling_time(series, estimates);
  for (std::size_t s = 0; s < physics.species.size(); ++s) {
    const Species& species = physics.species[s];
    if (species.count == 0 || physics.spin_freedom(s) == 0) continue;
    auto ratios = series.column(species, "rotational_temperature");
    const auto moving = series.column(species, "translational_temperature");
    for (std::size_t k = 0; k < ratios.size(); ++k) {
      ratios[k] = moving[k] > 0 ? ratios[k] / moving[k] : 0;
    }
    estimates[species_path(species, "temperature_ratio")] = series.at_samples(ratios);
  }
}

void predict_cooling(const Predictions& theory) {
  const InitialConfig& initial = theory.config.initial;
  for (std::size_t s = 0; s < theory.physics.species.size(); ++s) {
    if (theory.physics.species[s].count == 0) continue;
    theory.set(s, "temperature_ratio", theory.fluid.cooling_ratio());
    if (initial.thermal() && initial.temperature.at(s) > 0) {
      theory.set("cooling_time", theory.fluid.cooling_time(initial.temperature[s]));
    }
  }
}

}  // namespace

ObservableKind observe_cooling() {
  return {.estimators = {estimate_cooling},
          .quantities =
              {{.pattern = "cooling_time", .rank = 900, .headline = true, .from_start = true},
               {.pattern = "cooling_misfit", .rank = 901, .headline = true, .from_start = true},
               {.pattern = "species/{species}/temperature_ratio"}},
          .theory = predict_cooling};
}

}  // namespace rotorgas
