# A project of its own, which program/test_install.py builds. This lets lint read it.
add_library(released OBJECT EXCLUDE_FROM_ALL 0.1/user.cpp)
rotorgas_options(released)
target_link_libraries(released PRIVATE rotorgas_library)
