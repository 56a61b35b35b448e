rotorgas_module(impact USES config collision LINKS nlohmann_json::nlohmann_json)
# Optimising Eigen's solvers for any dimension takes far longer than any file of cases does.
target_compile_options(rotorgas_impact PRIVATE -O0)
