#pragma once

#include <Eigen/Core>
#include <Eigen/LU>

#include "rotorgas/model/physics.hpp"

namespace rotorgas {

/// The dot product, summed in one order by every version of Eigen. Its own dot() is not.
template <class A, class B>
double ordered_dot(const A& a, const B& b) {
  return a.cwiseProduct(b).sum();
}

/// All that a law needs to know of a contact between bodies a and b, in `Dimension` dimensions
/// (which may be Eigen::Dynamic).
template <int Dimension>
struct ContactState {
  using Vector = Eigen::Matrix<double, Dimension, 1>;
  using Matrix = Eigen::Matrix<double, Dimension, Dimension>;

  Vector normal;            ///< n: a unit vector from b to a
  Vector contact_velocity;  ///< u: of a's surface against b's
  Vector centre_velocity;   ///< of a's centre of mass against b's
  Matrix mobility;          ///< K: an impulse J changes u by K J
  double reduced_mass = 0;
};

/// The impulse on a under `law`, after which the surfaces part at `parting_speed` along the normal.
/// That is -e (u . n) for the law's own restitution e. docs/laws.md derives the formulas.
template <int Dimension>
typename ContactState<Dimension>::Vector law_impulse(const Law& law,
                                                     const ContactState<Dimension>& contact,
                                                     double parting_speed) {
  using Vector = typename ContactState<Dimension>::Vector;
  const Vector& n = contact.normal;
  const Vector response = contact.mobility * n;
  const double normal_mobility = ordered_dot(n, response);
  const double u_n = ordered_dot(n, contact.contact_velocity);
  const double push = (parting_speed - u_n) / normal_mobility;
  if (!law.grips()) return push * n;

  if (law.kind == LawKind::sticky) {
    const Vector slip = contact.centre_velocity - ordered_dot(n, contact.centre_velocity) * n;
    const Vector drag = -law.stickiness * contact.reduced_mass * slip;
    return (push - ordered_dot(response, drag) / normal_mobility) * n + drag;
  }

  // D is what turns a frictionless dead stop into one without any slip. K is scaled to order one,
  // so that its determinant stays in range in any units.
  const typename ContactState<Dimension>::Matrix scaled = contact.mobility / normal_mobility;
  const Vector d = (u_n * n - scaled.inverse() * contact.contact_velocity) / normal_mobility;
  double share = 1 + law.tangential_restitution;
  if (law.friction) {
    const double d_n = ordered_dot(n, d);
    const double excess = (d - d_n * n).norm() - *law.friction * d_n;
    const double limit = *law.friction * push;
    if (share * excess > limit) share = limit / excess;
  }
  return push * n + share * d;
}

}  // namespace rotorgas
