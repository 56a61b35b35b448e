#pragma once

// Single impacts that a user describes in JSON. docs/laws.md has the format.

#include <vector>

#include "rotorgas/model/physics.hpp"

namespace rotorgas {

/// A rigid body as plain lists, matrices row by row.
struct CaseBody {
  double mass = 0;
  std::vector<double> tensor;  ///< the inertia, or the second moment
  std::vector<double> position;
  std::vector<double> velocity;
  std::vector<double> angular_velocity;
};

struct ImpactCase {
  Law law;
  bool any_dimension = false;  ///< bodies have second moments, and their spins are matrices
  std::vector<double> point;
  std::vector<double> normal;
  std::vector<CaseBody> bodies;  ///< a, then b unless it is a wall
};

struct CaseResult {
  std::vector<double> impulse;
  double normal_speed = 0;
  double restitution = 0;  ///< the law's at that speed
  double energy_before = 0;
  double energy_after = 0;
};

/// Changes the velocities in `impact` to those after it. Throws InputError.
CaseResult solve_case(ImpactCase& impact);

}  // namespace rotorgas
