rotorgas_module(model)
target_include_directories(rotorgas_model SYSTEM PRIVATE ${RANDOM123_INCLUDE_DIR})
