file(GLOB sources CONFIGURE_DEPENDS *.cpp)
add_executable(rotorgas ${sources})
rotorgas_options(rotorgas)
target_link_libraries(rotorgas PRIVATE rotorgas_library CLI11::CLI11 fmt::fmt TBB::tbb)
set_target_properties(rotorgas PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR})
# Nothing here is hot, and optimising CLI11 takes longer than any other file of the project.
set_source_files_properties(command_line.cpp PROPERTIES COMPILE_OPTIONS -O0)
