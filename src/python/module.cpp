// The extension rotorgas._core, which _core.pyi describes: its errors, arrays and threads.

#include <tbb/global_control.h>
#include <tbb/info.h>
#include <tbb/task_arena.h>

#include <memory>
#include <new>
#include <string_view>
#include <type_traits>
#include <utility>

#include "model/stored_name.hpp"
#include "python/binding.hpp"
#include "rotorgas/config/cost.hpp"
#include "rotorgas/model/remedies.hpp"

namespace rotorgas::python {
namespace {

PyObject* input_error = nullptr;
PyObject* run_error = nullptr;

std::string argument_for(Remedy remedy) {
  if (remedy == Remedy::resume) return "resume=True";
  if (remedy == Remedy::replace) return "force=True";
  if (remedy == Remedy::output) return "output=";
  if (remedy == Remedy::frames) return "frames=";
  if (remedy == Remedy::unwrap) return "unwrap=True";
  return neutral_words(remedy);
}

void raise_as(PyObject* type, const std::exception& error) {
  const auto* const advice = dynamic_cast<const Advice*>(&error);
  const std::string message = advice != nullptr ? advice->worded(argument_for) : error.what();
  PyErr_SetObject(type, in_python_terms(message).ptr());
}

// NOLINTNEXTLINE(performance-unnecessary-value-param): pybind11 asks for this signature
void translate(std::exception_ptr thrown) {
  try {
    if (thrown) std::rethrow_exception(thrown);
  } catch (const InputError& error) {
    raise_as(input_error, error);
  } catch (const RunError& error) {
    raise_as(run_error, error);
  }
}

PyObject* add_error(py::module_& module, const std::string& name, PyObject* base, const char* doc) {
  PyObject* const type =
      PyErr_NewExceptionWithDoc(("rotorgas." + name).c_str(), doc, base, nullptr);
  if (type == nullptr) throw py::error_already_set();
  module.add_object(name.c_str(), type);
  return type;
}

/// A forked child would wait for workers that it does not have. They start again on demand.
void end_workers() {
  tbb::task_scheduler_handle scheduler{tbb::attach{}};
  tbb::finalize(scheduler, std::nothrow);
}

}  // namespace

void on_threads(int threads, const std::function<void()>& work) {
  if (threads == 0) threads = usable_threads(tbb::this_task_arena::max_concurrency());
  // This limit holds for the whole process, so it is only ever raised.
  std::optional<tbb::global_control> limit;
  if (threads > tbb::info::default_concurrency()) {
    limit.emplace(tbb::global_control::max_allowed_parallelism, threads);
  }
  tbb::task_arena(threads).execute(work);
}

py::str in_python_terms(std::string message) {
  const auto fill = [&](std::string_view placeholder, std::string_view words, bool numbered) {
    for (std::size_t at = 0; (at = message.find(placeholder, at)) != std::string::npos;) {
      const std::size_t end = at + placeholder.size();
      message.replace(at, (numbered ? message.find_first_not_of("0123456789", end) : end) - at,
                      words);
    }
  };
  fill(std::string(ConfigSource::dict_origin) + ", line ", "config", true);
  fill(ConfigSource::dict_origin, "config", false);
  fill(overrides_placeholder, "set", false);
  fill(threads_placeholder, "the argument threads=", false);
  return py::bytes(message).attr("decode")("utf-8", "replace");
}

py::object to_python(Array array) {
  return std::visit(
      [&]<class Values>(Values& values) -> py::object {
        if constexpr (std::is_same_v<Values, std::string>) {
          return py::str(values);
        } else {
          auto held = std::make_unique<Values>(std::move(values));
          const py::capsule owner(held.get(), [](void* own) { delete static_cast<Values*>(own); });
          py::array result(array.shape, held.release()->data(), owner);
          result.attr("setflags")(py::arg("write") = false);
          return py::reinterpret_steal<py::object>(result.release());
        }
      },
      array.values);
}

}  // namespace rotorgas::python

PYBIND11_MODULE(_core, module) {
  using namespace rotorgas::python;
  module.attr("version") = ROTORGAS_VERSION;
  input_error = add_error(module, "InputError", PyExc_ValueError,
                          "A config, file or argument that cannot be used.");
  run_error = add_error(module, "RunError", PyExc_RuntimeError,
                        "A run that began and cannot go on: runaway heating, a jam, a full disk.");
  py::register_local_exception_translator(translate);
  module.def("end_workers", end_workers, WithoutGil());
  module.def("stored_name", rotorgas::stored_name);
  bind_jobs(module);
  bind_results(module);
  bind_simulation(module);
}
