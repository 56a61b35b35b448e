#pragma once

// One impact of any rigid bodies, under any law: RigidBody in three dimensions, RigidBodyIn in any
// number. The functions throw InputError, and change nothing, if a body is impossible, if the
// bodies are not approaching, or if the law needs inertia that a body lacks.

#include <optional>
#include <string>

#include "rotorgas/collision/impulse_law.hpp"
#include "rotorgas/collision/restitution.hpp"
#include "rotorgas/collision/rigid_body.hpp"

namespace rotorgas {

/// What an impact did.
template <class Body>
struct ImpactResult {
  typename Body::Vector impulse;  ///< on a; b gets the opposite
  double normal_speed = 0;        ///< at which the surfaces met
  double restitution = 0;         ///< the law's at that speed
};

namespace detail {

/// Adds one body to a contact; `sign` is 1 for a and -1 for b.
template <class Body>
PlanesOf<Body> join(ContactState<Body::dimension>& contact, const Law& law, const Body& body,
                    const typename Body::Vector& point, double sign) {
  try {
    PlanesOf<Body> planes(body, point);
    if (planes.unresisted(contact.normal)) {
      throw InputError("the impact would turn it about an axis that has no inertia");
    }
    for (Eigen::Index k = 0; law.grips() && k < point.size(); ++k) {
      if (!planes.unresisted(Body::Vector::Unit(point.size(), k))) continue;
      throw InputError(
          "its inertia is singular, as that of point ends is, so friction would spin it infinitely "
          "fast; use the smooth law");
    }
    contact.contact_velocity += sign * body.velocity_at(point);
    contact.centre_velocity += sign * body.velocity;
    contact.mobility += planes.mobility();
    return planes;
  } catch (const InputError& error) {
    throw InputError(std::string(sign > 0 ? "body a: " : "body b: ") + error.what());
  }
}

}  // namespace detail

/// Applies an impact at `point`, where `normal`, of any length, goes from b to a. A null `b` is a
/// fixed wall.
template <class Body>
ImpactResult<Body> solve_impact(const Law& law, Body& a, Body* b,
                                const typename Body::Vector& point,
                                const typename Body::Vector& normal) {
  using Vector = typename Body::Vector;
  const Eigen::Index d = point.size();
  const double largest = normal.cwiseAbs().maxCoeff();
  if (!(largest > 0)) throw InputError("the normal cannot be zero");
  ContactState<Body::dimension> contact{(normal / largest).normalized(), Vector::Zero(d),
                                        Vector::Zero(d), Body::Matrix::Zero(d, d), a.mass};
  const auto planes_a = detail::join(contact, law, a, point, 1);
  std::optional<detail::PlanesOf<Body>> planes_b;
  if (b != nullptr) {
    planes_b = detail::join(contact, law, *b, point, -1);
    contact.reduced_mass = 1 / (1 / a.mass + 1 / b->mass);
  }
  const double approach = -contact.normal.dot(contact.contact_velocity);
  if (!(approach > 0)) {
    throw InputError("the bodies are not approaching at the point; the normal must go from b to a");
  }
  const double restitution = Restitution(law).at(approach);
  const Vector impulse = law_impulse(law, contact, restitution * approach);
  detail::deliver(a, planes_a, impulse);
  if (planes_b) detail::deliver(*b, *planes_b, -impulse);
  return {impulse, approach, restitution};
}

/// The same between two bodies. Returns the impulse on a.
template <class Body>
typename Body::Vector collide(const Law& law, Body& a, Body& b, const typename Body::Vector& point,
                              const typename Body::Vector& normal) {
  return solve_impact(law, a, &b, point, normal).impulse;
}

/// The same against a fixed wall, from which `normal` points away.
template <class Body>
typename Body::Vector collide_with_wall(const Law& law, Body& body,
                                        const typename Body::Vector& point,
                                        const typename Body::Vector& normal) {
  return solve_impact<Body>(law, body, nullptr, point, normal).impulse;
}

}  // namespace rotorgas
