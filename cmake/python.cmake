# Finds the Python that the package is built for and the tests run on. The system's comes before one
# that is merely on the PATH, since it is the one that the system's NumPy and h5py belong to.
if(Python_EXECUTABLE)
  set(ROTORGAS_PYTHON ${Python_EXECUTABLE})
else()
  find_program(ROTORGAS_PYTHON python3 HINTS /usr/bin DOC "The Python of the package and the tests")
  set(Python_EXECUTABLE ${ROTORGAS_PYTHON})
endif()

# Unless it is asked for or declined, the package is built where it can be. A sanitized one could
# not be loaded.
if(NOT DEFINED ROTORGAS_PYTHON_PACKAGE AND PROJECT_IS_TOP_LEVEL AND NOT ROTORGAS_SANITIZE)
  set(python_need QUIET)
elseif(ROTORGAS_PYTHON_PACKAGE)
  set(python_need REQUIRED)
else()
  return()
endif()
find_package(Python 3.11 ${python_need} COMPONENTS Interpreter Development.Module)
set(PYBIND11_NOPYTHON ON)  # only its headers are used
find_package(pybind11 2.10 CONFIG ${python_need})
if(Python_FOUND AND pybind11_FOUND)
  set(ROTORGAS_PYTHON_PACKAGE ON)
else()
  message(NOTICE "The Python package is left out: it needs pybind11, and Python 3.11 with headers.")
endif()
