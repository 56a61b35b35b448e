#pragma once

#include <cstdint>
#include <filesystem>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "rotorgas/engine/engine.hpp"
#include "rotorgas/model/body.hpp"
#include "rotorgas/model/physics.hpp"

namespace rotorgas {

/// How the bodies start.
struct InitialConfig {
  std::vector<double> temperature;             ///< for each species
  std::vector<double> rotational_temperature;  ///< for each species
  bool equal_speeds = false;
  std::optional<std::filesystem::path> from;  ///< an earlier run, or a table
  std::uint64_t from_digest = 0;              ///< of the bodies that `from` held
  std::vector<Body> bodies;        ///< given by hand or read from `from`, species by species
  bool redraw_velocities = false;  ///< given bodies keep only their places

  /// Whether the start has the temperatures above, rather than velocities that were given.
  bool thermal() const { return redraw_velocities || (!from && bodies.empty()); }
};

/// The observables that cost enough to be off unless named.
struct ObserveConfig {
  bool pair_distribution = false;
  bool correlations = false;
  bool profiles = false;
  bool impact_log = false;
};

/// One run, validated and with every default filled in. docs/config.md describes each key.
struct Config {
  Physics physics;
  InitialConfig initial;
  double time = 0;
  double equilibration = 0;
  Tuning tuning;
  double snapshot_interval = 0;  ///< 0 keeps the last frame alone
  double sample_interval = 0;
  double checkpoint_seconds = 60;
  ObserveConfig observe;
  std::vector<std::string> warnings;  ///< to show the user once
};

/// Reads a config file, with `overrides` of the form KEY=VALUE on top of it. Throws InputError
/// with every fault that it finds, each by key and line.
Config load_config(const std::filesystem::path& file,
                   const std::vector<std::string>& overrides = {});

/// The same for a text. `origin` names it in messages, and relative paths start at its folder.
Config parse_config(std::string_view text, const std::filesystem::path& origin = "config",
                    const std::vector<std::string>& overrides = {});

/// The config as TOML, with every default spelt out.
std::string resolved_text(const Config& config);

/// Reads back a resolved_text() that a run stored. It opens no other file, so bodies that came
/// from `initial.from` are counted but absent.
Config parse_stored_config(std::string_view text);

/// A key that has one value in one config and another in a second.
struct Difference {
  std::string key;     ///< dotted, as in "impact.restitution"
  std::string first;   ///< as TOML, or "not set"
  std::string second;  ///< likewise
  bool physical;       ///< whether the trajectory depends on it
};

/// Every key of the resolved configs that differs, causes before the defaults that follow them.
std::vector<Difference> differences(const Config& first, const Config& second);

/// The bodies at time 0, ready for the engine. Throws InputError if they cannot be packed.
std::vector<Body> initial_bodies(const Config& config);

}  // namespace rotorgas
