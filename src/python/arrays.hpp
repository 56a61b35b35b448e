#pragma once

// Arrays cross by Python's buffer protocol alone. pybind11's own NumPy support reads NumPy's
// structures, and before pybind11 2.12 it silently misreads those of NumPy 2.

#include <pybind11/pybind11.h>

#include <vector>

#include "rotorgas/arrays/named_arrays.hpp"

namespace rotorgas::python {

/// A text, or a read-only NumPy array that owns its values.
pybind11::object to_python(Array array);

/// A copy of an array of doubles or 64-bit integers, which must be in C order.
Array from_python(const pybind11::buffer& array);

void bind_arrays(pybind11::module_& module);

}  // namespace rotorgas::python
