// Whole runs. A name reads GROUP/KIND/PACKING/BODIES/SETTING. Each run is timed for about
// ROTORGAS_BENCH_SECONDS (1 by default) once it has settled, and its result is in the counters.

#include <benchmark/benchmark.h>
#include <fmt/format.h>
#include <malloc.h>
#include <tbb/global_control.h>
#include <tbb/info.h>
#include <tbb/task_arena.h>
#include <unistd.h>

#include <chrono>
#include <cstdlib>
#include <fstream>
#include <string>

#include "engine/core.hpp"
#include "gases.hpp"
#include "rotorgas/run/run.hpp"

namespace rotorgas::bench {
namespace {

struct Case {
  std::string kind;
  double packing;
  std::size_t bodies;
};

double wall_clock() {
  return std::chrono::duration<double>(std::chrono::steady_clock::now().time_since_epoch()).count();
}

double seconds_to_run() {
  const char* text = std::getenv("ROTORGAS_BENCH_SECONDS");
  return text != nullptr ? std::strtod(text, nullptr) : 1;
}

/// How far the process's resident memory has risen, at its highest, since this was made.
class MemoryPeak {
 public:
  MemoryPeak() {
    malloc_trim(0);
    std::ofstream("/proc/self/clear_refs") << "5";
    baseline_ = peak();
  }
  double bytes() const { return peak() - baseline_; }

 private:
  static double peak() {
    std::ifstream status("/proc/self/status");
    std::string word;
    while (status >> word && word != "VmHWM:") {
    }
    double kilobytes = 0;
    status >> kilobytes;
    return 1024 * kilobytes;
  }

  double baseline_ = 0;
};

/// Advances by at least `windows` and `seconds`.
void advance(Engine& engine, std::int64_t windows, double seconds) {
  const double deadline = wall_clock() + seconds;
  windows += engine.core().windows;
  engine.advance_to(1e30, {},
                    [&] { return engine.core().windows >= windows && wall_clock() >= deadline; });
}

/// A gas whose start is behind it, and that has clustered if it is going to.
Engine settled(const Case& which, const Tuning& tuning) {
  const Config config = gas(which.kind, which.packing, which.bodies);
  Engine engine(config.physics, initial_bodies(config), tuning);
  // A dense start leaves too many bodies near contact, for their first few impacts.
  const std::int64_t each = which.kind == "clustered" ? 60 : which.packing > 0.1 ? 4 : 0;
  engine.advance_to(1e30, {}, [&] {
    return engine.counts().impacts >= each * static_cast<std::int64_t>(which.bodies);
  });
  advance(engine, 3, seconds_to_run() / 5);
  return engine;
}

/// Times `engine`, and returns the impacts that it made.
double measure(benchmark::State& state, Engine& engine) {
  const std::int64_t before = engine.counts().impacts;
  const double start = engine.time();
  const double began = wall_clock();
  while (state.KeepRunning()) advance(engine, 3, seconds_to_run());
  const double seconds = wall_clock() - began;
  const auto impacts = static_cast<double>(engine.counts().impacts - before);
  state.counters["impacts_per_second"] = impacts / seconds;
  state.counters["time_per_second"] = (engine.time() - start) / seconds;
  return impacts;
}

void engine_alone(benchmark::State& state, const Case& which, const Tuning& tuning) {
  const MemoryPeak memory;
  Engine engine = settled(which, tuning);
  measure(state, engine);
  state.counters["bytes_per_body"] = memory.bytes() / static_cast<double>(which.bodies);
  state.counters["window"] =
      engine.core().broadphase.frame().end - engine.core().broadphase.frame().begin;
  state.counters["cell"] = engine.core().broadphase.grid().cell_width(0);
  state.counters["tiles"] = static_cast<double>(engine.core().tiling.size());
}

/// Cuts the work for `cores`, does it on one, and bounds the time on them all by Brent's theorem.
void projection(benchmark::State& state, const Case& which, std::size_t cores) {
  Engine engine = settled(which, {});
  Crew& crew = engine.core().crew;
  crew.rehearse(cores);
  advance(engine, 1, 0);
  crew.rehearse(cores);
  double impacts = 0;
  const double work = seconds_for([&] { impacts = measure(state, engine); });
  const WorkAndSpan parallel = crew.rehearsal.value_or(WorkAndSpan{});
  const double span = parallel.span + (work - parallel.work);
  state.counters["work"] = work;
  state.counters["span"] = span;
  state.counters["projected_impacts_per_second"] =
      impacts / ((work - span) / static_cast<double>(cores) + span);
}

/// The config of a run that takes about ten times as long as the other benchmarks.
Config long_run(const Case& which) {
  Engine trial = settled(which, {});
  const double start = trial.time();
  const double began = wall_clock();
  advance(trial, 3, 2);
  const double time = (trial.time() - start) / (wall_clock() - began) * 10 * seconds_to_run();
  return gas(which.kind, which.packing, which.bodies, time);
}

void run_to_file(benchmark::State& state, const Config& config, const RunOptions& options) {
  const auto file =
      std::filesystem::temp_directory_path() / fmt::format("rotorgas-bench-{}.h5md", getpid());
  while (state.KeepRunning()) run(config, file, options);
  std::filesystem::remove(file);
}

/// A run with default output, and the same by the engine alone. They take turns, since the speed of
/// a machine drifts by more than they differ. Placing the bodies is left out of both.
void with_output(benchmark::State& state, const Case& which) {
  const Config config = long_run(which);
  Engine alone(config.physics, initial_bodies(config));
  double with = 0;
  double without = 0;
  std::optional<double> resumed;
  const auto take_turn = [&](const RunProgress& progress) {
    const double paused = wall_clock();
    if (resumed && paused < *resumed + 0.2 && progress.time < config.time) return;
    with += paused - resumed.value_or(paused);
    const auto caught_up = [&] { return alone.time() >= progress.time; };
    if (!caught_up()) alone.advance_to(config.time, {}, caught_up);
    resumed = wall_clock();
    without += *resumed - paused;
  };
  run_to_file(state, config, {.progress = take_turn});
  state.counters["seconds_with_output"] = with;
  state.counters["seconds_without"] = without;
}

/// A run from config to file, for the peak of its memory.
void whole_run(benchmark::State& state, const Case& which) {
  const Config config = long_run(which);
  const MemoryPeak memory;
  const double began = wall_clock();
  double impacts = 0;
  const auto note = [&](const RunProgress& progress) {
    impacts = static_cast<double>(progress.impacts);
  };
  run_to_file(state, config, {.progress = note});
  state.counters["impacts_per_second"] = impacts / (wall_clock() - began);
  state.counters["bytes_per_body"] = memory.bytes() / static_cast<double>(which.bodies);
}

template <class Body>
void add(std::string_view group, const Case& which, std::string_view setting, int threads,
         Body body) {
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

void add_engine(std::string_view group, const Case& which, int threads = 1) {
  add(group, which, fmt::format("threads={}", threads), threads,
      [](benchmark::State& state, const Case& gas) { engine_alone(state, gas, {}); });
}

/// The automatic settings, with the window and the room in a cell scaled by hand.
void add_knobs(const Case& which) {
  for (const double window : {0.5, 0.7, 1.0, 1.4, 2.0}) {
    for (const double room : {0.7, 1.0, 1.5}) {
      for (const bool other_proxies : {false, true}) {
        if (other_proxies && (which.kind != "rotors" || room != 1)) continue;
        const auto body = [=](benchmark::State& state, const Case& gas) {
          Engine automatic = settled(gas, {});
          const WindowPlan& plan = automatic.core().planner.plan(automatic.core().crew);
          const double body_width = 2 * automatic.core().dynamics.form(0).reach;
          engine_alone(
              state, gas,
              {.window = plan.window * window,
               .cell = body_width + (plan.grid.cell_width(0) - body_width) * window * room * 0.999,
               .end_proxies = plan.end_proxies != other_proxies});
        };
        add("knobs", which,
            fmt::format("window={},room={}{}", window, room, other_proxies ? ",proxies" : ""), 1,
            body);
      }
    }
  }
  add_engine("knobs", which);
}

[[maybe_unused]] const bool registered = [] {
  const int cores = tbb::info::default_concurrency();
  for (const char* kind : {"rotors", "spheres", "mixture"}) {
    for (const double packing : {0.01, 0.05, 0.3, 0.45})
      add_engine("density", {kind, packing, 4000});
  }
  for (const char* kind : {"walled", "rough", "clustered"})
    add_engine("density", {kind, 0.25, 4000});
  for (const char* kind : {"rotors", "spheres"}) {
    for (const std::size_t bodies : {1000, 4000, 100000, 1000000}) {
      for (int threads = 1; threads < 2 * cores; threads *= 2) {
        add_engine("scaling", {kind, 0.3, bodies}, std::min(threads, cores));
      }
    }
    for (const std::size_t many : {16, 64}) {
      add("projection", {kind, 0.3, 1000000}, fmt::format("cores={}", many), 1,
          [=](benchmark::State& state, const Case& gas) { projection(state, gas, many); });
    }
    for (const double packing : {0.01, 0.05, 0.3}) add_knobs({kind, packing, 4000});
    for (const int tiles : {1, 8, 16, 32, 64, 128}) {
      add("knobs", {kind, 0.3, 100000}, fmt::format("tiles={}", tiles), 1,
          [=](benchmark::State& state, const Case& gas) {
            engine_alone(state, gas, {.tiles = tiles});
          });
    }
    add_engine("knobs", {kind, 0.3, 100000});
  }
  for (const std::size_t bodies : {10000, 100000}) {
    for (const char* kind : {"size_ratio", "mass_ratio", "thin_box", "clustered"})
      add_engine("cliffs", {kind, 0.2, bodies});
    add_engine("cliffs", {"mixture", 1e-4, bodies});
  }
  add("output", {"mixture", 0.3, 4000}, "threads=1", 1, with_output);
  add("output", {"spheres", 0.3, 4000}, "threads=1", 1, with_output);
  add("output", {"rotors", 0.3, 100000}, "threads=1", 1, with_output);
  add("output", {"rotors", 0.3, 1000000}, "threads=1", 1, with_output);
  for (const char* kind : {"rotors", "spheres"})
    add("memory", {kind, 0.3, 1000000}, fmt::format("threads={}", cores), cores, whole_run);
  add_engine("huge", {"spheres", 0.3, 10000000}, cores);
  return true;
}();

}  // namespace
}  // namespace rotorgas::bench
