#pragma once

// A rough equation of state for any gas, from a thin one to its jam. It says beforehand where a
// pressure or a compression will take a box, and is never shown as theory.

#include "rotorgas/model/config.hpp"

namespace rotorgas {

class Crowding {
 public:
  /// A gas that starts on a `lattice` may keep its order, and then jams later.
  Crowding(const Physics& physics, Lattice lattice);

  /// As ImpactRates::crowding.
  double factor(double packing) const;
  double compressibility(double packing) const { return 1 + virial_ * packing * factor(packing); }
  double packing_at_compressibility(double z) const;
  /// Where the gas settles under the pressure of its box.
  double packing_under_pressure(double temperature) const;

  double jam;  ///< the packing fraction at which both diverge

 private:
  bool flat_;
  double virial_ = 0;  ///< the second virial coefficient, in volumes of a body
  double load_;        ///< the pressure times that volume
};

/// The same gas in a box that keeps its shape and one size, at which it has this `packing`.
Physics at_packing(Physics physics, double packing);

/// About how the gas will be at `temperature`: as it is, unless a pressure moves its box.
Physics settled_gas(const Physics& physics, Lattice lattice, double temperature);

}  // namespace rotorgas
