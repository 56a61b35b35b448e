# These are projects of their own, which program/test_install.py builds. This lets lint read them.
file(GLOB sources CONFIGURE_DEPENDS ${PROJECT_SOURCE_DIR}/examples/embed/*.cpp manual/*.cpp)
add_library(examples OBJECT EXCLUDE_FROM_ALL ${sources})
set_target_properties(examples PROPERTIES UNITY_BUILD OFF)
rotorgas_options(examples)
target_link_libraries(examples PRIVATE rotorgas_library)
