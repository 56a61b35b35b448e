# The example is a project of its own, which program/test_install.py builds. This lets lint read it.
add_library(examples OBJECT EXCLUDE_FROM_ALL ${PROJECT_SOURCE_DIR}/examples/embed/embed.cpp)
rotorgas_options(examples)
target_link_libraries(examples PRIVATE rotorgas_library)
