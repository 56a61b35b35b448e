#pragma once

// A header of release 0.1, kept for the programs that include it.

#include "rotorgas/ensemble/ensemble.hpp"
#include "rotorgas/setup/sweep.hpp"
