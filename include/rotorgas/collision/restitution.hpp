#pragma once

#include "rotorgas/model/physics.hpp"

namespace rotorgas {

/// A law's restitution as a function of the normal speed. docs/laws.md describes the viscoelastic
/// one.
class Restitution {
 public:
  explicit Restitution(const Law& law);

  bool varies() const { return varies_; }
  double at(double closing_speed) const { return varies_ ? viscoelastic(closing_speed) : stated_; }

 private:
  double viscoelastic(double closing_speed) const;

  double stated_;
  bool varies_;
  double unit_damping_ = 0;  ///< the logarithm of the damping at a speed of 1
};

}  // namespace rotorgas
