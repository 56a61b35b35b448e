// What stays constant while an inelastic gas cools: the time t0 of Haff's law T = T0/(1 + t/t0)^2,
// and the ratio of the rotational temperature to the translational.

#include <cmath>

#include "observe/blocking.hpp"
#include "observe/observable.hpp"

namespace rotorgas {
namespace {

// The fit ends when the temperature has fallen this far; later, most gases have formed clusters.
constexpr double fitted_fall = 100;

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
  Estimate rate = blocked_ratio(growth, intervals);
  if (!(rate.mean > 0)) return;
  if (rate.warning == drift_warning) rate.warning = "the cooling departs from Haff's law";
  estimates["cooling_time"] = {1 / rate.mean, rate.error / rate.mean / rate.mean, rate.warning};
}

void estimate_cooling(const StoredSeries& series, Estimates& estimates) {
  const Physics& physics = series.physics();
  if (!is_dissipative(physics)) return;
  if (!physics.hottest_bath() && !is_sticky(physics)) estimate_cooling_time(series, estimates);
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

}  // namespace

ObservableKind observe_cooling() { return {nullptr, estimate_cooling}; }

}  // namespace rotorgas
