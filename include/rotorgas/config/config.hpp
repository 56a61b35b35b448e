#pragma once

#include <filesystem>
#include <string>
#include <string_view>
#include <vector>

#include "rotorgas/model/config.hpp"
#include "rotorgas/model/errors.hpp"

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

}  // namespace rotorgas
