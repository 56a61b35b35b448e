#pragma once

// The list [[stage]]. A stage's keys are laid over the tables that describe the gas, and those are
// then read again, so a key means in a stage just what it means above.

#include <array>

#include "config/reading.hpp"

namespace rotorgas {

/// The keys of [box] that a stage can set.
inline constexpr std::array changing_box_keys{"gravity", "shear_rate", "pressure", "pressure_axes",
                                              "pressure_flights"};

/// Makes `root` the config of its first stage, and gives [run] the time of its last.
void lay_first_stage(Node& root, Diagnostics& diagnostics);

/// The tables of a config that stages can change, as they stand after some of those.
class ChangingGas {
 public:
  explicit ChangingGas(const Node& root);

  /// Takes in the keys that a stage sets.
  void lay(const Section& stage);
  /// The gas of the tables now, in the box of `before`. `stage` names the keys in messages.
  Physics read(const Section& stage, const Physics& before, Use use, const HeldLayout& held) const;
  const Node& tables() const { return tables_; }

 private:
  Node tables_;
};

/// One table of [[stage]], whose keys have been checked by name.
Section stage_section(const Node& node, std::size_t number, Diagnostics& diagnostics);
/// All but the time of that stage, whose gas is `physics` before any compression.
Stage read_stage(const Section& table, Physics physics);
/// Fills Config::stages, once the gas of the first is sound.
void read_stages(const Node& root, const Section& top, Use use, Ending ending, Config& config);
/// Refuses what the whole length or a stage's own makes impossible.
void check_stage_times(const Section& top, const Config& config);
void write_stages(ResolvedTables& tables, const Config& config);

/// Whether the config's last stage ends by itself, so that Config::time means nothing.
inline bool ends_by_compression(const Config& config) {
  return !config.stages.empty() && config.stages.back().physics.box.compression;
}

}  // namespace rotorgas
