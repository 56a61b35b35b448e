#pragma once

// What the parts of the extension share. The library never calls Python: it works without the GIL,
// and leaves its progress, warnings and impacts for Python to collect.

#include <pybind11/numpy.h>
#include <pybind11/pybind11.h>
#include <pybind11/stl.h>
#include <pybind11/stl/filesystem.h>

#include <atomic>
#include <cstdint>
#include <filesystem>
#include <functional>
#include <map>
#include <mutex>
#include <optional>
#include <string>
#include <vector>

#include "rotorgas/config/sweep.hpp"
#include "rotorgas/model/named_arrays.hpp"
#include "rotorgas/run/run.hpp"

namespace rotorgas::python {

namespace py = pybind11;
using Path = std::filesystem::path;
using WithoutGil = py::call_guard<py::gil_scoped_release>;

/// A config: a file, or the text that was made of a dict.
struct ConfigSource {
  Path file;
  std::optional<std::string> text;
  std::vector<std::string> overrides;

  /// Stands for a dict in messages, where its lines would mean nothing.
  static constexpr const char* dict_origin = "<dict>";

  Config config() const {
    return text ? parse_config(*text, dict_origin, overrides) : load_config(file, overrides);
  }
  Config config_to_resume(const Path& output) const {
    return text ? parse_config_to_resume(*text, dict_origin, overrides, output)
                : load_config_to_resume(file, overrides, output);
  }
  Sweep sweep() const {
    return text ? Sweep::parse(*text, dict_origin, overrides) : Sweep::load(file, overrides);
  }
};

/// What passes between work on one thread and the Python that watches it on another.
class Job {
 public:
  std::atomic<bool> stopping = false;
  std::atomic<double> done = 0;     ///< as a share
  std::atomic<double> reached = 0;  ///< the time of a run, or the finished runs of an ensemble
  std::atomic<double> goal = 0;     ///< the same at the end
  std::atomic<std::int64_t> impacts = 0;  ///< in this call

  void warn(const std::string& warning);
  std::vector<std::string> take_warnings();

  void set_targets(const std::vector<TargetResult>& targets);
  /// The relative error of each part of a target, by its name; nothing while it has no value.
  std::map<std::string, std::optional<double>> errors();

 private:
  std::vector<TargetResult> targets_;
  std::mutex mutex_;
  std::vector<std::string> warnings_;
};

/// Does `work` on so many threads, or on all for 0.
void on_threads(int threads, const std::function<void()>& work);

/// A message of the library's, with the names that Python's arguments have.
py::str in_python_terms(std::string message);

/// A text, or a read-only NumPy array that owns its values.
py::object to_python(Array array);

void bind_jobs(py::module_& module);
void bind_results(py::module_& module);
void bind_simulation(py::module_& module);

}  // namespace rotorgas::python
