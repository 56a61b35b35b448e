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
#include <chrono>
#include <deque>
#include <iterator>
#include <mutex>
#include <utility>

#include "cost/resources.hpp"
#include "ensemble/added_runs.hpp"
#include "ensemble/plan.hpp"
#include "ensemble/replica.hpp"
#include "ensemble/shard.hpp"
#include "ensemble/stages.hpp"
#include "run/run_policy.hpp"
#include "storage/disk.hpp"
#include "storage/output_lock.hpp"

namespace rotorgas {
namespace {

constexpr double usable_share_of_memory = 0.8;
constexpr double output_memory_per_run = 8e6;
constexpr double set_up_seconds = 1e-3;
constexpr std::size_t most_failures_shown = 10;
constexpr std::chrono::milliseconds report_interval(50);

void require_resources_for(const Sweep& sweep, const std::filesystem::path& folder, Shard shard) {
  Cost needed;
  for (const SweepPoint& point : sweep.points()) {
    const Cost cost = replica_cost(point.config);
    std::error_code absent;
    const std::filesystem::directory_iterator files(storage::point_path(folder, point.id), absent);
    const auto begun = static_cast<double>(std::distance(begin(files), end(files)));
    needed.disk += cost.disk * std::max(0.0, static_cast<double>(sweep.replicas()) - begun);
    needed.memory = std::max(needed.memory, cost.memory);
  }
  needed.disk /= static_cast<double>(shard.count);
  require_resources(needed, folder);
}

class Scheduler {
 public:
  Scheduler(EnsemblePlan plan, const std::filesystem::path& folder, const EnsembleOptions& options)
      : plan_(std::move(plan)), folder_(folder), options_(options) {
    for (const SweepPoint& point : plan_.points) {
      const Cost cost = replica_cost(point.config);
      seconds_.push_back(cost.seconds + set_up_seconds);
      memories_.push_back(cost.memory + output_memory_per_run);
    }
    waiting_ = ShardRuns(seconds_, plan_.replicas, options.shard);
    for (ShardRuns all = waiting_; const auto run = all.next();) count_in(*run);
  }

  EnsembleProgress run_all() {
    AddedRuns stages(plan_, folder_, seconds_, options_.shard);
    do {
      {
        const std::scoped_lock lock(mutex_);
        next_ = take_next();
        admit();
      }
      tasks_.wait();
      if (disk_full_) {
        throw RunError(full_disk_message_ +
                       "\nThe same command finishes the rest once there is room.");
      }
      if (next_ || was_stopped_) return progress_;
      added_ = stages.next(files_, threads_);
      progress_.targets = stages.furthest();
      for (const RunIndex run : added_) count_in(run);
    } while (!added_.empty());
    progress_.deferred = stages.deferred();
    stages.require_estimates();
    return progress_;
  }

 private:
  /// What one run has added to the progress so far.
  struct Account {
    double seconds;
    double done = 0;
    std::optional<std::int64_t> impacts;
    std::chrono::steady_clock::time_point due;
  };

  bool stopping() const { return disk_full_ || (options_.stop && options_.stop()); }

  void count_in(RunIndex run) {
    ++progress_.runs;
    work_to_do_ += seconds_[run.point];
  }

  std::optional<RunIndex> take_next() {
    if (added_.empty()) return waiting_.next();
    const RunIndex run = added_.front();
    added_.pop_front();
    return run;
  }

  /// Starts as many runs as threads and memory allow. The mutex is held.
  void admit() {
    while (next_ && in_flight_ < threads_ && !stopping() &&
           (in_flight_ == 0 || memory_taken_ + memories_[next_->point] <= memory_)) {
      const RunIndex run = *std::exchange(next_, take_next());
      ++in_flight_;
      memory_taken_ += memories_[run.point];
      tasks_.run([this, run] { attempt(run); });
    }
  }

  void execute(const std::function<void()>& work) {
    if (threads_ == 1) return work();
    // Isolated, a thread that waits for its run's domains cannot start on another whole run.
    4 * in_flight_ > 3 * threads_ ? one_thread_.local().execute(work)
                                  : tbb::this_task_arena::isolate(work);
  }

  /// Whether another shard has gone on to longer runs, and so finished all of this length.
  bool was_lengthened(const SweepPoint& point) const {
    return finds_length(point.config) && options_.shard.count > 1 &&
           lengthen_runs(folder_, point.id, point.config.time) > point.config.time;
  }

  RunStatus finish(RunIndex run, Account& account) {
    const Replica replica(folder_, plan_.points[run.point], run.replica, files_);
    using State = Replica::State;
    // A lock file beside a finished run tells of a kill before it had tidied up.
    if (replica.state == State::finished && !options_.replace &&
        !storage::is_present(storage::lock_file(replica.file))) {
      return RunStatus::already_finished;
    }
    if (replica.state == State::outdated && was_lengthened(plan_.points[run.point])) {
      return RunStatus::already_finished;
    }
    const bool given_up = replica.state == State::outdated && plan_.replaces_runs;
    if (replica.is_in_the_way() && !given_up) {
      for (const auto& warning :
           clear_the_way(folder_, plan_.points[run.point], run.replica, files_))
        warn(warning);
    }
    const bool fresh = options_.replace || given_up;
    RunProgress latest;
    const auto report = [&](const RunProgress& now) {
      latest = now;
      if (std::chrono::steady_clock::now() >= account.due) add(account, now, replica.config.time);
    };
    // A slow start has nothing to add, but must not leave the ensemble silent.
    const auto placing = [&, began = std::chrono::steady_clock::now()](const std::string&) {
      if (std::chrono::steady_clock::now() < began + std::chrono::seconds(1)) return;
      const std::scoped_lock lock(mutex_);
      publish();
    };
    const RunStatus status =
        run_with_policy(replica.config, replica.file,
                        {.if_exists = fresh ? IfExists::replace : IfExists::resume,
                         .stop = [this] { return stopping(); },
                         .progress = report,
                         .placing = placing},
                        policy_);
    if (account.impacts) add(account, latest, replica.config.time);
    std::error_code none;
    std::filesystem::remove(failure_note(replica.file), none);
    return status;
  }

  void attempt(RunIndex run) {
    Account account{seconds_[run.point]};
    RunStatus status = RunStatus::stopped;
    std::optional<std::string> failure;
    bool shared = false;  // several shards may take on one added run
    try {
      status = finish(run, account);
      if (status == RunStatus::stopped) was_stopped_ = true;
    } catch (const storage::OutputBusy& busy) {
      shared = options_.shard.count > 1 &&
               (run.replica >= plan_.replicas || finds_length(plan_.points[run.point].config));
      if (!shared) warn(std::string(busy.what()) + ", so it is left alone");
    } catch (const storage::WriteFailure& error) {
      if (!error.disk_full) failure = error.what();
      if (error.disk_full && !disk_full_.exchange(true)) full_disk_message_ = error.what();
    } catch (const std::bad_alloc&) {
      failure = "out of memory";
    } catch (const std::exception& error) {
      failure = error.what();
    }
    if (failure) record_failure(run, *failure);

    const std::scoped_lock lock(mutex_);
    if (account.impacts) --progress_.running;
    if (failure) ++progress_.failed;
    if (shared) --progress_.runs;
    if (status != RunStatus::stopped) ++progress_.finished;
    if (status == RunStatus::already_finished) ++progress_.reused;
    if (failure || status != RunStatus::stopped)
      work_to_do_ -= account.seconds * (1 - account.done);
    publish();
    --in_flight_;
    memory_taken_ -= memories_[run.point];
    admit();
  }

  void record_failure(RunIndex run, const std::string& reason) {
    const SweepPoint& point = plan_.points[run.point];
    if (failures_++ < most_failures_shown) {
      warn(fmt::format("replica {}{}{} failed: {}", run.replica,
                       point.parameters.empty() ? "" : " of ", parameters_text(point.parameters),
                       reason));
    }
    try {
      storage::replace_text(failure_note(storage::replica_path(folder_, point.id, run.replica)),
                            reason + '\n');
    } catch (const std::runtime_error&) {
      // Without its note the run is still reported, as missing.
    }
  }

  void add(Account& account, const RunProgress& now, double end) {
    const std::scoped_lock lock(mutex_);
    const double done = now.time < end ? now.time / end : 1;
    const double work = account.seconds * (done - account.done);
    if (account.impacts) {
      progress_.impacts += now.impacts - *account.impacts;
      work_done_ += work;
    } else {
      ++progress_.running;
      work_to_do_ -= work;
    }
    account = {account.seconds, done, now.impacts,
               std::chrono::steady_clock::now() + report_interval};
    publish();
  }

  /// The mutex is held.
  void publish() {
    progress_.done = work_done_ > 0 ? work_done_ / std::max(work_to_do_, work_done_) : 0;
    if (options_.progress) options_.progress(progress_);
  }

  void warn(const std::string& warning) {
    const std::scoped_lock lock(mutex_);
    if (options_.warn) options_.warn(warning);
  }

  EnsemblePlan plan_;  ///< it changes only while no run is in flight, as do the seconds
  const std::filesystem::path& folder_;
  const EnsembleOptions& options_;
  std::vector<double> seconds_;   ///< of one replica of each point
  std::vector<double> memories_;  ///< likewise
  const int threads_ = tbb::this_task_arena::max_concurrency();
  const double memory_ = usable_share_of_memory * usable_memory();
  const storage::FileStore files_ = storage::FileStore::for_replicas();
  const RunPolicy policy_{.checks_resources = false,
                          .has_spare_core = false,
                          .stores_warnings = false,
                          .syncs_short_run = false,
                          .files = files_,
                          .execute = [this](const std::function<void()>& work) { execute(work); }};
  tbb::enumerable_thread_specific<tbb::task_arena> one_thread_{1};
  std::atomic<int> in_flight_ = 0;
  std::atomic<std::size_t> failures_ = 0;
  std::atomic<bool> disk_full_ = false;
  std::atomic<bool> was_stopped_ = false;
  std::string full_disk_message_;

  std::mutex mutex_;  ///< for the members below
  ShardRuns waiting_;
  std::deque<RunIndex> added_;
  std::optional<RunIndex> next_;
  double memory_taken_ = 0;
  double work_to_do_ = 0;
  double work_done_ = 0;
  EnsembleProgress progress_;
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
