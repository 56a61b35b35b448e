// The time in which rotation comes to the temperature of the rest, in a closed elastic gas that
// starts with the two apart.
//
// The gap between a species' rotational temperature and the whole gas's is a noisy decay, so its
// values are strongly correlated, but each step from one to the next is independent of the others.
// The fit is therefore to the steps: gap' = gap exp(-s/tau), with the variance that equilibrium
// fixes. The clock s runs with the root of the translational temperature, as impacts do, which
// makes tau the relaxation time at the final temperature however far apart the two began.
//
// That is exact only in a thin gas, or for spheres. Long bodies in a dense one give energy back to
// their neighbours, so the decay has two stages, and the first depends on the start.

#include <algorithm>
#include <cmath>

#include "numerics/elementary.hpp"
#include "observe/observable.hpp"
#include "observe/predictions.hpp"
#include "observe/stored_series.hpp"
#include "observe/tables.hpp"

namespace rotorgas {
namespace {

// In standard deviations of the gap in equilibrium.
constexpr double clear_start = 6;  // the least first gap that is worth a fit
constexpr double noise_floor = 2;  // the fit ends at the first gap below this
// Against the time from fluctuations, cold rotors give one within 2 packing^2 of it. Hot ones give
// half of it once packing times their relative excess of temperature reaches 0.2.
constexpr double dense_doubt = 2;
constexpr double most_dense_excess = 0.03;

/// The opening of one species, in one run or in the mean of several.
struct Decay {
  TableColumns columns;
  std::size_t species = 0;
  double noise = 0;  ///< of the gap, as a share of the temperature; negative for a cold start
  std::vector<std::size_t> keys;

  double mean(const Sums& sums, std::size_t column, std::size_t key) const {
    return sums(columns(column, key)) / sums(columns(OpeningColumn::runs, key));
  }
  /// One of the species' temperatures, over the whole gas's.
  double share(const Sums& sums, std::size_t column, std::size_t key) const {
    return mean(sums, column + 2 * species, key) / mean(sums, OpeningColumn::temperature, key);
  }
  double gap(const Sums& sums, std::size_t key) const {
    return (share(sums, OpeningColumn::rotation, key) - 1) / noise;
  }

  /// The time and its error, by weighted least squares: Gauss-Newton steps in the rate's logarithm.
  std::pair<double, double> fit(const Sums& sums) const {
    std::vector<double> gaps{gap(sums, keys[0])};
    std::vector<double> lengths;
    double span = 0;
    for (std::size_t k = 1; k < keys.size(); ++k) {
      const double moving = share(sums, OpeningColumn::translation, keys[k - 1]) +
                            share(sums, OpeningColumn::translation, keys[k]);
      gaps.push_back(gap(sums, keys[k]));
      lengths.push_back(std::sqrt(moving / 2) *
                        (columns.keys[keys[k]] - columns.keys[keys[k - 1]]));
      span += lengths.back();
    }
    double rate = elementary::log(std::max(gaps[0] / std::max(gaps.back(), 1.0), 1.01)) / span;
    double information = 0;
    double misfit = 0;
    for (int iteration = 0; iteration < 24; ++iteration) {
      double pull = information = misfit = 0;
      for (std::size_t k = 0; k < lengths.size(); ++k) {
        const double kept = elementary::exp(-rate * lengths[k]);
        const double slope = -gaps[k] * kept * rate * lengths[k];
        const double variance = std::max(1 - kept * kept, 1e-12);
        const double residual = gaps[k + 1] - gaps[k] * kept;
        pull += slope * residual / variance;
        misfit += residual * residual / variance;
        information += slope * slope / variance;
      }
      if (information < 1) break;  // the steps do not pin the rate down
      rate *= elementary::exp(std::clamp(pull / information, -0.5, 0.5));
    }
    // Far from equilibrium the steps can be noisier, and the decay need not be one exponential.
    const auto steps = static_cast<double>(lengths.size());
    if (steps > 1) information /= std::max(1.0, misfit / (steps - 1));
    return {1 / rate, 1 / (rate * std::sqrt(std::max(information, 1.0)))};
  }
};

void fit_relaxation(Averages& averages) {
  const Physics& physics = averages.physics;
  const auto columns = averages.columns(opening_table, OpeningColumn::count(physics));
  if (!columns || columns->keys.size() < 2 || !keeps_temperature(physics)) return;
  const double runs = averages.sum((*columns)(OpeningColumn::runs));
  const Freedom freedom(physics);
  for (std::size_t s = 0; s < physics.species.size(); ++s) {
    if (freedom.rotational[s] == 0 || physics.species[s].axle) continue;
    Decay decay{
        *columns, s, std::sqrt((2 / freedom.rotational[s] - 2 / freedom.total) / runs), {0}};
    const auto gap = [&](std::size_t key) {
      return averages.value([&](const Sums& sums) { return decay.gap(sums, key); });
    };
    if (gap(0) < 0) decay.noise = -decay.noise;
    if (!(gap(0) >= clear_start)) continue;
    for (std::size_t key = 1; key < columns->keys.size() && gap(decay.keys.back()) > noise_floor &&
                              has_reached(averages.until, columns->keys[key]);
         ++key) {
      if (averages.sum((*columns)(OpeningColumn::runs, key)) >= runs / 2) decay.keys.push_back(key);
    }
    if (decay.keys.size() < 2) continue;

    Average& time = averages.put(
        species_path(physics.species[s], "rotational_relaxation_time"),
        {.formula = [decay](const Sums& sums) { return decay.fit(sums).first; },
         .course = Course::from_start,
         .own_error = averages.value([&](const Sums& sums) { return decay.fit(sums).second; })});
    const double mean = averages.value(time.formula);
    const double packing = physics.species[s].has_axis() ? physics.packing_fraction() : 0;
    // Bodies of each size have a rate of their own, and the fit weighs the early decay most.
    time.doubt = dense_doubt * packing * packing * mean + scale_variance(physics.species[s]) * mean;
    if (!averages.config.initial.regions.empty() && averages.config.initial.thermal()) {
      time.verdict = withheld(
          "the gas was still spreading from its regions as it relaxed; "
          "observe.transport gives it from fluctuations");
      continue;
    }
    // Over a step much longer than the decay, neither the clock's pace nor the gap is followed.
    if ((decay.keys.size() == 2 && gap(decay.keys[1]) < 2 * noise_floor) ||
        columns->keys[decay.keys[1]] > 1.5 * mean) {
      time.verdict = withheld(
          "the relaxation was over before the gas was looked at again; "
          "observe.transport gives it from fluctuations");
    } else if (packing * gap(0) * decay.noise > most_dense_excess) {
      time.verdict = withheld(
          "in a dense gas, a hot spin relaxes faster than one near equilibrium; a cold spin or "
          "observe.transport would give it");
    } else if (time.own_error > 0.3 * mean) {
      time.verdict = withheld(
          "too little of the relaxation was seen; more bodies or more replicas would give it");
    }
  }
}

void predict_relaxation(const Predictions& theory) {
  for (std::size_t s = 0; s < theory.physics.species.size() && theory.in_equilibrium(); ++s) {
    theory.set(s, "rotational_relaxation_time", theory.fluid.relaxation_time(theory.temperature));
  }
}

}  // namespace

ObservableKind observe_relaxation() {
  return {.fits = fit_relaxation,
          .quantities = {{.pattern = "species/{species}/rotational_relaxation_time",
                          .headline = true,
                          .heading = "relaxation",
                          .from_start = true,
                          .noise = 2.5}},
          .theory = predict_relaxation};
}

}  // namespace rotorgas
