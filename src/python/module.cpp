// The extension rotorgas._core, which _core.pyi describes, and its errors.

#include <string_view>

#include "arrays/stored_name.hpp"
#include "python/binding.hpp"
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

}  // namespace

py::str in_python_terms(std::string message) {
  const auto fill = [&](std::string_view placeholder, std::string_view words) {
    for (std::size_t at = 0; (at = message.find(placeholder, at)) != std::string::npos;) {
      message.replace(at, placeholder.size(), words);
    }
  };
  fill(overrides_placeholder, "set");
  fill(threads_placeholder, "the argument threads=");
  return py::bytes(message).attr("decode")("utf-8", "replace");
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
  watch_exit_and_forks();
  bind_arrays(module);
  bind_jobs(module);
  bind_results(module);
  bind_simulation(module);
}
