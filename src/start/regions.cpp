#include "start/regions.hpp"

#include <algorithm>

namespace rotorgas {

const Region* region_of(const Regions& regions, std::size_t species) {
  const auto found = regions.find(species);
  return found == regions.end() ? nullptr : &found->second;
}

bool bounds_axis(const Region& region, const Box& box, std::size_t axis) {
  return !box.periodic[axis] || region.low[axis] > 0 || region.high[axis] < box.size[axis];
}

double region_packing(const Physics& physics, const Regions& regions, const Region& region) {
  const Box& box = physics.box;
  double filled = 0;
  double reach = 0;  // the mean, weighted by volume
  for (const auto& [s, own] : regions) {
    bool inside = true;
    for (std::size_t k = 0; k < box.dimensions; ++k) {
      inside = inside && own.low[k] >= region.low[k] && own.high[k] <= region.high[k];
    }
    if (!inside) continue;
    const Species& kind = physics.species[s];
    const double volume = static_cast<double>(kind.count) * kind.mean_volume();
    const double scale = kind.sizes ? kind.sizes->moments[3] / kind.sizes->moments[2] : 1;
    filled += volume;
    reach += volume * kind.reach() * scale;
  }
  if (filled == 0) return 0;
  reach /= filled;
  for (std::size_t k = 0; k < box.dimensions; ++k) {
    const double low = region.low[k] - reach;
    const double high = region.high[k] + reach;
    filled /= box.periodic[k] || is_flat_along(region, k)
                  ? std::min(high - low, box.size[k])
                  : std::min(high, box.size[k]) - std::max(low, 0.0);
  }
  return filled;
}

double densest_packing(const Physics& physics, const Regions& regions) {
  double densest = physics.packing_fraction();
  for (const auto& [s, region] : regions) {
    densest = std::max(densest, region_packing(physics, regions, region));
  }
  return densest;
}

}  // namespace rotorgas
