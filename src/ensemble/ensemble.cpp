// Runs and the domains inside them share the caller's threads. While there is a run for nearly
// every thread, each keeps to one, which is cheapest. When fewer are left, or memory holds only a
// few, they cut their work into domains for all threads. A run makes that choice anew twice a
// second.

#include "rotorgas/ensemble/ensemble.hpp"

#include <fmt/core.h>
#include <tbb/enumerable_thread_specific.h>
#include <tbb/task_arena.h>
#include <tbb/task_group.h>

#include <algorithm>
#include <atomic>
#include <deque>
#include <map>
#include <memory>
#include <mutex>
#include <set>
#include <utility>

#include "cost/resources.hpp"
#include "cost/run_size.hpp"
#include "ensemble/added_runs.hpp"
#include "ensemble/point_cost.hpp"
#include "ensemble/point_job.hpp"
#include "ensemble/replica.hpp"
#include "storage/disk.hpp"
#include "storage/output_lock.hpp"

namespace rotorgas {
namespace {

constexpr double usable_share_of_memory = 0.8;
constexpr double output_memory_per_run = 8e6;

void require_resources_for(const Sweep& sweep, const std::filesystem::path& folder, Shard shard) {
  const EnsemblePlan plan = plan_of(sweep);
  Cost needed;
  for (const SweepPoint& point : plan.points) {
    const PointFolder names(folder, point.id);
    const std::size_t begun = names.file_count() + names.pack_count() * pack_of(point, 0).size();
    if (begun < plan.replicas) {
      needed.disk +=
          point_cost(plan, point, plan.replicas).disk - point_cost(plan, point, begun).disk;
    }
    needed.memory = std::max(needed.memory, replica_cost(point.config).memory);
  }
  needed.disk /= static_cast<double>(shard.count);
  require_resources(needed, folder);
}

std::vector<double> seconds_of(const EnsemblePlan& plan) {
  std::vector<double> seconds;
  seconds.reserve(plan.points.size());
  for (const SweepPoint& point : plan.points) seconds.push_back(replica_seconds(point.config));
  return seconds;
}

class Scheduler {
 public:
  Scheduler(EnsemblePlan plan, const std::filesystem::path& folder, const EnsembleOptions& options)
      : plan_(std::move(plan)),
        shard_{folder, plan_, options, replica_policy(storage::FileStore::for_replicas())},
        seconds_(seconds_of(plan_)),
        stages_(plan_, folder, seconds_, options.shard),
        waiting_(plan_, seconds_, options.shard),
        points_(plan_.points.size()) {
    shard_.policy.execute = [this](const std::function<void()>& work) { execute(work); };
    double closing = 0;
    for (const SweepPoint& point : plan_.points) {
      memories_.push_back(replica_cost(point.config).memory - program_bytes +
                          output_memory_per_run);
      if (options.shard.count == 1) closing += merge_seconds(point.config);
    }
    shard_.tally.change([&](EnsembleProgress& progress) { progress.closing = closing; });
    for (ShardTasks all = waiting_; const auto task = all.next();) count_in(*task);
  }

  EnsembleProgress run_all() {
    do {
      shard_.tally.foresee(stages_.seconds_to_come());
      {
        const std::scoped_lock lock(mutex_);
        next_ = take_next();
        admit();
      }
      tasks_.wait();
      // A stop may have come between two tasks of a pack.
      for (const auto& entry : std::exchange(open_packs_, {})) {
        const auto [p, first] = entry.first;
        points_[p].job->close_pack(first, stages_.planned(p));
      }
      if (shard_.disk_full) {
        throw RunError(shard_.full_disk_message +
                       "\nThe same command finishes the rest once there is room.");
      }
      if (next_ || shard_.was_stopped) return shard_.tally.progress();
      added_ = stages_.next(shard_.policy.files, threads_);
      for (const Task& task : added_) count_in(task);
      shard_.tally.change([&](EnsembleProgress& progress) {
        progress.targets = stages_.furthest();
        progress.deferred = stages_.deferred();
      });
    } while (!added_.empty());
    stages_.require_estimates();
    return shard_.tally.progress();
  }

 private:
  struct Point {
    std::size_t tasks_left = 0;
    std::unique_ptr<PointJob> job;  ///< from its first task to its last
  };
  /// A point, and the first replica of one of its packs.
  using PackIndex = std::pair<std::size_t, std::size_t>;

  PackIndex pack_for(const Task& task) const {
    return {task.point, pack_of(plan_.points[task.point], task.replicas.first).first};
  }

  void count_in(const Task& task) {
    ++points_[task.point].tasks_left;
    shard_.tally.count_in(task.replicas.size(), seconds_[task.point]);
  }

  std::optional<Task> take_next() {
    if (added_.empty()) return waiting_.next();
    const Task task = added_.front();
    added_.pop_front();
    return task;
  }

  /// Starts as many tasks as threads and memory allow. The mutex is held.
  void admit() {
    while (next_ && in_flight_ < threads_ && !shard_.is_stopping() &&
           (in_flight_ == 0 || memory_taken_ + memories_[next_->point] <= memory_)) {
      if (next_->is_packed && closing_.contains(pack_for(*next_))) return;
      const Task task = *std::exchange(next_, take_next());
      ++in_flight_;
      memory_taken_ += memories_[task.point];
      if (task.is_packed) ++open_packs_[pack_for(task)];
      std::unique_ptr<PointJob>& job = points_[task.point].job;
      if (!job)
        job = std::make_unique<PointJob>(shard_, plan_.points[task.point], seconds_[task.point]);
      tasks_.run([this, task, &point = *job] { carry_out(task, point); });
    }
  }

  void execute(const std::function<void()>& work) {
    if (threads_ == 1) return work();
    // Isolated, a thread that waits for its run's domains cannot start on another whole run.
    4 * in_flight_ > 3 * threads_ ? one_thread_.local().execute(work)
                                  : tbb::this_task_arena::isolate(work);
  }

  void carry_out(const Task& task, PointJob& job) {
    job.run(task);
    std::unique_lock lock(mutex_);
    if (const PackIndex pack = pack_for(task);
        task.is_packed && --open_packs_.at(pack) == 0 &&
        !(next_ && next_->is_packed && pack_for(*next_) == pack)) {
      open_packs_.erase(pack);
      closing_.insert(pack);
      lock.unlock();
      job.close_pack(task.replicas.first, stages_.planned(task.point));
      lock.lock();
      closing_.erase(pack);
    }
    if (--points_[task.point].tasks_left == 0) {
      const std::unique_ptr<PointJob> ended = std::move(points_[task.point].job);
      // Its files are at hand now. A target's stages are averaged between the rounds.
      if (shard_.options.shard.count == 1 &&
          target_of(plan_, plan_.points[task.point].config).errors.empty()) {
        lock.unlock();
        tbb::this_task_arena::isolate([&] { ended->average(); });
        lock.lock();
      }
    }
    --in_flight_;
    memory_taken_ -= memories_[task.point];
    admit();
  }

  EnsemblePlan plan_;  ///< it changes only while no task is in flight, as do seconds and stages
  ShardJob shard_;
  std::vector<double> seconds_;   ///< of one replica of each point
  std::vector<double> memories_;  ///< likewise
  AddedRuns stages_;
  const int threads_ = tbb::this_task_arena::max_concurrency();
  const double memory_ = usable_share_of_memory * usable_memory();
  tbb::enumerable_thread_specific<tbb::task_arena> one_thread_{1};
  std::atomic<int> in_flight_ = 0;

  std::mutex mutex_;  ///< for the members below
  ShardTasks waiting_;
  std::deque<Task> added_;
  std::optional<Task> next_;
  std::vector<Point> points_;
  std::map<PackIndex, int> open_packs_;  ///< with the count of their tasks in flight
  std::set<PackIndex> closing_;
  double memory_taken_ = 0;
  tbb::task_group tasks_;
};

}  // namespace

EnsembleProgress run_ensemble(const Sweep& sweep, const std::filesystem::path& folder,
                              const EnsembleOptions& options) {
  const Shard shard = options.shard;
  if (shard.index >= shard.count) {
    throw InputError(
        fmt::format("there is no shard {} of {}: they count from 0", shard.index, shard.count));
  }
  require_resources_for(sweep, folder, shard);
  const auto share = folder / fmt::format("shard-{}-of-{}", shard.index, shard.count);
  std::optional<storage::OutputLock> lock;
  const auto take_lock = [&] {
    try {
      lock.emplace(share);
    } catch (const storage::OutputBusy&) {
      throw ShareBusy("another process is running this same share of " + folder.string());
    }
    if (!lock->enforced() && options.warn) options.warn(storage::no_locks_warning);
  };
  if (std::error_code absent; std::filesystem::is_directory(folder, absent)) take_lock();
  EnsemblePlan plan = update_plan(sweep, folder, options.replace);
  if (!lock) take_lock();
  return Scheduler(std::move(plan), folder, options).run_all();
}

}  // namespace rotorgas
