#pragma once

#include <array>
#include <atomic>
#include <condition_variable>
#include <cstddef>
#include <deque>
#include <exception>
#include <functional>
#include <mutex>
#include <thread>

namespace rotorgas {

/// The allocator keeps freed arrays of up to 32 MB for itself, yet takes larger ones anew from the
/// system. Without this, a large system's frame would still be resident under its checkpoint.
void return_freed_memory();

/// Does a run's writing, in order, on a thread of its own, and bounds the memory that waits for it.
class WriteQueue {
 public:
  /// Each has its own budget, so that a sample need not wait for the frame of a large system.
  enum class Load { rows, bodies };
  using Job = std::function<void()>;

  /// A load takes at most this many bytes, or one job of any size.
  static constexpr std::size_t budget = 16 << 20;

  /// Without a `background` thread, each job is done as it is added.
  explicit WriteQueue(bool background);
  /// Drops the jobs that have not begun.
  ~WriteQueue();

  /// Waits until `bytes` fit, and only then has `make` fill them and give the job that writes them.
  /// Throws what an earlier job threw; no job is done after that one.
  void add(Load load, std::size_t bytes, const std::function<Job()>& make);
  /// Waits for all jobs, and throws likewise.
  void wait();
  /// Whether a job of this load waits or is being done.
  bool holds(Load load);
  bool failed() const { return failed_; }

 private:
  struct Entry {
    Job job;
    Load load;
    std::size_t bytes;
  };

  void work();

  std::mutex mutex_;
  std::condition_variable changed_;
  std::deque<Entry> entries_;  ///< the first one stays while it is being done
  std::array<std::size_t, 2> held_{};
  std::exception_ptr failure_;
  std::atomic<bool> failed_ = false;
  bool closing_ = false;
  std::thread thread_;
};

}  // namespace rotorgas
