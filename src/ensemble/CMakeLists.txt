rotorgas_module(ensemble COLD USES run LINKS nlohmann_json::nlohmann_json TBB::tbb)
set_source_files_properties(batch.cpp flat_arrays.cpp replica_sums.cpp
                            PROPERTIES COMPILE_OPTIONS -O3)
