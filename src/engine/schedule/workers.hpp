#pragma once

#include <algorithm>
#include <cstddef>
#include <ctime>
#include <optional>

#include "engine/schedule/governor.hpp"
#include "spatial/shares.hpp"

namespace rotorgas {

/// The seconds that parallel steps took, for a projection to more cores than there are.
struct WorkAndSpan {
  double work = 0;  ///< of all their tasks together
  double span = 0;  ///< of the longest chain of tasks in each
};

/// The processor seconds that `task` takes on this thread.
template <class Task>
double seconds_for(Task&& task) {
  const auto now = [] {
    timespec time{};
    clock_gettime(CLOCK_THREAD_CPUTIME_ID, &time);
    return static_cast<double>(time.tv_sec) + 1e-9 * static_cast<double>(time.tv_nsec);
  };
  const double began = now();
  task();
  return now() - began;
}

/// The threads that the engine cuts its work for.
class Workers {
 public:
  explicit Workers(std::size_t most_threads) : most_threads_(most_threads) {}

  /// Takes as many threads as the calling thread's arena may use, up to the most.
  void update_count();
  /// From now on, cuts work for `threads` but does it on this thread, timing each task.
  void simulate_threads(std::size_t threads) {
    available_ = threads_ = threads;
    simulated.emplace();
  }

  std::size_t available() const { return available_; }
  std::size_t threads() const { return threads_; }
  /// Whether the count of threads follows the timings that note_stretch() is given.
  bool governed() const { return governor && available_ > 1 && !simulated; }
  /// See Governor::note().
  void note_stretch(double work, double seconds);

  /// Runs `task(k)` for each k below `count`.
  template <class Task>
  void each(std::size_t count, Task&& task) {
    if (simulated) {
      double longest = 0;
      for (std::size_t k = 0; k < count; ++k) {
        const double seconds = seconds_for([&] { task(k); });
        simulated->work += seconds;
        longest = std::max(longest, seconds);
      }
      simulated->span += longest;
    } else {
      for_each_share(count, threads_ == 1 ? 1 : count, [&](std::size_t begin, std::size_t end) {
        for (std::size_t k = begin; k < end; ++k) task(k);
      });
    }
  }

  /// How many shares a loop over `size` bodies is cut into.
  std::size_t share_count(std::size_t size) const {
    if (threads_ == 1) return 1;
    if (size < 8192 * threads_) return std::clamp<std::size_t>(size / 512, 1, threads_);
    return std::min(size / 8192 / threads_, std::size_t{8}) * threads_;
  }

  /// Runs `part(begin, end)` over shares of [0, size).
  template <class Part>
  void split(std::size_t size, Part&& part) {
    const std::size_t count = share_count(size);
    each(count, [&](std::size_t k) { part(size * k / count, size * (k + 1) / count); });
  }

  std::optional<WorkAndSpan> simulated;
  std::optional<Governor> governor;  ///< without one, all threads are always used

 private:
  std::size_t most_threads_;
  std::size_t available_ = 1;
  std::size_t threads_ = 1;
};

}  // namespace rotorgas
