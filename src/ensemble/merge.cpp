// Whether an ensemble is ready to be merged or needs it, and the merge.

#include "ensemble/merge.hpp"

#include <algorithm>
#include <set>
#include <utility>

#include "ensemble/averages_writer.hpp"
#include "ensemble/stored_averages.hpp"
#include "storage/disk.hpp"
#include "storage/output_lock.hpp"

namespace rotorgas {
namespace {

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

/// Removes what killed merges have left, and the cached averages of points that are gone.
void tidy_up(const std::filesystem::path& folder, const EnsemblePlan& plan) {
  storage::remove_temporaries(averages_file(folder));
  std::set<std::string> ids;
  for (const SweepPoint& point : plan.points) ids.insert(point.id);
  for (const std::string& name : storage::names_in(cache_folder(folder))) {
    if (!storage::is_temporary(name) && name != "unfinished" &&
        (!is_id(name) || ids.contains(name))) {
      continue;
    }
    std::error_code ignored;
    std::filesystem::remove(cache_folder(folder) / name, ignored);
  }
}

/// Whether the first `replicas` may all have ended, by the names of the files alone.
bool has_all_names(const PointFolder& names, const SweepPoint& point, std::size_t replicas) {
  for (std::size_t first = 0; first < replicas; first = pack_of(point, first).end) {
    const ReplicaRange range{first, std::min(pack_of(point, first).end, replicas)};
    if (!names.has_pack(first) && !names.has_ended_files(range)) return false;
  }
  return true;
}

Merge merge_once(const std::filesystem::path& folder, const EnsemblePlan& plan,
                 const std::function<bool()>& stop) {
  const FolderAverages current(folder, plan);
  if (const auto kept = current.kept_points()) {
    Merge done;
    for (const CurrentAverages& point : current.points) {
      count_point(plan, done.points.emplace_back(point.update(false)), done.counts);
    }
    if (kept == 0) return done;
    const StoredAverages stored(averages_file(folder));
    while (done.points.size() < stored.plan.points.size()) {
      done.points.push_back(stored.read(done.points.size(), false));
    }
    return done;
  }
  for (const CurrentAverages& point : current.points) {
    const PointRuns& runs = point.runs();
    if (point.are_cached() || !has_all_names(runs.names(), runs.point(), plan.replicas)) continue;
    point.update(false);
    if (stop && stop() && point.are_cached()) return {{.was_cut_short = true}};
  }
  return write_averages(folder, plan, current, stop);
}

bool has_point_ended(const EnsemblePlan& plan, const CurrentAverages& averages) {
  const SweepPoint& point = averages.runs().point();
  // Shards do the highest numbers last.
  for (std::size_t end = averages.are_cached() ? 0 : plan.replicas; end > 0;) {
    const ReplicaRange batch = batch_of(point, end - 1, plan.replicas);
    if (!averages.runs().has_ended(batch)) return false;
    end = batch.first;
  }
  if (target_of(plan, point.config).errors.empty()) return true;
  const PointResults found = averages.get(false);
  return found.missing.empty() && !next_length(plan, found);
}

}  // namespace

bool has_ended(const std::filesystem::path& folder) {
  const EnsemblePlan plan = read_plan(folder);
  for (const SweepPoint& point : plan.points) {
    if (!has_all_names(PointFolder(folder, point.id), point, plan.replicas)) return false;
  }
  // A file may be one that has yet to be extended, which shows soonest at the end of a point.
  const auto files = storage::FileStore::for_replicas();
  const auto has_last_batch = [&](const SweepPoint& point) {
    const ReplicaRange last = batch_of(point, plan.replicas - 1, plan.replicas);
    return PointRuns(folder, point, files).has_ended(last);
  };
  const auto has_all = [&](const SweepPoint& point) {
    return has_point_ended(plan, {folder, plan, point, files});
  };
  return std::ranges::all_of(plan.points, has_last_batch) &&
         std::ranges::all_of(plan.points, has_all);
}

bool is_merged(const std::filesystem::path& folder) {
  if (!storage::is_present(storage::plan_path(folder))) return false;
  const EnsemblePlan plan = read_plan(folder);
  return FolderAverages(folder, plan).are_merged();
}

Merge merge_points(const std::filesystem::path& folder, const std::function<bool()>& stop) {
  if (!storage::is_present(storage::plan_path(folder)))
    throw InputError(folder.string() + " holds no ensemble");
  if (has_only_averages(folder)) {
    throw InputError(folder.string() + " has no runs to merge, so its ensemble.h5 is kept");
  }
  const storage::OutputLock lock(averages_file(folder), storage::OutputLock::IfBusy::wait);
  const EnsemblePlan plan = read_plan(folder);
  Merge done;
  try {
    done = merge_once(folder, plan, stop);
  } catch (const storage::WriteFailure& failure) {
    // Where locks exclude nobody, another merge may have ended, and tidied this one's files away.
    if (!failure.vanished) throw;
    done = merge_once(folder, plan, stop);
  }
  const EnsembleProgress& counts = done.counts;
  if (counts.was_cut_short) return done;
  if (counts.wrote_averages || lock.inherited()) tidy_up(folder, plan);
  end_replacement(folder, plan, counts.finished == counts.runs);
  return done;
}

EnsembleProgress merge_ensemble(const std::filesystem::path& folder,
                                const std::function<bool()>& stop) {
  return merge_points(folder, stop).counts;
}

}  // namespace rotorgas
