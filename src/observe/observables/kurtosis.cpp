// How far the velocities are from Maxwell's: the kurtosis a2 = d <v^4> / ((d + 2) <v^2>^2) - 1, and
// histograms of each component in units of the species' thermal speed at that sample, so that a gas
// which cools can be pooled too.

#include <algorithm>
#include <cmath>
#include <numbers>
#include <numeric>

#include "observe/observable.hpp"
#include "observe/plot_maker.hpp"
#include "observe/predictions.hpp"
#include "observe/statistics/tally.hpp"
#include "theory/structure.hpp"

namespace rotorgas {
namespace {

constexpr std::size_t component_bins = 96;
constexpr double component_bin_width = 0.25;
constexpr double component_range = component_bins * component_bin_width / 2;

class Kurtosis final : public Observable {
 public:
  explicit Kurtosis(const RunContext& context)
      : context_(context),
        moments_(2 * context.kinds.size(), 0),
        components_(0, context.kinds.size() * per_species_) {}

  void look(std::span<const Body> bodies) override {
    auto& sums = moments_.local().sums;
    for (const Body& body : bodies) {
      const double square = context_.twice_thermal_energy(body) * per_energy_;
      sums[2 * body.species].add(square);
      sums[2 * body.species + 1].add(square * square);
    }
  }

  void sample(SampleTime& when, NamedArrays& rows) override {
    Tally& moments = moments_.gather();
    const double d = context_.freedom.dimensions;
    std::vector<double> per_speed;  // turns a velocity into bins; 0 for a species at rest
    for (std::size_t s = 0; s < context_.kinds.size(); ++s) {
      const auto count = static_cast<double>(context_.physics.species[s].count);
      const double second = moments.sums[2 * s].value();
      const double fourth = moments.sums[2 * s + 1].value();
      const bool moves = fourth > 0;
      rows.put("series/" + context_.kinds[s].name + "/kurtosis",
               std::vector{moves ? d * count / (d + 2) * (fourth / second / second) - 1 : 0}, {},
               "The kurtosis a2 of the species' velocities; 0 at rest");
      const double scale = context_.kinds[s].mass * per_energy_ * d * count;
      per_speed.push_back(moves ? std::sqrt(scale / second) / component_bin_width : 0);
    }
    moments.clear();
    if (when.averaged) when.gas.visit([&](auto bodies) { count_components(bodies, per_speed); });
  }

  void totals(NamedArrays& arrays) const override {
    std::vector<double> edges;
    for (std::size_t k = 0; k <= component_bins; ++k) {
      edges.push_back(static_cast<double>(k) * component_bin_width - component_range);
    }
    arrays.put("velocity_components/edges", edges, {},
               "The edges of the bins of a velocity's component, over its root mean square");
    const std::vector<std::int64_t>& counts = components_.gather().counts;
    for (std::size_t s = 0; s < context_.kinds.size(); ++s) {
      const std::int64_t* first = &counts[s * per_species_];
      arrays.put("velocity_components/" + context_.kinds[s].name + "/counts",
                 std::vector(first, first + per_species_), {axes_, component_bins},
                 "For each axis, after equilibration; the outer bins take the overflow");
    }
  }

  void serialize(Archive& archive) override {
    components_.serialize(archive, "velocity_components");
  }

 private:
  void count_components(std::span<const Body> bodies, const std::vector<double>& per_speed) {
    std::int64_t* counts = components_.local().counts.data();
    for (const Body& body : bodies) {
      if (per_speed[body.species] == 0) continue;
      const Vec3 place = (body.velocity - context_.drift) * per_speed[body.species];
      for (std::size_t k = 0; k < axes_; ++k) {
        const double bin = std::clamp(place[k] + component_bins / 2.0, 0.0, component_bins - 1.0);
        ++counts[body.species * per_species_ + k * component_bins + static_cast<std::size_t>(bin)];
      }
    }
  }

  const RunContext& context_;
  std::size_t axes_ = static_cast<std::size_t>(context_.freedom.dimensions);
  std::size_t per_species_ = axes_ * component_bins;
  double per_energy_ = 1 / context_.highest_energy;  ///< keeps squares in range in any units
  SharedTally moments_;
  mutable SharedTally components_;
};

// Both moments are averaged before their ratio is taken, which serves a species of one body too.
// Without a bath they are in units of the gas's temperature, which may rise or fall without end.
void estimate_kurtosis(const StoredSeries& series, Estimates& estimates) {
  const Physics& physics = series.physics();
  std::vector<double> unit = series.column("temperature");
  if (!bath_temperatures(physics).empty()) std::ranges::fill(unit, std::ranges::max(unit));
  for (const Species& species : physics.species) {
    if (species.count == 0) continue;
    std::vector<double> fourth = series.column(species, "kurtosis");
    std::vector<double> second = series.column(species, "translational_temperature");
    for (std::size_t k = 0; k < unit.size(); ++k) {
      second[k] = unit[k] > 0 ? second[k] / unit[k] : 0;
      fourth[k] = (1 + fourth[k]) * second[k] * second[k];
    }
    const auto mean_of = [&](const std::vector<double>& values) {
      const auto averaged = std::span(values).subspan(series.first_averaged());
      return std::accumulate(averaged.begin(), averaged.end(), 0.0) /
             static_cast<double>(averaged.size());
    };
    const double square = mean_of(second);
    if (square == 0) continue;
    // The ratio, to first order in each sample's departure from the means.
    const double ratio = mean_of(fourth) / (square * square);
    for (std::size_t k = 0; k < unit.size(); ++k) {
      fourth[k] = fourth[k] / (square * square) - 2 * ratio * (second[k] / square - 1) - 1;
    }
    estimates[species_path(species, "kurtosis")] = series.at_samples(fourth);
  }
}

void predict_kurtosis(const Predictions& theory) {
  const Physics& physics = theory.physics;
  const Freedom freedom(physics);
  // A fixed total energy clips the tail.
  const double clipped = bath_temperatures(physics).empty() ? 2 / (freedom.total + 2) : 0;
  const bool thin_spheres =
      physics.species.size() == 1 && physics.species[0].shape == Shape::sphere &&
      physics.packing_fraction() <= dilute_packing && freedom.conserved_axes == 3 &&
      !physics.box.sheared() && !physics.box.has_gravity() && !physics.law_between(0, 0).grips();
  for (std::size_t s = 0; s < physics.species.size(); ++s) {
    if (theory.in_equilibrium()) {
      theory.set(s, "kurtosis", Prediction{0 - clipped, clipped > 0 ? "fixed energy" : "Maxwell"});
    } else if (thin_spheres && physics.body_count() >= 32) {
      const double a2 = sonine_kurtosis(physics.law_between(0, 0).restitution, physics.has_noise());
      theory.set(s, "kurtosis", Prediction{(1 + a2) * (1 - clipped) - 1, "first Sonine term"});
    }
  }
}

void plot_velocity_components(PlotMaker& plots) {
  plots.begin("Velocity components", "component / thermal speed", "probability density", 72).log_y =
      true;
  const std::vector<double> places = plots.middles("velocity_components/edges");
  const std::vector<std::size_t> shown = plots.species();
  double least = 1;
  for (const std::size_t s : shown) {
    const std::vector<double> counts =
        plots.read(plots.folder("velocity_components", s) + "counts");
    for (std::size_t axis = 0;
         places.size() == component_bins && axis < counts.size() / component_bins; ++axis) {
      const auto row = std::span(counts).subspan(axis * component_bins, component_bins);
      const double total = std::accumulate(row.begin(), row.end(), 0.0) * component_bin_width;
      PlotCurve curve{.label = plots.label(s, std::string(1, "xyz"[axis])),
                      .colour = shown.size() == 1 ? axis : s};
      for (std::size_t k = 1; k + 1 < component_bins; ++k) {
        if (row[k] == 0) continue;
        curve.x.push_back(places[k]);
        curve.y.push_back(row[k] / total);
        least = std::min(least, curve.y.back());
      }
      plots.add(std::move(curve));
    }
  }
  PlotCurve maxwell{.label = "Maxwell", .style = "theory"};
  for (const double place : places) {
    const double density = std::exp(-place * place / 2) / std::sqrt(2 * std::numbers::pi);
    if (density < least) continue;
    maxwell.x.push_back(place);
    maxwell.y.push_back(density);
  }
  plots.add(std::move(maxwell));
}

}  // namespace

ObservableKind observe_kurtosis() {
  return {.make = construct<Kurtosis>,
          .outputs = {{"series/{species}/kurtosis"},
                      {"velocity_components/edges", Combine::copy},
                      {"velocity_components/{species}/counts", Combine::sum}},
          .estimators = {estimate_kurtosis},
          .quantities = {{.pattern = "species/{species}/kurtosis", .rank = 95}},
          .theory = predict_kurtosis,
          .plot = plot_velocity_components};
}

}  // namespace rotorgas
