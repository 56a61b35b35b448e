#pragma once

#include <optional>
#include <vector>

#include "model/stages.hpp"
#include "rotorgas/engine/engine.hpp"

namespace rotorgas {

/// A gas through the stages of an experiment. Each stage has an engine of its own, whose clock
/// starts at 0.
class StagedEngine {
 public:
  /// The first stage of `config`, or its only gas, from these `bodies`.
  StagedEngine(const Config& config, std::vector<Body> bodies);
  /// Carries on from what save() stored. `first` is the number of the config's first stage.
  StagedEngine(const Config& config, const NamedArrays& saved, std::size_t first = 0);

  /// Ends the stage at the engine's present time, and begins `stage`. Changes nothing if it throws.
  void begin(const Stage& stage);

  Engine& engine() { return engine_; }
  const Engine& engine() const { return engine_; }
  const StageStart& start() const { return start_; }
  /// The gas of the stage as it was planned, and as it began.
  const Physics& planned() const { return planned_; }
  const Physics& physics() const { return physics_; }
  /// The same with the size that its box has now.
  Physics present() const;
  /// Whether the stage is a compression, and has got there.
  bool has_arrived() const { return engine_.box_state().value_or(BoxState{}).arrived; }
  double time() const { return start_.time + engine_.time(); }
  /// Of all stages.
  EventCounts counts() const;
  /// One row for each array of a frame, whose time is `label`.
  NamedArrays frame(double label) const;
  void save(NamedArrays& saved) const;

 private:
  Tuning tuning_;
  bool has_stages_;
  StageStart start_;
  Physics planned_;
  Physics physics_;
  EventCounts earlier_;
  Engine engine_;
};

}  // namespace rotorgas
