#pragma once

// The parts of the box to which a random start keeps the centres of some species.

#include <cstddef>
#include <map>

#include "rotorgas/model/config.hpp"

namespace rotorgas {

/// By the index of the species, as in InitialConfig.
using Regions = std::map<std::size_t, Region>;

/// Null for a species that may start anywhere.
const Region* region_of(const Regions& regions, std::size_t species);

/// Whether a region has faces across an axis. One that goes all round a periodic axis has none.
bool bounds_axis(const Region& region, const Box& box, std::size_t axis);

/// Whether it holds the centres in a plane across that axis. Only held bodies may have such a one.
inline bool is_flat_along(const Region& region, std::size_t axis) {
  return region.low[axis] == region.high[axis];
}

/// The share of a region that is filled by the bodies that must start in it. Only their centres
/// must, so it counts as larger by their reach.
double region_packing(const Physics& physics, const Regions& regions, const Region& region);

/// The greatest of those shares, and of the packing fraction of the whole box.
double densest_packing(const Physics& physics, const Regions& regions);

}  // namespace rotorgas
