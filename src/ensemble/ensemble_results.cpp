// The averages of an ensemble: from its runs, into ensemble.h5, and back from that file.

#include "rotorgas/ensemble/results.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <chrono>
#include <limits>

#include "ensemble/merge_state.hpp"
#include "ensemble/plan.hpp"
#include "ensemble/point_average.hpp"
#include "ensemble/replica.hpp"
#include "ensemble/stages.hpp"
#include "model/stored_name.hpp"
#include "observe/measurement.hpp"
#include "observe/target.hpp"
#include "rotorgas/ensemble/ensemble.hpp"
#include "storage/disk.hpp"
#include "storage/file_writer.hpp"
#include "storage/output_lock.hpp"

namespace rotorgas {
namespace {

using Integers = std::vector<std::int64_t>;

template <class Number>
Array lone(Number number, std::string description) {
  return {std::vector{number}, {}, std::move(description)};
}

std::string one_line(std::string text) {
  std::ranges::replace(text, '\n', ' ');
  return text;
}

void write_point(const PointResults& point, const std::string& group, storage::FileWriter& file) {
  NamedArrays facts;
  for (const Parameter& parameter : point.parameters) {
    Array value{parameter.toml, {}, "The value of a swept key"};
    if (const auto* number = std::get_if<double>(&parameter.value))
      value.values = std::vector{*number};
    if (const auto* text = std::get_if<std::string>(&parameter.value)) value.values = *text;
    facts.arrays["parameters/" + stored_name(parameter.key)] = value;
  }
  Integers failed;
  std::vector<std::string> reasons;
  for (const auto& [replica, reason] : point.failed) {
    failed.push_back(static_cast<std::int64_t>(replica));
    reasons.push_back(one_line(reason));
  }
  facts.put("missing", Integers(point.missing.begin(), point.missing.end()), {},
            "The replicas that were not finished");
  facts.put("failed", failed, {}, "The replicas that failed");
  facts.arrays.insert(
      {{"id", {point.id, {}, "The point's folder under runs/"}},
       {"config", {resolved_text(point.config), {}, "The config, with every default spelt out"}},
       {"failures", {storage::joined_lines(reasons), {}, "Why each one failed, a line for each"}},
       {"state_hash", {point.state_hash, {}, "A digest of the final states of the replicas"}},
       {"replicas", lone(static_cast<std::int64_t>(point.replicas), "How many were averaged")},
       {"impacts", lone(point.impacts, "Impacts between bodies, in all replicas together")},
       {"wall_impacts", lone(point.wall_impacts, "Impacts on walls, likewise")},
       {"energy_drift", lone(point.energy_drift, "The greatest of any replica")},
       {"deepest_overlap",
        lone(point.deepest_overlap, "The greatest of any replica, in diameters")}});
  file.add(facts, group);
  file.add(result_arrays(point.estimates), group);
  file.add(point.arrays, group);
}

PointResults read_point(const storage::ArrayFile& file, const EnsemblePlan& plan, std::size_t index,
                        bool with_arrays = true) {
  const SweepPoint& planned = plan.points[index];
  const std::string group = group_of_point(index);
  PointResults point{.id = planned.id, .parameters = planned.parameters, .config = planned.config};
  point.replicas = file.value<std::int64_t>(group + "replicas");
  const Integers missing = file.values<std::int64_t>(group + "missing");
  point.missing.assign(missing.begin(), missing.end());
  const auto reasons = storage::split_lines(file.text(group + "failures"));
  for (const std::int64_t replica : file.values<std::int64_t>(group + "failed")) {
    const std::string& reason = reasons.at(point.failed.size());
    point.failed[replica] = reason;
  }
  point.state_hash = file.text(group + "state_hash");
  point.impacts = file.value<std::int64_t>(group + "impacts");
  point.wall_impacts = file.value<std::int64_t>(group + "wall_impacts");
  point.energy_drift = file.value<double>(group + "energy_drift");
  point.deepest_overlap = file.value<double>(group + "deepest_overlap");
  for (const std::string& whole_path : file.paths(group)) {
    const std::string path = whole_path.substr(group.size());
    if (path.find('/') == std::string::npos || path.starts_with("parameters/")) continue;
    if (!with_arrays && !path.starts_with(results_group) && !path.starts_with("withheld/"))
      continue;
    Array array = file.read(whole_path);
    array.description = file.description(whole_path);
    point.arrays.arrays[path] = std::move(array);
  }
  point.estimates = take_estimates(point.arrays);
  point.targets = target_results(target_of(plan, point.config).errors, point.estimates);
  point.equilibration = file.contains(group + span_path) ? file.value<double>(group + span_path)
                                                         : point.config.equilibration.value_or(0);
  point.guarded_share = guarded_share(file, group);
  return point;
}

/// Each swept number and each estimate as one column over all points, ready to plot.
class PointTable {
 public:
  explicit PointTable(std::size_t points) : points_(points) {}

  void add(std::size_t index, const PointResults& point) {
    for (const Parameter& parameter : point.parameters) {
      if (const auto* number = std::get_if<double>(&parameter.value)) {
        column("parameters/" + stored_name(parameter.key), 1,
               "The swept value at each point")[index] = *number;
      }
    }
    for (const TargetResult& result : point.targets) {
      column("target_met/" + result.path, 1, "1 where the target is met, and else 0")[index] =
          result.met() ? 1 : 0;
    }
    for (const auto& [path, estimate] : point.estimates) {
      auto& pairs =
          column("results/" + path, 2,
                 "The mean and its standard error at each point; NaN where there is none");
      pairs[2 * index] = estimate.mean;
      pairs[2 * index + 1] = estimate.error;
      if (estimate.warnings.empty()) continue;
      column("warned/" + path, 1,
             "1 at each point whose /warnings name this result; else NaN")[index] = 1;
    }
  }

  const NamedArrays& columns() const { return columns_; }

 private:
  std::vector<double>& column(const std::string& path, std::size_t width, const char* description) {
    if (!columns_.arrays.contains(path)) {
      columns_.put(path, std::vector(points_ * width, std::numeric_limits<double>::quiet_NaN()),
                   width == 1 ? storage::Extents{points_} : storage::Extents{points_, width},
                   description);
    }
    return std::get<std::vector<double>>(columns_.arrays.at(path).values);
  }

  std::size_t points_;
  NamedArrays columns_;
};

/// Whether the runs were cleared away, and ensemble.h5 is all that is left of them.
bool has_only_averages(const std::filesystem::path& folder) {
  return storage::is_present(averages_file(folder)) && !storage::is_present(folder / "runs");
}

void remove_replaced_runs(const std::filesystem::path& folder, const EnsemblePlan& merged) {
  const storage::OutputLock lock(plan_file(folder), storage::OutputLock::IfBusy::wait);
  EnsemblePlan plan = read_plan(folder);
  if (plan.replaced != merged.replaced) return;
  std::error_code ignored;
  for (const std::string& id : std::exchange(plan.replaced, {})) {
    std::filesystem::remove_all(point_folder(folder, id), ignored);
  }
  storage::replace_text(plan_file(folder), plan_text(plan));
}

void count_point(const EnsemblePlan& plan, const PointResults& point, EnsembleProgress& counts) {
  counts.runs += planned_replicas(point) + (next_length(plan, point) ? plan.replicas : 0);
  counts.finished += point.replicas;
  counts.failed += point.failed.size();
  for (std::string& line : unmet_targets(point)) counts.unmet_targets.push_back(std::move(line));
}

/// Whether `file` can be read. Throws OutputBusy if it must be left alone.
bool is_sound(const std::filesystem::path& file) {
  try {
    return storage::FileReader(file).header().content == "ensemble";
  } catch (const storage::OutputBusy&) {
    throw;
  } catch (const InputError&) {
    return false;
  }
}

EnsembleProgress write_averages(const std::filesystem::path& folder, const EnsemblePlan& plan) {
  const auto output = averages_file(folder);
  storage::FileWriter file(storage::temporary_for(output));
  if (is_sound(output)) file.keep_additions_of(output, {"points", "table"});
  const std::int64_t change = last_change(folder, plan);
  const auto files = storage::FileStore::for_replicas();
  EnsembleProgress counts;
  PointTable table(plan.points.size());
  for (std::size_t index = 0; index < plan.points.size(); ++index) {
    const PointResults point =
        average_stages(folder, plan, plan.points[index], plan.replicas, files);
    write_point(point, group_of_point(index), file);
    file.flush();
    table.add(index, point);
    count_point(plan, point, counts);
  }
  file.add(table.columns(), "table/");
  file.add("parameters/plan", {merged_plan_text(plan), {}, "The points, as JSON"});
  file.seal({"ensemble", ROTORGAS_VERSION}, output);
  stamp_averages(folder, change);
  return counts;
}

}  // namespace

std::vector<std::filesystem::path> averaged_files(const std::filesystem::path& folder,
                                                  const PointResults& point) {
  const SweepPoint planned{.id = point.id};
  std::vector<std::filesystem::path> files;
  for (std::size_t number = 0; files.size() < point.replicas; ++number) {
    if (point.failed.contains(number) || std::ranges::binary_search(point.missing, number))
      continue;
    files.push_back(replica_file(folder, planned, number));
  }
  return files;
}

bool is_ensemble(const std::filesystem::path& path) {
  std::error_code unknown;
  if (std::filesystem::is_directory(path, unknown)) {
    return storage::is_present(plan_file(path)) || storage::is_present(averages_file(path));
  }
  return storage::is_present(path) && storage::FileReader(path).header().content == "ensemble";
}

void for_each_point(const std::filesystem::path& ensemble,
                    const std::function<void(PointResults)>& visit) {
  for_each_point(ensemble, {}, visit);
}

void for_each_point(const std::filesystem::path& ensemble, const TimeSpan& span,
                    const std::function<void(PointResults)>& visit) {
  if (storage::is_present(plan_file(ensemble)) && !has_only_averages(ensemble)) {
    const EnsemblePlan plan = read_plan(ensemble);
    const auto files = storage::FileStore::for_replicas();
    for (const SweepPoint& point : plan.points) {
      // The stages follow the config's span, so they settle which replicas there are.
      PointResults results = average_stages(ensemble, plan, point, plan.replicas, files);
      if (span.given()) {
        results = average_point(ensemble, point, planned_replicas(results), files, span);
        judge_targets(plan, results);
      }
      visit(std::move(results));
    }
    return;
  }
  if (span.given()) {
    throw InputError(
        ensemble.string() +
        " holds only averages; another span needs the ensemble's folder, with its runs");
  }
  const storage::FileReader file(
      storage::is_present(averages_file(ensemble)) ? averages_file(ensemble) : ensemble);
  const EnsemblePlan plan = parse_plan(file.text("parameters/plan"), file.name());
  for (std::size_t index = 0; index < plan.points.size(); ++index) {
    visit(read_point(file, plan, index));
  }
}

EnsembleProgress merge_ensemble(const std::filesystem::path& folder) {
  if (!storage::is_present(plan_file(folder)))
    throw InputError(folder.string() + " holds no ensemble");
  const auto output = averages_file(folder);
  if (has_only_averages(folder)) {
    throw InputError(folder.string() + " has no runs to merge, so its ensemble.h5 is kept");
  }
  const storage::OutputLock lock(output, storage::OutputLock::IfBusy::wait);
  // A younger one may be that of a live process, where locks exclude nobody.
  storage::remove_temporaries(output, std::chrono::minutes(30));
  const EnsemblePlan plan = read_plan(folder);
  EnsembleProgress counts;
  if (holds_averages(folder, plan)) {
    const storage::FileReader file(output);
    for (std::size_t index = 0; index < plan.points.size(); ++index) {
      count_point(plan, read_point(file, plan, index, false), counts);
    }
  } else {
    counts = write_averages(folder, plan);
  }
  if (counts.finished == counts.runs && !plan.replaced.empty()) remove_replaced_runs(folder, plan);
  return counts;
}

}  // namespace rotorgas
