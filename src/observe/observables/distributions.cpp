// Histograms, at each sample and for each species, of a body's energies, speed and spin, apart from
// the drift, the local flow and the mean spin. Samples may keep step with a vibrating wall, so
// beside one the histograms are also summed over looks.

#include <array>
#include <cmath>

#include "arrays/stored_name.hpp"
#include "observe/observable.hpp"
#include "observe/plot_maker.hpp"
#include "observe/statistics/geometric_bins.hpp"
#include "observe/statistics/tally.hpp"

namespace rotorgas {
namespace {

const TableKind histograms_table{
    .name = "histograms",
    .description = "For each bin of energy and species: the weight of the bodies' speeds and spins",
    .counts = true};

class Distributions final : public Observable {
 public:
  explicit Distributions(const RunContext& context)
      : context_(context),
        bins_(context.lowest_energy, context.highest_energy),
        tally_(0, context.kinds.size() * counted_ * bins_.size()) {
    for (const Species& kind : context.physics.species) {
      const double scale = kind.least_scale();
      least_.push_back(
          {kind.mass() * kind.mass_factor(scale), kind.inertia() * kind.inertia_factor(scale)});
    }
    if (!has_vibrating_wall(context.physics)) return;
    sums_ = &context.blocks.table(histograms_table, 2 * context.kinds.size());
  }

  bool attends(const Stop& when) const override {
    return when.is_sample || (sums_ != nullptr && when.weight.thinned(2) > 0);
  }

  // Speed and spin are binned as the energies m v^2/2 and I w^2/2, with I across the axis, so that
  // one set of bins serves all five. Both m and I are those of the species' smallest body.
  void look(std::span<const Body> bodies) override {
    std::int64_t* all = tally_.local().counts.data();
    const GeometricBins bins = bins_;
    for (const Body& body : bodies) {
      const Inertia& least = least_[body.species];
      const Vec3 turn = context_.thermal_spin(body);
      const RunContext::Spin spin = context_.twice_spin_energy(body, turn);
      const double moving = 0.5 * context_.twice_thermal_energy(body);
      const double spinning = 0.5 * (spin.across + spin.along);
      const double turning = 0.5 * least.of_spin * dot(turn, turn);
      std::int64_t* counts = all + body.species * counted_ * bins.size();
      ++counts[bins.find(moving)];
      ++counts[bins.size() + bins.find(spinning)];
      ++counts[2 * bins.size() + bins.find(moving + spinning)];
      ++counts[3 * bins.size() + bins.find(turning)];
      if (counted_ == speed_source) continue;
      const Vec3 velocity = context_.thermal_velocity(body);
      ++counts[speed_source * bins.size() + bins.find(0.5 * least.mass * dot(velocity, velocity))];
    }
  }

  void stop(Stop& when, NamedArrays& rows) override {
    Tally& tally = tally_.gather();
    if (!when.is_sample) add_look(when, tally.counts);
    for (std::size_t s = 0; s < context_.kinds.size() && when.is_sample; ++s) {
      for (const Histogram& histogram : histograms) {
        const std::int64_t* row =
            &tally.counts[(s * counted_ + source_of(histogram)) * bins_.size()];
        rows.put(folder(s, histogram) + "counts", std::vector(row, row + bins_.size()),
                 {1, bins_.size()}, "Bodies in each bin; the last bin takes the overflow");
      }
    }
    tally.clear();
  }

  void totals(NamedArrays& arrays) const override {
    for (std::size_t s = 0; s < context_.kinds.size(); ++s) {
      for (const Histogram& histogram : histograms) {
        std::vector<double> edges = bins_.edges();
        if (histogram.inertia != nullptr) {
          const double inertia = least_[s].*histogram.inertia;
          for (double& edge : edges) edge = std::sqrt(2 * edge / (inertia > 0 ? inertia : 1));
        }
        arrays.put(folder(s, histogram) + "edges", edges, {},
                   std::string("The edges of the bins of ") + histogram.meaning);
      }
    }
  }

 private:
  struct Inertia {
    double mass;
    double of_spin;
  };

  struct Histogram {
    const char* name;
    const char* meaning;
    std::size_t source;                  ///< which of the counted quantities it shows
    double Inertia::*inertia = nullptr;  ///< turns an energy into a speed
  };

  static constexpr std::size_t speed_source = 4;
  static constexpr std::array<Histogram, 5> histograms{
      {{"translational_energy", "a body's energy of translation", 0, nullptr},
       {"rotational_energy", "a body's energy of rotation", 1, nullptr},
       {"total_energy", "a body's whole energy", 2, nullptr},
       {"speed", "the speed of a body's centre of mass", speed_source, &Inertia::mass},
       {"spin", "the size of a body's angular velocity", 3, &Inertia::of_spin}}};

  /// Among bodies of one size the speeds are not counted, since the energies give them.
  std::size_t source_of(const Histogram& histogram) const {
    return histogram.source < counted_ ? histogram.source : 0;
  }

  void add_look(const Stop& when, const std::vector<std::int64_t>& counts) {
    const std::vector<double> edges = bins_.edges();
    for (std::size_t bin = 0; bin < bins_.size(); ++bin) {
      if (sums_->keys().size() == bin) sums_->add_key(edges[bin]);
      const std::span<double> sums = sums_->at(when.time, bin);
      for (std::size_t k = 0; k < sums.size(); ++k) {
        const std::size_t source = k / 2 * counted_ + source_of(histograms[3 + k % 2]);
        sums[k] +=
            when.weight.thinned(2) * static_cast<double>(counts[source * bins_.size() + bin]);
      }
    }
  }

  std::string folder(std::size_t species, const Histogram& histogram) const {
    return "distributions/" + context_.kinds[species].name + "/" + histogram.name + "/";
  }

  const RunContext& context_;
  std::size_t counted_ = speed_source + (context_.physics.has_sizes() ? 1 : 0);
  std::vector<Inertia> least_;  ///< of each species
  GeometricBins bins_;
  SharedTally tally_;
  BlockSums* sums_ = nullptr;
};

void put_span_counts(Averages& averages) {
  const std::vector<Species>& species = averages.physics.species;
  const auto columns = averages.columns(histograms_table, 2 * species.size());
  for (std::size_t k = 0; columns && !columns->keys.empty() && k < columns->width; ++k) {
    std::vector<double> counts;
    for (std::size_t bin = 0; bin < columns->keys.size(); ++bin) {
      counts.push_back(averages.sum((*columns)(k, bin)));
    }
    averages.arrays.put("distributions/" + stored_name(species[k / 2].name) +
                            (k % 2 == 0 ? "/speed" : "/spin") + "/span_counts",
                        std::move(counts), {},
                        "The weight of each bin over the span, at all phases of the walls");
  }
}

void plot_distributions(PlotMaker& plots) {
  plots.begin("Speeds", "speed", "probability density", 70);
  plots.add_densities("distributions", "speed");
  plots.begin("Spins", "angular speed", "probability density", 80);
  plots.add_densities("distributions", "spin");
}

}  // namespace

ObservableKind observe_distributions() {
  return {.make = construct<Distributions>,
          .outputs = {{"distributions/{species}/*/counts", Combine::sum, "edges"},
                      {"distributions/{species}/*/edges", Combine::copy},
                      {"distributions/{species}/*/span_counts", Combine::none}},
          .tables = {&histograms_table},
          .curves = put_span_counts,
          .plot = plot_distributions};
}

}  // namespace rotorgas
