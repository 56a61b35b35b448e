#pragma once

#include <string>

#include "config/reading.hpp"
#include "observe/target.hpp"

namespace rotorgas {

/// The key `target` of a table.
WantedErrors read_wanted_errors(const Section& table);
/// The same as TOML.
std::string wanted_errors_text(const WantedErrors& wanted);

/// Reports each name in the target of `table` that no run of `config` could have.
void check_target(const Section& table, const WantedErrors& wanted, const Config& config);

/// The error for a target in `table` on an estimate that `who`, as in "the run has", lacks.
std::string absent_estimate_text(const std::string& table, const std::string& path,
                                 const std::string& who, const Estimates& estimates);

}  // namespace rotorgas
