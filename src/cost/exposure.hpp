#pragma once

#include <vector>

#include "theory/impact_rate.hpp"

namespace rotorgas {

/// The rates of impacts among bodies, on as much of the fixed ones as the gas can reach. Those that
/// are `given` may lie in each other and in the walls, as the bodies of a rough floor do.
class ExposedRates {
 public:
  ExposedRates(const Physics& physics, const ImpactRates& rates, const std::vector<Body>& given);

  /// In unit time, among all bodies of two species.
  double between(std::size_t a, std::size_t b) const;
  double total() const;
  /// The part of that which is on species with a fixed body that turns.
  double stirred() const;

 private:
  const Physics& physics_;
  const ImpactRates& rates_;
  std::vector<double> shares_;  ///< of each species' surface
  std::vector<bool> turns_;
};

/// The species that has the most bodies that move.
std::size_t commonest_species(const Physics& physics);

}  // namespace rotorgas
