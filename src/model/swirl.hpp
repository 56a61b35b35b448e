#pragma once

// The rigid rotation of a gas in a round container, which is flow and no heat.
//
// With the bodies in their places, the kinetic energy is a sum of squares and the angular momentum
// L is linear in the same terms. So the rotation I^-1 L takes exactly one term for each axis, and
// what is left is shared equally among the others. I is the inertia of the whole gas about the
// container's centre, with the spins that the laws can change. The same goes for spheres that roll
// round the wall, each with the spin that its radius then gives it.

#include <array>
#include <span>
#include <vector>

#include "model/freedom.hpp"
#include "numerics/exact_sum.hpp"
#include "rotorgas/model/body.hpp"

namespace rotorgas {

/// The angular momentum of a body about its own centre, if it turned at `spin`.
Vec3 spin_momentum(const Species& species, const Body& body, Vec3 spin);

class Swirl {
 public:
  /// It is at rest until fit(). The species must outlive it.
  Swirl(const Physics& physics, const Freedom& freedom);

  /// How many sums add() adds to.
  std::size_t sum_count() const {
    return turns_.size() * (1 + 2 * turns_.size() * species_.size());
  }
  void add(const Box& box, const Body& body, std::span<ExactSum> sums) const;
  /// Takes the rotation that has the angular momentum of all the bodies that were added.
  void fit(const Box& box, std::span<const ExactSum> sums);
  void fit(const Box& box, std::span<const Body> bodies);

  Vec3 angular_velocity() const { return motion_.rate; }
  /// What the rotation gives a body.
  Vec3 velocity(const Body& body) const;
  Vec3 spin(const Body& body) const { return spin_in(motion_, body); }
  /// The degrees of freedom that it takes from a species' translation, and from its rotation.
  std::array<double, 2> share(std::size_t species) const { return shares_[species]; }
  /// The same for one body.
  std::array<double, 2> share(const Body& body) const;

 private:
  /// A motion of the whole gas.
  struct Turn {
    Vec3 rate;     ///< its angular velocity
    Vec3 rolling;  ///< the part of that in which spheres roll
  };

  /// The spin that it gives a body, as far as the laws in use can change that.
  Vec3 spin_in(const Turn& turn, const Body& body) const;

  std::span<const Species> species_;
  std::vector<int> spin_freedom_;
  double rolling_radius_;
  std::vector<bool> is_rolled_on_;  ///< of each species
  std::vector<Turn> turns_;         ///< those that are flow
  Vec3 centre_;
  Turn motion_;
  std::vector<Turn> modes_;  ///< sums of them that are orthonormal under the inertia
  std::vector<std::array<double, 2>> shares_;
};

/// Takes that rotation out of the velocities and spins. Does nothing without Freedom::swirl_axes.
void remove_rotation(const Physics& physics, std::span<Body> bodies);

}  // namespace rotorgas
