// Any bytes, as GSD, XYZ or a LAMMPS dump, are refused with an InputError or give sound bodies.

#include <cstdint>
#include <sstream>

#include "sound_bodies.hpp"

extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size) {
  using namespace rotorgas;
  const Physics physics{.box = {{8, 9, 10}, {true, true, true}},
                        .species = {Species::sphere("ball", 1, 0.4, 2),
                                    Species::rotor("pear", 1, {0.5, 0.3}, {1.5, 0.5}, 1.2)}};
  const std::string bytes(reinterpret_cast<const char*>(data), size);
  const bool fit = size % 2 == 0;
  require_sound_bodies(physics, fit, [&] {
    if (!bytes.starts_with(gsd_signature))
      return parse_body_text(bytes, "file", physics.species, fit);
    std::istringstream stream(bytes);
    return snapshot_bodies(read_gsd(stream, "file"), "file", physics.species, fit);
  });
  return 0;
}
