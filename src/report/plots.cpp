#include <fmt/core.h>

#include <algorithm>
#include <functional>
#include <utility>

#include "observe/register.hpp"
#include "report/page_json.hpp"

namespace rotorgas {

std::vector<Plot> make_plots(const Config& config, const ArraySource& stored,
                             const Estimates& estimates, std::size_t most_points) {
  PlotMaker maker(config, stored, estimates, equilibrium_temperature(config, estimates),
                  most_points);
  for (const ObservableKind& kind : observable_kinds()) {
    if (kind.plot != nullptr && kind.is_on(config.observe)) kind.plot(maker);
  }
  const PlotCurve packing = maker.curve("packing fraction", maker.times(), packing_path, 0);
  if (std::ranges::adjacent_find(packing.y, std::not_equal_to{}) != packing.y.end()) {
    // The first plot stands beside the player, and a compression holds the temperature still.
    const auto [low, high] = std::ranges::minmax(packing.y);
    const bool leads = config.physics.box.compression && high > 1.1 * low;
    maker.begin("Packing fraction", "time", "packing fraction", leads ? 5 : 15);
    maker.add(packing);
  }
  return std::move(maker).finish();
}

PageJson plots_json(const std::vector<Plot>& plots) {
  PageJson list = PageJson::array();
  for (const Plot& plot : plots) {
    PageJson curves = PageJson::array();
    for (const PlotCurve& curve : plot.curves) {
      curves.push_back({{"label", curve.label},
                        {"x", curve.x},
                        {"y", curve.y},
                        {"error", curve.error},
                        {"colour", curve.colour},
                        {"style", curve.style}});
    }
    list.push_back({{"title", plot.title},
                    {"xLabel", plot.x_label},
                    {"yLabel", plot.y_label},
                    {"logX", plot.log_x},
                    {"logY", plot.log_y},
                    {"stamp", plot.stamp},
                    {"remarks", plot.remarks},
                    {"curves", std::move(curves)}});
  }
  return list;
}

std::vector<EnergyHistogram> energy_histograms(const Config& config, const ArraySource& stored,
                                               const Estimates& estimates) {
  const Physics& physics = config.physics;
  const auto temperature = equilibrium_temperature(config, estimates);
  const PlotMaker source(config, stored, estimates, temperature, 0);
  const Freedom freedom(physics);
  std::vector<EnergyHistogram> histograms;
  for (const std::size_t s : source.species()) {
    for (std::size_t m = 0; m < energy_mode_names.size(); ++m) {
      const auto mode = static_cast<EnergyMode>(m);
      if (mode == EnergyMode::rotational && physics.spin_freedom(s) == 0) continue;
      // All the energy of a body on an axle is that of its rotation.
      if (physics.species[s].held() && mode != EnergyMode::rotational) continue;
      const std::string path =
          fmt::format("{}{}_energy/", source.folder("distributions", s), energy_mode_names[m]);
      EnergyHistogram histogram{s, mode, source.read(path + "edges"),
                                source.pooled(path + "counts")};
      const std::vector<double>& edges = histogram.edges;
      if (edges.size() < 2 || edges.size() != histogram.pooled.size() + 1) continue;
      const auto law =
          temperature ? energy_law(physics, freedom, s, mode, *temperature) : std::nullopt;
      for (std::size_t k = 0; law && k + 1 < edges.size(); ++k) {
        histogram.theory.push_back(law->cdf(edges[k + 1]) - law->cdf(edges[k]));
      }
      histograms.push_back(std::move(histogram));
    }
  }
  return histograms;
}

}  // namespace rotorgas
