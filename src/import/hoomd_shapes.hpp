#pragma once

#include <string>

#include "import/snapshot.hpp"

namespace rotorgas {

/// One entry of GSD's `type_shapes`, which is JSON. An empty one says nothing.
ParticleShape hoomd_shape(const std::string& text);

}  // namespace rotorgas
