# Built by scripts/check fuzz. Any other build only declares them, so that the linter can read them.
foreach(reader config table snapshot impact)
  add_executable(fuzz_${reader} EXCLUDE_FROM_ALL ${reader}_fuzzer.cpp)
  rotorgas_options(fuzz_${reader})
  target_link_options(fuzz_${reader} PRIVATE -fsanitize=fuzzer)
  target_link_libraries(fuzz_${reader} PRIVATE rotorgas_impact)
endforeach()
if(ROTORGAS_SANITIZE MATCHES fuzzer)
  # Compile the TOML parser from its headers, so that the fuzzer and the sanitizers see inside it.
  set_property(TARGET tomlplusplus::tomlplusplus PROPERTY INTERFACE_COMPILE_OPTIONS "")
endif()
