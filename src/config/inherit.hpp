#pragma once

// What a config leaves out comes from the file that it starts from. The file's gas is written as a
// config of its own and laid under the user's, so that one reader checks every value.

#include <functional>
#include <map>
#include <string>

#include "input/document.hpp"
#include "rotorgas/model/config.hpp"

namespace rotorgas {

/// Whether a dotted key may come from the file. If empty, all may.
using KeyFilter = std::function<bool(const std::string&)>;

/// Whether a config gives the box's size, and the shape of each species. Such a one has its own
/// laws, walls' motion, gravity, shear, pressure and thermostat: those that it leaves out are off.
bool stands_alone(const Node& root);

/// Gives `root` the keys of the tables box, species, impact, walls and thermostat that it lacks.
void inherit_keys(Node& root, Node gas, const KeyFilter& allowed = {});

/// Where each key of those tables came from.
std::map<std::string, KeySource> key_sources(const Node& root);
/// That of a key of the resolved config; nothing for a default.
std::optional<KeySource> source_of(const Config& config, const std::string& key);

}  // namespace rotorgas
