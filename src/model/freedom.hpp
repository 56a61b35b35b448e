#pragma once

#include <array>
#include <cstddef>
#include <optional>
#include <vector>

#include "rotorgas/model/physics.hpp"

namespace rotorgas {

/// The degrees of freedom that a gas can reach, which turn its energies into temperatures.
struct Freedom {
  explicit Freedom(const Physics& physics);

  /// The axes along which the total momentum is no heat: nothing changes it, or only noise or
  /// gravity, which make it grow without bound. Each takes one degree of freedom, shared among the
  /// bodies by mass. A lone body keeps all three.
  std::array<bool, 3> conserved{};
  int conserved_axes = 0;
  /// The same for the angular momentum: unit vectors through the centre of a round container, about
  /// which a rigid rotation is flow. Each takes one degree of freedom, shared by inertia. The
  /// shares below are those of bodies spread evenly, and Swirl has the exact ones.
  std::vector<Vec3> swirl_axes;
  /// If not 0, that flow is no rigid rotation, but that of spheres which roll round a wall or a
  /// post. It is then rolling_radius_of() the gas.
  double rolling_radius = 0;
  /// The angular velocity of a frame in which all that the gas feels stands still; 0 if nothing
  /// turns, or there is no such frame. Its axis is a swirl axis.
  Vec3 rotation;
  /// The axis of a rigid rotation that spheres which roll have as well, since what grips them turns
  /// or is on an axle. It takes one more degree of freedom.
  std::optional<Vec3> second_swirl;
  double mass = 0;                    ///< of the bodies that are not held
  std::vector<double> translational;  ///< for each species, of all its bodies together
  std::vector<double> rotational;
  double total = 0;
  /// For each species, the axis of the box about which nothing can change a sphere's spin, though
  /// its other spins can change: only the walls across that axis grip it.
  std::vector<std::optional<std::size_t>> frozen_spin;
  int dimensions = 3;  ///< of the space that the bodies move in
};

/// Whether the curved wall turns, and has the friction to take the gas with it.
bool is_turned_by_wall(const Physics& physics);

/// Whether a species is held, and has friction with any that is not.
bool grips_gas(const Physics& physics, std::size_t species);

/// The one radius of all that grips the spheres of a round container, if they have no friction
/// among themselves: the wall's, or minus that of held bodies. It is 0 for any other gas.
double rolling_radius_of(const Physics& physics);

/// The laws that can act, between bodies or on a wall without a temperature.
std::vector<Law> athermal_laws(const Physics& physics);

/// The temperatures of the thermal walls and the thermostat.
std::vector<double> bath_temperatures(const Physics& physics);

}  // namespace rotorgas
