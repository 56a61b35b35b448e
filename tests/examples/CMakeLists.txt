# These are projects of their own, which program/test_install.py builds. This lets lint read them.
file(GLOB sources CONFIGURE_DEPENDS ${PROJECT_SOURCE_DIR}/examples/embed/*.cpp manual/*.cpp)
foreach(source ${sources})
  cmake_path(GET source STEM name)
  add_library(example_${name} OBJECT EXCLUDE_FROM_ALL ${source})
  rotorgas_options(example_${name})
  target_link_libraries(example_${name} PRIVATE rotorgas_library)
endforeach()
