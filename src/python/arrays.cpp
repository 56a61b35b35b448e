// Arrays cross by Python's buffer protocol alone. pybind11's own NumPy support reads NumPy's
// structures, and before pybind11 2.12 it silently misreads those of NumPy 2.

#include <cstring>
#include <utility>

#include "python/binding.hpp"

namespace rotorgas::python {
namespace {

/// An Array as read-only bytes, for NumPy to hold on to.
py::buffer_info bytes_of(const Array& array) {
  return std::visit(
      [](const auto& values) {
        return py::buffer_info(reinterpret_cast<const unsigned char*>(values.data()),
                               static_cast<py::ssize_t>(values.size() * sizeof values[0]));
      },
      array.values);
}

template <class T>
Array copy_of(const py::buffer_info& given) {
  std::vector<T> values(given.size);
  // The source need not be aligned.
  if (!values.empty()) std::memcpy(values.data(), given.ptr, values.size() * sizeof(T));
  return {std::move(values), {given.shape.begin(), given.shape.end()}};
}

}  // namespace

py::object to_python(Array array) {
  if (const auto* text = std::get_if<std::string>(&array.values)) return py::str(*text);
  const char* const type = std::holds_alternative<std::vector<double>>(array.values)  ? "f8"
                           : std::holds_alternative<std::vector<float>>(array.values) ? "f4"
                                                                                      : "i8";
  const py::object shape = py::cast(array.shape);
  py::object result =
      py::module_::import("numpy").attr("ndarray")(shape, type, py::cast(std::move(array)));
  result.attr("setflags")(py::arg("write") = false);  // an empty one has no buffer to say so
  return result;
}

Array from_python(const py::buffer& array) {
  const py::buffer_info given = array.request();
  if (PyBuffer_IsContiguous(given.view(), 'C') != 0 && given.itemsize == 8) {
    if (given.format == "d") return copy_of<double>(given);
    if (given.format == "l" || given.format == "q") return copy_of<std::int64_t>(given);
  }
  throw py::type_error("an array must hold float64 or int64, in C order");
}

void bind_arrays(py::module_& module) {
  py::class_<Array>(module, "Values", py::buffer_protocol()).def_buffer(bytes_of);
}

}  // namespace rotorgas::python
