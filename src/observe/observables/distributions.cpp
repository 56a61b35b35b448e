// Histograms, at each sample and for each species, of a body's energies, speed and spin.

#include <array>
#include <cmath>

#include "observe/observable.hpp"
#include "observe/plot_maker.hpp"
#include "observe/statistics/geometric_bins.hpp"
#include "observe/statistics/tally.hpp"

namespace rotorgas {
namespace {

class Distributions final : public Observable {
 public:
  explicit Distributions(const RunContext& context)
      : context_(context),
        bins_(context.lowest_energy, context.highest_energy),
        tally_(0, context.kinds.size() * counted * bins_.size()) {}

  // Speed and spin are binned as the energies m v^2/2 and I w^2/2, with I across the axis, so that
  // one set of bins serves all five.
  void look(std::span<const Body> bodies) override {
    std::int64_t* all = tally_.local().counts.data();
    const GeometricBins bins = bins_;
    const Vec3 wandering = context_.wanders() ? context_.drift : Vec3{};
    for (const Body& body : bodies) {
      const RunContext::Kind& kind = context_.kinds[body.species];
      const RunContext::Spin spin = context_.twice_spin_energy(body);
      const Vec3 velocity = body.velocity - wandering;
      const double moving = 0.5 * kind.mass * dot(velocity, velocity);
      const double spinning = 0.5 * (spin.across + spin.along);
      const double turning = 0.5 * kind.inertia * dot(body.angular_velocity, body.angular_velocity);
      std::int64_t* counts = all + body.species * counted * bins.size();
      ++counts[bins.find(moving)];
      ++counts[bins.size() + bins.find(spinning)];
      ++counts[2 * bins.size() + bins.find(moving + spinning)];
      ++counts[3 * bins.size() + bins.find(turning)];
    }
  }

  void sample(SampleTime& /*when*/, NamedArrays& rows) override {
    Tally& tally = tally_.gather();
    for (std::size_t s = 0; s < context_.kinds.size(); ++s) {
      for (const Histogram& histogram : histograms) {
        const std::int64_t* row = &tally.counts[(s * counted + histogram.source) * bins_.size()];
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
          const double inertia = context_.kinds[s].*histogram.inertia;
          for (double& edge : edges) edge = std::sqrt(2 * edge / (inertia > 0 ? inertia : 1));
        }
        arrays.put(folder(s, histogram) + "edges", edges, {},
                   std::string("The edges of the bins of ") + histogram.meaning);
      }
    }
  }

 private:
  struct Histogram {
    const char* name;
    const char* meaning;
    std::size_t source;                           ///< which of the counted quantities it shows
    double RunContext::Kind::*inertia = nullptr;  ///< turns an energy into a speed
  };

  static constexpr std::size_t counted = 4;
  static constexpr std::array<Histogram, 5> histograms{
      {{"translational_energy", "a body's energy of translation", 0, nullptr},
       {"rotational_energy", "a body's energy of rotation", 1, nullptr},
       {"total_energy", "a body's whole energy", 2, nullptr},
       {"speed", "the speed of a body's centre of mass", 0, &RunContext::Kind::mass},
       {"spin", "the size of a body's angular velocity", 3, &RunContext::Kind::inertia}}};

  std::string folder(std::size_t species, const Histogram& histogram) const {
    return "distributions/" + context_.kinds[species].name + "/" + histogram.name + "/";
  }

  const RunContext& context_;
  GeometricBins bins_;
  SharedTally tally_;
};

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
                      {"distributions/{species}/*/edges", Combine::copy}},
          .plot = plot_distributions};
}

}  // namespace rotorgas
