// The energy of the gas, and its temperatures: twice the thermal energy for each degree of freedom.

#include <algorithm>

#include "model/stored_name.hpp"
#include "observe/observable.hpp"
#include "observe/plot_maker.hpp"
#include "observe/predictions.hpp"
#include "observe/statistics/tally.hpp"
#include "observe/warnings.hpp"

namespace rotorgas {
namespace {

class Temperatures final : public Observable {
 public:
  explicit Temperatures(const RunContext& context)
      : context_(context), tally_(2 + 2 * context.kinds.size(), 0) {}

  void look(std::span<const Body> bodies) override {
    auto& sums = tally_.local().sums;
    const Box& box = context_.physics.box;
    const bool falls = box.has_gravity();
    for (const Body& body : bodies) {
      const RunContext::Spin spin = context_.twice_spin_energy(body);
      const double moving = context_.kinds[body.species].mass * dot(body.velocity, body.velocity);
      sums[0].add(moving + (spin.across + spin.along));
      if (falls) {
        const Vec3 place = box.unwrapped(body.position, body.image, context_.time);
        sums.back().add(context_.kinds[body.species].mass * box.potential(place));
      }
      sums[1 + 2 * body.species].add(context_.twice_thermal_energy(body));
      sums[2 + 2 * body.species].add(context_.thermal_part(body, spin));
    }
  }

  void sample(SampleTime& /*when*/, NamedArrays& rows) override {
    Tally& tally = tally_.gather();
    const Freedom& freedom = context_.freedom;
    const auto temperature = [](double twice_energy, double terms) {
      return std::vector{terms > 0 ? twice_energy / terms : 0};
    };
    double thermal = 0;
    for (std::size_t s = 0; s < context_.kinds.size(); ++s) {
      const std::string folder = "series/" + context_.kinds[s].name;
      const double moving = tally.sums[1 + 2 * s].value();
      const double spinning = tally.sums[2 + 2 * s].value();
      thermal += moving + spinning;
      rows.put(folder + "/translational_temperature", temperature(moving, freedom.translational[s]),
               {}, "The temperature of the species' translation");
      rows.put(folder + "/rotational_temperature", temperature(spinning, freedom.rotational[s]), {},
               "The temperature of the species' rotation; 0 if no law can change its spin");
    }
    rows.put("series/temperature", temperature(thermal, freedom.total), {},
             "The temperature of all degrees of freedom together");
    const double potential = tally.sums.back().value();
    const Box& box = context_.physics.box;
    rows.put("series/energy", std::vector{0.5 * tally.sums[0].value() + potential}, {},
             std::string("The kinetic energy of the gas") +
                 (box.shear_rate != 0 ? " against the flow" : "") +
                 (box.has_gravity() ? ", and its potential energy" : ""));
    if (box.has_gravity()) {
      rows.put("series/potential_energy", std::vector{potential}, {},
               "The potential energy of the gas, which is 0 at the box's lowest corner");
    }
    tally.clear();
  }

 private:
  const RunContext& context_;
  /// Twice the kinetic energy: of all, then each species' translation and rotation. Last, the
  /// potential energy.
  SharedTally tally_;
};

/// Release 0.1, which stored no kurtosis, counted a frozen spin as heat.
void doubt_frozen_spins(const StoredSeries& series, Estimates& estimates) {
  constexpr WarningKind frozen_spin_warning{
      "frozen_spin", "this run was stored counting a spin that nothing can change as heat", true};
  const Freedom freedom(series.physics());
  for (std::size_t s = 0; s < freedom.frozen_spin.size(); ++s) {
    const Species& species = series.physics().species[s];
    if (species.count == 0 || !freedom.frozen_spin[s]) continue;
    if (series.contains("series/" + stored_name(species.name) + "/kurtosis")) continue;
    estimates["temperature"].warnings = {frozen_spin_warning()};
    estimates[species_path(species, "rotational_temperature")].warnings = {frozen_spin_warning()};
  }
}

void estimate_temperatures(const StoredSeries& series, Estimates& estimates) {
  estimates["temperature"] = series.at_samples(series.column("temperature"));
  for (const Species& species : series.physics().species) {
    if (species.count == 0) continue;
    for (const std::string name : {"translational_temperature", "rotational_temperature"}) {
      estimates[species_path(species, name)] = series.at_samples(series.column(species, name));
    }
  }
  doubt_frozen_spins(series, estimates);
}

void predict_temperatures(const Predictions& theory) {
  theory.set("temperature", theory.fluid.noise_temperature());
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
    add(s, "translation", "line");
    if (plots.physics.spin_freedom(s) > 0) add(s, "rotation", "dashed");
  }
}

void add_haff_curve(PlotMaker& plots, const Estimate& cooling_time) {
  const std::vector<double> measured = plots.read("series/temperature");
  if (measured.empty()) return;
  const std::string source = cooling_time.theory ? cooling_time.theory_source : "fitted";
  PlotCurve curve{.label = "Haff's law: " + source, .x = plots.times(), .style = "theory"};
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
  for (const Species& species : plots.physics.species) {
    const auto found = plots.estimates.find(species_path(species, "rotational_relaxation_time"));
    if (found != plots.estimates.end()) relaxed = std::max(relaxed, 8 * found->second.mean);
  }
  if (relaxed == 0 || 10 * relaxed > times.back()) return;
  plots.begin("Temperatures at the start", "time", "temperature", 11);
  add_temperature_curves(plots, std::ranges::upper_bound(times, relaxed) - times.begin() + 1);
}

bool has_idle_spin(const Physics& physics, std::size_t s) { return physics.spin_freedom(s) == 0; }

}  // namespace

ObservableKind observe_temperatures() {
  return {.make = construct<Temperatures>,
          .outputs = {{"series/energy"},
                      {"series/potential_energy"},
                      {"series/temperature"},
                      {"series/{species}/translational_temperature"},
                      {"series/{species}/rotational_temperature"}},
          .estimators = {estimate_temperatures},
          .quantities = {{.pattern = "temperature", .rank = 10},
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
