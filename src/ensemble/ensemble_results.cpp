// The averages of an ensemble, from its folder or from its ensemble.h5.

#include "rotorgas/ensemble/results.hpp"

#include "ensemble/current_averages.hpp"
#include "ensemble/earlier_averages.hpp"
#include "storage/disk.hpp"

namespace rotorgas {
namespace {

void visit_folder(const std::filesystem::path& folder, const TimeSpan& span,
                  const std::function<bool()>& wants_arrays,
                  const std::function<void(PointResults)>& visit) {
  const EnsemblePlan plan = read_plan(folder);
  const FolderAverages current(folder, plan);
  std::optional<EarlierAverages> earlier;
  if (current.kept_points() != 0) earlier.emplace(folder, plan);
  for (const CurrentAverages& averages : current.points) {
    const SweepPoint& point = averages.runs().point();
    // The stages follow the config's span, so they settle which replicas there are.
    PointResults results = averages.get(!span.given() && wants_arrays());
    if (span.given()) {
      results = average_point(averages.runs(), planned_replicas(results), span);
      judge_targets(plan, results);
    } else if (earlier &&
               (results.missing.size() == planned_replicas(results) ||
                earlier->is_without_runs(point.id)) &&
               !earlier->is_extended(point)) {
      if (auto stored = earlier->instead_of(point, results)) results = std::move(*stored);
    }
    visit(std::move(results));
  }
  if (!earlier) return;
  // Another span needs the runs, so it names those of a kept point as missing.
  earlier->for_each_unswept([&](const SweepPoint& point, const PointResults& stored) {
    visit(span.given()
              ? average_point({folder, point, current.files}, planned_replicas(stored), span)
              : stored);
  });
}

}  // namespace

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
  for_each_point(
      ensemble, span, [] { return true; }, visit);
}

void for_each_point(const std::filesystem::path& ensemble, const TimeSpan& span,
                    const std::function<bool()>& wants_arrays,
                    const std::function<void(PointResults)>& visit) {
  if (storage::is_present(storage::plan_path(ensemble)) && !has_only_averages(ensemble)) {
    return visit_folder(ensemble, span, wants_arrays, visit);
  }
  if (span.given()) {
    throw InputError(
        ensemble.string() +
        " holds only averages; another span needs the ensemble's folder, with its runs");
  }
  const StoredAverages stored(storage::is_present(averages_file(ensemble)) ? averages_file(ensemble)
                                                                           : ensemble);
  for (std::size_t index = 0; index < stored.plan.points.size(); ++index) {
    visit(stored.read(index, wants_arrays()));
  }
}

}  // namespace rotorgas
