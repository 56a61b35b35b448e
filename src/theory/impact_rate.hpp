#pragma once

// How often bodies meet: the one rough estimate, which holds for any gas to a small factor. It is
// Enskog's rate for spheres that stand in for the bodies.
//
// The user's mean free time is defined by it, and so are the thermostat's default rate and the
// times at which a gas is looked at. A change here changes runs. Costs are tuned in cost/ instead.

#include <vector>

#include "model/boundary.hpp"
#include "rotorgas/model/config.hpp"
#include "theory/size_classes.hpp"

namespace rotorgas {

class ImpactRates {
 public:
  /// The sphere that stands in for one species, at a scale of 1.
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
  /// The part of those that are on fixed bodies.
  double on_fixed() const;
  /// How many bodies of a species cross a unit area one way in unit time, at unit density.
  double flux(std::size_t species) const;
  /// The mean speed at which two of its bodies close in an impact.
  double closing_speed(std::size_t species) const;

  std::vector<Scatterer> scatterers;
  double crowding;  ///< the factor by which that raises the rate: (Z - 1)/4y, as for equal spheres

 private:
  /// The same for bodies of one size.
  Scatterer scaled(std::size_t species, const ScaleShare& size) const;

  const Physics& physics_;
  double volume_ = physics_.volume();
  std::vector<std::vector<ScaleShare>> sizes_;  ///< of each species
};

/// A wall's area times its depth, over the volume: how many flat faces it stands for.
inline double faces_of(const Boundary& wall) {
  return wall.curved ? 2 * dot(wall.across, wall.across) : 1;
}

/// The restitution of a law at one closing speed: to a few percent of 1 - e, if that is small.
double rough_restitution(const Law& law, double closing_speed);
/// Whether any law that loses energy is viscoelastic.
bool is_viscoelastic(const Physics& physics);
/// Whether all losses fade as the gas cools, so that its temperature tends to t^(-5/3).
bool loses_less_when_cold(const Physics& physics);

/// The time between one moving body's impacts with others as the gas starts: what run.time_unit
/// means.
double mean_free_time(const Config& config);

/// Rates for each moving body at one temperature. They set the scales of time on which a gas is
/// looked at.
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
