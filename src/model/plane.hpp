#pragma once

// A plane is space with z frozen. Nothing enforces that in flight: sums and products of vectors in
// the plane, and of spins across it, have exact zeros wherever they should. So a start must lie in
// the plane exactly, and no random draw may leave it.

#include "rotorgas/model/body.hpp"

namespace rotorgas {

inline constexpr const char* leaves_plane_note =
    "leaves the plane: z must be 0 in its position, velocity and axis, and it may turn and spin "
    "only about z";

/// The side of a cube of this volume, or in a plane of a square.
double side_of(const Box& box, double volume);
/// Whether a body of a flat gas is out of its plane, or would move out of it.
bool leaves_plane(const Box& box, const Species& kind, const Body& body);
/// Throws InputError unless the box, the walls and the species agree on the dimensions.
void validate_dimensions(const Physics& physics);

}  // namespace rotorgas
