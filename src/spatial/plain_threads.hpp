#pragma once

// ThreadSanitizer cannot see how an uninstrumented TBB orders its tasks, and would report races
// everywhere. So under it the parallel loops run on std::thread. TBB still says how many.

#include <tbb/task_arena.h>

#include <algorithm>
#include <cstddef>

#if defined(__SANITIZE_THREAD__)
#define ROTORGAS_PLAIN_THREADS
#elif defined(__has_feature)
#if __has_feature(thread_sanitizer)
#define ROTORGAS_PLAIN_THREADS
#endif
#endif

#ifdef ROTORGAS_PLAIN_THREADS
#include <future>
#include <vector>
#endif

namespace rotorgas {

#ifdef ROTORGAS_PLAIN_THREADS

/// Runs `task(k)` for each k below `count`, dealt in turn to new threads. Each goes in rising
/// order.
template <class Task>
void on_plain_threads(std::size_t count, Task&& task) {
  const auto threads = std::min<std::size_t>(count, tbb::this_task_arena::max_concurrency());
  std::vector<std::future<void>> running;
  running.reserve(threads);
  for (std::size_t index = 0; index < threads; ++index) {
    running.push_back(std::async(std::launch::async, [&, index] {
      for (std::size_t k = index; k < count; k += threads) task(k);
    }));
  }
  for (std::future<void>& each : running) each.get();
}

#endif

}  // namespace rotorgas
