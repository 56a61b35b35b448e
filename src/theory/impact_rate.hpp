#pragma once

// How often bodies meet: the one rough estimate, which holds for any gas to a small factor. It is
// Enskog's rate for spheres that stand in for the bodies.
//
// The user's mean free time is defined by it, and so are the thermostat's default rate and the
// times at which a gas is looked at. A change here changes runs. Costs are tuned in cost/ instead.

#include <vector>

#include "rotorgas/model/config.hpp"

namespace rotorgas {

class ImpactRates {
 public:
  /// The sphere that stands in for one species.
  struct Scatterer {
    double radius;
    double variance;  ///< of the speed of its surface, along the normal at a contact
  };

  /// The gas as it starts. Its spheres are as wide as the bodies on average, and as quick at a
  /// contact, where rotation counts too.
  explicit ImpactRates(const Config& config);
  /// A gas at one temperature. Its spheres have the bodies' volumes and masses.
  ImpactRates(const Physics& physics, double temperature);

  /// Impacts in unit time among so many `pairs` of the species `a` and `b`.
  double between(std::size_t a, std::size_t b, double pairs) const;
  /// Those among all bodies.
  double total() const;
  /// How many bodies of a species cross a unit area one way in unit time, at unit density.
  double flux(std::size_t species) const;

  std::vector<Scatterer> scatterers;
  double crowding;  ///< the factor by which that raises the rate: (Z - 1)/4y, as for equal spheres

 private:
  const Physics& physics_;
};

/// The time between one body's impacts with others as the gas starts: what run.time_unit means.
double mean_free_time(const Config& config);

/// Rates for each body at one temperature. They set the scales of time on which a gas is looked at.
struct Pace {
  Pace(const Physics& physics, double temperature);

  double impacts = 0;  ///< with other bodies
  double wall_impacts = 0;
  double cooling = 0;  ///< the fall of the temperature's logarithm in unit time

  /// A lone body that meets nothing is given the rate at which it crosses the box.
  double events() const { return impacts + wall_impacts > 0 ? impacts + wall_impacts : crossings; }

 private:
  double crossings = 0;
};

}  // namespace rotorgas
