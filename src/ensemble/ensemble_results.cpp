// The averages of an ensemble: from its runs, into ensemble.h5, and back from that file.

#include "rotorgas/ensemble/results.hpp"

#include <fmt/core.h>

#include <chrono>
#include <limits>

#include "arrays/stored_name.hpp"
#include "arrays/text_lines.hpp"
#include "ensemble/earlier_averages.hpp"
#include "ensemble/merge_state.hpp"
#include "ensemble/plan.hpp"
#include "ensemble/replica.hpp"
#include "ensemble/stages.hpp"
#include "observe/estimate.hpp"
#include "rotorgas/ensemble/ensemble.hpp"
#include "storage/disk.hpp"
#include "storage/file_writer.hpp"
#include "storage/output_lock.hpp"

namespace rotorgas {
namespace {

using Integers = std::vector<std::int64_t>;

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
    reasons.push_back(reason);
  }
  facts.put("missing", Integers(point.missing.begin(), point.missing.end()), {},
            "The replicas that were not finished");
  facts.put("failed", failed, {}, "The replicas that failed");
  facts.arrays.insert(
      {{"id", {point.id, {}, "The point's folder under runs/"}},
       {"config", {resolved_text(point.config), {}, "The config, with every default spelt out"}},
       {"failures", {joined_lines(reasons), {}, "Why each one failed, a line for each"}},
       {"state_hash", {point.state_hash, {}, "A digest of the final states of the replicas"}}});
  facts.put_value("replicas", static_cast<std::int64_t>(point.replicas), "How many were averaged");
  facts.put_value("impacts", point.impacts, "Impacts between bodies, in all replicas together");
  facts.put_value("wall_impacts", point.wall_impacts, "Impacts on walls, likewise");
  facts.put_value("energy_drift", point.energy_drift, "The greatest of any replica");
  facts.put_value("deepest_overlap", point.deepest_overlap,
                  "The greatest of any replica, in diameters");
  file.add(facts, group);
  file.add(result_arrays(point.estimates), group);
  file.add(point.arrays, group);
}

void mark_as_kept(const PointResults& point, const std::string& group, storage::FileWriter& file) {
  file.add(group + without_runs_path,
           {Integers{1}, {}, "These averages are of runs that the folder no longer has"});
  if (point.targets.empty()) return;
  std::vector<std::string> names;
  std::vector<double> errors;
  for (const TargetResult& result : point.targets) {
    names.push_back(result.path);
    errors.push_back(result.wanted);
  }
  NamedArrays target;
  target.put(target_errors_path, errors, {}, "The relative errors that those runs aimed at");
  target.arrays[target_names_path] = {joined_lines(names), {}, "Of which estimates"};
  file.add(target, group);
}

/// Each swept number and each estimate as one column over all points, ready to plot.
class PointTable {
 public:
  void add(const PointResults& point) {
    const std::size_t index = points_++;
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

  const NamedArrays& columns() {
    for (auto& entry : columns_.arrays) reach_last_point(entry.second);
    return columns_;
  }

 private:
  std::vector<double>& column(const std::string& path, std::size_t width, const char* description) {
    const auto [place, is_new] = columns_.arrays.try_emplace(path);
    if (is_new) {
      place->second = {std::vector<double>{},
                       width == 1 ? storage::Extents{0} : storage::Extents{0, width}, description};
    }
    return reach_last_point(place->second);
  }

  std::vector<double>& reach_last_point(Array& array) const {
    auto& values = std::get<std::vector<double>>(array.values);
    array.shape[0] = points_;
    values.resize(points_ * (array.shape.size() == 1 ? 1 : array.shape[1]),
                  std::numeric_limits<double>::quiet_NaN());
    return values;
  }

  std::size_t points_ = 0;
  NamedArrays columns_;
};

/// Whether the runs were cleared away, and ensemble.h5 is all that is left of them.
bool has_only_averages(const std::filesystem::path& folder) {
  return storage::is_present(averages_file(folder)) && !storage::is_present(folder / "runs");
}

/// Ends what the user had asked to replace: the averages, and if the new ones are `whole`, the
/// runs.
void end_replacement(const std::filesystem::path& folder, const EnsemblePlan& merged, bool whole) {
  const bool ends_runs = whole && (merged.replaces_runs || !merged.replaced.empty());
  if (!ends_runs && !merged.replaces_averages) return;
  const storage::OutputLock lock(storage::plan_path(folder), storage::OutputLock::IfBusy::wait);
  EnsemblePlan plan = read_plan(folder);
  if (plan_text(plan) != plan_text(merged)) return;
  plan.replaces_averages = false;
  if (whole) {
    for (const std::string& id : std::exchange(plan.replaced, {})) remove_runs(folder, id);
    plan.replaces_runs = false;
  }
  storage::replace_text(storage::plan_path(folder), plan_text(plan));
}

void count_point(const EnsemblePlan& plan, const PointResults& point, EnsembleProgress& counts) {
  counts.runs += planned_replicas(point) + (next_length(plan, point) ? plan.replicas : 0);
  counts.finished += point.replicas;
  counts.failed += point.failed.size();
  for (std::string& line : unmet_targets(point)) counts.unmet_targets.push_back(std::move(line));
}

/// What a user added to a point follows it to its new number, or waits under its id for its return.
storage::EarlierFile earlier_file(const StoredAverages& stored,
                                  const std::vector<SweepPoint>& points) {
  storage::EarlierFile earlier{stored.file.name(), {"points", "table"}};
  const auto group = [](std::size_t index) {
    return std::filesystem::path(group_of_point(index)).parent_path().string();
  };
  const auto waiting = [](const SweepPoint& point) { return storage::kept_group + '/' + point.id; };
  for (std::size_t index = 0; index < points.size(); ++index) {
    earlier.moves[waiting(points[index])] = group(index);
  }
  for (std::size_t index = 0; index < stored.plan.points.size(); ++index) {
    const std::string place = waiting(stored.plan.points[index]);
    earlier.moves[group(index)] = earlier.moves.contains(place) ? earlier.moves.at(place) : place;
  }
  return earlier;
}

EnsembleProgress write_averages(const std::filesystem::path& folder, const EnsemblePlan& plan) {
  const auto output = averages_file(folder);
  EarlierAverages earlier(folder, plan);
  earlier.verify();
  if (earlier.stored() != nullptr) storage::require_copyable_additions(output);
  storage::FileWriter file(storage::temporary_for(output));
  const std::int64_t change = last_change(folder, plan);
  const auto files = storage::FileStore::for_replicas();
  EnsembleProgress counts;
  PointTable table;
  std::vector<SweepPoint> written;
  std::size_t kept = 0;
  const auto add = [&](const PointResults& point, SweepPoint planned, bool without_runs) {
    const std::string group = group_of_point(written.size());
    write_point(point, group, file);
    if (without_runs) {
      ++kept;
      mark_as_kept(point, group, file);
    }
    file.flush();
    table.add(point);
    planned.config = point.config;
    written.push_back(std::move(planned));
  };
  for (const SweepPoint& point : plan.points) {
    const PointResults fresh = average_stages(folder, plan, point, plan.replicas, files);
    const std::optional<PointResults> stored = earlier.instead_of(point, fresh);
    add(stored ? *stored : fresh, point, stored.has_value());
    count_point(plan, fresh, counts);
  }
  earlier.for_each_unswept(
      [&](const SweepPoint& point, const PointResults& stored) { add(stored, point, true); });
  file.add(table.columns(), "table/");
  file.add("parameters/plan", {merged_plan_text(plan, written), {}, "The points, as JSON"});

  if (!earlier.reason_to_set_aside().empty()) {
    counts.warnings.push_back(earlier.reason_to_set_aside() + "; it is set aside as " +
                              storage::copy_aside(output).filename().string());
  }
  if (kept > 0) {
    counts.warnings.push_back(fmt::format(
        "{} keeps its earlier averages of {} of its {} points, since their runs are gone or "
        "not yet extended",
        output.string(), kept, written.size()));
  }
  if (const StoredAverages* stored = earlier.stored()) {
    file.keep_additions_of(earlier_file(*stored, written));
  }
  file.seal({"ensemble", ROTORGAS_VERSION}, output);
  stamp_averages(folder, change);
  return counts;
}

}  // namespace

std::vector<std::filesystem::path> averaged_files(const std::filesystem::path& folder,
                                                  const PointResults& point) {
  std::vector<std::filesystem::path> files;
  for (const std::size_t number : averaged_numbers(point)) {
    files.push_back(storage::replica_path(folder, point.id, number));
  }
  return files;
}

bool is_ensemble(const std::filesystem::path& path) {
  std::error_code unknown;
  if (std::filesystem::is_directory(path, unknown)) {
    return storage::is_present(storage::plan_path(path)) ||
           storage::is_present(averages_file(path));
  }
  return storage::is_present(path) && storage::FileReader(path).header().content == "ensemble";
}

void for_each_point(const std::filesystem::path& ensemble,
                    const std::function<void(PointResults)>& visit) {
  for_each_point(ensemble, {}, visit);
}

void for_each_point(const std::filesystem::path& ensemble, const TimeSpan& span,
                    const std::function<void(PointResults)>& visit) {
  if (storage::is_present(storage::plan_path(ensemble)) && !has_only_averages(ensemble)) {
    const EnsemblePlan plan = read_plan(ensemble);
    const auto files = storage::FileStore::for_replicas();
    EarlierAverages earlier(ensemble, plan);
    for (const SweepPoint& point : plan.points) {
      // The stages follow the config's span, so they settle which replicas there are.
      PointResults results = average_stages(ensemble, plan, point, plan.replicas, files);
      if (span.given()) {
        results = average_point(ensemble, point, planned_replicas(results), files, span);
        judge_targets(plan, results);
      } else if ((results.missing.size() == planned_replicas(results) ||
                  earlier.is_without_runs(point.id)) &&
                 !earlier.is_extended(point)) {
        if (auto stored = earlier.instead_of(point, results)) results = std::move(*stored);
      }
      visit(std::move(results));
    }
    // Another span needs the runs, so it names those of a kept point as missing.
    earlier.for_each_unswept([&](const SweepPoint& point, const PointResults& stored) {
      visit(span.given() ? average_point(ensemble, point, planned_replicas(stored), files, span)
                         : stored);
    });
    return;
  }
  if (span.given()) {
    throw InputError(
        ensemble.string() +
        " holds only averages; another span needs the ensemble's folder, with its runs");
  }
  const StoredAverages stored(storage::is_present(averages_file(ensemble)) ? averages_file(ensemble)
                                                                           : ensemble);
  for (std::size_t index = 0; index < stored.plan.points.size(); ++index) visit(stored.read(index));
}

EnsembleProgress merge_ensemble(const std::filesystem::path& folder) {
  if (!storage::is_present(storage::plan_path(folder)))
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
    const StoredAverages stored(output);
    for (std::size_t index = 0; index < plan.points.size(); ++index) {
      count_point(plan, stored.read(index, false), counts);
    }
  } else {
    counts = write_averages(folder, plan);
  }
  end_replacement(folder, plan, counts.finished == counts.runs);
  return counts;
}

}  // namespace rotorgas
