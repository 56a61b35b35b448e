// The engine alone: its rate, its memory, and how threads, size and tuning change them.

#include <fmt/format.h>
#include <tbb/info.h>
#include <tbb/task_arena.h>

#include "engine/core.hpp"
#include "harness.hpp"

namespace rotorgas::bench {
namespace {

/// Times `engine`, and returns the impacts that it made.
double measure(benchmark::State& state, Engine& engine) {
  const std::int64_t before = engine.counts().impacts;
  const double start = engine.time();
  const double began = wall_clock();
  while (state.KeepRunning()) advance(engine, 100, seconds_to_run());
  const double seconds = wall_clock() - began;
  const auto impacts = static_cast<double>(engine.counts().impacts - before);
  state.counters["impacts_per_second"] = impacts / seconds;
  state.counters["time_per_second"] = (engine.time() - start) / seconds;
  return impacts;
}

Engine engine_alone(benchmark::State& state, const Case& which, const Tuning& tuning) {
  const MemoryPeak memory;
  Engine engine = settled(which, tuning);
  measure(state, engine);
  state.counters["bytes_per_body"] = memory.bytes() / static_cast<double>(which.bodies);
  state.counters["skin"] = core_of(engine).plan.skin;
  state.counters["domains"] = static_cast<double>(core_of(engine).domains.size());
  return engine;
}

/// The rate of `engine` over that of `base` on one thread, which may be the same engine. They take
/// short turns, since the speed of a shared machine drifts by more than most settings change it.
double against(Engine& engine, Engine& base) {
  struct Total {
    double impacts = 0;
    double seconds = 0;

    void take_turn(Engine& runner) {
      impacts -= static_cast<double>(runner.counts().impacts);
      seconds -= wall_clock();
      advance(runner, 1, 0.05);
      seconds += wall_clock();
      impacts += static_cast<double>(runner.counts().impacts);
    }
  };
  Total own;
  Total other;
  tbb::task_arena one_thread(1);
  for (int turn = 0; turn < 3 || own.seconds + other.seconds < 2 * seconds_to_run(); ++turn) {
    own.take_turn(engine);
    one_thread.execute([&] { other.take_turn(base); });
  }
  return own.impacts / own.seconds / (other.impacts / other.seconds);
}

/// Several threads against one, or one thread against the same gas with 4,000 bodies.
void scaling(benchmark::State& state, const Case& which) {
  Engine engine = engine_alone(state, which, {});
  if (tbb::this_task_arena::max_concurrency() > 1) {
    state.counters["speed_up"] = against(engine, engine);
  } else {
    Engine small = settled({which.kind, which.packing, 4000}, {});
    state.counters["relative_cost"] = 1 / against(engine, small);
  }
}

/// The automatic settings against those that `by_hand` makes of them.
template <class ByHand>
void add_knob(const Case& which, std::string_view setting, ByHand by_hand) {
  add("knobs", which, setting, 1, [=](benchmark::State& state, const Case& gas) {
    Engine automatic = settled(gas, {});
    Engine tuned = settled(gas, by_hand(core_of(automatic)));
    while (state.KeepRunning()) state.counters["automatic_over_this"] = against(automatic, tuned);
  });
}

/// Cuts the work for `cores`, does it on one, and bounds the time on them all by Brent's theorem.
void projection(benchmark::State& state, const Case& which, std::size_t cores) {
  Engine engine = settled(which, {});
  Workers& workers = core_of(engine).workers;
  workers.simulate_threads(cores);
  // Plans are soon seldom made, but one would fill the few seconds that are timed.
  const std::int64_t warm = engine.counts().impacts + 4 * static_cast<std::int64_t>(which.bodies);
  engine.advance_to(1e30, {}, [&] { return engine.counts().impacts >= warm; });
  workers.simulate_threads(cores);
  double impacts = 0;
  const double work = seconds_for([&] { impacts = measure(state, engine); });
  const WorkAndSpan parallel = workers.simulated.value_or(WorkAndSpan{});
  const double span = parallel.span + (work - parallel.work);
  state.counters["work"] = work;
  state.counters["span"] = span;
  state.counters["projected_impacts_per_second"] =
      impacts / ((work - span) / static_cast<double>(cores) + span);
}

void add_engine(std::string_view group, const Case& which, int threads = 1) {
  add(group, which, fmt::format("threads={}", threads), threads,
      [](benchmark::State& state, const Case& gas) { engine_alone(state, gas, {}); });
}

/// The automatic settings, with the skin scaled and the cover chosen by hand.
void add_knobs(const Case& which) {
  for (const double skin : {0.5, 0.7, 1.0, 1.4, 2.0}) {
    for (const int balls : {1, 2}) {
      if (balls > 1 && which.kind != "rotors") continue;
      add_knob(which, fmt::format("skin={},balls={}", skin, balls),
               [=](const EngineCore& automatic) {
                 return Tuning{.skin = automatic.plan.skin * skin, .balls = balls};
               });
    }
  }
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
        const int used = std::min(threads, cores);
        add("scaling", {kind, 0.3, bodies}, fmt::format("threads={}", used), used, scaling);
      }
    }
    for (const std::size_t many : {16, 64}) {
      add("projection", {kind, 0.3, 1000000}, fmt::format("cores={}", many), 1,
          [=](benchmark::State& state, const Case& gas) { projection(state, gas, many); });
    }
    for (const double packing : {0.01, 0.05, 0.3}) add_knobs({kind, packing, 4000});
    for (const int tiles : {1, 2, 8, 64}) {
      add_knob({kind, 0.3, 100000}, fmt::format("tiles={}", tiles),
               [=](const EngineCore&) { return Tuning{.tiles = tiles}; });
    }
  }
  for (const std::size_t bodies : {10000, 100000}) {
    for (const char* kind : {"size_ratio", "mass_ratio", "thin_box", "clustered"})
      add_engine("cliffs", {kind, 0.2, bodies});
    add_engine("cliffs", {"mixture", 1e-4, bodies});
  }
  add_engine("huge", {"spheres", 0.3, 10000000}, cores);
  return true;
}();

}  // namespace
}  // namespace rotorgas::bench
