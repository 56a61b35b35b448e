#pragma once

// What can be known of a config before it is run.

#include <filesystem>
#include <functional>
#include <string>
#include <string_view>
#include <vector>

#include "rotorgas/cost/cost.hpp"
#include "rotorgas/ensemble/sweep.hpp"

namespace rotorgas {

struct CheckOptions {
  std::vector<std::string> overrides;  ///< as for load_config()
  std::filesystem::path folder = ".";  ///< whose free space the output is compared with
  /// Told of each warning as it is found, and so also of those that come before an error.
  std::function<void(const std::string&)> warn;
};

/// The findings on a config that can be run.
struct ConfigCheck {
  Sweep sweep;    ///< its points; a plain config has one, and is not `declared()`
  Config config;  ///< of the run, or of an ensemble's first point
  Cost cost;      ///< of all runs together, but the memory of one thread
  std::vector<std::string> warnings;
};

/// Throws InputError if the config has faults, needs more memory than there is, or has bodies that
/// cannot be placed. Placing is tried for the densest point, unless it has over 20,000 bodies.
ConfigCheck check_config_file(const std::filesystem::path& file, const CheckOptions& options = {});
/// The same for a text, with `origin` as for parse_config().
ConfigCheck check_config_text(std::string_view text, const std::filesystem::path& origin = "config",
                              const CheckOptions& options = {});

/// The config with every default spelt out, and the estimates as comments.
std::string check_text(const ConfigCheck& check);

}  // namespace rotorgas
