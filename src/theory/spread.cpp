// What theory says of spheres of many sizes. They are a mixture of their size classes, so Z is
// BMCSL's with the moments of the diameters, and each rate is a mean over the bodies.

#include <cmath>
#include <numbers>

#include "theory/fluid.hpp"

namespace rotorgas {

PairIntegrals Fluid::spread_integrals(std::size_t a, std::size_t b, bool crowded) const {
  using std::numbers::pi;
  const Species& one = physics_.species[a];
  const Species& other = physics_.species[b];
  PairIntegrals sums;
  for (const SizeClass& first : sizes_[a]) {
    for (const SizeClass& second : sizes_[b]) {
      const double radius = one.reach() * first.scale;
      const double other_radius = other.reach() * second.scale;
      const double apart = radius + other_radius;
      const double mobility = 1 / (one.mass() * one.mass_factor(first.scale)) +
                              1 / (other.mass() * other.mass_factor(second.scale));
      const double area = first.share * second.share * 4 * pi * apart * apart *
                          (crowded ? contact_of(2 * radius, 2 * other_radius) : 1);
      sums.second_virial += area * apart / 6;
      sums.rate += area * std::sqrt(mobility / (2 * pi));
    }
  }
  return sums;
}

}  // namespace rotorgas
