#include "observe/plot_maker.hpp"

#include <algorithm>
#include <numeric>
#include <utility>

#include "arrays/stored_name.hpp"
#include "observe/measurement.hpp"
#include "observe/register.hpp"
#include "observe/stored_series.hpp"

namespace rotorgas {
namespace {

/// Keeps all of the start, where a gas changes fastest, then evenly spaced points and the last.
std::vector<double> thinned(const std::vector<double>& values, std::size_t most) {
  if (values.size() <= most) return values;
  const std::size_t head = most / 4;
  std::vector<double> kept(values.data(), values.data() + head);
  for (std::size_t k = 0; k < most - head; ++k) {
    kept.push_back(values[head + k * (values.size() - 1 - head) / (most - head - 1)]);
  }
  return kept;
}

}  // namespace

PlotMaker::PlotMaker(const Config& run, const ArraySource& stored, const Estimates& results,
                     std::optional<double> equilibrium, std::size_t most_points)
    : config(run),
      physics(run.physics),
      estimates(results),
      temperature(equilibrium),
      stored_(stored),
      most_points_(most_points),
      times_(read(sample_times_path)) {}

std::vector<std::size_t> PlotMaker::species() const {
  std::vector<std::size_t> shown;
  for (std::size_t s = 0; s < physics.species.size() && shown.size() < most_plotted_species; ++s) {
    if (physics.species[s].count > 0 && !physics.species[s].fixed) shown.push_back(s);
  }
  return shown;
}

std::string PlotMaker::folder(const std::string& group, std::size_t s) const {
  return group + "/" + stored_name(physics.species[s].name) + "/";
}

std::string PlotMaker::label(std::size_t s, std::string_view what) const {
  return physics.species[s].name + (what.empty() ? "" : ": ") + std::string(what);
}

PlotMaker::Numbers PlotMaker::read_if_stored(const std::string& path) const {
  return stored_.contains(path) ? numbers_of(stored_.read(path)) : Numbers{};
}

PlotMaker::Numbers PlotMaker::read(const std::string& path) const {
  declared_output(path);  // or a mistyped path would only give no plot
  return read_if_stored(path);
}

PlotMaker::Numbers PlotMaker::middles(const std::string& path) const {
  Numbers edges = read(path);
  for (std::size_t k = 0; k + 1 < edges.size(); ++k) edges[k] = (edges[k] + edges[k + 1]) / 2;
  if (!edges.empty()) edges.pop_back();
  return edges;
}

PlotMaker::Numbers PlotMaker::pooled(const std::string& path) const {
  const auto shape = stored_.contains(path) ? stored_.shape(path) : std::vector<std::size_t>{};
  if (shape.size() != 2 || shape[0] == 0) return read(path);
  const double start = stored_.contains(span_path) ? read_if_stored(span_path).at(0)
                                                   : config.equilibration.value_or(0);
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

PlotCurve PlotMaker::curve(std::string name, const Numbers& x, const std::string& path,
                           std::size_t colour, const char* style) const {
  return {std::move(name), x, read(path), read_if_stored(error_path(path)), colour, style};
}

Plot& PlotMaker::begin(std::string title, std::string x_label, std::string y_label, int rank) {
  return plots_.emplace_back(Plot{std::move(title), std::move(x_label), std::move(y_label), rank});
}

void PlotMaker::add(PlotCurve added) {
  if (added.y.empty() || added.y.size() != added.x.size()) return;
  // A compression changes fastest at its end.
  const bool backwards = physics.box.compression.has_value();
  for (Numbers* values : {&added.x, &added.y, &added.error}) {
    if (backwards) std::ranges::reverse(*values);
    *values = thinned(*values, most_points_);
    if (backwards) std::ranges::reverse(*values);
  }
  plots_.back().curves.push_back(std::move(added));
}

void PlotMaker::add_parts(const std::string& name, const std::string& path, std::size_t colour) {
  const Numbers vectors = read(path);
  for (std::size_t k = 0; k < 3; ++k) {
    PlotCurve part{.label = name + ": " + "xyz"[k], .x = times_, .colour = colour + k};
    for (std::size_t at = k; at < vectors.size(); at += 3) part.y.push_back(vectors[at]);
    if (std::ranges::count(part.y, 0.0) < std::ssize(part.y)) add(std::move(part));
  }
}

void PlotMaker::add_level(const std::string& name, double level) {
  if (times_.size() < 2) return;
  add({name, {times_[0], times_[1], times_.back()}, {level, level, level}, {}, 0, "theory"});
}

const Estimate* PlotMaker::read_off(const std::string& name, const std::string& path) {
  const auto found = estimates.find(path);
  if (found == estimates.end()) return nullptr;
  if (!found->second.withheld()) return &found->second;
  Plot& plot = plots_.back();
  plot.remarks.push_back(name + " is withheld: " + found->second.reason);
  if (found->second.reason.find("no plateau") != std::string::npos) plot.stamp = "no plateau";
  return nullptr;
}

void PlotMaker::add_densities(const std::string& group, const std::string& histogram) {
  for (const std::size_t s : species()) {
    const std::string path = folder(group, s) + (histogram.empty() ? "" : histogram + "/");
    const Numbers edges = read(path + "edges");
    const bool summed = stored_.contains(path + "span_counts");
    const Numbers counts = summed ? read(path + "span_counts") : pooled(path + "counts");
    const double total = std::accumulate(counts.begin(), counts.end(), 0.0);
    if (total == 0 || edges.size() != counts.size() + 1) continue;
    const double typical = edges[std::ranges::max_element(counts) - counts.begin()];
    PlotCurve density{.label = label(s), .colour = s};
    // The outer bins take the overflow, so they have no width. Thin ones are joined.
    double held = 0;
    for (std::size_t k = 1, from = 1; k + 1 < counts.size(); ++k) {
      if (held == 0) from = k;
      held += counts[k];
      const double width = edges[k + 1] - edges[from];
      if (held == 0 || (held < total / 100 && width < typical / 10)) continue;
      density.x.push_back(edges[from] + width / 2);
      density.y.push_back(std::exchange(held, 0) / total / width);
    }
    add(std::move(density));
  }
}

std::vector<Plot> PlotMaker::finish() && {
  std::erase_if(plots_, [](const Plot& plot) { return plot.curves.empty(); });
  std::ranges::stable_sort(plots_, {}, &Plot::rank);
  return std::move(plots_);
}

}  // namespace rotorgas
