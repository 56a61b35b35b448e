#include "report/ensemble_summary.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <nlohmann/json.hpp>

#include "report/estimates_json.hpp"
#include "report/summary.hpp"
#include "report/text_table.hpp"
#include "run/plan.hpp"

namespace rotorgas {
namespace {

/// An estimate that at least one point has.
struct EstimateColumn {
  std::string path;
  std::string name;  ///< dotted, with the species under their own names
  bool has_theory = false;
  bool all_zero = true;
};

std::vector<EstimateColumn> estimate_columns(const EnsembleSummary& points) {
  Estimates all;
  std::map<std::string, EstimateColumn> by_path;
  for (const PointResults& point : points) {
    for (const auto& [path, estimate] : point.estimates) {
      EstimateColumn& column = by_path[path];
      if (all.emplace(path, estimate).second) {
        column = {path, fmt::to_string(fmt::join(path_parts(point.config.physics, path), "."))};
      }
      column.has_theory = column.has_theory || estimate.theory;
      column.all_zero = column.all_zero && estimate.mean == 0;
    }
  }
  std::vector<EstimateColumn> columns;
  for (const std::string& path : table_order(all)) columns.push_back(by_path.at(path));
  return columns;
}

/// The short heading of a column of the table, or nothing if it is left to --json and --csv.
std::optional<std::string> heading_of(const EstimateColumn& column) {
  if (column.all_zero) return std::nullopt;
  if (column.path == "compressibility") return "Z";
  constexpr std::string_view group = "species.";
  if (!column.name.starts_with(group) || std::ranges::count(column.path, '/') != 2) {
    return std::nullopt;
  }
  for (const auto& [quantity, heading] : {std::pair{"translational_temperature", "T_tr"},
                                          {"rotational_temperature", "T_rot"},
                                          {"rotational_relaxation_time", "relaxation"},
                                          {"impact_rate", "impact rate"},
                                          {"diffusion", "D"}}) {
    const std::size_t dot = column.name.rfind('.');
    if (column.name.substr(dot + 1) != quantity) continue;
    return fmt::format("{} {}", column.name.substr(group.size(), dot - group.size()), heading);
  }
  return std::nullopt;
}

/// "0-3 7 9-10" for rising numbers.
std::string ranges_text(const std::vector<std::size_t>& numbers) {
  std::vector<std::string> ranges;
  for (std::size_t first = 0, end = 0; first < numbers.size(); first = end) {
    while (end < numbers.size() && numbers[end] - numbers[first] == end - first) ++end;
    ranges.push_back(end == first + 1 ? fmt::to_string(numbers[first])
                                      : fmt::format("{}-{}", numbers[first], numbers[end - 1]));
  }
  return fmt::to_string(fmt::join(ranges, " "));
}

std::size_t planned_replicas(const PointResults& point) {
  return point.replicas + point.missing.size() + point.failed.size();
}

std::string parameter_cell(const Parameter& parameter) {
  const auto* const text = std::get_if<std::string>(&parameter.value);
  return text != nullptr ? *text : parameter.toml;
}

nlohmann::ordered_json point_facts(const PointResults& point) {
  nlohmann::ordered_json facts{{"id", point.id},
                               {"time", point.config.time},
                               {"bodies", point.config.physics.body_count()},
                               {"packing_fraction", point.config.physics.packing_fraction()},
                               {"state_hash", point.state_hash},
                               {"impacts", point.impacts},
                               {"wall_impacts", point.wall_impacts},
                               {"energy_drift", point.energy_drift},
                               {"deepest_overlap", point.deepest_overlap}};
  for (const char* unknown : {"state_hash", "energy_drift", "deepest_overlap"}) {
    if (point.replicas == 0) facts[unknown] = nullptr;
  }
  return facts;
}

}  // namespace

EnsembleSummary summarize_ensemble(const std::filesystem::path& ensemble) {
  EnsembleSummary points;
  for_each_point(ensemble, [&](PointResults point) {
    point.arrays = {};
    if (point.replicas > 0) add_theory(point.config, point.estimates);
    points.push_back(std::move(point));
  });
  return points;
}

std::string absent_runs_text(const EnsembleSummary& points) {
  constexpr std::size_t most_reasons = 5;
  std::vector<TextRow> lines;
  for (const PointResults& point : points) {
    const std::string at =
        point.parameters.empty() ? "" : " at " + parameters_text(point.parameters);
    if (!point.missing.empty()) {
      lines.push_back({fmt::format("missing{}: replicas {}", at, ranges_text(point.missing))});
    }
    std::vector<std::size_t> more;
    std::size_t shown = 0;
    for (const auto& [replica, reason] : point.failed) {
      if (shown++ < most_reasons) {
        lines.push_back({fmt::format("failed{}: replica {}: {}", at, replica, reason)});
      } else {
        more.push_back(replica);
      }
    }
    if (!more.empty())
      lines.push_back({fmt::format("failed{}: replicas {}", at, ranges_text(more))});
  }
  return aligned(lines);
}

std::string ensemble_text(const EnsembleSummary& points) {
  std::vector<EstimateColumn> columns = estimate_columns(points);
  std::erase_if(columns, [](const EstimateColumn& column) { return !heading_of(column); });
  const auto shows_theory = [](const EstimateColumn& column) {
    return column.has_theory && !column.path.ends_with("_temperature");
  };
  std::vector<TextRow> rows(1);
  for (const Parameter& parameter : points.front().parameters) rows[0].push_back(parameter.key);
  rows[0].emplace_back("replicas");
  for (const EstimateColumn& column : columns) {
    rows[0].push_back(*heading_of(column));
    if (shows_theory(column)) rows[0].emplace_back("theory");
  }
  Footnotes footnotes;
  for (const PointResults& point : points) {
    TextRow& row = rows.emplace_back();
    for (const Parameter& parameter : point.parameters) row.push_back(parameter_cell(parameter));
    const std::size_t planned = planned_replicas(point);
    row.push_back(point.replicas == planned ? fmt::to_string(planned)
                                            : fmt::format("{} of {}", point.replicas, planned));
    for (const EstimateColumn& column : columns) {
      const auto found = point.estimates.find(column.path);
      const Estimate* const estimate = found == point.estimates.end() ? nullptr : &found->second;
      row.push_back(estimate ? estimate_text(*estimate) + footnotes.mark(estimate->warning) : "-");
      if (!shows_theory(column)) continue;
      row.push_back(estimate && estimate->theory ? fmt::format("{:.5g}", *estimate->theory) : "-");
    }
  }
  const std::string absent = absent_runs_text(points);
  return fmt::format("{}{}{}{}", aligned(rows), footnotes.text(), absent.empty() ? "" : "\n",
                     absent);
}

std::string ensemble_json(const EnsembleSummary& points) {
  using Json = nlohmann::ordered_json;
  Json list = Json::array();
  for (const PointResults& point : points) {
    Json entry{{"parameters", Json::object()},
               {"replicas", point.replicas},
               {"missing", point.missing},
               {"failed", Json::array()}};
    for (const Parameter& parameter : point.parameters) {
      // Numbers, and lists of them, read the same in TOML and in JSON.
      const Json parsed = Json::parse(parameter.toml, nullptr, false);
      entry["parameters"][parameter.key] =
          parsed.is_discarded() ? Json(parameter_cell(parameter)) : parsed;
    }
    for (const auto& [replica, reason] : point.failed) {
      entry["failed"].push_back({{"replica", replica}, {"reason", reason}});
    }
    entry.update(point_facts(point));
    entry.update(estimates_json(point.config.physics, point.estimates));
    list.push_back(std::move(entry));
  }
  return Json{{"points", list}}.dump(2, ' ', false, Json::error_handler_t::replace) + "\n";
}

std::string ensemble_csv(const EnsembleSummary& points) {
  const std::vector<EstimateColumn> columns = estimate_columns(points);
  std::string text;
  for (const PointResults& point : points) {
    TextRow names;
    TextRow cells;
    const auto add = [&](const std::string& name, std::string cell) {
      names.push_back(csv_cell(name));
      cells.push_back(std::move(cell));
    };
    for (const Parameter& parameter : point.parameters) {
      const bool number = std::holds_alternative<double>(parameter.value);
      add(parameter.key, number ? parameter.toml : csv_cell(parameter_cell(parameter)));
    }
    add("replicas", fmt::to_string(point.replicas));
    add("missing", fmt::to_string(point.missing.size()));
    add("failed", fmt::to_string(point.failed.size()));
    const nlohmann::ordered_json facts = point_facts(point);
    for (const auto& [name, value] : facts.items()) {
      add(name, value.is_string() ? value.get<std::string>() : value.is_null() ? "" : value.dump());
    }
    std::vector<std::string> warnings;
    for (const EstimateColumn& column : columns) {
      const bool has = point.estimates.contains(column.path);
      const Estimate estimate = has ? point.estimates.at(column.path) : Estimate{};
      add(column.name, has ? fmt::to_string(estimate.mean) : "");
      add(column.name + ".error", has ? fmt::to_string(estimate.error) : "");
      if (column.has_theory) {
        add(column.name + ".theory", estimate.theory ? fmt::to_string(*estimate.theory) : "");
      }
      if (!estimate.warning.empty()) warnings.push_back(column.name + ": " + estimate.warning);
    }
    add("warnings", csv_cell(fmt::to_string(fmt::join(warnings, " | "))));
    if (text.empty()) text = fmt::format("{}\n", fmt::join(names, ","));
    text += fmt::format("{}\n", fmt::join(cells, ","));
  }
  return text;
}

}  // namespace rotorgas
