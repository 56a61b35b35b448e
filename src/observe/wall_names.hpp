#pragma once

#include <string>
#include <vector>

#include "rotorgas/model/physics.hpp"

namespace rotorgas {

/// The name of every wall that any gas may have.
inline std::vector<std::string> all_wall_names() {
  std::vector<std::string> names{"side"};
  names.insert(names.end(), face_names.begin(), face_names.end());
  return names;
}

/// The columns of an array that has one for each wall, as a list for its description.
inline std::string wall_columns(const Physics& physics) {
  std::string list(physics.wall_name(0));
  for (std::size_t face = 1; face < face_names.size(); ++face)
    list.append(", ").append(physics.wall_name(face));
  return list;
}

}  // namespace rotorgas
