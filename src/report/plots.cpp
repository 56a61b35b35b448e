#include <fmt/core.h>

#include <algorithm>
#include <cmath>
#include <numeric>
#include <utility>

#include "model/stored_name.hpp"
#include "observe/stored_series.hpp"
#include "report/page_data.hpp"

namespace rotorgas {
namespace {

using Numbers = std::vector<double>;

/// The first few species that have bodies.
std::vector<std::size_t> plotted_species(const Physics& physics) {
  std::vector<std::size_t> plotted;
  for (std::size_t s = 0; s < physics.species.size() && plotted.size() < most_plotted_species;
       ++s) {
    if (physics.species[s].count > 0) plotted.push_back(s);
  }
  return plotted;
}

/// Keeps all of the start, where a gas changes fastest, then evenly spaced points and the last.
Numbers thinned(const Numbers& values, std::size_t most) {
  if (values.size() <= most) return values;
  const std::size_t head = most / 4;
  Numbers kept(values.begin(), values.begin() + head);
  for (std::size_t k = 0; k < most - head; ++k) {
    kept.push_back(values[head + k * (values.size() - 1 - head) / (most - head - 1)]);
  }
  return kept;
}

class PlotMaker {
 public:
  PlotMaker(const Config& config, const ArraySource& stored, std::size_t most_points)
      : physics_(config.physics),
        stored_(stored),
        most_points_(most_points),
        times_(read("series/time")) {}

  void add_temperatures(const Estimates& estimates) {
    begin("Temperatures", "time", "temperature");
    for (const std::size_t s : plotted_species(physics_)) {
      add(label(s, "translation"), times_, folder("series", s) + "translational_temperature", s);
      if (physics_.spin_freedom(s) == 0) continue;
      add(label(s, "rotation"), times_, folder("series", s) + "rotational_temperature", s,
          "dashed");
    }
    if (const auto level = equilibrium_temperature(physics_, estimates))
      add_level("equilibrium", *level);
    const Numbers energy = read("series/energy");
    if (energy.size() < 2) return;
    const auto [low, high] = std::ranges::minmax(energy);
    plots.back().log_x = plots.back().log_y = low > 0 && energy.back() < 0.03 * high;
    // A relaxation that is over within the first few percent of a run needs a logarithmic time.
    for (const auto& [path, estimate] : estimates) {
      if (path.ends_with("relaxation_time") && 100 * estimate.mean < times_.back())
        plots.back().log_x = true;
    }
  }

  void add_energy() {
    const Numbers energy = read("series/energy");
    const Numbers dissipated = read("series/dissipated");
    const Numbers supplied = read("series/supplied");
    if (energy.empty() || dissipated.size() != energy.size() || supplied.size() != energy.size())
      return;
    if (dissipated.back() != 0 || supplied.back() != 0) {
      begin("Energy books", "time", "energy");
      add("kinetic", times_, "series/energy", 0);
      if (dissipated.back() != 0) add("dissipated", times_, "series/dissipated", 1);
      if (supplied.back() != 0) add("supplied", times_, "series/supplied", 2);
    }
    const double scale = energy[0] > 0 ? energy[0] : std::ranges::max(energy);
    Numbers drift(energy.size());
    for (std::size_t k = 0; k < drift.size() && scale > 0; ++k) {
      drift[k] = (energy[k] + dissipated[k] - supplied[k] - energy[0]) / scale;
    }
    begin("Energy drift", "time", "imbalance / initial energy");
    add({"drift", times_, drift});
  }

  void add_pressures(const Estimates& estimates) {
    begin("Compressibility", "time", "Z = PV / NkT");
    // The first sample has no interval before it.
    add("Z", times_, "series/compressibility", 0, "line", 1);
    if (const auto z = estimates.find("compressibility");
        z != estimates.end() && z->second.theory) {
      add_level(z->second.theory_source, z->second.theory.value_or(0));
    }
    begin("Heat from the baths", "time", "net heat so far");
    const Numbers heat = read("series/heat");
    for (std::size_t bath = 0; bath < 7 && heat.size() == 7 * times_.size() && !heat.empty();
         ++bath) {
      PlotCurve curve{std::string(bath < 6 ? face_names[bath] : "thermostat"), times_};
      for (std::size_t k = bath; k < heat.size(); k += 7) curve.y.push_back(heat[k]);
      curve.colour = plots.back().curves.size();
      if (curve.y.back() != 0) add(curve);
    }
    begin("Impacts", "time", "impacts so far");
    add("between bodies", times_, "series/impacts", 0);
    if (std::ranges::count(physics_.box.periodic, false) > 0)
      add("on walls", times_, "series/wall_impacts", 1);
  }

  void add_structure() {
    begin("Pair distribution", "distance r", "g(r)");
    const Numbers distances = middles("pair_distribution/edges");
    add("centres", distances, "pair_distribution/centres", 0);
    add("ends", distances, "pair_distribution/ends", 1);
    for (const std::string axis : {"x", "y", "z"}) {
      const Numbers places = middles("profiles/" + axis + "/edges");
      const auto profile = [&](const char* name, const char* y_label,
                               const std::vector<std::string>& paths) {
        begin(fmt::format("{} along {}", name, axis), axis, y_label);
        for (const std::size_t s : plotted_species(physics_)) {
          const std::string group = folder("profiles/" + axis, s);
          const Numbers density = read(group + "density");
          for (std::size_t k = 0; k < paths.size() && !density.empty(); ++k) {
            if (k == 1 && physics_.spin_freedom(s) == 0) continue;
            const char* mode = paths.size() == 1 ? "" : k == 0 ? "translation" : "rotation";
            PlotCurve curve = stored_curve(label(s, mode), places, group + paths[k], s,
                                           k == 0 ? "line" : "dashed");
            for (std::size_t i = 0; i < curve.y.size() && paths[k] != "density"; ++i) {
              if (density.at(i) == 0) curve.y[i] = NAN;
            }
            add(curve);
          }
        }
      };
      profile("Density", "centres in a unit of volume", {"density"});
      profile("Temperature", "temperature",
              {"translational_temperature", "rotational_temperature"});
      profile("Alignment", "P₂ of the rod's angle", {"alignment"});
    }
  }

  void add_correlations() {
    const Numbers lags = read("correlations/lag_time");
    const auto correlation = [&](const char* title, const char* y_label, const char* path) {
      begin(title, "lag t", y_label);
      plots.back().log_x = true;
      for (const std::size_t s : plotted_species(physics_))
        add(label(s, ""), lags, folder("correlations", s) + path, s);
    };
    correlation("Mean-square displacement", "⟨|x(t) − x(0)|²⟩", "mean_square_displacement");
    plots.back().log_y = true;
    correlation("Velocity autocorrelation", "⟨v(0) · v(t)⟩", "velocity");
    correlation("Spin autocorrelation", "⟨ω(0) · ω(t)⟩", "spin");
    correlation("Orientation, first order", "⟨P₁(a(0) · a(t))⟩", "orientation_p1");
    correlation("Orientation, second order", "⟨P₂(a(0) · a(t))⟩", "orientation_p2");
  }

  void add_distributions(double equilibration) {
    const auto density = [&](const char* title, const char* x_label, const char* group,
                             const std::string& name) {
      begin(title, x_label, "probability density");
      for (const std::size_t s : plotted_species(physics_)) {
        const std::string path = folder(group, s) + name;
        const Numbers edges = read(path + "edges");
        const Numbers counts = pooled(path + "counts", equilibration);
        const double total = std::accumulate(counts.begin(), counts.end(), 0.0);
        if (total == 0 || edges.size() != counts.size() + 1) continue;
        const double typical = edges[std::ranges::max_element(counts) - counts.begin()];
        PlotCurve curve{.label = label(s, ""), .colour = s};
        // The outer bins take the overflow, so they have no width. Thin ones are joined.
        double held = 0;
        for (std::size_t k = 1, from = 1; k + 1 < counts.size(); ++k) {
          if (held == 0) from = k;
          held += counts[k];
          const double width = edges[k + 1] - edges[from];
          if (held == 0 || (held < total / 100 && width < typical / 10)) continue;
          curve.x.push_back(edges[from] + width / 2);
          curve.y.push_back(std::exchange(held, 0) / total / width);
        }
        add(curve);
      }
    };
    density("Speeds", "speed", "distributions", "speed/");
    density("Spins", "angular speed", "distributions", "spin/");
    density("Free flights", "time of flight", "free_flight", "");
    plots.back().log_y = true;
  }

  Numbers read(const std::string& path) const {
    return stored_.contains(path) ? numbers_of(stored_.read(path)) : Numbers{};
  }

  /// The sum of the rows of counts from `start` on; of at most 2,000 of them, evenly spaced.
  Numbers pooled(const std::string& path, double start) const {
    if (!stored_.contains(path)) return {};
    const std::vector<std::size_t> shape = stored_.shape(path);
    if (shape.size() != 2 || shape[0] == 0) return read(path);
    const std::size_t first = std::min<std::size_t>(
        std::ranges::lower_bound(times_, start * (1 - 1e-12)) - times_.begin(), shape[0] - 1);
    const std::size_t rows = shape[0] - first;
    const std::size_t blocks = (rows + 99) / 100;
    Numbers sums(shape[1]);
    for (std::size_t block = 0; block < blocks; block += (blocks + 19) / 20) {
      const Numbers counts = numbers_of(stored_.read_rows(
          path, first + 100 * block, std::min<std::size_t>(100, rows - 100 * block)));
      for (std::size_t k = 0; k < counts.size(); ++k) sums[k % shape[1]] += counts[k];
    }
    return sums;
  }

  std::string folder(const std::string& group, std::size_t s) const {
    return fmt::format("{}/{}/", group, stored_name(physics_.species[s].name));
  }

  std::vector<Plot> plots;

 private:
  void begin(std::string title, std::string x_label, std::string y_label) {
    plots.push_back({std::move(title), std::move(x_label), std::move(y_label)});
  }

  std::string label(std::size_t s, std::string_view what) const {
    return fmt::format("{}{}{}", physics_.species[s].name, what.empty() ? "" : ": ", what);
  }

  Numbers middles(const std::string& path) const {
    Numbers edges = read(path);
    for (std::size_t k = 0; k + 1 < edges.size(); ++k) edges[k] = (edges[k] + edges[k + 1]) / 2;
    if (!edges.empty()) edges.pop_back();
    return edges;
  }

  PlotCurve stored_curve(std::string name, const Numbers& x, const std::string& path,
                         std::size_t colour, const char* style) const {
    return {std::move(name), x, read(path), read(path + "_error"), colour, style};
  }

  void add(PlotCurve curve) {
    if (curve.y.empty() || curve.y.size() != curve.x.size()) return;
    for (Numbers* values : {&curve.x, &curve.y, &curve.error})
      *values = thinned(*values, most_points_);
    plots.back().curves.push_back(std::move(curve));
  }

  void add(std::string name, const Numbers& x, const std::string& path, std::size_t colour,
           const char* style = "line", std::size_t skipped = 0) {
    PlotCurve curve = stored_curve(std::move(name), x, path, colour, style);
    std::fill_n(curve.y.begin(), std::min(skipped, curve.y.size()), NAN);
    add(std::move(curve));
  }

  void add_level(const std::string& name, double level) {
    if (times_.size() < 2) return;
    add({name, {times_[0], times_[1], times_.back()}, {level, level, level}, {}, 0, "theory"});
  }

  const Physics& physics_;
  const ArraySource& stored_;
  std::size_t most_points_;
  Numbers times_;
};

}  // namespace

std::vector<Plot> measured_plots(const Config& config, const ArraySource& stored,
                                 const Estimates& estimates, std::size_t most_points) {
  PlotMaker maker(config, stored, most_points);
  maker.add_temperatures(estimates);
  maker.add_energy();
  maker.add_pressures(estimates);
  maker.add_distributions(config.equilibration);
  maker.add_structure();
  maker.add_correlations();
  std::erase_if(maker.plots, [](const Plot& plot) { return plot.curves.empty(); });
  return std::move(maker.plots);
}

std::vector<EnergyHistogram> energy_histograms(const Config& config, const ArraySource& stored,
                                               const Estimates& estimates) {
  const Physics& physics = config.physics;
  const PlotMaker source(config, stored, 0);
  const auto temperature = equilibrium_temperature(physics, estimates);
  std::vector<EnergyHistogram> histograms;
  for (const std::size_t s : plotted_species(physics)) {
    for (std::size_t m = 0; m < energy_mode_names.size(); ++m) {
      const auto mode = static_cast<EnergyMode>(m);
      if (mode == EnergyMode::rotational && physics.spin_freedom(s) == 0) continue;
      const std::string path =
          fmt::format("{}{}_energy/", source.folder("distributions", s), energy_mode_names[m]);
      EnergyHistogram histogram{s, mode, source.read(path + "edges"),
                                source.pooled(path + "counts", config.equilibration)};
      const Numbers& edges = histogram.edges;
      if (edges.size() < 2 || edges.size() != histogram.pooled.size() + 1) continue;
      const auto law = temperature ? energy_law(physics, s, mode, *temperature) : std::nullopt;
      for (std::size_t k = 0; law && k + 1 < edges.size(); ++k) {
        histogram.theory.push_back(law->cdf(edges[k + 1]) - law->cdf(edges[k]));
      }
      histograms.push_back(std::move(histogram));
    }
  }
  return histograms;
}

}  // namespace rotorgas
