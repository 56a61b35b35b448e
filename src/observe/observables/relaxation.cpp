// The time in which rotation comes to the temperature of the rest, in a closed elastic gas that
// starts with the two apart.
//
// The gap between a species' rotational temperature and the whole gas's is a noisy decay, so its
// samples are strongly correlated, but each step from one to the next is independent of the others.
// The fit is therefore to the steps: gap' = gap exp(-s/tau), with the variance that equilibrium
// fixes. The clock s runs with the root of the translational temperature, as impacts do, which
// makes tau the relaxation time at the final temperature however far apart the two began.

#include <algorithm>
#include <cmath>

#include "model/elementary.hpp"
#include "observe/observable.hpp"
#include "observe/predictions.hpp"
#include "observe/transport/estimates.hpp"
#include "observe/warnings.hpp"

namespace rotorgas {
namespace {

/// Gaps are in units of their standard deviation in equilibrium.
struct DecayStep {
  double before;
  double after;
  double length;
};

constexpr double clear_start = 6;  // the least first gap that is worth a fit
constexpr double noise_floor = 2;  // the fit ends at the first gap below this

constexpr WarningKind sparse_samples_warning{
    "sparse_samples", "the samples are too far apart to follow the relaxation", true};
constexpr WarningKind short_decay_warning{"short_decay", "too little of the relaxation was sampled",
                                          true};

/// Weighted least squares, by Gauss-Newton steps in the logarithm of the rate.
Estimate fit_decay(const std::vector<DecayStep>& steps) {
  double span = 0;
  for (const DecayStep& step : steps) span += step.length;
  const double first = steps.front().before;
  double rate = elementary::log(std::max(first / std::max(steps.back().after, 1.0), 1.01)) / span;
  double information = 0;
  double misfit = 0;
  for (int iteration = 0; iteration < 40; ++iteration) {
    double pull = 0;
    information = 0;
    misfit = 0;
    for (const DecayStep& step : steps) {
      const double kept = elementary::exp(-rate * step.length);
      const double slope = -step.before * kept * rate * step.length;
      const double variance = std::max(1 - kept * kept, 1e-12);
      const double residual = step.after - step.before * kept;
      pull += slope * residual / variance;
      misfit += residual * residual / variance;
      information += slope * slope / variance;
    }
    if (information < 1) break;  // the samples do not pin the rate down
    rate *= elementary::exp(std::clamp(pull / information, -0.5, 0.5));
  }
  // Far from equilibrium the steps can be noisier, and the decay need not be one exponential.
  if (steps.size() > 1)
    information /= std::max(1.0, misfit / static_cast<double>(steps.size() - 1));
  Estimate time{1 / rate, 1 / (rate * std::sqrt(std::max(information, 1.0)))};
  // Over a step much longer than the decay, neither the clock's pace nor the gap is followed.
  if ((steps.size() == 1 && steps[0].after < 2 * noise_floor) ||
      steps[0].length > 1.5 * time.mean) {
    time.warnings = {sparse_samples_warning()};
  } else if (time.error > 0.3 * time.mean) {
    time.warnings = {short_decay_warning()};
  }
  return time;
}

void estimate_relaxation(const StoredSeries& series, Estimates& estimates) {
  for (const auto& [s, time] : decay_times(series)) {
    estimates[species_path(series.physics().species[s], "rotational_relaxation_time")] = time;
  }
}

void predict_relaxation(const Predictions& theory) {
  for (std::size_t s = 0; s < theory.physics.species.size() && theory.in_equilibrium(); ++s) {
    theory.set(s, "rotational_relaxation_time", theory.fluid.relaxation_time(theory.temperature));
  }
}

}  // namespace

std::map<std::size_t, Estimate> decay_times(const StoredSeries& series) {
  const Physics& physics = series.physics();
  const auto& times = series.times();
  if (physics.hottest_bath() || is_dissipative(physics) || times.size() < 2) return {};
  if (physics.driven() || physics.box.has_gravity()) return {};
  const double temperature = series.column("temperature")[0];
  if (temperature == 0) return {};
  const Freedom freedom(physics);
  std::map<std::size_t, Estimate> found;
  for (std::size_t s = 0; s < physics.species.size(); ++s) {
    const Species& species = physics.species[s];
    const double terms = freedom.rotational[s];
    if (terms == 0) continue;
    const auto spinning = series.column(species, "rotational_temperature");
    const auto moving = series.column(species, "translational_temperature");
    const double noise = temperature * std::sqrt(2 / terms - 2 / freedom.total);
    const double unit = spinning[0] > temperature ? noise : -noise;
    const auto gap = [&](std::size_t k) { return (spinning[k] - temperature) / unit; };
    if (gap(0) < clear_start) continue;

    std::vector<DecayStep> steps;
    for (std::size_t k = 0; k + 1 < times.size() && gap(k) > noise_floor; ++k) {
      const double pace = std::sqrt(0.5 * (moving[k] + moving[k + 1]) / temperature);
      steps.push_back({gap(k), gap(k + 1), pace * (times[k + 1] - times[k])});
    }
    if (steps[0].length > 0) found[s] = fit_decay(steps);
  }
  return found;
}

ObservableKind observe_relaxation() {
  return {.estimators = {estimate_relaxation},
          .quantities = {{.pattern = "species/{species}/rotational_relaxation_time",
                          .headline = true,
                          .heading = "relaxation",
                          .from_start = true}},
          .theory = predict_relaxation};
}

}  // namespace rotorgas
