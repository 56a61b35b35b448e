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
  /// A free body's spin in that flow, over the flow's angular velocity. It is negative where the
  /// flow is no rigid rotation, but that of spheres which roll round the wall.
  double swirl_spin = 1;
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

/// The laws that can act, between bodies or on a wall without a temperature.
std::vector<Law> athermal_laws(const Physics& physics);

/// The temperatures of the thermal walls and the thermostat.
std::vector<double> bath_temperatures(const Physics& physics);

}  // namespace rotorgas
