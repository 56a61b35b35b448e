#include "collision/friction.hpp"

#include <Eigen/Cholesky>

#include "rotorgas/collision/impulse_law.hpp"

namespace rotorgas {
namespace {

Eigen::Vector3d to_eigen(Vec3 a) { return {a.x, a.y, a.z}; }

/// From the centre of mass to the point of contact.
Vec3 lever(const Side& side, Vec3 normal) {
  return side.state.rotation.axis * side.form.arm[side.end] -
         normal * (side.sign * side.form.radius[side.end]);
}

ContactState<3> describe(std::span<const Side> sides, Vec3 normal) {
  ContactState<3> contact{to_eigen(normal), Eigen::Vector3d::Zero(), Eigen::Vector3d::Zero(),
                          Eigen::Matrix3d::Zero()};
  double inverse_mass = 0;
  for (const Side& side : sides) {
    const Rotation& rotation = side.state.rotation;
    const Vec3 r = lever(side, normal);
    const Vec3 velocity = side.state.motion.velocity;
    const Vec3 spin = over_inertia(side.form, rotation.axis, rotation.momentum);
    contact.centre_velocity += to_eigen(velocity * side.sign);
    contact.contact_velocity += to_eigen((velocity + cross(spin, r)) * side.sign);
    for (int k = 0; k < 3; ++k) {
      Vec3 unit;
      unit[k] = 1;
      const Vec3 turn = over_inertia(side.form, rotation.axis, cross(r, unit));
      contact.mobility.col(k) += to_eigen(unit * side.form.inverse_mass + cross(turn, r));
    }
    inverse_mass += side.form.inverse_mass;
  }
  contact.reduced_mass = 1 / inverse_mass;
  return contact;
}

Vec3 deliver(std::span<const Side> sides, Vec3 normal, const Eigen::Vector3d& solved) {
  const Vec3 impulse{solved.x(), solved.y(), solved.z()};
  for (const Side& side : sides) {
    const Vec3 own = impulse * side.sign;
    Rotation& rotation = side.state.rotation;
    side.state.motion.velocity += own * side.form.inverse_mass;
    rotation.set_momentum(side.form, rotation.momentum + cross(lever(side, normal), own));
  }
  return impulse;
}

}  // namespace

Vec3 grip(const Law& law, std::span<const Side> sides, Vec3 normal, double parting_speed) {
  return deliver(sides, normal, law_impulse(law, describe(sides, normal), parting_speed));
}

Vec3 thermal_grip(double temperature, Random& random, const Side& side, Vec3 normal,
                  double parting_speed) {
  const ContactState<3> contact = describe({&side, 1}, normal);
  // A Gaussian of covariance kT K, conditioned on its normal part by a push along the normal.
  const Eigen::LLT<Eigen::Matrix3d> factor(contact.mobility);
  const Eigen::Vector3d drawn =
      factor.matrixL() * to_eigen(random.normal_vector() * std::sqrt(temperature));
  const Eigen::Vector3d& n = contact.normal;
  const double push = (parting_speed - n.dot(drawn)) / n.dot(contact.mobility * n);
  return deliver({&side, 1}, normal, factor.solve(drawn - contact.contact_velocity) + push * n);
}

}  // namespace rotorgas
