#pragma once

// What a change to a key means for a stored run or ensemble.

#include <string>
#include <vector>

#include "rotorgas/config/config.hpp"

namespace rotorgas {

enum class Role {
  physics,    ///< decides the trajectory, and so an ensemble's ids and streams; bars resuming
  averaging,  ///< decides what is measured; bars resuming
  interval,   ///< a resumed run keeps the stored value, and an ensemble runs the replica again
  free,       ///< may change when a run is resumed
  source,     ///< names a file, whose content a key of physics stands for
};

/// What was simulated or averaged so far cannot be had again in another way.
inline bool bars_resuming(Role role) { return role == Role::physics || role == Role::averaging; }

/// A key that has one value in one config and another in a second.
struct Difference {
  std::string key;     ///< dotted, as in "impact.restitution"
  std::string first;   ///< as TOML, or "not set"
  std::string second;  ///< likewise
  Role role = Role::free;
};

/// Every key of the resolved configs that differs, causes before the defaults that follow them.
std::vector<Difference> differences(const Config& first, const Config& second);

}  // namespace rotorgas
