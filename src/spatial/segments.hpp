#pragma once

// The distance between two rods, for placing bodies and for checking overlaps. The engine's search
// has geometry of its own, so that each is a check on the other.

#include "rotorgas/numerics/vec3.hpp"

namespace rotorgas {

/// The nearest points of two segments, each measured from its own segment's middle.
struct NearestPoints {
  Vec3 first;
  Vec3 second;
};

/// The first segment runs from -`first` to `first`, and the second likewise about `apart`. Either
/// may have no length.
NearestPoints nearest_points(Vec3 first, Vec3 second, Vec3 apart);

}  // namespace rotorgas
