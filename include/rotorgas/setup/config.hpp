#pragma once

// A header of release 0.1, kept for the programs that include it.

#include "rotorgas/config/config.hpp"
#include "rotorgas/engine/engine.hpp"
#include "rotorgas/start/start.hpp"
