// The averages of an ensemble: from its runs, into ensemble.h5, and back from that file.

#include "run/ensemble_results.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <limits>

#include "model/stored_name.hpp"
#include "rotorgas/run/ensemble.hpp"
#include "run/plan.hpp"
#include "run/point_average.hpp"
#include "run/replica.hpp"
#include "storage/disk.hpp"
#include "storage/file_writer.hpp"
#include "storage/run_parts.hpp"

namespace rotorgas {
namespace {

using Integers = std::vector<std::int64_t>;

std::string group_of_point(std::size_t index) { return fmt::format("points/{:05}/", index); }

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

PointResults read_point(const storage::ArrayFile& file, const SweepPoint& planned,
                        const std::string& group) {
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
    Array array = file.read(whole_path);
    array.description = file.description(whole_path);
    if (constexpr std::string_view results = "results/"; path.starts_with(results)) {
      constexpr std::string_view mark = ". Warning: ";
      const std::size_t warning = array.description.find(mark, path.size());
      point.estimates[path.substr(results.size())] = {
          array.as<double>().at(0), array.as<double>().at(1),
          warning == std::string::npos ? "" : array.description.substr(warning + mark.size())};
    } else {
      point.arrays.arrays[path] = std::move(array);
    }
  }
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
    for (const auto& [path, estimate] : point.estimates) {
      auto& pairs =
          column("results/" + path, 2,
                 "The mean and its standard error at each point; NaN where there is none");
      pairs[2 * index] = estimate.mean;
      pairs[2 * index + 1] = estimate.error;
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

void remove_replaced_runs(const std::filesystem::path& folder, const Plan& merged) {
  const storage::OutputLock lock(plan_file(folder), storage::OutputLock::IfBusy::wait);
  Plan plan = read_plan(folder);
  if (plan.replaced != merged.replaced) return;
  std::error_code ignored;
  for (const std::string& id : std::exchange(plan.replaced, {})) {
    std::filesystem::remove_all(point_folder(folder, id), ignored);
  }
  storage::replace_text(plan_file(folder), plan_text(plan));
}

}  // namespace

bool is_ensemble(const std::filesystem::path& path) {
  std::error_code unknown;
  if (std::filesystem::is_directory(path, unknown)) {
    return storage::is_present(plan_file(path)) || storage::is_present(averages_file(path));
  }
  return storage::is_present(path) && storage::FileReader(path).header().content == "ensemble";
}

void for_each_point(const std::filesystem::path& ensemble,
                    const std::function<void(PointResults)>& visit) {
  if (storage::is_present(plan_file(ensemble)) && !has_only_averages(ensemble)) {
    const Plan plan = read_plan(ensemble);
    storage::Stencils stencils;
    for (const SweepPoint& point : plan.points) {
      visit(average_point(ensemble, point, plan.replicas, stencils));
    }
    return;
  }
  const storage::FileReader file(
      storage::is_present(averages_file(ensemble)) ? averages_file(ensemble) : ensemble);
  const Plan plan = parse_plan(file.text("parameters/plan"), file.name());
  for (std::size_t index = 0; index < plan.points.size(); ++index) {
    visit(read_point(file, plan.points[index], group_of_point(index)));
  }
}

bool has_ended(const std::filesystem::path& folder) {
  const Plan plan = read_plan(folder);
  for (const SweepPoint& point : plan.points) {
    for (std::size_t number = plan.replicas; number-- > 0;) {
      const auto file = replica_file(folder, point, number);
      const bool whole =
          storage::is_present(file) && !storage::is_present(storage::parts_folder(file));
      if (!whole && !storage::is_present(failure_note(file))) return false;
    }
  }
  return true;
}

EnsembleProgress merge_ensemble(const std::filesystem::path& folder) {
  const auto output = averages_file(folder);
  if (has_only_averages(folder)) {
    throw InputError(folder.string() + " has no runs to merge, so its ensemble.h5 is kept");
  }
  const storage::OutputLock lock(output, storage::OutputLock::IfBusy::wait);
  const Plan plan = read_plan(folder);
  EnsembleProgress counts{.runs = plan.points.size() * plan.replicas};
  storage::Stencils stencils;
  storage::FileWriter file(storage::temporary_for(output));
  PointTable table(plan.points.size());
  for (std::size_t index = 0; index < plan.points.size(); ++index) {
    const PointResults point = average_point(folder, plan.points[index], plan.replicas, stencils);
    write_point(point, group_of_point(index), file);
    file.flush();
    table.add(index, point);
    counts.finished += point.replicas;
    counts.failed += point.failed.size();
  }
  file.add(table.columns(), "table/");
  file.add("parameters/plan", {plan_text({plan.replicas, plan.points}), {}, "The points, as JSON"});
  file.seal({"ensemble", ROTORGAS_VERSION}, output);
  if (counts.finished == counts.runs && !plan.replaced.empty()) remove_replaced_runs(folder, plan);
  return counts;
}

}  // namespace rotorgas
