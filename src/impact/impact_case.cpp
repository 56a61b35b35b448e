#include "impact/impact_case.hpp"

#include <cmath>

#include "rotorgas/collision/rigid_impact.hpp"

namespace rotorgas {
namespace {

using AnyBody = RigidBodyIn<Eigen::Dynamic>;

/// `values` as `columns` columns.
Eigen::MatrixXd as_matrix(const std::vector<double>& values, std::size_t columns) {
  const auto rows = static_cast<Eigen::Index>(values.size() / columns);
  return Eigen::Map<const Eigen::MatrixXd>(values.data(), columns, rows).transpose();
}

std::vector<double> as_list(const Eigen::MatrixXd& matrix) {
  const Eigen::MatrixXd columns = matrix.transpose();
  if (!columns.allFinite()) throw InputError("the result is beyond the range of a double");
  return {columns.data(), columns.data() + columns.size()};
}

template <class Body>
CaseResult solve_with(ImpactCase& impact, std::size_t spin_columns) {
  const std::size_t d = impact.point.size();
  std::vector<Body> bodies;
  CaseResult result;
  for (const CaseBody& given : impact.bodies) {
    const Eigen::MatrixXd spin = as_matrix(given.angular_velocity, spin_columns);
    if (spin_columns > 1 &&
        (spin + spin.transpose()).norm() > detail::input_tolerance * spin.norm()) {
      throw InputError("angular_velocity must be an antisymmetric matrix");
    }
    bodies.push_back({given.mass, as_matrix(given.tensor, d), as_matrix(given.position, 1),
                      as_matrix(given.velocity, 1), spin});
    result.energy_before += bodies.back().kinetic_energy();
  }
  const typename Body::Vector point = as_matrix(impact.point, 1);
  const typename Body::Vector normal = as_matrix(impact.normal, 1);
  const ImpactResult<Body> solved =
      solve_impact(impact.law, bodies[0], bodies.size() == 2 ? &bodies[1] : nullptr, point, normal);
  result.impulse = as_list(solved.impulse);
  result.normal_speed = solved.normal_speed;
  result.restitution = solved.restitution;
  for (std::size_t k = 0; k < bodies.size(); ++k) {
    impact.bodies[k].velocity = as_list(bodies[k].velocity);
    impact.bodies[k].angular_velocity = as_list(bodies[k].angular_velocity);
    result.energy_after += bodies[k].kinetic_energy();
  }
  if (!std::isfinite(result.energy_after - result.energy_before)) {
    throw InputError("the energy is beyond the range of a double");
  }
  return result;
}

}  // namespace

CaseResult solve_case(ImpactCase& impact) {
  return impact.any_dimension ? solve_with<AnyBody>(impact, impact.point.size())
                              : solve_with<RigidBody>(impact, 1);
}

}  // namespace rotorgas
