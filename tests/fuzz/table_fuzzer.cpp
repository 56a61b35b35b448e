// Any text is refused with an InputError, or gives bodies with finite energies.

#include <cstdint>

#include "sound_bodies.hpp"

extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size) {
  using namespace rotorgas;
  const Physics physics{.box = {{10, 10, 10}, {true, false, false}},
                        .species = {Species::rotor("rotor", 1), Species::sphere("sphere", 1)}};
  const std::string_view bytes(reinterpret_cast<const char*>(data), size);
  require_sound_bodies(physics, false,
                       [&] { return parse_body_table(bytes, "table", physics.species); });
  return 0;
}
