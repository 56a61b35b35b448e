// Any text is refused with an InputError, or gives bodies with finite energies.

#include <cmath>
#include <cstdint>
#include <cstdlib>

#include "rotorgas/model/errors.hpp"
#include "setup/given_bodies.hpp"

extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size) {
  using namespace rotorgas;
  const Physics physics{.box = {{10, 10, 10}, {true, false, false}},
                        .species = {Species::rotor("rotor", 1), Species::sphere("sphere", 1)}};
  try {
    const std::string_view bytes(reinterpret_cast<const char*>(data), size);
    Faults faults("table");
    const auto bodies =
        settle_bodies(parse_body_table(bytes, "table", physics.species), physics, faults);
    faults.raise();
    for (const Body& body : bodies) {
      const Species& kind = physics.species.at(body.species);
      const double energy = translational_energy(kind, body) + rotational_energy(kind, body);
      if (!std::isfinite(energy) || !(body.position.x >= 0 && body.position.x < 10)) std::abort();
    }
  } catch (const InputError&) {
  }
  return 0;
}
