#pragma once

#include <cstddef>
#include <string_view>

#include "rotorgas/config/config.hpp"
#include "rotorgas/engine/engine.hpp"
#include "rotorgas/start/start.hpp"

namespace rotorgas::bench {

/// The config of a benchmark's gas, in a periodic cube unless its kind says otherwise. The kinds:
/// rotors, spheres, mixture, walled, rough, clustered, size_ratio, mass_ratio and thin_box.
Config gas(std::string_view kind, double packing, std::size_t bodies, double time = 1);

}  // namespace rotorgas::bench
