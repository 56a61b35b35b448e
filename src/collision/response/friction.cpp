#include "collision/response/friction.hpp"

// A user's program may instantiate law_impulse<3> and Eigen's 3 x 3 routines too, with other
// floating-point flags, and the linker keeps only one copy of each symbol. Under these names the
// engine's copies are its own. No other source of this module may include Eigen.
#define Eigen rotorgas_private_eigen
#define ContactState PrivateContactState

#include <Eigen/Cholesky>

#include "rotorgas/collision/impulse_law.hpp"

namespace rotorgas {
namespace {

Eigen::Vector3d to_eigen(Vec3 a) { return {a.x, a.y, a.z}; }

/// What a torque adds to a body's momentum.
Vec3 gain(const Side& side, Vec3 torque) {
  return side.shape.held ? side.held_turn(torque) : torque;
}

/// From the centre of mass to the point of contact.
Vec3 lever(const Side& side, Vec3 normal) {
  return side.state.rotation.axis * side.arm - normal * (side.sign * side.radius);
}

/// The same in a top's own frame.
Vec3 own_lever(const Side& side, const Axes& axes, Vec3 normal) {
  return side.shape.sites[side.end].position - axes.to_body(normal) * (side.sign * side.radius);
}

/// The velocity that an angular `momentum`, in a top's own frame, gives the point of contact.
Vec3 top_velocity(const Side& side, const Axes& axes, Vec3 r, Vec3 momentum) {
  return axes.to_world(cross(each_times(side.shape.inverse_moments, momentum), r));
}

void describe_top(const Side& side, Vec3 normal, ContactState<3>& contact) {
  const Axes axes = side.axes();
  const Vec3 r = own_lever(side, axes, normal);
  const Vec3 velocity = side.state.motion.velocity;
  contact.centre_velocity += to_eigen(velocity * side.sign);
  contact.contact_velocity +=
      to_eigen((velocity + top_velocity(side, axes, r, side.state.rotation.momentum)) * side.sign);
  for (int k = 0; k < 3; ++k) {
    Vec3 unit;
    unit[k] = 1;
    contact.mobility.col(k) +=
        to_eigen(unit * side.shape.inverse_mass +
                 top_velocity(side, axes, r, gain(side, cross(r, axes.to_body(unit)))));
  }
}

ContactState<3> describe(std::span<const Side> sides, Vec3 normal) {
  ContactState<3> contact{to_eigen(normal), Eigen::Vector3d::Zero(), Eigen::Vector3d::Zero(),
                          Eigen::Matrix3d::Zero()};
  double inverse_mass = 0;
  for (const Side& side : sides) {
    inverse_mass += side.shape.inverse_mass;
    if (side.shape.top) {
      describe_top(side, normal, contact);
      continue;
    }
    const Rotation& rotation = side.state.rotation;
    const Vec3 r = lever(side, normal);
    const Vec3 velocity = side.state.motion.velocity;
    const Vec3 spin = over_inertia(side.shape, rotation.axis, rotation.momentum);
    contact.centre_velocity += to_eigen(velocity * side.sign);
    contact.contact_velocity += to_eigen((velocity + cross(spin, r)) * side.sign);
    for (int k = 0; k < 3; ++k) {
      Vec3 unit;
      unit[k] = 1;
      const Vec3 turn = over_inertia(side.shape, rotation.axis, gain(side, cross(r, unit)));
      contact.mobility.col(k) += to_eigen(unit * side.shape.inverse_mass + cross(turn, r));
    }
  }
  contact.reduced_mass = 1 / inverse_mass;
  return contact;
}

Vec3 deliver(std::span<const Side> sides, Vec3 normal, const Eigen::Vector3d& solved) {
  const Vec3 impulse{solved.x(), solved.y(), solved.z()};
  for (const Side& side : sides) {
    const Vec3 own = impulse * side.sign;
    Rotation& rotation = side.state.rotation;
    side.state.motion.velocity += own * side.shape.inverse_mass;
    const Vec3 torque = side.shape.top
                            ? cross(own_lever(side, side.axes(), normal), side.axes().to_body(own))
                            : cross(lever(side, normal), own);
    rotation.set_momentum(side.shape, rotation.momentum + gain(side, torque));
  }
  return impulse;
}

}  // namespace

std::optional<Vec3> grip(const Law& law, std::span<const Side> sides, Vec3 normal,
                         double parting_speed, bool may_pull) {
  const Eigen::Vector3d impulse = law_impulse(law, describe(sides, normal), parting_speed);
  if (!may_pull && ordered_dot(impulse, to_eigen(normal)) < 0) return std::nullopt;
  return deliver(sides, normal, impulse);
}

double contact_speed(std::span<const Side> sides, Vec3 normal) {
  const Eigen::Vector3d velocity = describe(sides, normal).contact_velocity;
  return norm({velocity.x(), velocity.y(), velocity.z()});
}

Vec3 thermal_grip(double temperature, Random& random, const Side& side, Vec3 normal,
                  double parting_speed, bool flat) {
  const ContactState<3> contact = describe({&side, 1}, normal);
  // A Gaussian of covariance kT K, conditioned on its normal part by a push along the normal.
  const Eigen::LLT<Eigen::Matrix3d> factor(contact.mobility);
  const Eigen::Vector3d drawn =
      factor.matrixL() * to_eigen(random.normal_vector(flat) * std::sqrt(temperature));
  const Eigen::Vector3d& n = contact.normal;
  const double push =
      (parting_speed - ordered_dot(n, drawn)) / ordered_dot(n, contact.mobility * n);
  return deliver({&side, 1}, normal, factor.solve(drawn - contact.contact_velocity) + push * n);
}

}  // namespace rotorgas
