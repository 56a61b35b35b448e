#pragma once

#include "rotorgas/model/config.hpp"
#include "rotorgas/model/validate.hpp"

namespace rotorgas {

/// Throws InputError, naming the cause, if a config that was built or changed in code cannot be
/// run. run() calls it, and every config that load_config() returns passes.
void validate(const Config& config);

}  // namespace rotorgas
