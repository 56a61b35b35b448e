#include "observe/transport/estimates.hpp"

#include <algorithm>
#include <cmath>

#include "observe/plot_maker.hpp"
#include "observe/transport/fits.hpp"
#include "observe/transport/helfand.hpp"
#include "observe/warnings.hpp"

namespace rotorgas {
namespace {

constexpr std::size_t fewest_transport_bodies = 64;
// A fit begins no sooner than so many mean free times and, for the bulk viscosity, so many
// relaxation times of rotation, which may be too slow to show in the pressure's own curve.
constexpr double least_flights = 8;
constexpr double least_relaxations = 4.5;
constexpr double widest_starting_gap = 5;  // in standard deviations

constexpr WarningKind few_bodies_warning{
    "few_bodies", "under 64 bodies, so it may be several percent from a large gas's", true};
constexpr WarningKind early_start_warning{
    "drift", "rotation was still far from equilibrium at the end of run.equilibration", true};

/// The curves of a run, or the means of an ensemble's.
class TransportCurves {
 public:
  TransportCurves(const Config& config, const ArraySource& stored)
      : physics_(config.physics), stored_(stored) {
    if (config.initial.planar || !stored.contains(transport_lags_path)) return;
    lags_ = numbers_of(stored.read(transport_lags_path));
    if (lags_.empty()) return;
    duration_ = read(transport_steps_path, 1)[0] * lags_[0];
  }

  bool has(const std::string& path) const { return !lags_.empty() && stored_.contains(path); }

  /// One column of a table with a row for each lag.
  LagCurve curve(const std::string& path, std::size_t index = 0, std::size_t width = 1) const {
    const auto column = [&](const std::string& whole_path) {
      const std::vector<double> all = read(whole_path, lags_.size() * width);
      std::vector<double> values(lags_.size());
      for (std::size_t k = 0; k < values.size(); ++k) values[k] = all[k * width + index];
      return values;
    };
    return {lags_, column(path), column(error_path(path)), duration_};
  }

  LagCurve spin_correlation(std::size_t species) const {
    return curve(spin_correlation_path, species, physics_.species.size());
  }

  Plateau plateau(const Coefficient& coefficient, double mean_free_time) const {
    double least_lag = least_flights * mean_free_time;
    if (coefficient.follows_rotation && has(spin_correlation_path)) {
      const Freedom freedom(physics_);
      for (std::size_t s = 0; s < physics_.species.size(); ++s) {
        if (freedom.rotational[s] == 0) continue;
        least_lag = std::max(least_lag, least_relaxations * fall_time(spin_correlation(s)).mean);
      }
    }
    return find_plateau(curve(coefficient.slope_path()), curve(coefficient.moment_path()).values,
                        coefficient.components, least_lag);
  }

  /// `estimate`, with the warnings that concern the whole gas.
  Estimate checked(Estimate estimate) const {
    if (has(starting_gap_path) && read(starting_gap_path, 1)[0] > widest_starting_gap) {
      estimate.warnings.push_back(early_start_warning());
    }
    if (physics_.body_count() < fewest_transport_bodies) {
      estimate.warnings.push_back(few_bodies_warning());
    }
    return estimate;
  }

 private:
  std::vector<double> read(const std::string& path, std::size_t size) const {
    std::vector<double> values = numbers_of(stored_.read(path));
    if (values.size() != size) throw InputError("the stored array " + path + " has the wrong size");
    return values;
  }

  const Physics& physics_;
  const ArraySource& stored_;
  std::vector<double> lags_;
  double duration_ = 0;
};

/// Between encounters, over the whole run, so that the choice of samples cannot move a fit.
double flight_time_of(const Physics& physics, const ArraySource& stored) {
  const std::vector<double> times = numbers_of(stored.read("series/time"));
  double encounters = 0;
  const std::vector<double> counts = numbers_of(stored.read(encounters_path));
  const std::size_t last_row = counts.size() - std::min(counts.size(), physics.species.size());
  for (std::size_t k = last_row; k < counts.size(); ++k) encounters += counts[k];
  return static_cast<double>(physics.body_count()) * times.back() / encounters;
}

/// The product or the ratio of two independent estimates, whose value is `mean`.
Estimate combined(double mean, const Estimate& a, const Estimate& b) {
  const auto relative = [](const Estimate& part) {
    return part.mean != 0 ? part.error / part.mean : 1;
  };
  const double share = std::sqrt(relative(a) * relative(a) + relative(b) * relative(b));
  Estimate result{mean, std::abs(mean) * share, a.warnings};
  for (const Warning& warning : b.warnings) {
    if (!result.has_warning(warning.kind)) result.warnings.push_back(warning);
  }
  return result;
}

void add_collision_number(const Species& species, const Estimate& time, const Estimate& rate,
                          Estimates& estimates) {
  estimates[species_path(species, "collision_number")] =
      combined(time.mean * rate.mean, time, rate);
}

void add_ratios(const Physics& physics, Estimates& estimates) {
  if (!estimates.contains("thermal_conductivity")) return;
  const Estimate& viscosity = estimates.at("shear_viscosity");
  const Estimate& conductivity = estimates.at("thermal_conductivity");
  if (!(viscosity.mean > 0 && conductivity.mean > 0)) return;
  const Freedom freedom(physics);
  const auto bodies = static_cast<double>(physics.body_count());
  const double capacity = (freedom.total + freedom.conserved_axes) / (2 * bodies);
  const double ratio = freedom.mass / bodies * conductivity.mean / viscosity.mean;
  estimates["eucken_factor"] = combined(ratio / capacity, viscosity, conductivity);
  estimates["prandtl_number"] = combined((capacity + 1) / ratio, viscosity, conductivity);
}

/// The part of `curve` up to the lag `last`.
PlotCurve plotted(std::string label, LagCurve curve, double last, std::size_t colour) {
  const auto count =
      static_cast<std::size_t>(std::ranges::upper_bound(curve.lags, last) - curve.lags.begin());
  for (auto* numbers : {&curve.lags, &curve.values, &curve.errors}) numbers->resize(count);
  return {std::move(label), curve.lags, curve.values, curve.errors, colour};
}

}  // namespace

std::string transport_obstacle(const Physics& physics) {
  if (physics.box.flat())
    return "three dimensions: in a plane they grow with the box, without bound";
  if (std::ranges::count(physics.box.periodic, false) > 0) {
    return "a box that is periodic on every axis, since walls take up momentum";
  }
  if (physics.thermostat) return "a gas without a thermostat, whose kicks erase the currents";
  if (physics.box.sheared() || physics.box.has_gravity()) return "a gas without shear or gravity";
  if (is_dissipative(physics)) return "elastic impacts, without which there is no equilibrium";
  if (physics.body_count() < 2) return "more than one body";
  return {};
}

Estimate encounter_rate(const StoredSeries& series, std::size_t species) {
  const std::vector<Species>& all = series.physics().species;
  return scaled(series.rate(series.column_at(encounters_path, species, all.size())),
                1 / static_cast<double>(all[species].count));
}

void estimate_decay_numbers(const StoredSeries& series, Estimates& estimates) {
  for (const auto& [s, time] : decay_times(series)) {
    add_collision_number(series.physics().species[s], time, encounter_rate(series, s), estimates);
  }
}

void estimate_transport(const StoredSeries& series, Estimates& estimates) {
  const Physics& physics = series.physics();
  const TransportCurves curves(series.config(), series.stored());
  if (!curves.has(transport_lags_path)) return;
  const double mean_free_time = flight_time_of(physics, series.stored());
  for (const Coefficient& coefficient : transport_coefficients) {
    if (!curves.has(coefficient.slope_path())) continue;
    estimates[coefficient.name] = curves.checked(curves.plateau(coefficient, mean_free_time).value);
  }
  add_ratios(physics, estimates);

  const Freedom freedom(physics);
  const auto decays = decay_times(series);
  for (std::size_t s = 0; s < physics.species.size() && curves.has(spin_correlation_path); ++s) {
    if (freedom.rotational[s] == 0) continue;
    if (decays.contains(s) && decays.at(s).warnings.empty()) continue;
    const Estimate time = curves.checked(fall_time(curves.spin_correlation(s)));
    estimates[species_path(physics.species[s], "rotational_relaxation_time")] = time;
    // The rate is far better known than the time, so how well its own error is known is no matter.
    Estimate rate = encounter_rate(series, s);
    rate.warnings.clear();
    add_collision_number(physics.species[s], time, rate, estimates);
  }
  for (auto& entry : estimates) entry.second.pooled = true;
}

void plot_transport(PlotMaker& plots) {
  const TransportCurves curves(plots.config, plots.stored());
  if (!curves.has(transport_lags_path)) return;
  const double mean_free_time = flight_time_of(plots.physics, plots.stored());
  for (const Coefficient& coefficient : transport_coefficients) {
    if (!curves.has(coefficient.slope_path())) continue;
    const auto [value, lag] = curves.plateau(coefficient, mean_free_time);
    plots.begin(coefficient.title, "lag t", coefficient.symbol, 130).log_x = true;
    const PlotCurve slopes =
        plotted("slope from t to 2t", curves.curve(coefficient.slope_path()), 8 * lag, 0);
    plots.add(slopes);
    plots.add({"the fit", {lag, 2 * lag}, {value.mean, value.mean}, {}, 1, "dashed"});
    const auto found = plots.estimates.find(coefficient.name);
    if (found == plots.estimates.end() || !found->second.theory) continue;
    const std::vector<double> level(slopes.x.size(), found->second.theory.value_or(0));
    plots.add({found->second.theory_source, slopes.x, level, {}, 0, "theory"});
  }

  if (!curves.has(spin_correlation_path)) return;
  plots.begin("Rotational relaxation", "lag t", "autocorrelation of the energy of rotation", 130);
  const Freedom freedom(plots.physics);
  for (const std::size_t s : plots.species()) {
    if (freedom.rotational[s] == 0) continue;
    const LagCurve correlation = curves.spin_correlation(s);
    const double time = fall_time(correlation).mean;
    PlotCurve curve = plotted(plots.label(s), correlation, 6 * time, s);
    plots.add(curve);
    std::ranges::transform(curve.x, curve.y.begin(), [&](double t) { return std::exp(-t / time); });
    plots.add({plots.label(s, "exp(−t/τ)"), curve.x, curve.y, {}, s, "dashed"});
  }
}

}  // namespace rotorgas
