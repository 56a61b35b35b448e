// What the default observables cost beside the engine, on one thread, in a run of 10^7 impacts or
// so with the default interval between samples.

#include <benchmark/benchmark.h>
#include <tbb/task_arena.h>

#include <algorithm>
#include <chrono>

#include "gases.hpp"
#include "observe/observables.hpp"

namespace rotorgas::bench {
namespace {

template <class Work>
void add_time(double& seconds, Work work) {
  const auto began = std::chrono::steady_clock::now();
  work();
  seconds += std::chrono::duration<double>(std::chrono::steady_clock::now() - began).count();
}

void observables(benchmark::State& state, const char* kind, double packing, double time) {
  tbb::task_arena(1).execute([&] {
    const Config config = gas(kind, packing, 4000, time);
    Engine engine(config.physics, initial_bodies(config));
    Observables measured(config, engine);
    double advancing = 0;
    double accepting = 0;
    double sampling = 0;
    const auto accept = [&](std::span<const Impact> impacts) {
      add_time(accepting, [&] { measured.accept(impacts); });
    };
    while (state.KeepRunning()) {
      for (std::int64_t sample = 0; engine.time() < time; ++sample) {
        const double next = std::min(static_cast<double>(sample) * config.sample_interval, time);
        while (measured.next_stop() <= next) {
          add_time(advancing, [&] { engine.advance_to(measured.next_stop(), accept); });
          add_time(sampling, [&] { measured.stop(engine); });
        }
        add_time(advancing, [&] { engine.advance_to(next, accept); });
        add_time(sampling, [&] { measured.sample(next, engine); });
      }
    }
    const auto impacts = static_cast<double>(engine.counts().impacts);
    state.counters["impacts"] = impacts;
    state.counters["nanoseconds_per_impact"] = 1e9 * (accepting + sampling) / impacts;
    state.counters["percent_of_engine"] = 100 * (accepting + sampling) / (advancing - accepting);
  });
}

BENCHMARK_CAPTURE(observables, spheres, "spheres", 0.3, 500)->Iterations(1);
BENCHMARK_CAPTURE(observables, rotors, "rotors", 0.3, 300)->Iterations(1);

}  // namespace
}  // namespace rotorgas::bench
