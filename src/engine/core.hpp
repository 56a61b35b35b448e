#pragma once

#include <array>
#include <atomic>
#include <memory>
#include <vector>

#include "collision/epoch.hpp"
#include "engine/schedule/planner.hpp"
#include "engine/schedule/solver.hpp"
#include "engine/schedule/stall_watch.hpp"
#include "rotorgas/engine/engine.hpp"

namespace rotorgas {

/// All that an engine holds. Times are those of the current epoch, but for `time`.
struct EngineCore {
  EngineCore(const Physics& physics, const Tuning& tuning);

  /// Solves and commits one window, which ends at `limit` or before. If the true history cannot go
  /// on, commits what comes before that and throws RunError. Returns false if it was called off.
  bool step(double limit, const ImpactObserver& observer);
  /// Surveys the gas and starts an epoch at `origin`, carrying the flights over from the last.
  void begin_epoch(double origin, bool carry);

  /// Gives back the memory that only a window needs, which is a third of it all.
  void release_history();

  /// While the owner needs memory for something else, windows are short and hold less history.
  bool low_memory = false;

  EventRules rules;
  Population population;
  History history;
  Broadphase broadphase;
  Interruption interruption;
  WindowContext context;
  Planner planner;
  Tiling tiling;
  Workers workers;

  Epoch epoch;
  double now = 0;
  double time = 0;
  EventCounts counts;
  double starting_energy = 0;
  ExactSum gained;  ///< energy, in this epoch; kept only if a law can heat the gas

  SolverStats stats;  ///< of all windows so far
  std::int64_t windows = 0;
  std::array<std::int64_t, WindowFailure::kind_count> abandoned{};  ///< windows, by kind of failure

 private:
  WindowFailure attempt(const WindowPlan& plan, double end, bool one_tile);
  Solver& solver();
  void abandon();
  void commit(const ImpactObserver& observer);
  void arrange_by_place();

  std::vector<std::unique_ptr<Solver>> solvers_;  ///< by thread, made on first use
  std::size_t usual_capacity_;                    ///< of the history
  std::size_t capacity_;
  double filling_window_ = never;  ///< about the longest whose events fit the usual history
  StallWatch stalls_;
  std::atomic<double> tile_seconds_ = 0;  ///< of processor time, in this window
  bool keep_pages_ = false;
  double caution_ = 1;                ///< shortens windows after one had to be abandoned
  std::int64_t arranged_at_ = -1000;  ///< the window before which bodies were last put in order
};

/// For the engine's own tests and benchmarks.
inline EngineCore& core_of(Engine& engine) { return *engine.core_; }

}  // namespace rotorgas
