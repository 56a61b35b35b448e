#pragma once

// The surfaces that hold a gas in. Physics::walls says what each face of the box does to a body.
// Contacts, starts, overlap checks and observables ask the list made here where that happens.

#include <array>
#include <cstddef>
#include <string>
#include <vector>

#include "model/axes.hpp"
#include "rotorgas/model/physics.hpp"

namespace rotorgas {

/// A wall, at its place at one instant.
struct Boundary : Wall {
  /// How far a point is from it, on the side of the gas; negative behind it.
  double distance(Vec3 point) const {
    if (curved) return place - norm(radial(point));
    return inward > 0 ? point[axis] - place : place - point[axis];
  }
  /// Into the gas, where the wall is nearest to a point.
  Vec3 normal_at(Vec3 point) const;
  /// To a point from the curved wall's centre, or from its axis.
  Vec3 radial(Vec3 point) const { return each_times(point - centre, across); }

  std::size_t index = 0;  ///< in Physics::walls, Impact::face and the columns of stored arrays
  std::string name;
  Vec3 normal;  ///< into the gas; zero if it is curved
  double area = 0;
  double depth = 0;  ///< of the box, from this wall to the one that faces it; or the diameter
  // The plane that it lies in. The curved wall has its radius for a `place`, and faces down that.
  std::size_t axis = 0;
  double inward = 1;  ///< the normal's sign along the axis
  double place = 0;
  bool curved = false;
  Vec3 centre;
  Vec3 across;  ///< 1 on each axis that the curved wall bounds, and else 0
};

/// The walls that the gas has, by rising index.
std::vector<Boundary> boundaries(const Physics& physics, double time = 0);
/// Whether any of them has friction.
bool has_gripping_wall(const Physics& physics);

/// Where the two walls across an axis are at `time`, or the two extremes of the curved wall.
std::array<double, 2> wall_places(const Physics& physics, std::size_t axis, double time);
/// The lowest and the highest that they ever are, or the ends of a periodic axis.
std::array<double, 2> wall_limits(const Physics& physics, std::size_t axis);

/// A vibration's phase at `time`, in half turns. Whole turns come off without error.
double half_turns_at(const Wall& wall, double time);
/// The greatest speed of a wall's vibration.
double vibration_speed(const Wall& wall);

}  // namespace rotorgas
