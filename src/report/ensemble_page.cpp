// The data of an ensemble's page.

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <utility>

#include "analysis/summary.hpp"
#include "ensemble/stages.hpp"
#include "model/stages.hpp"
#include "observe/register.hpp"
#include "observe/staged.hpp"
#include "report/page_json.hpp"
#include "storage/held_arrays.hpp"

namespace rotorgas {
namespace {

constexpr std::size_t most_results = 60;  ///< of a point, or of each of its stages

PageJson parameters_json(const std::vector<Parameter>& parameters) {
  PageJson values = PageJson::array();
  for (const Parameter& parameter : parameters) {
    std::visit([&](const auto& value) { values.push_back(value); }, parameter.value);
  }
  return values;
}

/// A point with its results, or with those of each of its stages.
PageJson point_json(const PointResults& point, const std::vector<StagePart>& parts,
                    PageData& page) {
  PageJson json{{"values", parameters_json(point.parameters)},
                {"replicas", point.replicas},
                {"missing", point.missing.size()},
                {"failed", point.failed.size()}};
  if (!parts.empty()) {
    json["stages"] = page.stage_results(point.config, parts, point.targets, most_results);
    return json;
  }
  const Estimates& estimates = point.estimates;
  json["notes"] = PageJson::array();
  for (const auto& note : point.replicas > 0 ? observable_notes(point.config, estimates) : Notes{})
    json["notes"].push_back(note.second);
  json["results"] = results_json(
      estimates, page.shown_paths(point.config.physics, estimates, most_results, point.targets),
      point.targets);
  return json;
}

void add_plots(const PointResults& point, const std::vector<StagePart>& parts, PageData& page,
               PageJson& json) {
  constexpr std::size_t most_points = 400;
  const HeldArrays held(point.arrays);
  if (parts.empty()) {
    json["plots"] = plots_json(make_plots(point.config, held, point.estimates, most_points));
    json["histograms"] = histograms_json(point.config.physics,
                                         energy_histograms(point.config, held, point.estimates));
  } else {
    json["plots"] = plots_json(add_stage_plots(parts, held, most_points, json["stages"]));
    json["histograms"] = PageJson::array();
  }
  if (!held.contains("series/time")) {
    json["remark"] =
        "The replicas' compressions differ in length, so they have no mean series on one clock. "
        "The page of a single run, from the folder runs, has its own.";
  } else if (held.shape("series/time").at(0) > most_points) {
    page.note(fmt::format("Thinned: series show {} of their samples.", most_points));
  }
}

/// Drops the estimates that no line of theory is drawn for. With stages, those are for the last.
void keep_for_theory(PointResults& point, const std::vector<StagePart>& parts, PageData& page) {
  const std::string group = parts.empty() ? "" : stage_group(parts.size() - 1);
  const auto paths = page.shown_paths((parts.empty() ? point.config : parts.back().config).physics,
                                      parts.empty() ? point.estimates : parts.back().estimates,
                                      most_results, point.targets);
  std::erase_if(point.estimates, [&](const auto& one) {
    const std::string& path = one.first;
    return !is_stage_fact(path) &&
           !(path.starts_with(group) && std::ranges::count(paths, path.substr(group.size())) > 0);
  });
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
  Facts shared;  // by all points
  std::size_t missing = 0;
  std::size_t failed = 0;
  std::size_t short_points = 0;
  const auto has_room = [&] { return curve_bytes < 0.45 * most_data_bytes; };
  for_each_point(ensemble, {}, has_room, [&](PointResults point) {
    const Facts own = gas_facts(point.config.physics);
    std::erase_if(shared, [&](const auto& fact) { return std::ranges::count(own, fact) == 0; });
    if (count == 0) {
      shared = own;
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

    if (point.replicas > 0) add_theory(point.config, point.estimates);
    const std::vector<StagePart> parts = stage_parts(point.config, point.estimates);
    PageJson json = point_json(point, parts, page);
    result_bytes += size_in_page(json);
    const bool with_plots = point.replicas > 0 && has_room();
    if (with_plots) {
      add_plots(point, parts, page, json);
    } else if (point.replicas > 0) {
      page.note("Thinned: only the first points have their series here; ensemble.h5 has all.");
    }
    std::string entry = data_text(json);
    if (with_plots) curve_bytes += static_cast<double>(entry.size());
    points.push_back(std::move(entry));
    keep_for_theory(point, parts, page);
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
  for (const auto& [name, value] : shared) page.fact(name, value);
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
