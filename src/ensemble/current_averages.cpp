#include "ensemble/current_averages.hpp"

#include <tbb/parallel_for.h>

#include <bit>

#include "numerics/digest.hpp"
#include "observe/target.hpp"
#include "storage/disk.hpp"

namespace rotorgas {
namespace {

const std::string merge_entry = "merged";

std::uint64_t key_of(const EnsemblePlan& plan, const PointRuns& runs) {
  Digest digest;
  digest.add(resolved_text(runs.point().config)).add(runs.point().largest_batch);
  digest.add(plan.replicas).add(plan.target.max_replicas).add(runs.names().stamp());
  for (const auto& [path, error] : plan.target.errors) {
    digest.add(path).add(std::bit_cast<std::uint64_t>(error));
  }
  return digest.value();
}

NamedArrays brief_of(const PointResults& point) {
  NamedArrays brief = result_arrays(point.estimates);
  brief.put("counts", std::vector{static_cast<std::int64_t>(point.replicas), point.impacts,
                                  point.wall_impacts});
  brief.put("reals", std::vector{point.energy_drift, point.deepest_overlap, point.equilibration,
                                 point.guarded_share});
  brief.arrays["hash"] = {point.state_hash};
  for (auto& entry : brief.arrays) entry.second.description.clear();
  return brief;
}

}  // namespace

CurrentAverages::CurrentAverages(const std::filesystem::path& folder, const EnsemblePlan& plan,
                                 const SweepPoint& point, const storage::FileStore& files)
    : plan_(plan),
      runs_(std::make_unique<PointRuns>(folder, point, files)),
      key_(key_of(plan, *runs_)),
      entry_(folder, point.id, key_) {}

std::optional<PointResults> CurrentAverages::cached(bool arrays) const {
  std::optional<NamedArrays> brief = entry_.read_brief();
  std::optional<NamedArrays> rest = arrays && brief ? entry_.read_rest() : NamedArrays{};
  if (!brief || !rest) return std::nullopt;
  const SweepPoint& planned = runs_->point();
  const std::vector<std::int64_t> counts = brief->get<std::int64_t>("counts", 3);
  const std::vector<double> reals = brief->get<double>("reals", 4);
  PointResults point{.id = planned.id,
                     .parameters = planned.parameters,
                     .config = planned.config,
                     .replicas = static_cast<std::size_t>(counts[0]),
                     .state_hash = std::get<std::string>(brief->at("hash").values),
                     .impacts = counts[1],
                     .wall_impacts = counts[2],
                     .energy_drift = reals[0],
                     .deepest_overlap = reals[1],
                     .estimates = take_estimates(*brief),
                     .arrays = std::move(*rest),
                     .equilibration = reals[2],
                     .guarded_share = reals[3]};
  point.targets = target_results(target_of(plan_, point.config).errors, point.estimates);
  return point;
}

PointResults CurrentAverages::get(bool arrays) const {
  std::optional<PointResults> point = cached(arrays);
  return point ? std::move(*point) : average_stages(plan_, *runs_, plan_.replicas);
}

PointResults CurrentAverages::update(bool arrays, std::size_t replicas) const {
  if (std::optional<PointResults> point = cached(arrays)) return std::move(*point);
  PointResults point = average_stages(plan_, *runs_, std::max(replicas, plan_.replicas));
  if (point.replicas == planned_replicas(point)) entry_.write(brief_of(point), point.arrays);
  return point;
}

FolderAverages::FolderAverages(const std::filesystem::path& folder, const EnsemblePlan& plan)
    : folder_(folder), plan_(plan) {
  std::vector<std::optional<CurrentAverages>> made(plan.points.size());
  tbb::parallel_for(std::size_t{0}, made.size(),
                    [&](std::size_t p) { made[p].emplace(folder, plan, plan.points[p], files); });
  points.reserve(made.size());
  for (std::optional<CurrentAverages>& one : made) {
    if (one) points.push_back(std::move(*one));
  }
}

std::uint64_t FolderAverages::key() const {
  Digest digest;
  for (const CurrentAverages& point : points) {
    const SweepPoint& planned = point.runs().point();
    digest.add(planned.id).add(parameters_text(planned.parameters)).add(point.key());
  }
  return digest.add(storage::file_stamp(averages_file(folder_))).value();
}

std::optional<std::int64_t> FolderAverages::kept_points() const {
  const auto merge = CacheEntry(folder_, merge_entry, key()).read_brief();
  if (!merge || plan_.replaces_averages) return std::nullopt;
  return merge->value<std::int64_t>("kept");
}

void FolderAverages::note_merge(std::int64_t kept_points) const {
  NamedArrays merge;
  merge.put_value("kept", kept_points);
  CacheEntry(folder_, merge_entry, key()).write(merge);
}

}  // namespace rotorgas
