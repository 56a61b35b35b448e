#pragma once

#include <atomic>
#include <chrono>
#include <functional>
#include <mutex>

namespace rotorgas {

/// Lets the engine's owner call off a window that is taking long.
class Interruption {
 public:
  using Clock = std::chrono::steady_clock;

  void begin_window() {
    raised_ = false;
    if (wanted) due_ = Clock::now() + period;
  }

  /// Whether to give up. Any thread may ask, and one at a time passes the question on.
  bool raised() {
    if (!wanted || raised_ || Clock::now() < due_.load()) return raised_;
    if (const std::unique_lock lock(asking_, std::try_to_lock); lock && !raised_) {
      raised_ = wanted();
      due_ = Clock::now() + period;
    }
    return raised_;
  }

  std::function<bool()> wanted;
  Clock::duration period = std::chrono::milliseconds(100);

 private:
  std::mutex asking_;
  std::atomic<Clock::time_point> due_;
  std::atomic<bool> raised_ = false;
};

}  // namespace rotorgas
