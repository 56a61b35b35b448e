#pragma once

// What gravity, moving walls, noise and shear mean for a gas as a whole.

#include <array>
#include <cstdint>
#include <optional>
#include <string>

#include "rotorgas/model/physics.hpp"

namespace rotorgas {

/// A vibration's phase at `time`, in half turns. Whole turns come off without error.
double half_turns_at(const Wall& wall, double time);
/// The greatest speed of a wall's vibration.
double vibration_speed(const Wall& wall);

/// The counts of a body's image along the edges of the sheared box at `time`, whose second edge is
/// (Box::slide(), size.y, 0).
std::array<std::int64_t, 3> leaning_image(const Box& box, std::array<std::int64_t, 3> image,
                                          double time);

/// The same gas on a clock that starts at `time`: with the walls' phases and the shear of then.
Physics advanced(Physics physics, double time);

/// Where the two walls across an axis are at `time`.
std::array<double, 2> wall_places(const Physics& physics, std::size_t axis, double time);
/// The lowest and the highest that they ever are, or the ends of a periodic axis.
std::array<double, 2> wall_limits(const Physics& physics, std::size_t axis);

/// About the speed that the drives give a body at rest while it moves a diameter; 0 without any.
double drive_speed(const Physics& physics);
/// About the energy that the drives give a gas at rest, its fall through the box included.
double driven_energy(const Physics& physics);
/// Whether gravity has a part along a periodic axis, as on an endless slope.
bool falls_without_end(const Box& box);
/// Whether any drive carries the gas along an axis.
bool flows_along(const Physics& physics, std::size_t axis);
/// Whether sliding walls or an endless slope make the gas flow, in a way that it finds for itself.
bool has_free_flow(const Physics& physics);

/// A combination of drives that no engine can run, and the key to blame.
struct DriveFault {
  std::string table;
  std::string key;
  std::string message;
};

std::optional<DriveFault> drive_fault(const Physics& physics);

}  // namespace rotorgas
