# The package `rotorgas`, in python/rotorgas of the build folder: its Python files, and the bindings.
set(package ${PROJECT_BINARY_DIR}/python/rotorgas)

file(GLOB sources CONFIGURE_DEPENDS *.cpp)
Python_add_library(rotorgas_python MODULE WITH_SOABI ${sources})
rotorgas_options(rotorgas_python)
target_link_libraries(rotorgas_python PRIVATE rotorgas_library pybind11::headers fmt::fmt TBB::tbb)
# Nothing here is hot, and most of a file's time goes into pybind11, so all are one unit.
target_compile_options(rotorgas_python PRIVATE ${light_optimisation})
set_target_properties(rotorgas_python PROPERTIES OUTPUT_NAME _core UNITY_BUILD ON
                                                 LIBRARY_OUTPUT_DIRECTORY ${package})
# Another extension in the process may have other versions of the same template libraries.
target_link_options(rotorgas_python PRIVATE
                    LINKER:--version-script=${CMAKE_CURRENT_SOURCE_DIR}/exports.map)

file(GLOB parts CONFIGURE_DEPENDS rotorgas/*.py rotorgas/*.pyi rotorgas/py.typed)
file(MAKE_DIRECTORY ${package})
foreach(part ${parts})
  cmake_path(GET part FILENAME name)
  file(CREATE_LINK ${part} ${package}/${name} SYMBOLIC COPY_ON_ERROR)
endforeach()
set_target_properties(rotorgas_python PROPERTIES PYTHON_FILES "${parts}")
