find_package(Threads REQUIRED)
rotorgas_module(run USES engine observe setup storage
                LINKS nlohmann_json::nlohmann_json TBB::tbb Threads::Threads)
# Only the averaging of replicas is hot here, and the rest compiles faster lightly optimised.
target_compile_options(rotorgas_run PRIVATE -O1)
set_source_files_properties(point_average.cpp PROPERTIES COMPILE_OPTIONS -O3)
