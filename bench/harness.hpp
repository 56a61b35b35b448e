#pragma once

// What the benchmarks of whole runs share. A name reads GROUP/KIND/PACKING/BODIES/SETTING. Each run
// is timed for about ROTORGAS_BENCH_SECONDS once it has settled, and its result is in the counters.

#include <benchmark/benchmark.h>

#include <functional>
#include <string>
#include <string_view>

#include "rotorgas/engine/engine.hpp"

namespace rotorgas::bench {

struct Case {
  std::string kind;
  double packing;
  std::size_t bodies;
};

double wall_clock();
/// ROTORGAS_BENCH_SECONDS, or 1.
double seconds_to_run();

/// How far the process's resident memory has risen, at its highest, since this was made.
class MemoryPeak {
 public:
  MemoryPeak();
  double bytes() const;

 private:
  double baseline_ = 0;
};

/// Advances by at least `steps` and `seconds`.
void advance(Engine& engine, std::int64_t steps, double seconds);

/// A gas whose start is behind it, and that has clustered if it is going to.
Engine settled(const Case& which, const Tuning& tuning);

/// Registers `body`, to be run once on `threads`.
void add(std::string_view group, const Case& which, std::string_view setting, int threads,
         const std::function<void(benchmark::State&, const Case&)>& body);

}  // namespace rotorgas::bench
