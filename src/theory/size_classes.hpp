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

inline double mean_scale(const Species& species) {
  return species.sizes ? species.sizes->moments[1] : 1;
}

/// The variance of the scales, over the square of their mean.
inline double scale_variance(const Species& species) {
  const double mean = mean_scale(species);
  return species.sizes ? species.sizes->moments[2] / (mean * mean) - 1 : 0;
}

}  // namespace rotorgas
