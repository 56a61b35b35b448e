#pragma once

#include <memory>
#include <optional>
#include <vector>

#include "collision/epoch.hpp"
#include "collision/resizing/box_course.hpp"
#include "engine/schedule/domain.hpp"
#include "engine/schedule/planner.hpp"
#include "engine/schedule/stall_watch.hpp"
#include "engine/search/scenery_grid.hpp"
#include "rotorgas/engine/engine.hpp"

namespace rotorgas {

/// All that an engine holds. Times are those of the current epoch, but for `time`.
struct EngineCore {
  /// visit() shows at most so many bodies at a time.
  static constexpr std::size_t visit_batch = 128;

  EngineCore(const Physics& physics, const Tuning& tuning);

  /// Runs some steps, up to `limit` at most, and commits them. If the true history cannot go on,
  /// commits what comes before that and throws RunError.
  void advance(double limit, const ImpactObserver& observer);
  /// Carries the flights over from the epoch, which ends `now`.
  void end_epoch();
  /// Surveys the gas and starts an epoch at `origin`.
  void begin_epoch(double origin);

  /// The flights of the bodies that move. If domains hold them, those are given up.
  Population& population();
  /// Shows the state of every body that moves, from several threads at a time.
  void visit(const StateVisitor& visitor);
  /// The same for all bodies, fixed ones too.
  void visit_all(const StateVisitor& visitor);
  BoxCourse::EachBody each_body() {
    return [this](const StateVisitor& visitor) { visit(visitor); };
  }

  std::size_t size;  ///< the count of bodies that move
  EventRules rules;
  Workers workers;
  Plan plan;
  std::vector<std::unique_ptr<Domain>> domains;  ///< none while the population holds the flights

  Epoch epoch;
  std::optional<BoxCourse> course;  ///< if the box resizes
  double now = 0;
  double time = 0;
  EventCounts counts;
  double starting_energy = 0;
  ExactSum gained;  ///< energy, in this epoch; kept only if a law can heat the gas

  Effort effort;  ///< of all steps so far
  std::int64_t steps = 0;

 private:
  std::size_t wanted_domains() const;
  /// Makes a plan, and hands the flights to its domains.
  void lay_out(double limit);
  /// Runs a step in every domain, and moves `terms.final` on. Returns a fault that has proved true.
  std::optional<Fault> step(StepTerms& terms);
  /// The event before `final`, if any, that takes the energy past all reason.
  std::optional<Fault> find_runaway(const StepTerms& terms, Stamp final);
  /// Commits all that is final, and takes note of it.
  void settle(const StepTerms& terms);

  std::optional<Population> population_;
  std::optional<SceneryGrid> scenery_grid_;
  std::optional<int> given_domains_;
  Planner planner_;
  StallWatch stalls_;
  Stamp final_;
  int chasing_steps_ = 0;    ///< in a row, in which the earliest thing open was a cancellation
  double spare_energy_ = 0;  ///< domains may gain this before it is worth a look
  std::size_t planned_domains_ = 1;
  bool outdated_ = false;  ///< the plan is
};

/// For the engine's own tests and benchmarks.
inline EngineCore& core_of(Engine& engine) { return *engine.core_; }

}  // namespace rotorgas
