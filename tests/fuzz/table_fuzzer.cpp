// Any text is refused with an InputError, or gives bodies with finite energies.

#include <cstdint>

#include "sound_bodies.hpp"

extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size) {
  const std::string_view bytes(reinterpret_cast<const char*>(data), size);
  for (const char* config : {"", R"(
      box = {size = 10, boundary = ["periodic", "wall", "wall"]}
      species = {rotor.shape = "rotor", sphere.shape = "sphere"})"}) {
    rotorgas::require_sound_bodies(config, bytes, false);
  }
  return 0;
}
