#pragma once

// Any rigid body, in three dimensions or in any number, and how it answers an impulse.
// Everything is in the world frame. docs/laws.md derives the formulas.

#include <Eigen/Core>
#include <Eigen/Eigenvalues>
#include <Eigen/Geometry>

#include "rotorgas/model/errors.hpp"

namespace rotorgas {

/// A rigid body in three dimensions.
struct RigidBody {
  static constexpr int dimension = 3;
  using Vector = Eigen::Vector3d;
  using Matrix = Eigen::Matrix3d;

  double mass = 1;
  Matrix inertia = Matrix::Zero();   ///< about the centre of mass; it may be singular
  Vector position = Vector::Zero();  ///< of the centre of mass
  Vector velocity = Vector::Zero();
  Vector angular_velocity = Vector::Zero();

  Vector velocity_at(const Vector& point) const {
    return velocity + angular_velocity.cross(point - position);
  }
  double kinetic_energy() const {
    return (mass * velocity.squaredNorm() + angular_velocity.dot(inertia * angular_velocity)) / 2;
  }
};

/// A rigid body in `Dimension` dimensions, which may be Eigen::Dynamic.
template <int Dimension>
struct RigidBodyIn {
  static constexpr int dimension = Dimension;
  using Vector = Eigen::Matrix<double, Dimension, 1>;
  using Matrix = Eigen::Matrix<double, Dimension, Dimension>;

  double mass = 1;
  Matrix second_moment;  ///< Q: the integral of x x^T dm about the centre of mass
  Vector position;       ///< of the centre of mass
  Vector velocity;
  Matrix angular_velocity;  ///< antisymmetric: the point at r moves at velocity + this times r

  Vector velocity_at(const Vector& point) const {
    return velocity + angular_velocity * (point - position);
  }
  double kinetic_energy() const {
    const double spin = (angular_velocity * second_moment).cwiseProduct(angular_velocity).sum();
    return (mass * velocity.squaredNorm() + spin) / 2;
  }
};

namespace detail {

/// How far typed-in data may miss an exact relation, as a share of their size.
inline constexpr double input_tolerance = 1e-6;

/// A body turns independently in each plane of two principal axes. This is that view of it, from
/// one point of contact.
template <class Vector, class Matrix>
class PrincipalPlanes {
 public:
  explicit PrincipalPlanes(const RigidBody& body, const Vector& point) {
    const Vector moments = diagonalise(body.mass, body.inertia, point - body.position);
    Matrix planes = Matrix::Zero();
    for (int k = 0; k < 3; ++k) {
      planes((k + 1) % 3, (k + 2) % 3) = planes((k + 2) % 3, (k + 1) % 3) = moments(k);
    }
    if (moments(0) + moments(1) - moments(2) < -input_tolerance * moments(2)) {
      throw InputError(
          "no body has this inertia: a principal moment is negative, or exceeds the sum of the "
          "other two");
    }
    invert(planes);
  }

  template <int Dimension>
  PrincipalPlanes(const RigidBodyIn<Dimension>& body, const Vector& point) {
    const Vector q = diagonalise(body.mass, body.second_moment, point - body.position);
    if (q.minCoeff() < -input_tolerance * q.maxCoeff()) {
      throw InputError("no body has this second_moment: it has a negative eigenvalue");
    }
    Matrix planes = q.replicate(1, q.size());
    planes += planes.transpose().eval();
    planes.diagonal().setZero();
    invert(planes);
  }

  /// The change that an impulse makes to the spin, as an antisymmetric matrix.
  Matrix spin_change(const Vector& impulse) const {
    return axes_ * torque(impulse).cwiseProduct(inverse_) * axes_.transpose();
  }

  /// K: an impulse J changes the velocity of the point by K J.
  Matrix mobility() const {
    Matrix principal = -inverse_.cwiseProduct(arm_ * arm_.transpose());
    principal.diagonal() = (inverse_ * arm_.cwiseAbs2()).array() + 1 / mass_;
    return axes_ * principal * axes_.transpose();
  }

  /// Whether an impulse would turn the body in a plane in which it has no inertia.
  bool unresisted(const Vector& impulse) const {
    const double scale = arm_.norm() * impulse.norm();
    return (inverse_.array() == 0 && torque(impulse).array().abs() > input_tolerance * scale).any();
  }

 private:
  Vector diagonalise(double mass, const Matrix& tensor, const Vector& arm) {
    if (!(mass > 0)) throw InputError("the mass must be more than 0");
    const double size = tensor.cwiseAbs().maxCoeff();
    if (!((tensor - tensor.transpose()).cwiseAbs().maxCoeff() <= input_tolerance * size)) {
      throw InputError("no body has this inertia: the tensor is not symmetric");
    }
    const Eigen::SelfAdjointEigenSolver<Matrix> solver(tensor);
    mass_ = mass;
    axes_ = solver.eigenvectors();
    arm_ = axes_.transpose() * arm;
    return solver.eigenvalues();
  }

  /// A moment that is only the round-off of the others counts as none.
  void invert(const Matrix& moments) {
    const double least = 1e-13 * moments.maxCoeff();
    inverse_ = moments.unaryExpr([&](double moment) { return moment > least ? 1 / moment : 0.0; });
  }

  Matrix torque(const Vector& impulse) const {
    const Matrix outer = (axes_.transpose() * impulse) * arm_.transpose();
    return outer - outer.transpose();
  }

  double mass_ = 0;
  Matrix axes_;
  Vector arm_;      ///< along the axes
  Matrix inverse_;  ///< of the moment of inertia in each plane; 0 where there is none
};

template <class Body>
using PlanesOf = PrincipalPlanes<typename Body::Vector, typename Body::Matrix>;

inline void add_spin(RigidBody& body, const Eigen::Matrix3d& change) {
  body.angular_velocity += Eigen::Vector3d(change(2, 1), change(0, 2), change(1, 0));
}

template <int Dimension>
void add_spin(RigidBodyIn<Dimension>& body, const typename RigidBodyIn<Dimension>::Matrix& change) {
  body.angular_velocity += (change - change.transpose()) / 2;
}

template <class Body>
void deliver(Body& body, const PlanesOf<Body>& planes, const typename Body::Vector& impulse) {
  body.velocity += impulse / body.mass;
  add_spin(body, planes.spin_change(impulse));
}

}  // namespace detail

/// Gives `impulse` to a RigidBody or RigidBodyIn at `point`. Throws InputError, and changes
/// nothing, if the body is impossible or lacks inertia where the impulse would turn it.
template <class Body>
void apply_impulse(Body& body, const typename Body::Vector& point,
                   const typename Body::Vector& impulse) {
  const detail::PlanesOf<Body> planes(body, point);
  if (planes.unresisted(impulse)) {
    throw InputError("the impulse would turn the body about an axis that has no inertia");
  }
  detail::deliver(body, planes, impulse);
}

}  // namespace rotorgas
