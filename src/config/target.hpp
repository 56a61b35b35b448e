#pragma once

#include <string>

#include "config/reading.hpp"
#include "rotorgas/config/sweep.hpp"

namespace rotorgas {

/// ensemble.target and its limit. It raises the `replicas` to those that a target starts with.
Target read_target(const Section& table, EnsembleConfig& ensemble);

/// Throws InputError if the target names an estimate that no run of `config` could have.
void check_target(const Target& target, const Config& config, const std::string& origin);

/// An estimate's path as a config spells it, with dots.
std::string target_name(std::string path);

}  // namespace rotorgas
