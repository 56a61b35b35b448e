#pragma once

// What the parts of the extension share. The library never calls Python: it works without the GIL,
// and leaves its progress, warnings and impacts for Python to collect. Nor do the bindings call
// code that is written in Python, in which a daemon thread could be ended with our frames above it.

#include <pybind11/pybind11.h>
#include <pybind11/stl.h>
#include <pybind11/stl/filesystem.h>

#include <atomic>
#include <cstdint>
#include <filesystem>
#include <map>
#include <mutex>
#include <optional>
#include <string>
#include <vector>

#include "config/limits.hpp"
#include "input/text.hpp"
#include "python/host.hpp"
#include "rotorgas/arrays/named_arrays.hpp"
#include "rotorgas/observe/estimate.hpp"

namespace rotorgas::python {

namespace py = pybind11;
using Path = std::filesystem::path;
using WithoutGil = py::call_guard<GilReleased>;

/// A config: a file, or the text that was made of a dict.
struct ConfigSource {
  Path file;  ///< for a text, only its name in messages and the folder of its relative paths
  std::optional<std::string> text;
  std::vector<std::string> overrides;

  std::string contents() const { return text ? *text : read_bytes(file, limits::config_bytes); }
};

/// What passes between work on one thread and the Python that watches it on another.
class Job {
 public:
  std::atomic<double> done = 0;     ///< as a share
  std::atomic<double> reached = 0;  ///< the time of a run, or the finished runs of an ensemble
  std::atomic<double> goal = 0;     ///< the same at the end
  std::atomic<std::int64_t> impacts = 0;  ///< in this call

  void stop() { stop_ = true; }
  /// Whether Python has asked for that, or is about to end.
  bool stopping() const { return stop_ || SignalHold::received() || python_has_ended(); }

  void warn(const std::string& warning);
  std::vector<std::string> take_warnings();

  void set_targets(const std::vector<TargetResult>& targets);
  /// The relative error of each part of a target, by its name; nothing while it has no value.
  std::map<std::string, std::optional<double>> errors();

 private:
  std::atomic<bool> stop_ = false;
  std::vector<TargetResult> targets_;
  std::mutex mutex_;
  std::vector<std::string> warnings_;
};

/// The result of `work`, which is done without the GIL on so many threads, or on all for 0.
template <class Work>
auto computed(int threads, const Work& work) {
  const GilReleased released;
  std::optional<decltype(work())> result;
  on_threads(threads, [&] { result.emplace(work()); });
  return std::move(result).value();
}

/// `function`, computed() on the count of threads that is given after its own arguments.
template <class Result, class... Arguments>
auto with_threads(Result (*function)(Arguments...)) {
  return [function](Arguments... arguments, int threads) {
    return computed(threads, [&] { return function(arguments...); });
  };
}

/// A message of the library's, with the names that Python's arguments have.
py::str in_python_terms(std::string message);

/// A text, or a read-only NumPy array that owns its values.
py::object to_python(Array array);
/// A copy of an array of doubles or 64-bit integers, which must be in C order.
Array from_python(const py::buffer& array);

void bind_arrays(py::module_& module);
void bind_jobs(py::module_& module);
void bind_results(py::module_& module);
void bind_simulation(py::module_& module);

}  // namespace rotorgas::python
