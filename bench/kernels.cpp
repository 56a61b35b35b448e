// The parts of an impact, each on its own, with the bodies of a real gas.

#include <benchmark/benchmark.h>

#include "engine/core.hpp"
#include "gases.hpp"

namespace rotorgas::bench {
namespace {

/// A gas, and its pairs that will touch within a time of 0.1 if nothing comes between.
struct Encounters {
  explicit Encounters(std::string_view kind)
      : config(gas(kind, 0.3, 1000)), engine(config.physics, initial_bodies(config)) {
    const Population& bodies = core_of(engine).population();
    const auto shape = [&](std::size_t i) -> const BodyShape& {
      return core_of(engine).rules.shape(bodies.motions[i]);
    };
    for (std::uint32_t a = 0; a < bodies.size; ++a) {
      for (std::uint32_t b = a + 1; b < bodies.size; ++b) {
        const EndPair pair(shape(a), bodies.flight(a), shape(b), bodies.flight(b), 0, {}, 0.1,
                           pairs.size());
        std::array<double, most_searches> time{};
        end_contacts({&pair, 1}, time.data());
        if (time[0] == never) continue;
        pairs.push_back(pair);
        keys.push_back({time[0], 0, a, b, 0, {}});
      }
    }
  }

  Config config;
  Engine engine;
  std::vector<EndPair> pairs;
  std::vector<EventKey> keys;
};

void sphere_contact_time(benchmark::State& state) {
  Encounters scene("spheres");
  const Population& bodies = core_of(scene.engine).population();
  const BodyShape& shape = core_of(scene.engine).rules.species_shape(0);
  while (state.KeepRunningBatch(std::ssize(scene.keys))) {
    for (const EventKey& key : scene.keys) {
      benchmark::DoNotOptimize(
          sphere_contact(shape, bodies.flight(key.first), shape, bodies.flight(key.second), {}));
    }
  }
}
BENCHMARK(sphere_contact_time)->Name("kernel/contact/spheres");

void rotor_contact_time(benchmark::State& state) {
  const Encounters scene("rotors");
  std::vector<double> times(scene.pairs.size() + most_searches);
  while (state.KeepRunningBatch(std::ssize(scene.pairs))) {
    end_contacts(scene.pairs, times.data());
    benchmark::ClobberMemory();
  }
}
BENCHMARK(rotor_contact_time)->Name("kernel/contact/rotors");

/// An impact by itself, on copies of its flights.
void impulse(benchmark::State& state, std::string_view kind) {
  Encounters scene(kind);
  const Population& bodies = core_of(scene.engine).population();
  const EventRules& rules = core_of(scene.engine).rules;
  const auto copy = [&](std::uint32_t id) {
    return HeldState{bodies.motions[id], bodies.rotations[id], bodies.extras[id],
                     bodies.images[id]};
  };
  while (state.KeepRunningBatch(std::ssize(scene.keys))) {
    for (const EventKey& key : scene.keys) {
      HeldState a = copy(key.first);
      HeldState b = copy(key.second);
      benchmark::DoNotOptimize(apply_pair(rules, key, a.state(), b.state(), 0));
    }
  }
}
BENCHMARK_CAPTURE(impulse, spheres, "spheres")->Name("kernel/impulse/spheres");
BENCHMARK_CAPTURE(impulse, rotors, "rotors")->Name("kernel/impulse/rotors");
BENCHMARK_CAPTURE(impulse, rough, "rough")->Name("kernel/impulse/rough");

/// Handing a body to a domain, filing it and searching around it, with no time for impacts.
void lay_out(benchmark::State& state, std::string_view kind) {
  const Config config = gas(kind, 0.3, 4000);
  Engine engine(config.physics, initial_bodies(config), {.tiles = 1});
  while (state.KeepRunningBatch(4000)) {
    engine.release_memory();
    engine.advance_to(engine.time() + 1e-9);
  }
}
BENCHMARK_CAPTURE(lay_out, spheres, "spheres")->Name("kernel/lay_out/spheres");
BENCHMARK_CAPTURE(lay_out, rotors, "rotors")->Name("kernel/lay_out/rotors");

}  // namespace
}  // namespace rotorgas::bench
