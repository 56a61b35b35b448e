rotorgas_module(input COLD LINKS tomlplusplus::tomlplusplus)
target_include_directories(rotorgas_input SYSTEM PRIVATE ${UTFCPP_INCLUDE_DIR})
