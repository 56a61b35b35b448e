// Runs a gas of rotors that start without spin, and reads its bodies as rotation takes up its two
// fifths of the energy.

#include <cstdio>
#include <exception>

#include <rotorgas/config/config.hpp>
#include <rotorgas/engine/engine.hpp>
#include <rotorgas/start/start.hpp>

int main() try {
  const rotorgas::Config config = rotorgas::parse_config(R"(
      box.packing_fraction = 0.1
      species.rotor = {shape = "rotor", count = 1000}
      initial.rotational_temperature = 0
      run.time = 10
  )");
  const rotorgas::Species& rotor = config.physics.species[0];
  rotorgas::Engine engine(config.physics, rotorgas::initial_bodies(config));

  std::puts("time  impacts  share of rotation");
  for (const double time : {0.0, 0.5, 1.0, 2.0, 5.0, config.time}) {
    engine.advance_to(time);
    double moving = 0;
    double spinning = 0;
    for (const rotorgas::Body& body : engine.bodies()) {
      moving += rotorgas::translational_energy(rotor, body);
      spinning += rotorgas::rotational_energy(rotor, body);
    }
    std::printf("%4.1f  %7lld  %.3f\n", time, static_cast<long long>(engine.counts().impacts),
                spinning / (moving + spinning));
  }
  std::printf("state hash %016llx\n", static_cast<unsigned long long>(engine.state_hash()));
} catch (const std::exception& error) {
  std::fprintf(stderr, "%s\n", error.what());
  return 1;
}
