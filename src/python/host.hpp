#pragma once

// Living in Python's process: its lock, its threads, its exit and its signals.

#include <Python.h>

#include <functional>
#include <optional>
#include <string>

namespace rotorgas::python {

/// Lets go of the GIL. The process does not end before the work that is done meanwhile has.
class GilReleased {
 public:
  GilReleased();
  GilReleased(const GilReleased&) = delete;
  GilReleased& operator=(const GilReleased&) = delete;
  ~GilReleased();

 private:
  PyThreadState* state_;
};

/// Does `work` on so many threads, or for 0 on all that the process may use. Throws InputError if
/// a limit allows fewer than were asked for.
void on_threads(int threads, const std::function<void()>& work);

/// A forked child would wait for workers that it does not have. They start again on demand.
void end_workers();

/// Whether the interpreter is gone, and the process only waits for the work of daemon threads.
bool python_has_ended();

/// Until it is released, takes note of those stop signals that would have killed the process. Those
/// that the script handles or ignores are left to it. The GIL guards all but received().
class SignalHold {
 public:
  SignalHold();
  SignalHold(const SignalHold&) = delete;
  SignalHold& operator=(const SignalHold&) = delete;
  ~SignalHold() { release(); }

  /// The name of the signal that came, if any did.
  std::optional<std::string> release();

  static bool received();
  /// Whether any hold has yet to be released.
  static bool any();

 private:
  bool held_ = true;
};

/// To be called once, at import.
void watch_exit_and_forks();

}  // namespace rotorgas::python
