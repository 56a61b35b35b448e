// Any text is refused with an InputError, or answered.

#include <cstdint>

#include "rotorgas/impact/cases.hpp"
#include "rotorgas/model/errors.hpp"

extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size) {
  try {
    rotorgas::solve_json_cases({reinterpret_cast<const char*>(data), size}, "case");
  } catch (const rotorgas::InputError&) {
  }
  return 0;
}
