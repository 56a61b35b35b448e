#pragma once

#include <functional>
#include <optional>
#include <string>
#include <vector>

#include "config/stages.hpp"
#include "run/staged_engine.hpp"

namespace rotorgas {

/// A gas in memory that goes through its config's stages by itself, and takes further ones as it
/// goes. It follows the trajectory of a run that has all of them in its config. The last never
/// ends.
class Experiment {
 public:
  using Pause = std::function<bool()>;

  /// `root` is the document that `config` was read from.
  Experiment(Config config, const Node& root, std::vector<Body> bodies);
  /// From the resolved text of config(), from tables_text(), and from what save() stored.
  Experiment(const std::string& config_text, const std::string& tables, const NamedArrays& saved);

  /// As Engine::advance_to(), on the one clock. Impacts have the times of their stage's own.
  bool advance_to(double time, const ImpactObserver& observer, const Pause& pause);
  /// The same to the end of the stage, or of the next if it stands there. Throws InputError if that
  /// has no end.
  bool finish_stage(const ImpactObserver& observer, const Pause& pause);
  /// Begins a stage now, in the place of any that were to come. Each of `keys` is KEY=VALUE, for a
  /// table of [[stage]]. Changes nothing if it throws.
  void change(const std::vector<std::string>& keys);

  double time() const { return time_; }
  /// When a box that resizes next changes its speed.
  std::optional<double> next_turn() const;
  const StagedEngine& gas() const { return gas_; }
  Engine& engine() { return gas_.engine(); }
  /// After change(), it has that stage alone.
  const Config& config() const { return config_; }
  /// The tables that stages lay their keys over, and those stages, as the user wrote them.
  std::string tables_text() const { return value_text(written_); }
  void save(NamedArrays& saved) const;

 private:
  Experiment(Config config, Node written, const NamedArrays& saved);

  /// Of the stage in hand, in the config.
  std::size_t index() const { return gas_.start().number - first_; }
  bool has_next() const { return index() + 1 < config_.stages.size(); }
  /// Its length; infinite for a compression that has not arrived, and for one without a time.
  double length() const;
  /// Within the stage, and on its own clock. A compression's arrival ends the call if it `stops`.
  bool advance_within(double time, bool stops, const ImpactObserver& observer, const Pause& pause);

  Config config_;
  Node written_;
  std::size_t first_ = 0;  ///< the number of the config's first stage
  double time_ = 0;
  StagedEngine gas_;
};

}  // namespace rotorgas
