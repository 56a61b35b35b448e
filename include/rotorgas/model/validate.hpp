#pragma once

#include "rotorgas/model/physics.hpp"

namespace rotorgas {

/// Throws InputError, naming the cause, if no engine can run this gas. Engine calls it.
void validate(const Physics& physics);

}  // namespace rotorgas
