// Histograms of different samples are correlated, so their pooled count overstates the evidence.
// The share of bodies below each quartile is a series like any other: its blocked error, beside the
// binomial one, tells how many energies count as one. The test uses that number.

#include <algorithm>
#include <array>
#include <cmath>
#include <numeric>

#include "analysis/summary.hpp"
#include "arrays/stored_name.hpp"
#include "model/freedom.hpp"
#include "observe/statistics/sum_error.hpp"
#include "observe/stored_series.hpp"

namespace rotorgas {
namespace {

struct PooledHistogram {
  std::vector<double> edges;
  std::vector<double> shares;  ///< of all energies, in each bin
  double independent_samples = 0;
  double mean_energy = 0;     ///< from the middles of the bins
  double relative_error = 0;  ///< of the fitted temperature
};

/// The events of each body in the span.
double flights_of(const StoredSeries& series) {
  double flights = 0;
  const int in_impact = series.physics().has_fixed_bodies() ? 1 : 2;  // at least
  for (const auto& [name, bodies] :
       {std::pair{"impacts", in_impact}, {"wall_impacts", 1}, {"kicks", 1}}) {
    if (!series.contains(std::string("series/") + name)) continue;
    const std::vector<double> events = series.column(name);
    flights += bodies * (events.back() - events[series.first()]);
  }
  return flights / static_cast<double>(series.physics().moving_count());
}

/// A Beta law that ends this abruptly would be fitted to the greatest energy alone.
bool is_fitted_by_mean(const EnergyLaw& law) {
  return law.all_terms != 0 && law.all_terms <= law.terms + 4;
}

/// By what share of itself a body in each bin moves the fitted temperature, times their count.
std::vector<double> influences(const std::vector<double>& edges, const EnergyLaw& law) {
  constexpr double step = 0.01;
  const auto chance = [&](std::size_t bin, double factor) {
    return law.cdf(edges[bin + 1] / factor) - law.cdf(edges[bin] / factor);
  };
  std::vector<double> scores;
  double information = 0;
  for (std::size_t bin = 0; bin + 1 < edges.size(); ++bin) {
    if (is_fitted_by_mean(law)) {
      scores.push_back((edges[bin] + edges[bin + 1]) / (law.terms * law.temperature));
      continue;
    }
    const double here = chance(bin, 1);
    const double slope = (chance(bin, 1 + step) - chance(bin, 1 - step)) / (2 * step);
    scores.push_back(here > 1e-9 ? slope / here : 0);
    information += here * scores.back() * scores.back();
  }
  for (double& score : scores) score /= information > 0 ? information : 1;
  return scores;
}

PooledHistogram pool_histograms(const StoredSeries& series, const std::string& folder,
                                const EnergyLaw& law, double bodies) {
  PooledHistogram pooled{numbers_of(series.stored().read(folder + "edges"))};
  const std::size_t samples = series.times().size();
  const std::size_t bins = pooled.edges.size() - 1;
  const auto shape = series.stored().shape(folder + "counts");
  if (shape.size() != 2 || shape[0] < samples || shape[1] != bins) {
    throw InputError("the stored histogram " + folder + " has the wrong size");
  }
  std::array<std::size_t, 3> quartiles{};
  for (std::size_t q = 0; q < quartiles.size(); ++q) {
    const double share = 0.25 * static_cast<double>(q + 1);
    while (quartiles[q] < bins && law.cdf(pooled.edges[quartiles[q]]) < share) ++quartiles[q];
  }

  pooled.shares.resize(bins);
  std::array<std::vector<double>, 3> below;
  const std::vector<double> influence = influences(pooled.edges, law);
  std::vector<double> shifts;
  constexpr std::size_t rows_at_once = 1024;
  for (std::size_t first = series.first(); first < samples; first += rows_at_once) {
    const std::size_t rows = std::min(rows_at_once, samples - first);
    const auto counts = numbers_of(series.stored().read_rows(folder + "counts", first, rows));
    for (const double* row = counts.data(); row < counts.data() + rows * bins; row += bins) {
      shifts.push_back(std::inner_product(row, row + bins, influence.begin(), 0.0) / bodies);
      for (std::size_t bin = 0; bin < bins; ++bin) pooled.shares[bin] += row[bin];
      for (std::size_t q = 0; q < quartiles.size(); ++q) {
        below[q].push_back(std::accumulate(row, row + quartiles[q], 0.0) / bodies);
      }
    }
  }
  const double energies = bodies * static_cast<double>(below[0].size());
  for (std::size_t bin = 0; bin < bins; ++bin) {
    pooled.shares[bin] /= energies;
    pooled.mean_energy += pooled.shares[bin] * (pooled.edges[bin] + pooled.edges[bin + 1]) / 2;
  }

  const double flights = flights_of(series);
  pooled.relative_error = mean_error(shifts, flights);
  pooled.independent_samples = energies;
  for (const std::vector<double>& shares : below) {
    const double mean =
        std::accumulate(shares.begin(), shares.end(), 0.0) / static_cast<double>(shares.size());
    const double error = mean_error(shares, flights);
    if (shares.size() < 2 || error == 0) continue;
    const double worth = mean * (1 - mean) / (error * error);
    pooled.independent_samples = std::clamp(worth, 1.0, pooled.independent_samples);
  }
  return pooled;
}

/// The temperature of greatest likelihood, by golden section around the one that the mean gives.
double likeliest_temperature(const PooledHistogram& pooled, EnergyLaw law) {
  const auto likelihood = [&](double temperature) {
    law.temperature = temperature;
    double sum = 0;
    for (std::size_t bin = 0; bin < pooled.shares.size(); ++bin) {
      if (pooled.shares[bin] == 0) continue;
      const double chance = law.cdf(pooled.edges[bin + 1]) - law.cdf(pooled.edges[bin]);
      sum += pooled.shares[bin] * std::log(std::max(chance, 1e-300));
    }
    return sum;
  };
  const double guess = 2 * pooled.mean_energy / law.terms;
  if (is_fitted_by_mean(law)) return guess;
  double low = guess / 2;
  double high = guess * 2;
  for (int step = 0; step < 36; ++step) {
    const double cut = 0.382 * (high - low);
    if (likelihood(low + cut) < likelihood(high - cut)) {
      low += cut;
    } else {
      high -= cut;
    }
  }
  return (low + high) / 2;
}

/// Whether all of the energy is thermal. The histograms include a spin that no law can change,
/// and may include a drift; the equilibrium laws do not.
bool is_all_thermal(const StoredSeries& series) {
  double energy = series.column("energy").back();
  if (series.physics().box.has_gravity()) energy -= series.column("potential_energy").back();
  const double thermal = series.column("temperature").back() * Freedom(series.physics()).total / 2;
  return energy - thermal <= 1e-9 * energy;
}

}  // namespace

std::vector<DistributionFit> fit_distributions(const Config& config, const ArraySource& stored,
                                               const Estimates& estimates, const TimeSpan& span) {
  const Physics& physics = config.physics;
  const StoredSeries series(config, stored, span);
  const Freedom freedom(physics);
  const auto temperature = equilibrium_temperature(config, estimates);
  std::vector<DistributionFit> fits;
  if (!temperature || !is_all_thermal(series)) return fits;
  for (std::size_t s = 0; s < physics.species.size(); ++s) {
    // Among fixed bodies the temperature may be known long before the energies have been shared.
    const auto shape = estimates.find(species_path(physics.species[s], "kurtosis"));
    if (physics.has_fixed_bodies() && shape != estimates.end() && shape->second.withheld())
      continue;
    for (std::size_t m = 0; m < (physics.spin_freedom(s) > 0 ? energy_mode_names.size() : 1); ++m) {
      const auto mode = static_cast<EnergyMode>(m);
      const auto law = energy_law(physics, freedom, s, mode, *temperature);
      const std::string folder = "distributions/" + stored_name(physics.species[s].name) + "/" +
                                 std::string(energy_mode_names[m]) + "_energy/";
      if (!law || !stored.contains(folder + "edges")) continue;
      const PooledHistogram pooled =
          pool_histograms(series, folder, *law, static_cast<double>(physics.species[s].count));

      DistributionFit fit{s, mode, *law};
      double below = 0;
      for (std::size_t bin = 0; bin + 1 < pooled.shares.size(); ++bin) {
        below += pooled.shares[bin];
        fit.distance = std::max(fit.distance, std::abs(below - law->cdf(pooled.edges[bin + 1])));
      }
      fit.independent_samples = pooled.independent_samples;
      fit.p_value = kolmogorov_p_value(fit.distance, fit.independent_samples);
      const double best = likeliest_temperature(pooled, *law) * (*temperature / law->temperature);
      fit.temperature = {best, pooled.relative_error * *temperature};
      for (const auto& [name, skipped] :
           {std::pair{"translational_temperature", EnergyMode::rotational},
            {"rotational_temperature", EnergyMode::translational}}) {
        if (mode == skipped || fit.temperature.withheld()) continue;
        const Estimate& part = estimates.at(species_path(physics.species[s], name));
        // The estimates know of memories that are too long for these samples to show.
        if (mode != EnergyMode::total) {
          fit.temperature.error = std::fmax(fit.temperature.error, part.error);
        }
        if (part.withheld()) {
          fit.temperature = {
              .mean = NAN, .error = NAN, .reason = part.reason, .needed_time = part.needed_time};
        }
      }
      fit.temperature.theory = temperature;
      fit.temperature.theory_source = physics.hottest_bath() ? "heat bath" : "equipartition";
      fits.push_back(fit);
    }
  }
  return fits;
}

}  // namespace rotorgas
