// The energy of the gas, and its temperatures: twice the thermal energy for each degree of freedom.

#include <algorithm>
#include <cmath>

#include "model/drives/drive.hpp"
#include "observe/blocks/sample_groups.hpp"
#include "observe/free_bodies.hpp"
#include "observe/observable.hpp"
#include "observe/plot_maker.hpp"
#include "observe/predictions.hpp"
#include "observe/statistics/tally.hpp"
#include "observe/tables.hpp"
#include "theory/energy_law.hpp"

namespace rotorgas {
namespace {

/// A gas without a scale of energy has the species' columns again, over the whole gas's temperature
/// and weighted by its own clock.
std::size_t temperature_columns(const Physics& physics) {
  return TemperatureColumn::species +
         physics.species.size() * (is_scale_free(fate_of(physics)) ? 4 : 2);
}

std::vector<double> temperatures_from_samples(const SampleGroups& groups) {
  const StoredSeries& series = groups.series;
  const std::vector<double> whole = series.column("temperature");
  std::vector columns{groups.looks(), groups.looks(whole), std::vector<double>{}};
  if (series.physics().box.has_gravity()) {
    columns.back() = groups.looks(series.column("potential_energy"));
  }
  for (const bool scaled : {false, true}) {
    if (scaled && !is_scale_free(fate_of(series.physics()))) break;
    for (const Species& species : series.physics().species) {
      for (const char* name : {"translational_temperature", "rotational_temperature"}) {
        std::vector<double> values = series.column(species, name);
        for (std::size_t k = 0; k < values.size() && scaled; ++k) {
          if (whole[k] > 0) values[k] /= whole[k];
        }
        columns.push_back(groups.looks(values));
      }
    }
  }
  return groups.table(columns);
}

const TableKind temperatures_table{
    .name = "temperatures",
    .description =
        "The weight of the looks, and that times the temperature, the potential energy, "
        "and each species' temperatures of translation and rotation",
    .from_samples = temperatures_from_samples};

class Temperatures final : public Observable {
 public:
  explicit Temperatures(const RunContext& context)
      : context_(context),
        tally_(2 + 2 * context.kinds.size(), 0),
        sums_(context.blocks.table(temperatures_table, temperature_columns(context.physics))) {}

  void look(std::span<const Body> bodies) override {
    auto& sums = tally_.local().sums;
    const Box& box = context_.first_box;
    const bool falls = box.has_gravity();
    for (const Body& body : bodies) {
      const RunContext::Spin spin = context_.twice_spin_energy(body, body.angular_velocity);
      const double moving = context_.mass(body) * dot(body.velocity, body.velocity);
      sums[0].add(moving + (spin.across + spin.along));
      if (falls) {
        const Vec3 place = box.unwrapped(body.position, body.image, context_.time);
        sums.back().add(context_.mass(body) * box.potential(place));
      }
      sums[1 + 2 * body.species].add(context_.twice_thermal_energy(body));
      sums[2 + 2 * body.species].add(context_.twice_thermal_spin_energy(body));
    }
  }

  void stop(Stop& when, NamedArrays& rows) override {
    const std::vector<double> sums = tally_.take_sums();
    const Freedom& freedom = context_.freedom;
    std::vector<double> values{1, 0, sums.back()};
    double thermal = 0;
    for (std::size_t s = 0; s < context_.kinds.size(); ++s) {
      const double moving = sums[1 + 2 * s];
      const double spinning = sums[2 + 2 * s];
      thermal += moving + spinning;
      const auto [of_flight, of_spin] = context_.terms(s);
      values.push_back(of_flight > 0 ? moving / of_flight : 0);
      values.push_back(of_spin > 0 ? spinning / of_spin : 0);
    }
    values[TemperatureColumn::temperature] = freedom.total > 0 ? thermal / freedom.total : 0;
    if (when.is_sample) put_rows(values, 0.5 * sums[0], rows);
    if (!when.weight.looks()) return;
    sums_.add(values, when.weight.time);
    when.temperatures = values;
    if (!is_scale_free(context_.fate) || !(thermal > 0)) return;
    const std::span<double> scaled = sums_.at(when.time).subspan(values.size());
    for (std::size_t k = 0; k < scaled.size(); ++k) {
      scaled[k] += when.weight.clock * (values[TemperatureColumn::species + k] /
                                        values[TemperatureColumn::temperature]);
    }
  }

 private:
  void put_rows(const std::vector<double>& values, double kinetic, NamedArrays& rows) const {
    for (std::size_t s = 0; s < context_.kinds.size(); ++s) {
      const std::string folder = "series/" + context_.kinds[s].name;
      const double* own = &values[TemperatureColumn::species + 2 * s];
      rows.put(folder + "/translational_temperature", std::vector{own[0]}, {},
               "The temperature of the species' translation");
      rows.put(folder + "/rotational_temperature", std::vector{own[1]}, {},
               "The temperature of the species' rotation; 0 if no law can change its spin");
    }
    rows.put("series/temperature", std::vector{values[TemperatureColumn::temperature]}, {},
             "The temperature of all degrees of freedom together");
    const double potential = values[TemperatureColumn::potential];
    const Box& box = context_.physics.box;
    rows.put("series/energy", std::vector{kinetic + potential}, {},
             std::string("The kinetic energy of the gas") +
                 (box.shear_rate != 0 ? " against the flow" : "") +
                 (box.has_gravity() ? ", and its potential energy" : ""));
    if (box.has_gravity()) {
      rows.put("series/potential_energy", std::vector{potential}, {},
               "The potential energy of the gas, which is 0 at the box's lowest corner");
    }
  }

  const RunContext& context_;
  /// Twice the kinetic energy: of all, then each species' translation and rotation. Last, the
  /// potential energy.
  SharedTally tally_;
  BlockSums& sums_;
};

/// The mean spin of a body on an axle is no heat. Without the sums that give it, the temperatures
/// that hold it are left out.
void take_out_mean_spin(Averages& averages, const Freedom& freedom, std::size_t s) {
  const Physics& physics = averages.physics;
  const std::optional<Formula> steady = twice_mean_spin_energy(averages, s);
  const auto lower = [&](const std::string& path, double terms) {
    const auto found = averages.results.find(path);
    if (found == averages.results.end()) return;
    if (!steady) return void(averages.results.erase(found));
    found->second.conserved = false;
    Formula& formula = found->second.formula;
    formula = [whole = formula, part = *steady, terms](const Sums& sums) {
      return whole(sums) - part(sums) / terms;
    };
  };
  lower(species_path(physics.species[s], "rotational_temperature"), freedom.rotational[s]);
  if (!has_equilibrium(physics) && !keeps_temperature(physics)) lower("temperature", freedom.total);
}

void average_temperatures(Averages& averages) {
  const Physics& physics = averages.physics;
  const auto found = averages.columns(temperatures_table, temperature_columns(physics));
  if (!found) return;
  const TableColumns& column = *found;
  const Freedom freedom(physics);
  const bool is_kept = keeps_temperature(physics) && !may_swirl(averages.config);
  const auto put = [&](const std::string& path, std::size_t which, Heat heat, double terms) {
    averages.put(path, {.formula = ratio_of(column(which), column(TemperatureColumn::weight)),
                        .scale = Scale::heat,
                        .course = terms > 0.15 * freedom.total ? Course::decisive : Course::watched,
                        .heat = heat,
                        .looked_at = true,
                        .conserved = terms == freedom.total && is_kept});
  };
  put("temperature", TemperatureColumn::temperature, Heat::both, freedom.total);
  if (physics.box.has_gravity() && !falls_without_end(physics.box)) {
    averages.put("potential_energy", {.formula = ratio_of(column(TemperatureColumn::potential),
                                                          column(TemperatureColumn::weight)),
                                      .scale = Scale::load,
                                      .course = Course::decisive,
                                      .looked_at = true});
  }
  for (std::size_t s = 0; s < physics.species.size(); ++s) {
    const Species& species = physics.species[s];
    if (species.count == 0 || species.fixed) continue;
    const std::size_t own = TemperatureColumn::species + 2 * s;
    put(species_path(species, "rotational_temperature"), own + 1, Heat::rotation,
        freedom.rotational[s]);
    if (species.axle) {
      if (freedom.rotational[s] > 0) take_out_mean_spin(averages, freedom, s);
      continue;
    }
    put(species_path(species, "translational_temperature"), own, Heat::translation,
        freedom.translational[s]);
    if (!is_dissipative(physics) || physics.spin_freedom(s) == 0) continue;
    const std::size_t scaled =
        own + (is_scale_free(averages.fate) ? 2 * physics.species.size() : 0);
    averages.put(species_path(species, "temperature_ratio"),
                 {.formula = ratio_of(column(scaled + 1), column(scaled)),
                  .course = Course::watched,
                  .heat = Heat::both,
                  .looked_at = true});
  }
}

void predict_temperatures(const Predictions& theory) {
  theory.set("temperature", theory.fluid.noise_temperature());
  for (std::size_t s = 0; s < theory.physics.species.size(); ++s) {
    theory.set(s, "temperature_ratio", theory.fluid.cooling_ratio());
  }
  if (!theory.in_equilibrium()) return;
  const Physics& physics = theory.physics;
  const Prediction shared{theory.temperature,
                          physics.hottest_bath() ? "heat bath" : "equipartition"};
  if (physics.hottest_bath()) theory.set("temperature", shared);
  for (std::size_t s = 0; s < physics.species.size(); ++s) {
    theory.set(s, "translational_temperature", shared);
    if (physics.spin_freedom(s) > 0) theory.set(s, "rotational_temperature", shared);
  }
}

/// The temperatures of the first `samples`.
void add_temperature_curves(PlotMaker& plots, std::size_t samples) {
  const auto add = [&](std::size_t s, const std::string& mode, const char* style) {
    PlotCurve curve = plots.curve(plots.label(s, mode), plots.times(),
                                  plots.folder("series", s) + mode + "al_temperature", s, style);
    for (auto* values : {&curve.x, &curve.y, &curve.error}) {
      values->resize(std::min(samples, values->size()));
    }
    plots.add(std::move(curve));
  };
  for (const std::size_t s : plots.species()) {
    if (!plots.physics.species[s].axle) add(s, "translation", "line");
    if (plots.physics.spin_freedom(s) > 0) add(s, "rotation", "dashed");
  }
}

void add_haff_curve(PlotMaker& plots, const Estimate& cooling_time) {
  const std::vector<double> measured = plots.read("series/temperature");
  if (measured.empty() || (cooling_time.withheld() && !cooling_time.theory)) return;
  const char* label = cooling_time.theory ? "Haff's law" : "Haff's law, fitted";
  PlotCurve curve{.label = label, .x = plots.times(), .style = "theory"};
  for (const double time : curve.x) {
    const double slowing = 1 + time / cooling_time.theory.value_or(cooling_time.mean);
    curve.y.push_back(measured[0] / (slowing * slowing));
  }
  plots.add(std::move(curve));
}

void plot_temperatures(PlotMaker& plots) {
  const std::vector<double>& times = plots.times();
  Plot& plot = plots.begin("Temperatures", "time", "temperature", 10);
  add_temperature_curves(plots, times.size());
  if (plots.temperature) plots.add_level("equilibrium", *plots.temperature);
  if (const auto found = plots.estimates.find("cooling_time"); found != plots.estimates.end()) {
    add_haff_curve(plots, found->second);
  }
  const std::vector<double> energy = plots.read("series/energy");
  if (energy.size() < 2) return;
  const auto [low, high] = std::ranges::minmax(energy);
  plot.log_y = low > 0 && energy.back() < 0.03 * high;

  // A relaxation that is over within the first few percent of a run needs a plot of its own.
  double relaxed = 0;
  for (const std::size_t s : plots.species()) {
    const auto found =
        plots.estimates.find(species_path(plots.physics.species[s], "rotational_relaxation_time"));
    if (found == plots.estimates.end() || found->second.withheld() || !plots.temperature) continue;
    // Fluctuations give that time too, for a gas that starts with nothing to relax.
    const double first = plots.read(plots.folder("series", s) + "rotational_temperature").at(0);
    if (std::abs(first / *plots.temperature - 1) < 0.1) continue;
    relaxed = std::max(relaxed, 8 * found->second.mean);
  }
  if (relaxed == 0 || 10 * relaxed > times.back()) return;
  plots.begin("Temperatures at the start", "time", "temperature", 11);
  add_temperature_curves(plots, std::ranges::upper_bound(times, relaxed) - times.begin() + 1);
}

bool has_idle_spin(const Physics& physics, std::size_t s) { return physics.spin_freedom(s) == 0; }

}  // namespace

double mean_temperature(const Averages& averages) {
  const auto columns = averages.columns(temperatures_table);
  if (!columns) return 0;
  return std::abs(averages.value(ratio_or_zero((*columns)(TemperatureColumn::temperature),
                                               (*columns)(TemperatureColumn::weight))));
}

// The temperature of a gas without a scale says nothing of its late impacts.
double typical_impulse(const Averages& averages) {
  if (is_scale_free(averages.fate)) return 0;
  return 3 * std::sqrt(common_mass(averages.physics) * mean_temperature(averages));
}

ObservableKind observe_temperatures() {
  return {.make = construct<Temperatures>,
          .outputs = {{"series/energy"},
                      {.pattern = "series/potential_energy", .join = Join::zero},
                      {"series/temperature"},
                      {"series/{species}/translational_temperature"},
                      {"series/{species}/rotational_temperature"}},
          .tables = {&temperatures_table},
          .averages = average_temperatures,
          .quantities = {{.pattern = "temperature", .rank = 10},
                         {.pattern = "potential_energy", .rank = 15},
                         {.pattern = "species/{species}/temperature_ratio"},
                         {.pattern = "species/{species}/translational_temperature",
                          .rank = 80,
                          .headline = true,
                          .heading = "T_tr",
                          .theory_column = false},
                         {.pattern = "species/{species}/rotational_temperature",
                          .rank = 90,
                          .headline = true,
                          .heading = "T_rot",
                          .theory_column = false,
                          .is_idle = has_idle_spin}},
          .theory = predict_temperatures,
          .plot = plot_temperatures};
}

}  // namespace rotorgas
