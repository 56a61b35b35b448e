// The time t0 of Haff's law T = T0/(1 + t/t0)^2, for a gas that cools freely. A viscoelastic gas
// follows no such law, and never comes to a state that only scales.

#include <algorithm>
#include <cmath>

#include "observe/observable.hpp"
#include "observe/predictions.hpp"
#include "observe/span.hpp"
#include "observe/stored_series.hpp"
#include "observe/tables.hpp"
#include "observe/warnings.hpp"
#include "theory/impact_rate.hpp"

namespace rotorgas {
namespace {

// The fit ends when the temperature has fallen this far; later, most gases have formed clusters.
constexpr double fitted_fall = 100;
// A smaller departure from the law, as a share of the temperature, is not worth a warning.
constexpr double least_misfit = 0.02;

constexpr WarningKind not_haff_warning{
    "not_haff", "the cooling departs from Haff's law, and the error covers that"};

/// Under Haff's law sqrt(T0/T) grows at the constant rate 1/t0, in steps that are nearly
/// independent.
struct HaffFit {
  TableColumns columns;
  std::vector<std::size_t> keys{0};

  double root(const Sums& sums, std::size_t key) const {
    const auto temperature = [&](std::size_t k) {
      return sums(columns(OpeningColumn::temperature, k)) / sums(columns(OpeningColumn::runs, k));
    };
    return std::sqrt(temperature(0) / temperature(key));
  }
  double time(const Sums& sums) const {
    return columns.keys[keys.back()] / (root(sums, keys.back()) - 1);
  }
  /// How far the root is from the law, which it meets at both ends.
  double departure(const Sums& sums, std::size_t key) const {
    return root(sums, key) - 1 - columns.keys[key] / time(sums);
  }
  /// The same for the temperature, as a share of it.
  double misfit(const Sums& sums, std::size_t key) const {
    const double fitted = 1 - departure(sums, key) / root(sums, key);
    return std::abs(fitted * fitted - 1);
  }
  /// The error of the last root. Noise shows in the differences of steps, which a smooth bend
  /// hardly touches; those of every second step, since neighbours share some of it.
  double noise(const Sums& sums) const {
    const std::size_t apart = keys.size() > 12 ? 2 : 1;
    double squares = 0;
    for (std::size_t k = 2 * apart; k < keys.size(); ++k) {
      const double bend = departure(sums, keys[k]) - 2 * departure(sums, keys[k - apart]) +
                          departure(sums, keys[k - 2 * apart]);
      squares += bend * bend / 2;
    }
    return std::sqrt(1.5 * squares / static_cast<double>(apart));
  }
};

void fit_cooling(Averages& averages) {
  const auto columns = averages.columns(opening_table, OpeningColumn::count(averages.physics));
  if (!columns || columns->keys.empty() || averages.fate != Fate::cools) return;
  if (is_viscoelastic(averages.physics)) return;
  HaffFit fit{*columns};
  const auto at = [&](auto measure, std::size_t key) {
    return averages.value([&](const Sums& sums) { return (fit.*measure)(sums, key); });
  };
  for (std::size_t key = 1; key < columns->keys.size(); ++key) {
    if (averages.sum((*columns)(OpeningColumn::runs, key)) < averages.copies / 2) continue;
    const double root = at(&HaffFit::root, key);
    if (!std::isfinite(root) || !has_reached(averages.until, columns->keys[key])) break;
    fit.keys.push_back(key);
    if (root * root > fitted_fall) break;
  }
  const Formula formula = [fit](const Sums& sums) { return fit.time(sums); };
  const double mean = averages.value(formula);
  if (!(mean > 0 && std::isfinite(mean))) return;
  Average& time = averages.put("cooling_time", {.formula = formula, .course = Course::from_start});
  const double end = columns->keys[fit.keys.back()];
  if (fit.keys.size() < 6) {
    time.verdict =
        withheld("too little of the cooling was seen; a longer run would give it", 4 * end);
    return;
  }
  const double noise = averages.value([&](const Sums& sums) { return fit.noise(sums); });
  time.own_error = mean * noise * (mean / end);

  const std::size_t worst =
      std::ranges::max(fit.keys, {}, [&](std::size_t key) { return at(&HaffFit::misfit, key); });
  const double misfit = at(&HaffFit::misfit, worst);
  double widest = 0;
  for (const std::size_t key : fit.keys) {
    widest = std::max(widest, std::abs(at(&HaffFit::departure, key)));
  }
  // Noise ties the root to the law as a Brownian bridge, which seldom goes so far.
  if (misfit > least_misfit && widest > (1.5 + 8 / static_cast<double>(fit.keys.size())) * noise) {
    // A t0 that is off by some share moves the temperature by up to twice that.
    time.least_error = mean * misfit / 2;
    time.verdict.warnings = {not_haff_warning()};
  }
  averages.put("cooling_misfit",
               {.formula = [fit, worst](const Sums& sums) { return fit.misfit(sums, worst); },
                .course = Course::from_start,
                .own_error = widest > 0 ? misfit * noise / (2 * widest) : 0});
}

// Even the ratios follow the restitution, and so depend on how long the run is.
void object_to_viscoelastic_ratios(Averages& averages) {
  if (averages.is_named || averages.fate != Fate::cools || !is_viscoelastic(averages.physics))
    return;
  for (auto& entry : averages.results) {
    if (entry.second.verdict.needed_time)
      entry.second.verdict = {.last = entry.second.verdict.last};
    withhold(averages, entry.second,
             withheld("it never settles, since the restitution rises as the gas cools; "
                      "run.equilibration names a span to average it over"));
  }
}

std::string haff_obstacle(const Physics& physics) {
  return is_viscoelastic(physics) ? "a restitution that is the same at every speed" : "";
}

std::string cooling_note(const Config& config, const Estimates& /*estimates*/) {
  const Physics& physics = config.physics;
  if (fate_of(physics) != Fate::cools || !is_viscoelastic(physics)) return {};
  return std::string(
             "A viscoelastic gas has no cooling time, since Haff's law does not hold for it") +
         (loses_less_when_cold(physics) ? ": its temperature tends to t^(-5/3)." : ".");
}

void predict_cooling(const Predictions& theory) {
  const InitialConfig& initial = theory.config.initial;
  if (!initial.regions.empty()) return;  // it starts denser than its box says
  for (std::size_t s = 0; s < theory.physics.species.size(); ++s) {
    if (theory.physics.species[s].count == 0) continue;
    if (initial.thermal() && initial.temperature.at(s) > 0) {
      theory.set("cooling_time", theory.fluid.cooling_time(initial.temperature[s]));
    }
  }
}

}  // namespace

ObservableKind observe_cooling() {
  return {.fits = fit_cooling,
          .object = object_to_viscoelastic_ratios,
          .quantities = {{.pattern = "cooling_time",
                          .rank = 900,
                          .headline = true,
                          .obstacle = haff_obstacle,
                          .from_start = true},
                         {.pattern = "cooling_misfit",
                          .rank = 901,
                          .headline = true,
                          .obstacle = haff_obstacle,
                          .from_start = true}},
          .theory = predict_cooling,
          .note = cooling_note};
}

}  // namespace rotorgas
