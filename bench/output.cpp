// Runs from a config to a file: what output costs, in time and in memory.

#include <fmt/format.h>
#include <tbb/info.h>
#include <unistd.h>

#include <optional>

#include "gases.hpp"
#include "harness.hpp"
#include "rotorgas/run/run.hpp"

namespace rotorgas::bench {
namespace {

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

[[maybe_unused]] const bool output_registered = [] {
  const int cores = tbb::info::default_concurrency();
  add("output", {"mixture", 0.3, 4000}, "threads=1", 1, with_output);
  add("output", {"rotors", 0.3, 4000}, "threads=1", 1, with_output);
  add("output", {"spheres", 0.3, 4000}, "threads=1", 1, with_output);
  add("output", {"rotors", 0.3, 100000}, "threads=1", 1, with_output);
  add("output", {"rotors", 0.3, 1000000}, "threads=1", 1, with_output);
  for (const char* kind : {"rotors", "spheres"})
    add("memory", {kind, 0.3, 1000000}, fmt::format("threads={}", cores), cores, whole_run);
  return true;
}();

}  // namespace
}  // namespace rotorgas::bench
