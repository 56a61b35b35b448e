// Builds a gas without a config: rough rotors on a hot floor, under gravity. In a steady state the
// floor carries their weight, which the sum of its impulses shows.

#include <cstdio>
#include <exception>
#include <mutex>

#include <rotorgas/engine/engine.hpp>
#include <rotorgas/model/body.hpp>
#include <rotorgas/model/physics.hpp>

int main() try {
  using namespace rotorgas;
  constexpr std::size_t floor = 4;  // face_names[4] is "z_low"

  Physics physics;
  physics.box = {.size = {10, 10, 100}, .periodic = {true, true, false}, .gravity = {0, 0, -0.5}};
  physics.species = {Species::rotor("rotor", 100)};
  physics.law = {.kind = LawKind::rough, .restitution = 0.95};
  physics.walls[floor].temperature = 1;
  physics.seed = 1;

  // Four layers of 5 by 5 rotors, each upright, and falling from rest.
  std::vector<Body> bodies;
  for (const double z : {2, 5, 8, 11}) {
    for (const double y : {1, 3, 5, 7, 9}) {
      for (const double x : {1, 3, 5, 7, 9}) {
        bodies.push_back({.position = {x + z / 20, y, z}, .axis = normalized({0.1, y / 50, 1})});
      }
    }
  }

  Engine engine(physics, bodies);
  engine.advance_to(50);

  double impulse = 0;
  std::mutex mutex;  // several threads may bring impacts at once
  engine.advance_to(550, [&](std::span<const Impact> impacts) {
    const std::lock_guard lock(mutex);
    for (const Impact& impact : impacts) {
      if (impact.kind == Impact::Kind::wall && impact.face == floor) impulse += impact.impulse.z;
    }
  });

  const double weight = 100 * physics.species[0].mass() * 0.5;
  std::printf("force on the floor %.2f, weight %.2f\n", impulse / 500, weight);
} catch (const std::exception& error) {
  std::fprintf(stderr, "%s\n", error.what());
  return 1;
}
