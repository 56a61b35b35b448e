#pragma once

// A few sizes that stand in for all those of a species, so that a mean over its bodies, or over
// their pairs, costs the same for any count.

#include <cstddef>
#include <vector>

#include "rotorgas/model/species.hpp"

namespace rotorgas {

struct SizeClass {
  double scale = 1;
  double share = 1;  ///< of the species' bodies
};

/// At most two for each of so many `ranges` of the scale. They give the mean of any cubic in the
/// scale exactly. A species of one size has one class.
std::vector<SizeClass> size_classes(const Species& species, std::size_t ranges);

}  // namespace rotorgas
