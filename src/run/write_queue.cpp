#include "run/write_queue.hpp"

#include <system_error>
#include <utility>

#include "rotorgas/model/errors.hpp"
#include "run/thread_room.hpp"

#ifdef __GLIBC__
#include <malloc.h>
#endif

namespace rotorgas {

void return_freed_memory() {
#ifdef __GLIBC__
  malloc_trim(0);
#endif
}

WriteQueue::WriteQueue(bool background) {
  try {
    if (background) thread_ = std::thread([this] { work(); });
  } catch (const std::system_error&) {
    throw RunError(thread_failure());
  }
}

WriteQueue::~WriteQueue() {
  if (!thread_.joinable()) return;
  {
    const std::scoped_lock lock(mutex_);
    closing_ = true;
  }
  changed_.notify_all();
  thread_.join();
}

void WriteQueue::add(Load load, std::size_t bytes, const std::function<Job()>& make) {
  if (!thread_.joinable()) return make()();
  std::size_t& held = held_[static_cast<std::size_t>(load)];
  std::unique_lock lock(mutex_);
  changed_.wait(lock, [&] { return failure_ || held == 0 || held + bytes <= budget; });
  if (failure_) std::rethrow_exception(failure_);
  lock.unlock();
  Job job = make();
  lock.lock();
  held += bytes;
  entries_.push_back({std::move(job), load, bytes});
  lock.unlock();
  changed_.notify_all();
}

void WriteQueue::wait() {
  std::unique_lock lock(mutex_);
  changed_.wait(lock, [&] { return failure_ || entries_.empty(); });
  if (failure_) std::rethrow_exception(failure_);
}

bool WriteQueue::holds(Load load) {
  const std::scoped_lock lock(mutex_);
  return held_[static_cast<std::size_t>(load)] > 0;
}

void WriteQueue::work() {
  std::unique_lock lock(mutex_);
  while (!failure_) {
    changed_.wait(lock, [&] { return closing_ || !entries_.empty(); });
    if (closing_) return;
    Job job = std::move(entries_.front().job);
    const bool large = entries_.front().bytes > budget;
    lock.unlock();
    std::exception_ptr failure;
    try {
      job();
    } catch (...) {
      failure = std::current_exception();
    }
    job = nullptr;  // frees its memory before any more is allowed
    if (large) return_freed_memory();
    lock.lock();
    held_[static_cast<std::size_t>(entries_.front().load)] -= entries_.front().bytes;
    entries_.pop_front();
    failure_ = failure;
    failed_ = static_cast<bool>(failure);
    changed_.notify_all();
  }
}

}  // namespace rotorgas
