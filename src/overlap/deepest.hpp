#pragma once

#include <span>

#include "overlap/body_search.hpp"

namespace rotorgas {

/// The deepest overlap of a body with another or with a wall, by two measures. Each is 0 for none.
struct DeepestOverlap {
  double length = 0;
  double radii = 0;  ///< in radii of the smaller part
};

/// For a gas with bulky bodies. Fixed ones may overlap each other and the walls, which does not
/// count. Walls and sliding images are those at `time`.
DeepestOverlap deepest_bulky_overlap(const Physics& physics, std::span<const BodyPose> poses,
                                     double time = 0);

}  // namespace rotorgas
