// How far the velocities are from Maxwell's: the kurtosis a2 = d <v^4> / ((d + 2) <v^2>^2) - 1, and
// histograms of each component in units of the species' thermal speed at that look, so that a gas
// which cools can be pooled too. Where masses differ, v is each velocity times the root of its own.

#include <algorithm>
#include <cmath>
#include <numbers>
#include <numeric>

#include "arrays/stored_name.hpp"
#include "observe/blocks/sample_groups.hpp"
#include "observe/free_bodies.hpp"
#include "observe/observable.hpp"
#include "observe/plot_maker.hpp"
#include "observe/predictions.hpp"
#include "observe/span.hpp"
#include "observe/statistics/tally.hpp"
#include "observe/tables.hpp"
#include "theory/fluid.hpp"
#include "theory/impact_rate.hpp"

namespace rotorgas {
namespace {

constexpr std::size_t component_bins = 96;
constexpr double component_bin_width = 0.25;
constexpr double component_range = component_bins * component_bin_width / 2;

/// 1, and then each species' second and fourth moment, as a temperature and its square. Where the
/// gas has no scale of energy, they are in units of its whole temperature of translation.
std::vector<double> moment_row(const Freedom& freedom, Fate fate,
                               const std::vector<double>& temperatures,
                               const std::vector<double>& kurtoses) {
  const std::vector<double>& terms = freedom.translational;
  const double unit = !is_scale_free(fate) ? 1
                                           : std::inner_product(terms.begin(), terms.end(),
                                                                temperatures.begin(), 0.0) /
                                                 std::accumulate(terms.begin(), terms.end(), 0.0);
  std::vector<double> row{1};
  for (std::size_t s = 0; s < terms.size(); ++s) {
    const double second = unit > 0 ? temperatures[s] / unit : 0;
    row.insert(row.end(), {second, (1 + kurtoses[s]) * second * second});
  }
  return row;
}

class Kurtosis final : public Observable {
 public:
  explicit Kurtosis(const RunContext& context)
      : context_(context),
        moments_(2 * context.kinds.size(), 0),
        components_(0, context.kinds.size() * per_species_),
        moment_sums_(context.blocks.table(kurtosis_table, 1 + 2 * context.kinds.size())),
        component_sums_(
            context.blocks.table(components_table, context.kinds.size() * per_species_)) {}

  void look(std::span<const Body> bodies) override {
    auto& sums = moments_.local().sums;
    for (const Body& body : bodies) {
      const double square = context_.twice_thermal_energy(body) * per_energy_;
      sums[2 * body.species].add(square);
      sums[2 * body.species + 1].add(square * square);
    }
  }

  void stop(Stop& when, NamedArrays& rows) override {
    const std::vector<double> moments = moments_.take_sums();
    const double d = context_.freedom.dimensions;
    std::vector<double> temperatures;
    std::vector<double> kurtoses;
    std::vector<double> per_speed;  // turns a velocity into bins; 0 for a species at rest
    for (std::size_t s = 0; s < context_.kinds.size(); ++s) {
      const auto count = static_cast<double>(context_.physics.species[s].count);
      const double second = moments[2 * s];
      const double fourth = moments[2 * s + 1];
      const bool moves = fourth > 0;
      const double terms = context_.freedom.translational[s];
      temperatures.push_back(moves && terms > 0 ? second / per_energy_ / terms : 0);
      kurtoses.push_back(moves ? d * count / (d + 2) * (fourth / second / second) - 1 : 0);
      if (when.is_sample) {
        rows.put("series/" + context_.kinds[s].name + "/kurtosis", std::vector{kurtoses[s]}, {},
                 "The kurtosis a2 of the species' velocities; 0 at rest");
      }
      const double scale = context_.kinds[s].mass * per_energy_ * d * count;
      per_speed.push_back(moves ? std::sqrt(scale / second) / component_bin_width : 0);
    }
    if (!when.weight.looks()) return;
    moment_sums_.add(moment_row(context_.freedom, context_.fate, temperatures, kurtoses),
                     when.weight.clock);
    if (when.weight.thinned(2) == 0) return;
    when.gas.visit([&](auto bodies) { count_components(bodies, per_speed); });
    Tally& components = components_.gather();
    component_sums_.add(std::vector<double>(components.counts.begin(), components.counts.end()));
    components.clear();
  }

  void totals(NamedArrays& arrays) const override {
    std::vector<double> edges;
    for (std::size_t k = 0; k <= component_bins; ++k) {
      edges.push_back(static_cast<double>(k) * component_bin_width - component_range);
    }
    arrays.put("velocity_components/edges", edges, {},
               "The edges of the bins of a velocity's component, over its root mean square");
  }

 private:
  void count_components(std::span<const Body> bodies, const std::vector<double>& per_speed) {
    std::int64_t* counts = components_.local().counts.data();
    for (const Body& body : bodies) {
      if (per_speed[body.species] == 0) continue;
      Vec3 place = context_.thermal_velocity(body) * per_speed[body.species];
      if (const Sizes* sizes = context_.kinds[body.species].sizes) {
        place = place * std::sqrt(sizes->mass_factor(body.scale));
      }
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
  SharedTally components_;
  BlockSums& moment_sums_;
  BlockSums& component_sums_;
};

std::vector<double> kurtosis_from_samples(const SampleGroups& groups) {
  const StoredSeries& series = groups.series;
  const std::vector<Species>& all = series.physics().species;
  if (!series.contains("series/" + stored_name(all[0].name) + "/kurtosis")) return {};
  std::vector<std::vector<double>> columns{series.times()};
  for (const Species& species : all) {
    columns.push_back(series.column(species, "translational_temperature"));
    columns.push_back(series.column(species, "kurtosis"));
  }
  const Freedom freedom(series.physics());
  const Fate fate = fate_of(series.physics());
  std::vector<double> temperatures(all.size());
  std::vector<double> kurtoses(all.size());
  for (std::size_t k = 0; k < series.times().size(); ++k) {
    for (std::size_t s = 0; s < all.size(); ++s) {
      temperatures[s] = columns[1 + 2 * s][k];
      kurtoses[s] = columns[2 + 2 * s][k];
    }
    const std::vector<double> row = moment_row(freedom, fate, temperatures, kurtoses);
    for (std::size_t c = 0; c < row.size(); ++c) columns[c][k] = row[c];
  }
  for (std::vector<double>& column : columns) column = groups.looks(column);
  return groups.table(columns);
}

// Both moments are averaged before their ratio is taken, which serves a species of one body too.
void average_kurtosis(Averages& averages) {
  const std::vector<Species>& all = averages.physics.species;
  const auto columns = averages.columns(kurtosis_table, 1 + 2 * all.size());
  for (std::size_t s = 0; s < all.size() && columns; ++s) {
    const std::size_t weight = (*columns)(0);
    const std::size_t second = (*columns)(1 + 2 * s);
    if (averages.sum(second) == 0) continue;
    const auto kurtosis = [=](const Sums& sums) {
      return sums(second + 1) / sums(second) * (sums(weight) / sums(second)) - 1;
    };
    averages.put(species_path(all[s], "kurtosis"),
                 {.formula = kurtosis, .heat = Heat::translation, .looked_at = true});
  }
}

// An elastic impact on a fixed body leaves a body its energy, so the distribution of energies
// changes only as moving bodies meet. That takes a few meetings of each.
void object_to_rare_meetings(Averages& averages) {
  constexpr double meetings_to_forget = 3;
  const Physics& physics = averages.physics;
  if (!physics.has_fixed_bodies() || physics.moving_count() < 2) return;
  if (physics.hottest_bath() || physics.driven() || is_dissipative(physics)) return;
  const double memory =
      meetings_to_forget * averages.duration() / std::max(averages.meetings(), 0.1);
  for (auto& [path, average] : averages.results) {
    if (!path.ends_with("/kurtosis")) continue;
    average.memory = std::max(average.memory, memory);
    if (averages.is_named || averages.duration() >= 4 * memory) continue;
    withhold(averages, average,
             withheld("the moving bodies have met each other too seldom to share their energy; a "
                      "longer run would give it",
                      12 * memory));
  }
}

void count_velocity_components(Averages& averages) {
  const std::vector<Species>& all = averages.physics.species;
  const std::size_t axes = averages.physics.box.dimensions;
  const auto columns = averages.columns(components_table, all.size() * axes * component_bins);
  for (std::size_t s = 0; s < all.size() && columns; ++s) {
    averages.arrays.put(
        "velocity_components/" + stored_name(all[s].name) + "/counts",
        averages.counts((*columns)(s * axes * component_bins), axes * component_bins),
        {axes, component_bins}, "For each axis, within the span; the outer bins take the overflow");
  }
}

void predict_kurtosis(const Predictions& theory) {
  const Physics& physics = theory.physics;
  const Freedom freedom(physics);
  // A swirl takes more from a body the further out it is.
  if (!freedom.swirl_axes.empty() && free_count(physics) < 100) return;
  // A fixed total energy clips the tail.
  const double clipped = bath_temperatures(physics).empty() ? 2 / (freedom.total + 2) : 0;
  const bool thin_spheres =
      physics.species.size() == 1 && !physics.species[0].has_axis() &&
      physics.packing_fraction() <= dilute_packing && freedom.conserved_axes == 3 &&
      !physics.box.sheared() && !physics.box.has_gravity() && !physics.law_between(0, 0).grips() &&
      !physics.has_sizes() && !is_viscoelastic(physics) && !physics.box.compression;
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
  std::vector<std::size_t> shown = plots.species();
  // The thermal speed of a lone body is its own speed, and no yardstick for it.
  std::erase_if(shown, [&](std::size_t s) { return plots.physics.species[s].count == 1; });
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

const TableKind kurtosis_table{
    .name = "kurtosis",
    .description = "The weight of the looks, and that times each species' second and fourth moment",
    .from_samples = kurtosis_from_samples};

const TableKind components_table{
    .name = "velocity_components",
    .description = "For each species and axis, the bodies in each bin, at every second look",
    .counts = true};

ObservableKind observe_kurtosis() {
  return {.make = construct<Kurtosis>,
          .outputs = {{"series/{species}/kurtosis"},
                      {"velocity_components/edges", Combine::copy},
                      {"velocity_components/{species}/counts", Combine::none}},
          .tables = {&kurtosis_table, &components_table},
          .averages = average_kurtosis,
          .object = object_to_rare_meetings,
          .curves = count_velocity_components,
          .quantities = {{.pattern = "species/{species}/kurtosis", .rank = 95}},
          .theory = predict_kurtosis,
          .plot = plot_velocity_components};
}

}  // namespace rotorgas
