find_package(benchmark REQUIRED)
add_executable(rotorgas_bench gases.cpp kernels.cpp observables.cpp harness.cpp output.cpp runs.cpp)
rotorgas_options(rotorgas_bench)
target_link_libraries(rotorgas_bench PRIVATE rotorgas_run fmt::fmt
                                             TBB::tbb benchmark::benchmark_main)
set_target_properties(rotorgas_bench PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR})
