#include "python/host.hpp"

#include <pthread.h>
#include <unistd.h>

#include <atomic>
#include <chrono>
#include <thread>
#include <utility>

#include "run/stop_signals.hpp"

namespace rotorgas::python {
namespace {

std::atomic<int> threads_at_work = 0;
std::atomic<bool> python_ended = false;
std::atomic<int> noted_signal = 0;
int signal_holds = 0;

void note_signal(int number) { noted_signal = number; }

/// Gives each stop signal whose handler is `old` the handler `next`.
void swap_handlers(void (*old)(int), void (*next)(int)) {
  for (const StopSignal& signal : stop_signals) {
    struct sigaction action {};
    sigaction(signal.number, nullptr, &action);
    if (action.sa_handler != old) continue;
    action.sa_handler = next;
    action.sa_flags = SA_RESTART;
    sigaction(signal.number, &action, nullptr);
  }
}

/// Work that went on would meet the destructors of HDF5's, TBB's and our own static objects.
void await_work() {
  python_ended = true;
  while (threads_at_work > 0) std::this_thread::sleep_for(std::chrono::milliseconds(1));
}

/// A forked child has none of its parent's jobs.
void forget_work() {
  threads_at_work = 0;
  signal_holds = 0;
  noted_signal = 0;
  swap_handlers(note_signal, SIG_DFL);
}

}  // namespace

GilReleased::GilReleased() {
  ++threads_at_work;
  state_ = PyEval_SaveThread();
}

GilReleased::~GilReleased() {
  --threads_at_work;
  try {
    PyEval_RestoreThread(state_);
  } catch (...) {
    // Python is exiting, and ends this daemon thread by unwinding it, which would abort here.
    for (;;) pause();
  }
}

bool python_has_ended() { return python_ended; }

SignalHold::SignalHold() {
  ++signal_holds;
  swap_handlers(SIG_DFL, note_signal);
}

std::optional<std::string> SignalHold::release() {
  if (!std::exchange(held_, false) || !any()) return std::nullopt;
  if (--signal_holds == 0) swap_handlers(note_signal, SIG_DFL);
  const char* const name = stop_signal_name(any() ? noted_signal.load() : noted_signal.exchange(0));
  return name == nullptr ? std::nullopt : std::optional<std::string>(name);
}

bool SignalHold::received() { return noted_signal != 0; }

bool SignalHold::any() { return signal_holds > 0; }

void watch_exit_and_forks() {
  Py_AtExit(await_work);
  pthread_atfork(nullptr, nullptr, forget_work);
}

}  // namespace rotorgas::python
