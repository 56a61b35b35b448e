#include "observe/transport/diffusion.hpp"

#include <algorithm>
#include <cmath>
#include <numbers>
#include <utility>

#include "arrays/stored_name.hpp"
#include "model/drives/drive.hpp"
#include "observe/observable.hpp"
#include "observe/plateau.hpp"
#include "theory/crowding.hpp"
#include "theory/impact_rate.hpp"

namespace rotorgas {
namespace {

constexpr const char* slowed_by_kicks =
    "the thermostat's kicks slow diffusion; leave the thermostat out, or choose "
    "thermostat.rate to measure diffusion under those kicks";
/// The share of D that kicks of the other species may take, which then goes into its error.
constexpr double most_screening = 0.1;

/// About how much the thermostat lowers D of a body that it does not kick. It damps the flow around
/// the body beyond Brinkman's length, and so takes away the mobility of a sphere of that radius.
double screened_diffusion(const Averages& averages) {
  const Physics& physics = averages.physics;
  const double temperature = mean_temperature(averages);
  if (!physics.thermostat || !(temperature > 0)) return 0;
  const double volume = physics.volume();
  const double excess =
      Crowding(physics, Lattice::none).compressibility(physics.packing_fraction()) - 1;
  const double viscosity = 1.25 * static_cast<double>(physics.moving_count()) / volume *
                           temperature / Pace(physics, temperature).events() *
                           (1 + excess * (0.8 + 0.77 * excess));
  const double damping =
      physics.thermostat->rate * kicked_mass(physics) * physics.total_mass() / volume;
  return temperature * std::sqrt(damping / viscosity) / (6 * std::numbers::pi * viscosity);
}

// D is half the slope of the mean-square displacement along a free axis. A plateau is looked for
// once bodies have forgotten their velocity many times over, and left their neighbours.
Plateau diffusion_of(const Averages& averages, const SpeciesLags& own) {
  const Physics& physics = averages.physics;
  const std::array<bool, 3> free = free_axes(physics);
  const auto axes = static_cast<double>(std::ranges::count(free, true));
  const bool has_unchosen_kicks = physics.thermostat && physics.thermostat->automatic_rate;
  const char* obstacle = nullptr;
  if (axes == 0) {
    obstacle =
        "along every axis, walls hold the bodies back or a flow carries them; a periodic "
        "axis without a flow would give it";
  } else if (has_unchosen_kicks && (physics.is_kicked(own.species) || physics.box.flat())) {
    obstacle = slowed_by_kicks;
  }
  if (obstacle != nullptr)
    return {{.formula = own.displacement(0, free, 1), .verdict = withheld(obstacle)}};

  const Species& species = physics.species[own.species];
  const double length = 2 * species.reach() * mean_scale(species);
  const double square_speed =
      averages.value(ratio_or_zero(own.column(CorrelationColumn::velocity, 0),
                                   own.column(CorrelationColumn::pairs, 0))) /
      static_cast<double>(physics.box.dimensions);
  const auto followed = std::min(species.count, most_followed(physics.species.size()));
  Moments moments{
      .components = axes * static_cast<double>(followed), .least_lag = HUGE_VAL, .least_spans = 4};
  for (std::size_t k = 1; k < own.columns.keys.size(); ++k) {
    if (averages.sum(own.column(CorrelationColumn::pairs, k)) == 0) continue;
    const double lag = own.columns.keys[k];
    moments.lags.push_back(lag);
    moments.formulas.push_back(own.displacement(k, free, 0.5 / axes));
    const double squares = 2 * averages.value(moments.formulas.back());
    if (square_speed * lag * lag >= 3 * squares && 3 * squares >= length * length) {
      moments.least_lag = std::min(moments.least_lag, lag);
    }
  }
  Plateau plateau = find_plateau(averages, moments);
  auto& [level, lag] = plateau;
  if (!has_unchosen_kicks || physics.has_noise() || level.verdict.withheld()) return plateau;
  const double screened = screened_diffusion(averages);
  level.doubt = norm({level.doubt, screened, 0});
  if (screened > most_screening * averages.value(level.formula))
    level.verdict = withheld(slowed_by_kicks);
  return plateau;
}

}  // namespace

std::array<bool, 3> free_axes(const Physics& physics) {
  std::array<bool, 3> free = physics.box.periodic;
  for (std::size_t k = 0; k < 3; ++k)
    free[k] = free[k] && k < physics.box.dimensions && !flows_along(physics, k);
  return free;
}

double kicked_mass(const Physics& physics) {
  double mass = 0;
  for (std::size_t s = 0; s < physics.species.size(); ++s) {
    if (physics.is_kicked(s) && !physics.species[s].held()) mass += physics.species[s].total_mass();
  }
  return mass / physics.total_mass();
}

std::size_t most_followed(std::size_t kinds) {
  return std::clamp<std::size_t>(16384 / kinds, 1, 4096);
}

std::optional<TableColumns> correlation_columns(const Averages& averages) {
  return averages.columns(correlations_table,
                          averages.physics.species.size() * CorrelationColumn::count);
}

void fit_diffusion(Averages& averages) {
  const auto columns = correlation_columns(averages);
  const std::vector<Species>& all = averages.physics.species;
  for (std::size_t s = 0; s < all.size() && columns && !columns->keys.empty(); ++s) {
    if (all[s].count == 0 || all[s].held()) continue;
    auto [diffusion, lag] = diffusion_of(averages, {*columns, s});
    diffusion.verdict.lower_bound.reset();  // the slope of a caged body falls
    averages.put(species_path(all[s], "diffusion"), std::move(diffusion));
    averages.fit_lags[species_path(all[s], "diffusion")] = lag;
  }
}

void put_diffusion_fits(const Averages& averages, const Estimates& estimates, NamedArrays& arrays) {
  for (const Species& species : averages.physics.species) {
    const auto lag = averages.fit_lags.find(species_path(species, "diffusion"));
    if (lag == averages.fit_lags.end()) continue;
    const Estimate& diffusion = estimates.at(lag->first);
    arrays.put("correlations/" + stored_name(species.name) + "/diffusion_fit",
               std::vector{diffusion.mean, diffusion.error, lag->second, 2 * lag->second,
                           diffusion.withheld() ? 0.0 : 1.0},
               {}, "D, its error, the two lags that gave it, and 1 unless it is withheld");
  }
}

}  // namespace rotorgas
