#pragma once

#include <functional>
#include <string>
#include <vector>

#include "rotorgas/model/config.hpp"

namespace rotorgas {

/// The bodies at time 0, ready for the engine. Throws InputError if they cannot be packed.
/// `note` is told how far any bodies that overlapped were pushed.
std::vector<Body> initial_bodies(const Config& config,
                                 const std::function<void(const std::string&)>& note = {});

}  // namespace rotorgas
