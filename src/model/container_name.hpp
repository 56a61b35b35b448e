#pragma once

#include "rotorgas/model/physics.hpp"

namespace rotorgas {

/// As the key box.container has it.
inline const char* container_name(const Box& box) {
  if (!box.round()) return "box";
  if (box.container == Container::sphere) return "sphere";
  return box.flat() ? "circle" : "cylinder";
}

}  // namespace rotorgas
