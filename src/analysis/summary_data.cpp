// A summary for scripts: JSON and CSV, with every digit.

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <cmath>

#include "analysis/json.hpp"
#include "analysis/summary.hpp"
#include "observe/staged.hpp"
#include "observe/target.hpp"

namespace rotorgas {
namespace {

Json estimate_object(const Estimate& estimate) {
  Json object{{"mean", estimate.mean}, {"error", estimate.error}};
  if (estimate.withheld()) object["reason"] = estimate.reason;
  if (estimate.needed_time) object["needed_time"] = *estimate.needed_time;
  if (estimate.lower_bound) object["lower_bound"] = *estimate.lower_bound;
  if (estimate.last) object["last"] = *estimate.last;
  if (estimate.theory) {
    object["theory"] = *estimate.theory;
    object["theory_source"] = estimate.theory_source;
  }
  if (!estimate.warnings.empty()) object["warning"] = estimate.warning();
  for (const Warning& warning : estimate.warnings) {
    object["warnings"].push_back(
        {{"kind", warning.kind}, {"bias", warning.bias}, {"replicas", warning.replicas}});
  }
  return object;
}

Json facts_object(const Summary& summary) {
  Json facts{{"time", summary.time},
             {"planned_time", summary.planned_time},
             {"equilibration", summary.equilibration},
             {"samples", summary.samples},
             {"bodies", summary.physics.moving_count()},
             {"packing_fraction", summary.physics.packing_fraction()},
             {"impacts", summary.counts.impacts},
             {"wall_impacts", summary.counts.wall_impacts},
             {"kicks", summary.counts.kicks},
             {"guarded_share", summary.guarded_share},
             {"dissipated", summary.dissipated},
             {"supplied", summary.supplied},
             {"created", summary.created},
             {"energy_drift", summary.energy_drift},
             {"deepest_overlap", summary.deepest_overlap},
             {"state_hash", summary.state_hash}};
  const Physics& physics = summary.physics;
  if (physics.has_fixed_bodies())
    facts["fixed_bodies"] = physics.body_count() - physics.moving_count();
  if (physics.has_fixed_bodies() || physics.box.round()) facts["volume"] = physics.volume();
  if (summary.until) facts["until"] = *summary.until;
  if (!summary.targets.empty()) {
    facts["target_met"] = std::ranges::all_of(summary.targets, &TargetResult::met);
  }
  return facts;
}

std::string fit_name(const DistributionFit& fit) {
  return std::string(energy_mode_names[static_cast<std::size_t>(fit.mode)]) + "_energy";
}

}  // namespace

Json estimates_json(const Estimates& estimates) {
  auto tree = Json::object();
  for (const std::string& path : table_order(estimates)) {
    const std::vector<std::string> parts = path_parts(path);
    const bool is_staged = !stage_group_of(path).empty();
    Json* node = is_staged ? &tree[parts[0]][std::stoul(parts[1])] : &tree;
    for (std::size_t k = is_staged ? 2 : 0; k < parts.size(); ++k) node = &(*node)[parts[k]];
    *node =
        is_stage_fact(path) ? Json(estimates.at(path).mean) : estimate_object(estimates.at(path));
  }
  if (!tree.contains("wall_pressure")) tree["wall_pressure"] = Json::object();
  return tree;
}

Json targets_json(const std::vector<TargetResult>& targets) {
  Json all = Json::object();
  for (const TargetResult& result : targets) {
    all["target"][target_name(result.path)] = {
        {"wanted", result.wanted},
        {"reached", result.reached ? Json(*result.reached) : Json()},
        {"met", result.met()}};
  }
  return all;
}

std::string csv_number(double number) { return std::isnan(number) ? "" : fmt::to_string(number); }

std::string summary_json(const Summary& summary) {
  Json all = facts_object(summary);
  all.update(targets_json(summary.targets));
  all.update(estimates_json(summary.estimates));
  for (const DistributionFit& fit : summary.fits) {
    all["distributions"][summary.physics.species[fit.species].name][fit_name(fit)] = {
        {"law", fit.law.all_terms == 0 ? "gamma" : "beta"},
        {"degrees_of_freedom", fit.law.terms},
        {"ks_distance", fit.distance},
        {"independent_samples", fit.independent_samples},
        {"p_value", fit.p_value},
        {"fitted_temperature", estimate_object(fit.temperature)}};
  }
  if (!summary.notes.empty()) all["notes"] = summary.notes;
  return json_text(all);
}

std::string run_json(const Summary& summary, double wall_seconds, double impacts_per_second) {
  auto all = Json::parse(summary_json(summary));
  all["wall_seconds"] = wall_seconds;
  all["impacts_per_second"] = impacts_per_second;
  return json_text(all);
}

std::string csv_cell(const std::string& text) {
  const bool formula = text.find_first_of("=+-@\t\r") == 0;
  if (!formula && text.find_first_of(",;\"\n\r\t") == std::string::npos) return text;
  std::string cell = formula ? "\"'" : "\"";
  for (const char letter : text) cell.append(letter == '"' ? 2 : 1, letter);
  return cell + '"';
}

std::string summary_csv(const Summary& summary) {
  std::string text = "quantity,mean,error,theory,warning,theory_source\n";
  const auto add_estimate = [&](const std::string& name, const Estimate& estimate) {
    text += fmt::format("{},{},{},{},{},{}\n", csv_cell(name), csv_number(estimate.mean),
                        csv_number(estimate.error),
                        estimate.theory ? fmt::to_string(*estimate.theory) : "",
                        csv_cell(estimate_remark(estimate)), csv_cell(estimate.theory_source));
  };
  const Json facts = facts_object(summary);
  for (const auto& [name, value] : facts.items()) {
    text += fmt::format("{},{},,,,\n", name, value.is_string() ? summary.state_hash : value.dump());
  }
  for (const std::string& path : table_order(summary.estimates)) {
    add_estimate(fmt::to_string(fmt::join(path_parts(path), ".")), summary.estimates.at(path));
  }
  for (const DistributionFit& fit : summary.fits) {
    const std::string name =
        "distributions." + summary.physics.species[fit.species].name + "." + fit_name(fit);
    text += fmt::format("{},{},,,,\n", csv_cell(name + ".ks_distance"), fit.distance);
    text += fmt::format("{},{},,,,\n", csv_cell(name + ".p_value"), fit.p_value);
    add_estimate(name + ".fitted_temperature", fit.temperature);
  }
  for (const auto& [name, note] : summary.notes) {
    text += fmt::format("notes.{},,,,{},\n", name, csv_cell(note));
  }
  return text;
}

}  // namespace rotorgas
