#include "observe/transport/estimates.hpp"

#include <algorithm>
#include <cmath>

#include "numerics/elementary.hpp"
#include "observe/plateau.hpp"
#include "observe/tables.hpp"
#include "observe/transport/helfand.hpp"
#include "theory/fluid.hpp"

namespace rotorgas {
namespace {

// A fit begins no sooner than so many mean free times and, for the bulk viscosity, so many
// relaxation times of rotation, which may be too slow to show in the pressure's own curve.
constexpr double least_encounters = 5;
constexpr double least_relaxations = 1.5;
// The stress of a dense fluid relaxes with its structure. These are in units of the time in which a
// body moves its own width, and of that in which it forgets its axis.
constexpr std::array<double, 2> least_diffusion_times{0.12, 0.25};  // of shear, and of bulk
constexpr double least_turning_times = 1;
constexpr double least_span_in_diffusion_times = 4;

/// The sums of the fluctuations over a span.
class Fluctuations {
 public:
  Fluctuations(const Averages& averages, TableColumns columns)
      : averages_(averages), columns_(std::move(columns)) {
    for (std::size_t k = 0; k < columns_.keys.size(); ++k) {
      const bool fits = 2 * columns_.keys[k] <= averages.duration();
      if (fits && averages.sum(columns_(HelfandColumn::pairs, k)) > 0) keys_.push_back(k);
    }
  }

  Moments moments(std::size_t coefficient) const {
    Moments all{.components = transport_coefficients[coefficient].components};
    for (const std::size_t key : keys_) {
      all.lags.push_back(columns_.keys[key]);
      const std::size_t column = HelfandColumn::shear + coefficient;
      all.formulas.push_back(column == HelfandColumn::bulk ? pressure_moment(key)
                                                           : mean(column, key));
    }
    return all;
  }

  /// The autocorrelation of a species' energy of rotation, at one of the lags of moments().
  Formula spin_correlation(std::size_t species, std::size_t lag) const {
    return [lost = mean(HelfandColumn::spin + species, keys_[lag])](const Sums& sums) {
      return 1 - lost(sums);
    };
  }

  /// The time in which that falls to 1/e.
  Average fall_time(std::size_t species) const {
    const double span = averages_.duration();
    const auto lag = [&](std::size_t k) { return columns_.keys[keys_[k]]; };
    // The exponent is kept where a correlation still has a meaning.
    const auto exponent = [&](std::size_t k) -> Formula {
      return [correlation = spin_correlation(species, k)](const Sums& sums) {
        return -elementary::log(std::clamp(correlation(sums), 0.02, 1 - 1e-12));
      };
    };
    std::size_t after = 0;
    while (after < keys_.size() && averages_.value(exponent(after)) < 1) ++after;
    Average time{
        .formula = [](const Sums&) { return NAN; }, .scale = Scale::heat, .course = Course::fitted};
    if (after == keys_.size() || 32 * lag(after) > span) {
      const double needed = after == keys_.size() ? 16 * span : std::max(2 * span, 50 * lag(after));
      time.verdict =
          withheld("rotation relaxes too slowly for this run; a longer one would give it",
                   averages_.start() + needed);
    } else if (after == 0) {
      time.formula = [first = exponent(0), at = lag(0)](const Sums& sums) {
        return at / first(sums);
      };
      if (averages_.value(exponent(0)) > 2) {
        time.verdict = withheld("rotation relaxes much faster than the shortest lag can follow");
      }
    } else {
      // The steepness comes from a whole octave, since that of one step is mostly noise.
      const std::size_t early = after < 4 ? 0 : after - 4;
      const double steepness =
          (averages_.value(exponent(after)) - averages_.value(exponent(early))) /
          (lag(after) - lag(early));
      const double before = averages_.value(exponent(after - 1));
      const double share = (1 - before) / (averages_.value(exponent(after)) - before);
      time.formula = [low = exponent(after - 1), high = exponent(after), share,
                      at = std::lerp(lag(after - 1), lag(after), share),
                      slope = std::max(steepness, 0.2 / lag(after))](const Sums& sums) {
        return at + (1 - std::lerp(low(sums), high(sums), share)) / slope;
      };
    }
    const double mean = averages_.value(time.formula);
    if (mean > 0) time.least_error = 1.7 * mean * std::sqrt(mean / (span * averages_.copies));
    return time;
  }

 private:
  Formula mean(std::size_t column, std::size_t key) const {
    return ratio_of(columns_(column, key), columns_(HelfandColumn::pairs, key));
  }

  // The mean pressure is the span's own, which takes the lag's share of it out of the variance.
  Formula pressure_moment(std::size_t key) const {
    const double lag = columns_.keys[key];
    return [square = mean(HelfandColumn::bulk, key), change = mean(HelfandColumn::trace, key),
            step = mean(HelfandColumn::trace, keys_[0]), steps = lag / columns_.keys[keys_[0]],
            share = lag / averages_.sum(averages_.time())](const Sums& sums) {
      const double expected = steps * step(sums);
      return (square(sums) + expected * (expected - 2 * change(sums))) / (1 - share);
    };
  }

  const Averages& averages_;
  TableColumns columns_;
  std::vector<std::size_t> keys_;
};

std::optional<Fluctuations> fluctuations_of(const Averages& averages) {
  const auto columns =
      averages.columns(helfand_table, HelfandColumn::spin + averages.physics.species.size());
  if (!columns || columns->keys.empty() || averages.config.initial.planar) return std::nullopt;
  return Fluctuations(averages, *columns);
}

double relative_error(const Averages& averages, const Average& average) {
  const double own = average.own_error ? *average.own_error : averages.error(average.formula).error;
  return norm({std::max(own, average.least_error), average.doubt, 0}) /
         averages.value(average.formula);
}

/// Gives each species its relaxation time, and returns the longest of those that hold much energy.
double fit_relaxation_times(Averages& averages, const Fluctuations& fluctuations) {
  const Freedom freedom(averages.physics);
  double longest = 0;
  for (std::size_t s = 0; s < freedom.rotational.size(); ++s) {
    if (freedom.rotational[s] == 0) continue;
    const std::string path =
        species_path(averages.physics.species[s], "rotational_relaxation_time");
    Average time = fluctuations.fall_time(s);
    const auto decay = averages.results.find(path);
    if (decay != averages.results.end() && !decay->second.verdict.withheld() &&
        (time.verdict.withheld() ||
         relative_error(averages, decay->second) < relative_error(averages, time))) {
      time = decay->second;
    }
    if (!time.verdict.withheld()) longest = std::max(longest, averages.value(time.formula));
    if (time.verdict.needed_time) longest = std::max(longest, *time.verdict.needed_time / 50);
    averages.put(path, std::move(time));
  }
  return longest;
}

// The rate is far better known than the time.
void add_collision_numbers(Averages& averages) {
  for (const Species& species : averages.physics.species) {
    const auto time = averages.results.find(species_path(species, "rotational_relaxation_time"));
    const auto rate = averages.results.find(species_path(species, "encounter_rate"));
    if (time == averages.results.end() || rate == averages.results.end()) continue;
    Average number = time->second;
    const double encounters = averages.value(rate->second.formula);
    number.formula = [tau = time->second.formula, nu = rate->second.formula](const Sums& sums) {
      return tau(sums) * nu(sums);
    };
    number.course = Course::fitted;
    number.least_error *= encounters;
    number.doubt *= encounters;
    if (number.own_error) *number.own_error *= encounters;
    averages.put(species_path(species, "collision_number"), std::move(number));
  }
}

double mean_free_time_of(const Averages& averages) {
  const auto columns = averages.columns(encounters_table);
  double encounters = 0;
  for (std::size_t s = 0; columns && s < columns->width; ++s) {
    encounters += averages.sum((*columns)(s));
  }
  return static_cast<double>(averages.physics.body_count()) * averages.sum(averages.time()) /
         encounters;
}

/// Keeps a viscosity's fit clear of the time in which the fluid's structure relaxes.
void allow_for_structure(const Averages& averages, std::size_t coefficient, Moments& moments) {
  const auto slow = slow_times(averages);
  const double span = averages.duration();
  if (!slow) {
    // Nothing tells a dense fluid from a glass.
    if (averages.physics.packing_fraction() > 0.5) moments.least_span = 2 * span;
    return;
  }
  if (starts_as_crystal(averages.config) && slow->diffusion > span) return;
  moments.least_lag =
      std::max({moments.least_lag, least_diffusion_times.at(coefficient) * slow->diffusion,
                least_turning_times * slow->turning});
  moments.least_span = least_span_in_diffusion_times * slow->diffusion;
}

/// `factor` times one result over another, which is independent of it.
Average quotient(const Averages& averages, const Average& above, const Average& below,
                 double factor) {
  Average result{.formula = [factor, a = above.formula, b = below.formula](
                                const Sums& sums) { return factor * a(sums) / b(sums); },
                 .course = Course::fitted};
  for (const Average* part : {&above, &below}) {
    if (!part->verdict.withheld()) continue;
    result.verdict = withheld(part->verdict.reason,
                              std::max(part->verdict.needed_time, result.verdict.needed_time));
  }
  if (result.verdict.withheld()) return result;
  const auto combined = [&](double Average::*part) {
    return averages.value(result.formula) * norm({above.*part / averages.value(above.formula),
                                                  below.*part / averages.value(below.formula), 0});
  };
  result.least_error = combined(&Average::least_error);
  result.doubt = combined(&Average::doubt);
  return result;
}

void add_ratios(Averages& averages) {
  const Physics& physics = averages.physics;
  const Average& viscosity = averages.results.at("shear_viscosity");
  const Average& conductivity = averages.results.at("thermal_conductivity");
  const Freedom freedom(physics);
  const auto bodies = static_cast<double>(physics.body_count());
  const double mass = freedom.mass / bodies;
  const double capacity = (freedom.total + freedom.conserved_axes) / (2 * bodies);
  averages.put("eucken_factor", quotient(averages, conductivity, viscosity, mass / capacity));
  const Fluid::Result excess = capacity_excess(physics);
  Average& prandtl =
      averages.put("prandtl_number", quotient(averages, viscosity, conductivity,
                                              (capacity + (excess ? excess->value : 1)) / mass));
  if (excess) return;
  prandtl.verdict = withheld(
      "it needs the fluid's heat capacity at constant pressure, which no equation of state here "
      "gives; a thinner gas would give it");
}

}  // namespace

std::string fixed_volume_need(const Physics& physics) {
  if (!physics.box.resizes()) return {};
  return physics.box.pressure
             ? R"(a box of one size, as in a further stage that sets "box.pressure" = "none")"
             : "a box of one size, as in a stage after the compression";
}

std::string transport_obstacle(const Physics& physics) {
  if (physics.box.flat())
    return "three dimensions: in a plane they grow with the box, without bound";
  if (std::ranges::count(physics.box.periodic, false) > 0) {
    return "a box that is periodic on every axis, since walls take up momentum";
  }
  if (physics.has_held_bodies())
    return "a gas without fixed bodies or axles, which take up momentum";
  if (physics.box.resizes()) return fixed_volume_need(physics);
  if (physics.thermostat) return "a gas without a thermostat, whose kicks erase the currents";
  if (physics.box.shear_rate != 0 || physics.box.has_gravity()) {
    return "a gas without shear or gravity";
  }
  if (is_dissipative(physics)) return "elastic impacts, without which there is no equilibrium";
  if (physics.body_count() < 2) return "more than one body";
  return {};
}

void fit_transport(Averages& averages) {
  const auto fluctuations = fluctuations_of(averages);
  const double relaxation = fluctuations ? fit_relaxation_times(averages, *fluctuations) : 0;
  add_collision_numbers(averages);
  if (!fluctuations) return;
  const bool mixture = is_mixture(averages.physics);
  for (std::size_t k = 0; k < (mixture ? 2U : 3U); ++k) {
    const Coefficient& coefficient = transport_coefficients[k];
    Moments moments = fluctuations->moments(k);
    moments.least_lag = least_encounters * mean_free_time_of(averages);
    if (coefficient.follows_rotation) {
      moments.least_lag = std::max(moments.least_lag, least_relaxations * relaxation);
    }
    if (k < least_diffusion_times.size()) allow_for_structure(averages, k, moments);
    auto [level, lag] = find_plateau(averages, moments);
    averages.put(coefficient.name, std::move(level));
    averages.fit_lags[coefficient.name] = lag;
  }
  if (!mixture) add_ratios(averages);
}

void put_transport_curves(Averages& averages) {
  const auto fluctuations = fluctuations_of(averages);
  if (!fluctuations) return;
  std::vector<double> lags;
  std::vector<std::size_t> places;
  const Moments first = fluctuations->moments(0);
  for (std::size_t k = 0; k < first.lags.size(); ++k) {
    if (!first.slope(first.lags[k])) continue;
    lags.push_back(first.lags[k]);
    places.push_back(k);
  }
  if (lags.empty()) return;
  averages.arrays.put(transport_lags_path, lags, {}, "The lags t of the curves of transport");
  averages.arrays.put(
      transport_steps_path,
      std::vector<std::int64_t>{std::llround(averages.sum(averages.time()) / lags[0])}, {},
      "The time that was averaged over, in units of the first lag");
  std::vector<double> fit_lags;
  for (std::size_t k = 0; k < (is_mixture(averages.physics) ? 2U : 3U); ++k) {
    const Coefficient& coefficient = transport_coefficients[k];
    const Moments moments = fluctuations->moments(k);
    std::vector<Formula> levels;
    std::vector<Formula> slopes;
    for (const std::size_t place : places) {
      levels.push_back(moments.formulas[place]);
      slopes.push_back(moments.slope(moments.lags[place]).value_or(Formula{}));
    }
    averages.put_curve(
        coefficient.moment_path(), std::move(levels),
        "The variance of the current's integral over t, scaled so that its slope tends to " +
            std::string(coefficient.name));
    averages.put_curve(coefficient.slope_path(), std::move(slopes),
                       "The moment's slope between t and 2 t");
    fit_lags.push_back(averages.fit_lags[coefficient.name]);
  }
  averages.arrays.put(fit_lags_path, fit_lags, {},
                      "The lags at which the viscosities and the conductivity were read off");

  const Freedom freedom(averages.physics);
  if (std::ranges::max(freedom.rotational) == 0) return;
  std::vector<Formula> correlations;
  for (const std::size_t place : places) {
    for (std::size_t s = 0; s < freedom.rotational.size(); ++s) {
      correlations.push_back(freedom.rotational[s] > 0 ? fluctuations->spin_correlation(s, place)
                                                       : [](const Sums&) { return 0.0; });
    }
  }
  averages.put_curve(
      spin_correlation_path, std::move(correlations),
      "The autocorrelation of each species' energy of rotation, 1 at t = 0; 0 if it has none",
      {lags.size(), freedom.rotational.size()});
}

}  // namespace rotorgas
