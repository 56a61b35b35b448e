#pragma once

#include <string>
#include <vector>

#include "rotorgas/config/config.hpp"
#include "rotorgas/model/errors.hpp"

namespace rotorgas {

/// A config of 10 lines that tests add to.
inline const std::string sample_config = R"([run]
time = 10.0
[box]
size = 10.0
[species.rotor]
shape = "rotor"
count = 20
[species.sphere]
shape = "sphere"
count = 30
)";

inline Config sample_with(const std::vector<std::string>& settings, const std::string& more = "") {
  return parse_config(sample_config + more, "gas.toml", settings);
}

/// The message of the InputError that `action` throws.
template <class Action>
std::string refusal(Action&& action) {
  try {
    action();
  } catch (const InputError& error) {
    return error.what();
  }
  return "accepted";
}

}  // namespace rotorgas
