#pragma once

#include <span>

#include "rotorgas/model/body.hpp"
#include "rotorgas/model/physics.hpp"

namespace rotorgas {

/// The volume of the union of some bodies, periodic images included, that is inside the container.
/// Walls are at the middle of their strokes. A body that overlaps nothing counts exactly, and the
/// others to about 1e-4. Throws InputError if they lie in a heap.
double taken_volume(const Physics& physics, std::span<const Body> bodies);

}  // namespace rotorgas
