#pragma once

#include <filesystem>
#include <string>
#include <string_view>
#include <vector>

#include "rotorgas/model/config.hpp"

namespace rotorgas {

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

}  // namespace rotorgas
