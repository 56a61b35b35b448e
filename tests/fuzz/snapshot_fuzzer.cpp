// Any bytes, as GSD, XYZ or LAMMPS's files, are refused with an InputError or give sound bodies.

#include <cstdint>

#include "sound_bodies.hpp"

extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size) {
  const std::string_view bytes(reinterpret_cast<const char*>(data), size);
  for (const char* config : {"", R"(
      box = {size = [8, 9, 10], boundary = "periodic"}
      species.ball = {shape = "sphere", radius = 0.4, mass = 2}
      species.pear = {shape = "rotor", end_radius = [0.5, 0.3], bond_length = 1.2})",
                             R"(species.rod = {shape = "capsule", radius = 0.2, length = 1})"}) {
    rotorgas::require_sound_bodies(config, bytes, size % 2 == 0);
  }
  return 0;
}
