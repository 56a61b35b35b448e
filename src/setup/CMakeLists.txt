rotorgas_module(setup USES collision model spatial storage
                LINKS nlohmann_json::nlohmann_json TBB::tbb tomlplusplus::tomlplusplus)
# Only placing bodies is hot. The readers compile much faster lightly optimised.
set(readers body_table config cost csv document faults given_bodies last_frame overrides read_laws
            read_species read_start resolved room section sweep text)
list(TRANSFORM readers APPEND .cpp)
set_source_files_properties(${readers} PROPERTIES COMPILE_OPTIONS -O1)
set_source_files_properties(impact_case.cpp impact_json.cpp PROPERTIES COMPILE_OPTIONS -O0)
