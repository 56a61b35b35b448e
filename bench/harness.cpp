#include "harness.hpp"

#include <fmt/format.h>
#include <malloc.h>
#include <tbb/global_control.h>
#include <tbb/task_arena.h>

#include <chrono>
#include <cstdlib>
#include <fstream>

#include "engine/core.hpp"
#include "gases.hpp"

namespace rotorgas::bench {
namespace {

double peak_bytes() {
  std::ifstream status("/proc/self/status");
  std::string word;
  while (status >> word && word != "VmHWM:") {
  }
  double kilobytes = 0;
  status >> kilobytes;
  return 1024 * kilobytes;
}

}  // namespace

double wall_clock() {
  return std::chrono::duration<double>(std::chrono::steady_clock::now().time_since_epoch()).count();
}

double seconds_to_run() {
  const char* text = std::getenv("ROTORGAS_BENCH_SECONDS");
  return text != nullptr ? std::strtod(text, nullptr) : 1;
}

MemoryPeak::MemoryPeak() {
  malloc_trim(0);
  std::ofstream("/proc/self/clear_refs") << "5";
  baseline_ = peak_bytes();
}

double MemoryPeak::bytes() const { return peak_bytes() - baseline_; }

void advance(Engine& engine, std::int64_t steps, double seconds) {
  const double deadline = wall_clock() + seconds;
  steps += core_of(engine).steps;
  engine.advance_to(1e30, {},
                    [&] { return core_of(engine).steps >= steps && wall_clock() >= deadline; });
}

Engine settled(const Case& which, const Tuning& tuning) {
  const Config config = gas(which.kind, which.packing, which.bodies);
  Engine engine(config.physics, initial_bodies(config), tuning);
  malloc_trim(0);  // as a run does, or what placing the bodies has freed stays resident
  // A dense start leaves too many bodies near contact, for their first few impacts.
  const std::int64_t each = which.kind == "clustered" ? 60 : which.packing > 0.1 ? 4 : 0;
  engine.advance_to(1e30, {}, [&] {
    return engine.counts().impacts >= each * static_cast<std::int64_t>(which.bodies);
  });
  advance(engine, 3, seconds_to_run() / 5);
  return engine;
}

void add(std::string_view group, const Case& which, std::string_view setting, int threads,
         const std::function<void(benchmark::State&, const Case&)>& body) {
  const std::string name =
      fmt::format("{}/{}/{}/{}/{}", group, which.kind, which.packing, which.bodies, setting);
  const auto limited = [=](benchmark::State& state) {
    const tbb::global_control limit(tbb::global_control::max_allowed_parallelism, threads);
    tbb::task_arena(threads).execute([&] { body(state, which); });
  };
  benchmark::RegisterBenchmark(name.c_str(), limited)
      ->Iterations(1)
      ->UseRealTime()
      ->Unit(benchmark::kSecond);
}

}  // namespace rotorgas::bench
