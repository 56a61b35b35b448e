rotorgas_module(report USES observe theory run LINKS nlohmann_json::nlohmann_json)
# Nothing here is hot, and text and JSON are slow to optimise.
target_compile_options(rotorgas_report PRIVATE -O1)
