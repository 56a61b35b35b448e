#include "ensemble/stored_averages.hpp"

#include <fmt/core.h>

#include "arrays/text_lines.hpp"
#include "ensemble/stages.hpp"
#include "migrate/stored_files.hpp"
#include "observe/estimate.hpp"
#include "observe/measurement.hpp"
#include "observe/target.hpp"

namespace rotorgas {

std::string group_of_point(std::size_t index) { return fmt::format("points/{:05}/", index); }

StoredAverages::StoredAverages(const std::filesystem::path& name)
    : file(name), plan(parse_plan(file.text("parameters/plan"), name)) {}

bool StoredAverages::is_without_runs(std::size_t index) const {
  return file.is_own(group_of_point(index) + without_runs_path);
}

PointResults StoredAverages::outline(std::size_t index) const {
  const SweepPoint& planned = plan.points[index];
  const std::string group = group_of_point(index);
  PointResults point{.id = planned.id, .parameters = planned.parameters, .config = planned.config};
  point.replicas = file.value<std::int64_t>(group + "replicas");
  const auto missing = file.values<std::int64_t>(group + "missing");
  point.missing.assign(missing.begin(), missing.end());
  const auto reasons = split_lines(file.text(group + "failures"));
  for (const std::int64_t replica : file.values<std::int64_t>(group + "failed")) {
    const std::string& reason = reasons.at(point.failed.size());
    point.failed[replica] = reason;
  }
  return point;
}

PointResults StoredAverages::read(std::size_t index, bool with_arrays) const {
  const std::string group = group_of_point(index);
  PointResults point = outline(index);
  point.state_hash = file.text(group + "state_hash");
  point.impacts = file.value<std::int64_t>(group + "impacts");
  point.wall_impacts = file.value<std::int64_t>(group + "wall_impacts");
  point.energy_drift = file.value<double>(group + "energy_drift");
  point.deepest_overlap = file.value<double>(group + "deepest_overlap");
  for (const std::string& whole_path : file.paths(group)) {
    const std::string path = whole_path.substr(group.size());
    if (path.find('/') == std::string::npos || path.starts_with("parameters/")) continue;
    if (!with_arrays && !is_estimate_array(path)) continue;
    Array array = file.read(whole_path);
    array.description = file.description(whole_path);
    point.arrays.arrays[path] = std::move(array);
  }
  migrate::upgrade_averages(point.arrays, file.header().format);
  point.estimates = take_estimates(point.arrays);
  WantedErrors wanted =
      is_without_runs(index) ? WantedErrors{} : target_of(plan, point.config).errors;
  if (file.is_own(group + target_names_path)) {
    const std::vector<double> errors = file.values<double>(group + target_errors_path);
    for (const std::string& name : split_lines(file.text(group + target_names_path))) {
      wanted.emplace(name, errors.at(wanted.size()));
    }
  }
  point.targets = target_results(wanted, point.estimates);
  point.equilibration = file.contains(group + span_path) ? file.value<double>(group + span_path)
                                                         : point.config.equilibration.value_or(0);
  point.guarded_share = guarded_share(file, group);
  return point;
}

}  // namespace rotorgas
