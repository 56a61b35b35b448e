#pragma once

// A header of release 0.1, kept for the programs that include it.

#include "rotorgas/config/sweep.hpp"
#include "rotorgas/setup/config.hpp"
