// Several runs and ensembles as the points of one table.

#include <fmt/core.h>

#include <map>
#include <nlohmann/json.hpp>
#include <set>

#include "analysis/summary.hpp"
#include "config/reading.hpp"
#include "input/text.hpp"

namespace rotorgas {
namespace {

PointResults point_of_run(const std::filesystem::path& file, const TimeSpan& span) {
  const StoredRun run(file);
  PointResults point{.config = parse_stored_config(run.config_text()), .replicas = 1, .span = span};
  Summary summary = summarize(point.config, run, span);
  // It may be unfinished.
  point.config.time = summary.stages.empty() ? summary.time : summary.stages.back().time;
  point.state_hash = summary.state_hash;
  point.impacts = summary.counts.impacts;
  point.wall_impacts = summary.counts.wall_impacts;
  point.energy_drift = summary.energy_drift;
  point.deepest_overlap = summary.deepest_overlap;
  point.equilibration = summary.equilibration;
  point.guarded_share = summary.guarded_share;
  point.targets = summary.targets;
  point.estimates = std::move(summary.estimates);
  return point;
}

using KeyValues = std::map<std::string, std::string>;

KeyValues values_of(const PointResults& point) {
  KeyValues values;
  for (const ResolvedKey& entry : dotted_keys(point.config)) {
    if (entry.value && !entry.key.starts_with("body.") && !entry.key.starts_with("output.") &&
        entry.key != "run.max_time") {
      values[entry.key] = *entry.value;
    }
  }
  // The size of the box is one number, as users give it, and not three.
  values.erase("box.size");
  values["box.packing_fraction"] = fmt::format("{:.12g}", point.config.physics.packing_fraction());
  for (const Parameter& parameter : point.parameters) values[parameter.key] = parameter.toml;
  return values;
}

Parameter parameter_of(const std::string& key, const std::string& toml) {
  if (const auto number = parse_number(toml)) return {key, toml, *number};
  const bool plain_text = toml.size() >= 2 && toml.find_first_of("\"\\", 1) == toml.size() - 1;
  return {key, toml, plain_text ? toml.substr(1, toml.size() - 2) : toml};
}

}  // namespace

EnsembleSummary summarize_files(const std::vector<std::filesystem::path>& files,
                                const TimeSpan& span) {
  if (files.empty()) throw InputError("there is no file to summarize");
  EnsembleSummary points;
  std::vector<std::string> names;
  for (const std::filesystem::path& file : files) {
    try {
      for (PointResults& point : is_ensemble(file) ? summarize_ensemble(file, span)
                                                   : EnsembleSummary{point_of_run(file, span)}) {
        points.push_back(std::move(point));
        names.push_back(file.string());
      }
    } catch (const InputError& error) {
      const std::string message = error.what();
      if (message.find(file.string()) != std::string::npos) throw;
      throw InputError(file.string() + ": " + message);
    }
  }

  std::vector<KeyValues> values;
  KeyValues first_seen;
  std::set<std::string> swept;
  std::set<std::string> differing;
  for (const PointResults& point : points) {
    for (const Parameter& parameter : point.parameters) swept.insert(parameter.key);
    for (const auto& [key, value] : values.emplace_back(values_of(point))) {
      if (first_seen.emplace(key, value).first->second != value) differing.insert(key);
    }
  }
  constexpr std::size_t most_keys = 8;
  for (auto key = differing.begin(); key != differing.end() && swept.size() < most_keys; ++key) {
    swept.insert(*key);
  }
  for (std::size_t k = 0; k < points.size(); ++k) {
    points[k].parameters = {
        {"file",
         nlohmann::json(names[k]).dump(-1, ' ', false, nlohmann::json::error_handler_t::replace),
         names[k]}};
    for (const std::string& key : swept) {
      points[k].parameters.push_back(parameter_of(key, values[k][key]));
    }
  }
  return points;
}

}  // namespace rotorgas
