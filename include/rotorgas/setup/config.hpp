#pragma once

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
  std::vector<Body> bodies;                   ///< given by hand, species by species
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
  double snapshot_interval = 0;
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

/// The bodies at time 0, ready for the engine.
std::vector<Body> initial_bodies(const Config& config);

}  // namespace rotorgas
