#include "ensemble/merge_state.hpp"

#include <fcntl.h>
#include <sys/stat.h>

#include <algorithm>
#include <array>

#include "ensemble/replica.hpp"
#include "ensemble/stages.hpp"
#include "ensemble/stored_averages.hpp"
#include "storage/disk.hpp"
#include "storage/run_parts.hpp"

namespace rotorgas {
namespace {

constexpr std::int64_t nanoseconds_per_second = 1'000'000'000;

std::int64_t nanoseconds_of(timespec time) {
  return time.tv_sec * nanoseconds_per_second + time.tv_nsec;
}

/// Whether each of a point's first `replicas` has a whole file or has failed, by their names alone.
bool has_all_files(const std::filesystem::path& folder, const SweepPoint& point,
                   std::size_t replicas) {
  for (std::size_t number = replicas; number-- > 0;) {
    const auto file = storage::replica_path(folder, point.id, number);
    const bool whole = storage::is_present(file) && !storage::has_checkpoint(file);
    if (!whole && !storage::is_present(failure_note(file))) return false;
  }
  return true;
}

}  // namespace

std::int64_t last_change(const std::filesystem::path& folder, const EnsemblePlan& plan) {
  std::int64_t last = 0;
  std::error_code absent;
  for (const SweepPoint& point : plan.points) {
    for (const auto& entry :
         std::filesystem::directory_iterator(storage::point_path(folder, point.id), absent)) {
      const auto kind = entry.path().extension();
      struct stat status {};
      if ((kind == ".h5md" || kind == ".failed") && ::stat(entry.path().c_str(), &status) == 0) {
        last = std::max(last, nanoseconds_of(status.st_ctim));
      }
    }
  }
  return last;
}

void stamp_averages(const std::filesystem::path& folder, std::int64_t change) {
  if (change == 0) return;
  const std::array<timespec, 2> times{
      {{0, UTIME_OMIT}, {change / nanoseconds_per_second, change % nanoseconds_per_second}}};
  ::utimensat(AT_FDCWD, averages_file(folder).c_str(), times.data(), 0);  // or it is merged again
}

std::string merged_plan_text(const EnsemblePlan& plan, std::vector<SweepPoint> points) {
  return plan_text({.replicas = plan.replicas, .points = std::move(points), .target = plan.target});
}

bool holds_averages(const std::filesystem::path& folder, const EnsemblePlan& plan) {
  struct stat status {};
  if (plan.replaces_averages || ::stat(averages_file(folder).c_str(), &status) != 0 ||
      nanoseconds_of(status.st_mtim) != last_change(folder, plan)) {
    return false;
  }
  try {
    const StoredAverages stored(averages_file(folder));
    const storage::FileReader& file = stored.file;
    std::vector<SweepPoint> swept = stored.plan.points;  // the points without runs come last
    swept.resize(std::min(swept.size(), plan.points.size()));
    if (file.header().program_version != ROTORGAS_VERSION ||
        merged_plan_text(stored.plan, swept) != merged_plan_text(plan, plan.points)) {
      return false;
    }
    for (std::size_t index = 0; index < plan.points.size(); ++index) {
      const std::string group = group_of_point(index);
      const std::size_t ended =
          file.value<std::int64_t>(group + "replicas") + file.shape(group + "failed").at(0);
      if (file.shape(group + "missing").at(0) > 0 || stored.is_without_runs(index)) return false;
      if (!has_all_files(folder, plan.points[index], ended)) return false;
    }
    // Those that have just left the sweep are still among its points.
    for (std::size_t index = swept.size(); index < stored.plan.points.size(); ++index) {
      if (!stored.is_without_runs(index)) return false;
    }
    file.verify_if_small();
    return true;
  } catch (const InputError&) {
    return false;
  }
}

bool is_merged(const std::filesystem::path& folder) {
  return storage::is_present(storage::plan_path(folder)) &&
         holds_averages(folder, read_plan(folder));
}

bool has_ended(const std::filesystem::path& folder) {
  const EnsemblePlan plan = read_plan(folder);
  for (const SweepPoint& point : plan.points) {
    if (!has_all_files(folder, point, plan.replicas)) return false;
  }
  if (holds_averages(folder, plan)) return true;
  // A file may be one that has yet to be extended. Shards do the highest numbers last.
  const auto files = storage::FileStore::for_replicas();
  for (std::size_t number = plan.replicas; number-- > 0;) {
    for (const SweepPoint& point : plan.points) {
      try {
        const Replica replica(folder, point, number, files);
        if (replica.state != Replica::State::finished && !replica.failure()) return false;
      } catch (const InputError&) {
        continue;  // a merge counts it as failed
      }
    }
  }
  return std::ranges::all_of(plan.points, [&](const SweepPoint& point) {
    if (target_of(plan, point.config).errors.empty()) return true;
    const PointResults found = average_stages(folder, plan, point, plan.replicas, files);
    return found.missing.empty() && !next_length(plan, found);
  });
}

}  // namespace rotorgas
