#pragma once

// Whatever feeds a gas from outside, other than a heat bath. Each kind has a file in this folder,
// in which it answers the questions of Drive.

#include <array>
#include <cstdint>
#include <functional>
#include <optional>
#include <string>
#include <vector>

#include "rotorgas/model/body.hpp"

namespace rotorgas {

/// A combination of drives that no engine can run, and the key to blame.
struct DriveFault {
  std::string table;
  std::string key;
  std::string message;
};

/// The stored work has a column for each boundary, and then one for shear. No gas has both shear
/// and fixed bodies, so those that turn have the same one.
inline constexpr std::size_t shear_column = face_names.size();
inline constexpr std::size_t fixed_column = shear_column;
inline constexpr std::size_t work_columns = shear_column + 1;

struct Drive {
  std::string name;
  double speed = 0;    ///< about what it gives a body at rest, while that moves a diameter
  bool feeds = true;   ///< it goes on giving energy, as gravity towards a floor does not
  bool stirs = false;  ///< it heats the gas, whatever flow that takes up
  std::array<bool, 3> carries{};  ///< the axes along which it carries the gas
  std::optional<DriveFault> fault;
  /// The velocity of the flow that it imposes at a place; empty if it imposes none.
  std::function<Vec3(Vec3)> flow;

  /// Where its work is booked. Gravity's is potential energy instead, and that of noise is heat.
  std::optional<std::size_t> column;
  /// Its work in an event, a time `lapse` after the last sample. The velocities of the event's
  /// bodies are against the flow, and their inverse masses are given.
  std::function<double(const Impact&, double lapse, std::array<double, 2>)> work;
  /// With a flow, the rest of its work since that sample. It follows from two sums over the bodies,
  /// whose terms come from a mass and a velocity.
  std::function<std::array<double, 2>(double, Vec3)> flight_terms;
  std::function<double(std::array<double, 2> sums, double lapse)> work_in_flight;
};

/// Those that act on a gas.
std::vector<Drive> drives_of(const Physics& physics);
void add_gravity(const Physics& physics, std::vector<Drive>& drives);
void add_moving_walls(const Physics& physics, std::vector<Drive>& drives);
void add_shear(const Physics& physics, std::vector<Drive>& drives);
void add_noise(const Physics& physics, std::vector<Drive>& drives);
void add_turning_bodies(const Physics& physics, std::vector<Drive>& drives);

/// Drive::flow of the one drive that has it; empty if none has.
std::function<Vec3(Vec3)> imposed_flow(const Physics& physics);
/// The greatest Drive::speed; 0 without any.
double drive_speed(const Physics& physics);
/// About the energy that the drives give a gas at rest, its fall through the box included.
double driven_energy(const Physics& physics);
/// Whether gravity has a part along a periodic axis, as on an endless slope.
bool falls_without_end(const Box& box);
/// Whether fixed bodies turn, and the gas may feel it.
bool has_stirrer(const Physics& physics);
/// Whether any drive carries the gas along an axis.
bool flows_along(const Physics& physics, std::size_t axis);
/// Whether sliding walls or an endless slope make the gas flow, in a way that it finds for itself.
bool has_free_flow(const Physics& physics);
std::optional<DriveFault> drive_fault(const Physics& physics);

/// The counts of a body's image along the edges of the sheared box at `time`, whose second edge is
/// (Box::slide(), size.y, 0).
std::array<std::int64_t, 3> leaning_image(const Box& box, std::array<std::int64_t, 3> image,
                                          double time);
/// The same gas on a clock that starts at `time`: with the walls' phases and the shear of then.
Physics advanced(Physics physics, double time);

}  // namespace rotorgas
