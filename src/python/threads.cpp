// A worker of TBB's that cannot start would abort the user's whole session. So workers are started
// right after a trial has shown room for them, before anything else can take it, and then are kept.

#include <tbb/global_control.h>
#include <tbb/info.h>
#include <tbb/parallel_for.h>
#include <tbb/task_arena.h>

#include <algorithm>
#include <atomic>
#include <chrono>
#include <limits>
#include <mutex>
#include <new>
#include <optional>
#include <thread>

#include "cost/resources.hpp"
#include "python/host.hpp"
#include "run/thread_room.hpp"

namespace rotorgas::python {
namespace {

/// Has so many workers meet. Those that another job keeps busy are not waited for long.
void start_workers(int workers) {
  using Clock = std::chrono::steady_clock;
  const auto due = Clock::now() + std::chrono::seconds(1);
  std::atomic<int> absent = workers + 1;
  const auto meet = [&](int /*seat*/) {
    for (--absent; absent > 0 && Clock::now() < due;) {
      std::this_thread::sleep_for(std::chrono::microseconds(200 + 10 * workers));
    }
  };
  tbb::task_arena(workers + 1).execute([&] {
    tbb::parallel_for(0, workers + 1, meet, tbb::simple_partitioner());
  });
}

/// The workers of all calls that are under way.
struct WorkerPool {
  std::mutex mutex;
  tbb::task_scheduler_handle keeper;
  int started = 0;
  int in_use = 0;
  int most_by_default = std::numeric_limits<int>::max();  ///< less, once a limit has been met
};
WorkerPool worker_pool;

/// The workers of one call. Unless their count was `chosen`, it gives way to a limit.
struct WorkerLease {
  WorkerLease(int wanted, bool chosen) : count(wanted) {
    WorkerPool& pool = worker_pool;
    const std::scoped_lock lock(pool.mutex);
    const auto give_way = [&] { count = std::clamp(pool.most_by_default - pool.in_use, 0, count); };
    const auto missing = [&] {
      const int most = std::max(count, tbb::info::default_concurrency() - 1);
      return std::max(std::min(pool.in_use + count, most) - pool.started, 0);
    };
    if (!chosen) give_way();
    if (const int room = room_for_workers(missing()); room < missing()) {
      if (chosen) refuse_threads(count + 1, std::max(pool.started - pool.in_use + room, 0) + 1);
      pool.most_by_default = pool.started + room / 2;
      give_way();
    }
    if (missing() > 0) {
      if (!pool.keeper) pool.keeper = tbb::task_scheduler_handle{tbb::attach{}};
      pool.started += missing();
      start_workers(pool.started);
    }
    pool.in_use += count;
  }
  WorkerLease(const WorkerLease&) = delete;
  WorkerLease& operator=(const WorkerLease&) = delete;
  ~WorkerLease() {
    const std::scoped_lock lock(worker_pool.mutex);
    worker_pool.in_use -= count;
  }

  int count;
};

}  // namespace

void on_threads(int threads, const std::function<void()>& work) {
  const bool chosen = threads > 0;
  if (!chosen) threads = usable_threads(tbb::this_task_arena::max_concurrency());
  // This limit holds for the whole process, so it is only ever raised.
  std::optional<tbb::global_control> limit;
  if (threads > tbb::info::default_concurrency()) {
    limit.emplace(tbb::global_control::max_allowed_parallelism, threads);
  }
  const WorkerLease workers(threads - 1, chosen);
  tbb::task_arena(workers.count + 1).execute(work);
}

void end_workers() {
  const std::scoped_lock lock(worker_pool.mutex);
  if (worker_pool.keeper) tbb::finalize(worker_pool.keeper, std::nothrow);
  worker_pool.started = 0;
}

}  // namespace rotorgas::python
