// How well the axes of a species line up: the largest eigenvalue of (d <a a> - 1)/(d - 1).

#include <cmath>
#include <numbers>

#include "arrays/stored_name.hpp"
#include "observe/blocks/sample_groups.hpp"
#include "observe/observable.hpp"
#include "observe/plot_maker.hpp"
#include "observe/predictions.hpp"
#include "observe/statistics/tally.hpp"
#include "theory/fluid.hpp"

namespace rotorgas {
namespace {

/// The parts xx, yy, zz, xy, xz and yz of a symmetric tensor.
using AxisTensor = std::array<double, 6>;

/// For a tensor whose eigenvalues lie from 0 to 1. By bisection, since x is above them all exactly
/// if x - tensor has positive leading minors.
double largest_eigenvalue(const AxisTensor& tensor) {
  const auto [xx, yy, zz, xy, xz, yz] = tensor;
  double low = 0;
  double high = 1;
  for (int step = 0; step < 50; ++step) {
    const double x = (low + high) / 2;
    const double a = x - xx;
    const double minor = a * (x - yy) - xy * xy;
    const double mixed = a * yz + xy * xz;
    const bool above = a > 0 && minor > 0 && minor * (a * (x - zz) - xz * xz) > mixed * mixed;
    (above ? high : low) = x;
  }
  return high;
}

std::vector<double> nematic_from_samples(const SampleGroups& groups) {
  std::vector<std::vector<double>> columns{groups.looks()};
  bool any = false;
  for (const Species& species : groups.series.physics().species) {
    const std::string path = "series/" + stored_name(species.name) + "/nematic_order";
    columns.emplace_back();
    if (!groups.series.contains(path)) continue;
    columns.back() = groups.looks(groups.series.column_at(path));
    any = true;
  }
  return any ? groups.table(columns) : std::vector<double>{};
}

const TableKind nematic_table{
    .name = "nematic_order",
    .description = "The weight of the looks, and that times each species' order",
    .from_samples = nematic_from_samples};

class NematicOrder final : public Observable {
 public:
  explicit NematicOrder(const RunContext& context)
      : context_(context),
        tally_(parts * context.kinds.size(), 0),
        sums_(context.blocks.table(nematic_table, 1 + context.kinds.size())) {}

  void look(std::span<const Body> bodies) override {
    auto& sums = tally_.local().sums;
    for (const Body& body : bodies) {
      const auto [x, y, z] = body.axis;
      const AxisTensor terms{x * x, y * y, z * z, x * y, x * z, y * z};
      for (std::size_t k = 0; k < parts; ++k) sums[parts * body.species + k].add(terms[k]);
    }
  }

  void stop(Stop& when, NamedArrays& rows) override {
    const std::vector<double> sums = tally_.take_sums();
    const double d = context_.freedom.dimensions;
    std::vector<double> orders(1 + context_.kinds.size(), 1);
    for (std::size_t s = 0; s < context_.kinds.size(); ++s) {
      const Species& species = context_.physics.species[s];
      if (species.count == 0 || !species.has_axis() || species.fixed) continue;
      AxisTensor mean{};
      for (std::size_t k = 0; k < parts; ++k) {
        mean[k] = sums[parts * s + k] / static_cast<double>(species.count);
      }
      orders[1 + s] = (d * largest_eigenvalue(mean) - 1) / (d - 1);
      if (!when.is_sample) continue;
      rows.put("series/" + context_.kinds[s].name + "/nematic_order", std::vector{orders[1 + s]},
               {}, "The largest eigenvalue of the order tensor of the species' axes");
    }
    sums_.add(orders, when.weight.clock);
  }

 private:
  static constexpr std::size_t parts = AxisTensor{}.size();

  const RunContext& context_;
  SharedTally tally_;
  BlockSums& sums_;
};

void average_nematic_order(Averages& averages) {
  const std::vector<Species>& all = averages.physics.species;
  const auto columns = averages.columns(nematic_table, 1 + all.size());
  for (std::size_t s = 0; s < all.size() && columns; ++s) {
    if (all[s].count == 0 || !all[s].has_axis() || all[s].fixed) continue;
    const bool many = 4 * all[s].count > averages.physics.moving_count();
    averages.put(species_path(all[s], "nematic_order"),
                 {.formula = ratio_of((*columns)(1 + s), (*columns)(0)),
                  .course = many ? Course::decisive : Course::watched,
                  .looked_at = true});
  }
}

void predict_nematic_order(const Predictions& theory) {
  const Physics& physics = theory.physics;
  if (!theory.fluid.compressibility() || physics.packing_fraction() > dilute_packing) return;
  for (std::size_t s = 0; s < physics.species.size(); ++s) {
    const auto count = static_cast<double>(physics.species[s].count);
    if (count < 32) continue;
    // In a plane the order is the length of a random walk of unit steps, over their count.
    const double chance = physics.box.flat() ? std::sqrt(std::numbers::pi / (4 * count))
                                             : chance_nematic_order(count);
    theory.set(s, "nematic_order", Prediction{chance, "chance alone"});
  }
}

void plot_nematic_order(PlotMaker& plots) {
  plots.begin("Nematic order", "time", "largest eigenvalue", 106);
  for (const std::size_t s : plots.species()) {
    const std::string path = plots.folder("series", s) + "nematic_order";
    plots.add(plots.curve(plots.label(s), plots.times(), path, s));
  }
}

}  // namespace

ObservableKind observe_nematic_order() {
  return {.key = flag_key("structure"),
          .make = construct<NematicOrder>,
          .outputs = {{"series/{species}/nematic_order"}},
          .tables = {&nematic_table},
          .averages = average_nematic_order,
          .quantities = {{.pattern = "species/{species}/nematic_order",
                          .rank = 130,
                          .headline = true,
                          .heading = "nematic"}},
          .theory = predict_nematic_order,
          .plot = plot_nematic_order};
}

}  // namespace rotorgas
