// The data of an ensemble's page.

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <utility>

#include "analysis/summary.hpp"
#include "ensemble/stages.hpp"
#include "observe/register.hpp"
#include "report/page_json.hpp"
#include "storage/held_arrays.hpp"

namespace rotorgas {
namespace {

PageJson parameters_json(const std::vector<Parameter>& parameters) {
  PageJson values = PageJson::array();
  for (const Parameter& parameter : parameters) {
    std::visit([&](const auto& value) { values.push_back(value); }, parameter.value);
  }
  return values;
}

/// The results at `paths`. Those that belong in the table of points have a heading.
PageJson point_results_json(const PointResults& point, const std::vector<std::string>& paths) {
  PageJson rows = PageJson::array();
  for (const std::string& path : paths) {
    PageJson row = result_json(path, point.estimates.at(path));
    const bool targeted = std::ranges::count(point.targets, path, &TargetResult::path) > 0;
    if (targeted) row["targeted"] = true;
    if (const std::string heading = estimate_heading(path); !heading.empty()) {
      row["heading"] = heading;
    } else if (targeted || find_quantity(path).headline) {
      row["heading"] = estimate_label(path);
    }
    rows.push_back(std::move(row));
  }
  return rows;
}

/// For each swept key, the keys that tell its curves apart, and the lines of theory along it.
PageJson axes_json(const EnsembleSummary& points, double most_bytes) {
  PageJson axes = PageJson::array();
  for (std::size_t k = 0; k < points.front().parameters.size(); ++k) {
    PageJson lines = PageJson::array();
    for (const TheoryLine& line : theory_lines(points, k)) {
      lines.push_back({{"point", line.point},
                       {"label", estimate_label(line.path)},
                       {"source", line.source},
                       {"x", line.x},
                       {"y", line.y}});
    }
    if (size_in_page(lines) > most_bytes) lines.clear();  // the points still show their theory
    most_bytes -= size_in_page(lines);
    axes.push_back({{"freeKeys", free_keys(points, k)}, {"theory", std::move(lines)}});
  }
  return axes;
}

/// For the text of an object that has a member already.
void add_member(std::string& object, const char* name, const std::string& value) {
  object.pop_back();
  fmt::format_to(std::back_inserter(object), R"(,"{}":{}}})", name, value);
}

template <class T>
void keep_every_other(std::vector<T>& items) {
  for (std::size_t k = 1; 2 * k < items.size(); ++k) items[k] = std::move(items[2 * k]);
  items.resize((items.size() + 1) / 2);
}

}  // namespace

std::string ensemble_page(const std::filesystem::path& ensemble) {
  PageData page("ensemble", ensemble);
  std::vector<std::string> points;  // as text, which tells their size
  EnsembleSummary shown;            // the same points, with only what their theory needs
  double curve_bytes = 0;
  double result_bytes = 0;
  std::size_t count = 0;
  std::size_t stride = 1;
  PointResults total;
  std::size_t missing = 0;
  std::size_t failed = 0;
  std::size_t short_points = 0;
  const auto has_room = [&] { return curve_bytes < 0.45 * most_data_bytes; };
  for_each_point(ensemble, {}, has_room, [&](PointResults point) {
    if (count == 0) {
      page.add_config(point.config);
      page.json["keys"] = PageJson::array();
      for (const Parameter& parameter : point.parameters)
        page.json["keys"].push_back(parameter.key);
    }
    total.replicas += point.replicas;
    total.impacts += point.impacts + point.wall_impacts;
    total.energy_drift = std::max(total.energy_drift, point.energy_drift);
    missing += point.missing.size();
    failed += point.failed.size();
    if (const auto lines = unmet_targets(point); !lines.empty() && ++short_points <= 10) {
      for (const std::string& line : lines) page.note(line);
    }
    if (count++ % stride != 0) return;

    const Physics& physics = point.config.physics;
    std::vector<std::string> notes;
    if (point.replicas > 0) {
      add_theory(point.config, point.estimates);
      for (const auto& note : observable_notes(point.config, point.estimates))
        notes.push_back(note.second);
    }
    std::vector<std::string> paths = page.shown_paths(physics, point.estimates, 60);
    for (const TargetResult& target : point.targets) {
      if (point.estimates.contains(target.path) && std::ranges::count(paths, target.path) == 0)
        paths.push_back(target.path);
    }
    std::string entry = data_text({{"values", parameters_json(point.parameters)},
                                   {"replicas", point.replicas},
                                   {"missing", point.missing.size()},
                                   {"failed", point.failed.size()},
                                   {"notes", notes}});
    add_member(entry, "results", data_text(point_results_json(point, paths)));
    result_bytes += static_cast<double>(entry.size());
    if (point.replicas > 0 && has_room()) {
      constexpr std::size_t most_points = 400;
      const HeldArrays held(point.arrays);
      add_member(entry, "plots",
                 data_text(plots_json(point.config, held, point.estimates, most_points)));
      add_member(entry, "histograms",
                 data_text(histograms_json(
                     physics, energy_histograms(point.config, held, point.estimates))));
      curve_bytes += static_cast<double>(entry.size());
      if (held.shape("series/time").at(0) > most_points)
        page.note(fmt::format("Thinned: series show {} of their samples.", most_points));
    } else if (point.replicas > 0) {
      page.note("Thinned: only the first points have their series here; ensemble.h5 has all.");
    }
    points.push_back(std::move(entry));
    std::erase_if(point.estimates,
                  [&](const auto& one) { return std::ranges::count(paths, one.first) == 0; });
    point.arrays = {};
    shown.push_back(std::move(point));
    if (result_bytes < 0.3 * most_data_bytes) return;
    keep_every_other(points);
    keep_every_other(shown);
    result_bytes /= 2;
    stride *= 2;
  });
  if (total.replicas == 0) throw InputError(ensemble.string() + " has no finished run yet");
  page.fact("points", fmt::format("{}", count));
  page.fact("finished runs", fmt::format("{}", total.replicas));
  page.fact("impacts", fmt::format("{}", total.impacts));
  page.fact("worst energy drift", fmt::format("{:.2g}", total.energy_drift));
  if (missing + failed > 0) {
    page.json["alert"] = fmt::format(
        "The averages leave out {} missing and {} failed runs; `rotorgas analyze` names them.",
        missing, failed);
  } else if (short_points > 0) {
    page.json["alert"] =
        fmt::format("The target is not met at {} of {} points.", short_points, count);
  }
  if (stride > 1)
    page.note(fmt::format("Thinned: the page shows {} of {} points.", points.size(), count));
  std::string text = data_text(page.json);
  add_member(text, "points", fmt::format("[{}]", fmt::join(points, ",")));
  add_member(text, "axes",
             data_text(axes_json(shown, most_data_bytes - static_cast<double>(text.size()))));
  return text;
}

}  // namespace rotorgas
