#include "run/thread_room.hpp"

#include <fmt/core.h>
#include <pthread.h>
#include <sys/mman.h>
#include <sys/syscall.h>
#include <tbb/global_control.h>
#include <unistd.h>

#include <mutex>
#include <thread>
#include <vector>

#include "rotorgas/model/errors.hpp"

namespace rotorgas {
namespace {

constexpr const char* thread_limits =
    "the limits on this process (ulimit -u, ulimit -v, or those of its job or container)";

/// The addresses that the C library reserves for a thread's heap. It takes twice as many at first.
constexpr std::size_t thread_heap_bytes = 64 << 20;

/// Takes what workers would take, and gives it all back as it ends.
class ThreadTrial {
 public:
  explicit ThreadTrial(int most) {
    threads_.reserve(most);
    heaps_.reserve(most);
    tasks_.reserve(most);
    // A worker also takes some memory of TBB's allocator.
    constexpr std::size_t more = 2 << 20;
    pthread_attr_init(&attributes_);
    pthread_attr_setstacksize(
        &attributes_,
        tbb::global_control::active_value(tbb::global_control::thread_stack_size) + more);
  }

  ~ThreadTrial() {
    for (void* const heap : heaps_) munmap(heap, thread_heap_bytes);
    closed_.unlock();
    for (const pthread_t thread : threads_) pthread_join(thread, nullptr);
    // The system counts a thread for a moment after it is joined.
    for (const long task : tasks_) {
      while (syscall(SYS_tgkill, getpid(), task, 0) == 0) std::this_thread::yield();
    }
    pthread_attr_destroy(&attributes_);
  }

  bool add_thread() {
    pthread_t thread{};
    if (pthread_create(&thread, &attributes_, idle, this) != 0) return false;
    threads_.push_back(thread);
    return true;
  }

  /// Beyond eight heaps for each core, threads share them.
  bool add_heap() {
    if (heaps_.size() > 8 * cores_) return true;
    void* const heap =
        mmap(nullptr, thread_heap_bytes, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    if (heap != MAP_FAILED) heaps_.push_back(heap);
    return heap != MAP_FAILED;
  }

 private:
  /// Allocates nothing, since a real heap would never be given back.
  static void* idle(void* trial) {
    auto& self = *static_cast<ThreadTrial*>(trial);
    const std::scoped_lock lock(self.gate_);
    self.tasks_.push_back(syscall(SYS_gettid));
    return nullptr;
  }

  const std::size_t cores_ = std::thread::hardware_concurrency();
  pthread_attr_t attributes_{};
  std::vector<pthread_t> threads_;
  std::vector<void*> heaps_;
  std::mutex gate_;  ///< the threads wait here until the trial ends
  std::unique_lock<std::mutex> closed_{gate_};
  std::vector<long> tasks_;  ///< each thread adds its own, while it holds the gate
};

}  // namespace

int room_for_workers(int wanted) {
  if (wanted == 0) return 0;
  ThreadTrial trial(wanted + 2);
  const bool has_spares = trial.add_thread() && trial.add_thread() && trial.add_heap();
  int workers = 0;
  while (has_spares && workers < wanted && trial.add_thread() && trial.add_heap()) ++workers;
  return workers;
}

void refuse_threads(int threads, int possible) {
  throw InputError(fmt::format("cannot start {} threads, since {} allow about {}; ask for fewer",
                               threads, thread_limits, possible));
}

std::string thread_failure() {
  return fmt::format("cannot start a thread, since {} allow no more", thread_limits);
}

}  // namespace rotorgas
