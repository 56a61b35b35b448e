// The stages of a run or of an ensemble's point, and the plots that go across all of them.

#include <fmt/core.h>

#include <algorithm>
#include <cmath>
#include <utility>

#include "arrays/group_arrays.hpp"
#include "model/stages.hpp"
#include "observe/register.hpp"
#include "report/page_json.hpp"

namespace rotorgas {
namespace {

/// Of more stages than this, the first ones and the last have plots and whole tables.
constexpr std::size_t most_detailed_stages = 24;

bool is_theory(const PlotCurve& curve) { return curve.style == "theory"; }
bool is_over_time(const Plot& plot) { return plot.x_label == "time"; }

/// Adds the plots over time, and their curves, that `whole` lacks. Each stage's gas asks for those
/// that mean something in it, such as the work of its own drives.
void add_new_curves(std::vector<Plot> plots, std::vector<Plot>& whole) {
  for (Plot& plot : plots) {
    if (!is_over_time(plot)) continue;
    std::erase_if(plot.curves, is_theory);
    const auto known = std::ranges::find(whole, plot.title, &Plot::title);
    if (known == whole.end()) {
      whole.push_back(std::move(plot));
      continue;
    }
    for (PlotCurve& curve : plot.curves) {
      const auto is_same = [&](const PlotCurve& other) {
        return other.label == curve.label || (!is_theory(other) && other.y == curve.y);
      };
      if (std::ranges::none_of(known->curves, is_same)) known->curves.push_back(std::move(curve));
    }
  }
}

/// Lays the theory of a stage's own `plots` over its part of the whole run.
void overlay_theory(const std::vector<Plot>& plots, double start, std::vector<Plot>& whole) {
  for (const Plot& plot : plots) {
    const auto joined = std::ranges::find(whole, plot.title, &Plot::title);
    if (joined == whole.end()) continue;
    for (const PlotCurve& curve : plot.curves) {
      if (!is_theory(curve)) continue;
      auto line = std::ranges::find(joined->curves, curve.label, &PlotCurve::label);
      if (line == joined->curves.end()) {
        line = joined->curves.insert(line, {.label = curve.label, .style = curve.style});
      } else {  // a gap parts it from that of an earlier stage
        line->x.push_back(start);
        line->y.push_back(NAN);
      }
      for (const double time : curve.x) line->x.push_back(start + time);
      line->y.insert(line->y.end(), curve.y.begin(), curve.y.end());
    }
  }
}

/// Z against the packing fraction, with a curve for each stage that compresses.
std::vector<Plot> compression_plot(const std::vector<StagePart>& parts, const ArraySource& stored,
                                   std::size_t most_points) {
  Plot all{"Compressibility against packing", "packing fraction", "Z = PV / NkT", 8};
  all.log_y = true;
  for (std::size_t k = 0; k < parts.size() && all.curves.size() < most_detailed_stages; ++k) {
    const StagePart& part = parts[k];
    if (!part.config.physics.box.compression) continue;
    const GroupArrays own(stored, stage_group(k));
    PlotMaker maker(part.config, own, part.estimates, std::nullopt, most_points);
    const std::size_t colour = all.curves.size();
    PlotCurve curve = maker.curve(fmt::format("stage {}", k), maker.middles(packing_path),
                                  "series/compressibility", colour);
    // Each Z is the mean since the sample before, and so belongs between two packings.
    for (std::vector<double>* values : {&curve.y, &curve.error}) {
      if (!values->empty()) values->erase(values->begin());
    }
    const Plot& plot = maker.begin({}, {}, {});
    maker.add(std::move(curve));
    if (plot.curves.empty()) continue;
    all.curves.push_back(plot.curves[0]);
    const auto jam = part.estimates.find("jammed_packing_fraction");
    if (jam == part.estimates.end() || jam->second.withheld()) continue;
    const double packing = jam->second.mean;
    all.curves.push_back({fmt::format("stage {}: jam at {:.4f}", k, packing),
                          {packing, packing},
                          {1, std::ranges::max(plot.curves[0].y)},
                          {},
                          colour,
                          "dashed"});
  }
  return all.curves.empty() ? std::vector<Plot>{} : std::vector{all};
}

}  // namespace

bool is_detailed(std::size_t number, std::size_t stages) {
  return number + 1 < most_detailed_stages || number + 1 == stages;
}

PageJson PageData::stage_results(const Config& config, const std::vector<StagePart>& parts,
                                 const std::vector<TargetResult>& targets, std::size_t most) {
  PageJson stages = PageJson::array();
  for (const StagePart& part : parts) {
    const std::size_t number = stages.size();
    const Physics& physics = part.config.physics;
    const auto own_targets = number + 1 == parts.size() ? targets : std::vector<TargetResult>{};
    PageJson rows = results_json(
        part.estimates, shown_paths(physics, part.estimates, most, own_targets), own_targets);
    std::vector<std::string> notes;
    if (is_detailed(number, parts.size())) {
      for (const auto& entry : observable_notes(part.config, part.estimates))
        notes.push_back(entry.second);
    } else {
      auto& list = rows.get_ref<PageJson::array_t&>();
      std::erase_if(list, [](const PageJson& row) { return row["label"] != "temperature"; });
      note(fmt::format("Thinned: only {} stages have plots and all their results here.",
                       most_detailed_stages));
    }
    stages.push_back({{"name", std::to_string(number)},
                      {"change", stage_change(config, number)},
                      {"start", part.start},
                      {"time", part.time},
                      {"averagedFrom", part.equilibration},
                      {"packing", physics.packing_fraction()},
                      {"compresses", physics.box.compression.has_value()},
                      {"notes", notes},
                      {"results", std::move(rows)}});
  }
  return stages;
}

std::vector<Plot> add_stage_plots(const std::vector<StagePart>& parts, const ArraySource& stored,
                                  std::size_t most_points, PageJson& stages) {
  const std::size_t own_points =
      std::clamp<std::size_t>(2 * most_points / parts.size(), most_points / 12, most_points);
  std::vector<Plot> whole = compression_plot(parts, stored, most_points);
  const bool compresses = !whole.empty();
  for (std::size_t k = 0; k < parts.size(); ++k) {
    if (!is_detailed(k, parts.size())) continue;
    const StagePart& part = parts[k];
    // The whole run is thinned as its last stage would have it.
    Config gas = part.config;
    gas.physics.box.compression = parts.back().config.physics.box.compression;
    add_new_curves(make_plots(gas, stored, {}, most_points), whole);

    const GroupArrays own(stored, stage_group(k));
    std::vector<Plot> plots = make_plots(part.config, own, part.estimates, own_points);
    overlay_theory(plots, part.start, whole);
    std::erase_if(plots, [&](const Plot& plot) {
      const bool repeats =
          parts.size() == 1 && std::ranges::count(whole, plot.title, &Plot::title) > 0;
      return repeats || std::ranges::all_of(plot.curves, is_theory);
    });
    for (Plot& plot : plots) {
      if (is_over_time(plot)) plot.x_label = "time since the stage began";
    }
    stages[k]["plots"] = plots_json(plots);
    stages[k]["histograms"] =
        histograms_json(part.config.physics, energy_histograms(part.config, own, part.estimates));
  }
  std::erase_if(whole,
                [](const Plot& plot) { return std::ranges::all_of(plot.curves, is_theory); });
  if (const auto z = std::ranges::find(whole, "Compressibility", &Plot::title); z != whole.end())
    z->log_y = compresses;
  std::ranges::stable_sort(whole, {}, &Plot::rank);
  return whole;
}

}  // namespace rotorgas
