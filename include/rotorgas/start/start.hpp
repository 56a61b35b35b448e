#pragma once

#include <functional>
#include <string>
#include <vector>

#include "rotorgas/model/config.hpp"

namespace rotorgas {

/// The bodies at time 0, ready for the engine. Throws InputError if they cannot be packed.
std::vector<Body> initial_bodies(const Config& config);

/// The same, and tells `note` how far it pushed any bodies that overlapped.
std::vector<Body> initial_bodies(const Config& config,
                                 const std::function<void(const std::string&)>& note);

}  // namespace rotorgas
