#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <set>

#include "analysis/json.hpp"
#include "analysis/summary.hpp"
#include "analysis/text_table.hpp"
#include "cost/run_size.hpp"
#include "ensemble/plan.hpp"
#include "ensemble/replica.hpp"
#include "ensemble/stages.hpp"
#include "input/document.hpp"
#include "input/text.hpp"
#include "model/stages.hpp"
#include "observe/register.hpp"
#include "observe/warnings.hpp"

namespace rotorgas {
namespace {

/// An estimate that at least one point has.
struct EstimateColumn {
  std::string path;
  std::string name;     ///< dotted, with the species under their own names
  std::string heading;  ///< in the table; empty if it is left to JSON and CSV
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
        column = {path, fmt::to_string(fmt::join(path_parts(path), ".")), estimate_heading(path)};
      }
      if (column.heading.empty() && std::ranges::count(point.targets, path, &TargetResult::path)) {
        column.heading = column.name;
      }
      column.has_theory = column.has_theory || estimate.theory;
      column.all_zero = column.all_zero && estimate.mean == 0;
    }
  }
  std::vector<EstimateColumn> columns;
  for (const std::string& path : table_order(all)) columns.push_back(by_path.at(path));
  return columns;
}

Notes point_notes(const PointResults& point) {
  return point.replicas > 0 ? notes_for(point.config, point.estimates, point.span) : Notes{};
}

/// Each note once, with the first point that has it unless all do.
std::string ensemble_notes_text(const EnsembleSummary& points) {
  std::map<std::string, std::vector<const PointResults*>> by_note;
  for (const PointResults& point : points) {
    for (const auto& entry : point_notes(point)) by_note[entry.second].push_back(&point);
  }
  std::vector<std::string> notes;
  for (const auto& [note, where] : by_note) {
    const std::string more = where.size() > 1 ? fmt::format(" and {} more", where.size() - 1) : "";
    notes.push_back(where.size() >= points.size()
                        ? note
                        : fmt::format("{},{}{}", note, at_point(*where.front()), more));
  }
  return notes_text(notes);
}

/// Whether an estimate says more than the count of its replicas does.
bool is_in_doubt(const Estimate& estimate) {
  return estimate.withheld() || std::ranges::any_of(estimate.warnings, [](const Warning& warning) {
           return warning.kind != one_replica_warning.name &&
                  warning.kind != same_replicas_warning.name &&
                  warning.kind != missing_replicas_kind && warning.kind != target_not_met_kind;
         });
}

/// A sentence for each cause for which results are withheld or warned of: of those that have a
/// column `in_table`, or else of the others.
std::vector<std::string> remarks_by_cause(const EnsembleSummary& points, bool in_table) {
  constexpr std::size_t most_named = 4;
  constexpr std::size_t most_causes = 8;
  std::map<std::string, std::pair<std::string, std::set<std::string>>> by_cause;
  for (const PointResults& point : points) {
    for (const auto& [path, estimate] : point.estimates) {
      if (!is_in_doubt(estimate) || is_idle(point.config.physics, path)) continue;
      if (!stage_group_of(path).empty() || find_quantity(path).heading.empty() == in_table)
        continue;
      // Reasons differ in their figures.
      std::string cause = estimate.withheld() ? estimate.reason : estimate.warnings.at(0).kind;
      std::erase_if(cause,
                    [](char letter) { return letter == '.' || (letter >= '0' && letter <= '9'); });
      if (by_cause.size() == most_causes && !by_cause.contains(cause)) continue;
      auto& [text, labels] = by_cause[cause];
      if (text.empty()) text = estimate_remark(estimate) + at_point(point);
      labels.insert(estimate_label(path));
    }
  }
  std::vector<std::string> lines;
  for (const auto& entry : by_cause) {
    const auto& [text, labels] = entry.second;
    const std::size_t named = std::min(labels.size(), most_named);
    lines.push_back(fmt::format(
        "{}{}: {}{}",
        fmt::join(labels.begin(), std::next(labels.begin(), static_cast<int>(named)), ", "),
        named < labels.size() ? fmt::format(" and {} more", labels.size() - named) : "", text,
        points.size() > 1 ? "; JSON and CSV name every such point" : ""));
  }
  return lines;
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

std::string parameter_cell(const Parameter& parameter) {
  const auto* const text = std::get_if<std::string>(&parameter.value);
  return text != nullptr ? *text : parameter.toml;
}

Json point_facts(const PointResults& point) {
  double time = whole_time(common_config(point.config));
  double packing = point.config.physics.packing_fraction();
  if (const auto parts = stage_parts(point.config, point.estimates); !parts.empty()) {
    time = parts.back().start + parts.back().time;
    packing = parts.back().config.physics.packing_fraction();
  } else if (const auto mean = point.estimates.find("mean_packing_fraction");
             mean != point.estimates.end()) {
    packing = mean->second.last.value_or(mean->second.mean);
  }
  Json facts{{"id", point.id},
             {"time", time},
             {"equilibration", point.equilibration},
             {"bodies", point.config.physics.moving_count()},
             {"packing_fraction", packing},
             {"state_hash", point.state_hash},
             {"impacts", point.impacts},
             {"wall_impacts", point.wall_impacts},
             {"guarded_share", point.guarded_share},
             {"energy_drift", point.energy_drift},
             {"deepest_overlap", point.deepest_overlap}};
  if (!point.targets.empty()) {
    facts["target_met"] = std::ranges::all_of(point.targets, &TargetResult::met);
  }
  if (point.config.mean_free_time > 0) facts["mean_free_time"] = point.config.mean_free_time;
  for (const char* unknown :
       {"equilibration", "guarded_share", "state_hash", "energy_drift", "deepest_overlap"}) {
    if (point.replicas == 0) facts[unknown] = nullptr;
  }
  if (point.span.until) facts["until"] = *point.span.until;
  return facts;
}

}  // namespace

EnsembleSummary summarize_ensemble(const std::filesystem::path& ensemble, const TimeSpan& span) {
  EnsembleSummary points;
  for_each_point(
      ensemble, span, [] { return false; },
      [&](PointResults point) {
        point.arrays = {};
        points.push_back(std::move(point));
      });
  return with_theory(std::move(points));
}

EnsembleSummary with_theory(EnsembleSummary points) {
  for (PointResults& point : points) {
    if (point.replicas > 0) add_theory(point.config, point.estimates);
  }
  return points;
}

std::vector<std::size_t> free_keys(const EnsembleSummary& points, std::size_t axis) {
  std::vector<std::size_t> keys;
  for (std::size_t k = 0; k < points.front().parameters.size(); ++k) {
    std::map<std::string, std::string> seen;
    const auto varies_alone = [&](const PointResults& point) {
      const std::string& value = point.parameters[k].toml;
      return seen.emplace(point.parameters[axis].toml, value).first->second != value;
    };
    if (std::ranges::any_of(points, varies_alone)) keys.push_back(k);
  }
  return keys;
}

EnsembleSummary sorted_by(EnsembleSummary points, const std::string& key) {
  std::vector<std::string> keys;
  for (const Parameter& parameter : points.front().parameters) keys.push_back(parameter.key);
  const auto place = std::ranges::find(keys, dotted_key(key_parts(key))) - keys.begin();
  if (place == std::ssize(keys)) {
    throw InputError(fmt::format("{} is not swept; {}", excerpt(key),
                                 keys.empty() ? "no key is" : suggestion(key, keys)));
  }
  for (PointResults& point : points) {
    const auto first = point.parameters.begin();
    std::rotate(first, first + place, first + place + 1);
  }
  // Each curve is one block of rows.
  std::vector<std::size_t> order = free_keys(points, 0);
  order.push_back(0);
  std::ranges::stable_sort(points, [&](const PointResults& a, const PointResults& b) {
    for (const std::size_t k : order) {
      const auto& first = a.parameters[k].value;
      const auto& second = b.parameters[k].value;
      if (first != second) return first < second;
    }
    return false;
  });
  return points;
}

std::string absent_runs_text(const EnsembleSummary& points) {
  constexpr std::size_t most_reasons = 5;
  std::vector<TextRow> lines;
  for (const PointResults& point : points) {
    const std::string at = at_point(point);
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
    for (const std::string& line : unmet_targets(point)) lines.push_back({line});
    if (!more.empty())
      lines.push_back({fmt::format("failed{}: replicas {}", at, ranges_text(more))});
  }
  return aligned(lines);
}

std::vector<std::string> doubtful_results(const EnsembleSummary& points) {
  return remarks_by_cause(points, /*in_table=*/true);
}

std::string ensemble_text(const EnsembleSummary& points) {
  std::vector<EstimateColumn> columns = estimate_columns(points);
  std::erase_if(columns, [](const EstimateColumn& column) {
    return column.all_zero || column.heading.empty();
  });
  const auto shows_theory = [](const EstimateColumn& column) {
    return column.has_theory && find_quantity(column.path).theory_column;
  };
  std::vector<TextRow> rows(1);
  for (const Parameter& parameter : points.front().parameters) rows[0].push_back(parameter.key);
  rows[0].emplace_back("replicas");
  for (const EstimateColumn& column : columns) {
    rows[0].push_back(column.heading);
    if (shows_theory(column)) rows[0].emplace_back("theory");
  }
  Footnotes footnotes;
  Footnotes theories('a');
  for (const PointResults& point : points) {
    TextRow& row = rows.emplace_back();
    for (const Parameter& parameter : point.parameters) row.push_back(parameter_cell(parameter));
    const std::size_t planned = planned_replicas(point);
    row.push_back(point.replicas == planned ? fmt::to_string(planned)
                                            : fmt::format("{} of {}", point.replicas, planned));
    for (const EstimateColumn& column : columns) {
      const auto found = point.estimates.find(column.path);
      const Estimate* const estimate = found == point.estimates.end() ? nullptr : &found->second;
      row.push_back(estimate ? estimate_text(*estimate) + footnotes.mark(estimate_remark(*estimate))
                             : "-");
      if (!shows_theory(column)) continue;
      row.push_back(
          estimate && estimate->theory
              ? fmt::format("{:.5g}{}", *estimate->theory, theories.mark(estimate->theory_source))
              : "-");
    }
  }
  const std::string absent = absent_runs_text(points);
  return fmt::format("{}{}{}{}{}{}{}", aligned(rows), theories.text(), footnotes.text(),
                     notes_text(remarks_by_cause(points, /*in_table=*/false)),
                     ensemble_notes_text(points), absent.empty() ? "" : "\n", absent);
}

std::string ensemble_json(const EnsembleSummary& points) {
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
    entry.update(targets_json(point.targets));
    entry.update(estimates_json(point.estimates));
    if (const Notes notes = point_notes(point); !notes.empty()) entry["notes"] = notes;
    list.push_back(std::move(entry));
  }
  return json_text({{"points", list}});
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
    const Json facts = point_facts(point);
    for (const auto& [name, value] : facts.items()) {
      add(name, value.is_string() ? value.get<std::string>() : value.is_null() ? "" : value.dump());
    }
    std::vector<std::string> warnings;
    for (const EstimateColumn& column : columns) {
      const bool has = point.estimates.contains(column.path);
      const Estimate estimate = has ? point.estimates.at(column.path) : Estimate{};
      add(column.name, has ? csv_number(estimate.mean) : "");
      add(column.name + ".error", has ? csv_number(estimate.error) : "");
      if (column.has_theory) {
        add(column.name + ".theory", estimate.theory ? fmt::to_string(*estimate.theory) : "");
        add(column.name + ".theory_source", csv_cell(estimate.theory_source));
      }
      if (const std::string remark = estimate_remark(estimate); !remark.empty()) {
        warnings.push_back(column.name + ": " + remark);
      }
    }
    for (const auto& [name, note] : point_notes(point)) {
      warnings.push_back(fmt::format("{}: {}", name, note));
    }
    add("warnings", csv_cell(fmt::to_string(fmt::join(warnings, " | "))));
    if (text.empty()) text = fmt::format("{}\n", fmt::join(names, ","));
    text += fmt::format("{}\n", fmt::join(cells, ","));
  }
  return text;
}

}  // namespace rotorgas
