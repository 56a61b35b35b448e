#pragma once

#include <cstdint>
#include <span>
#include <vector>

#include "rotorgas/model/body.hpp"

namespace rotorgas {

/// The free ones of `bodies`, each at a random place and angle that is clear of the walls and of
/// the held ones at `time`. They may overlap each other. Each `draw` gives another such gas.
std::vector<Body> ideal_gas_among(const Physics& physics, std::span<const Body> bodies, double time,
                                  std::uint64_t draw);

}  // namespace rotorgas
