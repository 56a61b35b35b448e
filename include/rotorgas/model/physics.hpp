#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <optional>
#include <string_view>
#include <vector>

#include "rotorgas/model/species.hpp"
#include "rotorgas/numerics/vec3.hpp"

namespace rotorgas {

/// A box that shrinks or grows at a constant temperature, until it reaches one of two ends.
struct Compression {
  /// -d ln L / dt, in the thermal speed of the mean mass over the smallest species' diameter.
  double rate = 0;
  std::optional<double> packing_fraction;
  std::optional<double> compressibility;  ///< for a jam

  bool operator==(const Compression&) const = default;
};

/// The shape of the space that holds the gas. A round one is inscribed in the box, about its
/// centre. A cylinder stands along z, and in a plane it is a circle.
enum class Container { box, sphere, cylinder };

/// The space from 0 to `size` on each axis. An axis is periodic or ends in two walls.
struct Box {
  Vec3 size;
  std::array<bool, 3> periodic{};
  Vec3 gravity{};  ///< an acceleration
  /// Lees-Edwards shear: the image one box up in y slides along x at shear_rate * size.y.
  double shear_rate = 0;
  double shear_offset = 0;  ///< how far that image has slid at time 0
  /// 2 for the plane z = 0, which Physics::flatten() sets up. Its z is then periodic and 1 long, so
  /// that it has no walls there and its volume is its area.
  std::size_t dimensions = 3;
  /// With a pressure or a compression, `size` is where the box starts.
  std::optional<double> pressure;
  bool axes_apart = false;       ///< under a pressure, each axis finds its own length
  double pressure_flights = 12;  ///< of each body, between changes of the box's speed
  std::optional<Compression> compression;
  Vec3 growth{};  ///< the speeds of its edges, which only the engine sets
  Container container = Container::box;

  bool round() const { return container != Container::box; }
  /// Whether the curved wall bounds an axis, in place of two faces.
  bool curves(std::size_t axis) const {
    return container == Container::sphere || (container == Container::cylinder && axis < 2);
  }
  Vec3 centre() const { return {size.x / 2, size.y / 2, flat() ? 0 : size.z / 2}; }
  /// Of the curved wall.
  double radius() const;
  bool resizes() const { return pressure || compression; }
  bool flat() const { return dimensions == 2; }
  /// Whether every axis that bodies move along has walls.
  bool closed() const { return !periodic[0] && !periodic[1] && (flat() || !periodic[2]); }

  /// Of the container, with any fixed bodies: see Physics::volume().
  double volume() const { return round() ? round_volume() : size.x * size.y * size.z; }
  double round_volume() const;
  bool has_gravity() const { return gravity != Vec3{}; }
  /// Whether the images along y are displaced, or will be.
  bool sheared() const { return shear_rate != 0 || shear_offset != 0; }
  /// The velocity of the imposed shear flow, which is at rest half way up the box.
  Vec3 flow(Vec3 position) const { return {shear_rate * (position.y - size.y / 2), 0, 0}; }
  /// How far the image one box up has slid at `time`, less the nearest whole number of boxes.
  double slide(double time) const;
  /// The periodic image of a separation that is shortest along y, and then along x and z.
  Vec3 nearest_image(Vec3 separation, double time) const;
  /// Where a body is on its continuous path through the periodic images.
  Vec3 unwrapped(Vec3 position, const std::array<std::int64_t, 3>& image, double time) const;
  /// The potential energy of a unit mass, which is 0 at the lowest corner.
  double potential(Vec3 position) const;
};

enum class LawKind { smooth, sticky, rough };

/// What an impact does. docs/laws.md derives each law.
struct Law {
  LawKind kind = LawKind::smooth;
  double restitution = 1;
  double stickiness = 0;              ///< sticky: 0 to 1
  double tangential_restitution = 1;  ///< rough: -1 to 1
  std::optional<double> friction;     ///< rough: the Coulomb limit
  /// Viscoelastic, for the smooth and the rough law: `restitution` holds at this normal speed.
  std::optional<double> restitution_speed;

  /// Whether the impulse can have a part across the normal.
  bool grips() const;
  /// Whether every impact keeps the kinetic energy.
  bool elastic() const;
  bool operator==(const Law&) const = default;
};

/// A law for one pair of species, given by their indices in either order.
struct PairLaw {
  std::array<std::size_t, 2> species{};
  Law law;
};

/// One face of the box, or the curved wall. With a temperature it redraws the contact velocity at
/// each impact: its normal part under a smooth law, all of it under a rough one.
struct Wall {
  Law law;
  std::optional<double> temperature;
  /// The face is displaced up its axis by amplitude * sin(2 pi frequency t + phase). The curved
  /// wall is displaced outwards.
  double amplitude = 0;
  double frequency = 0;
  double phase = 0;
  Vec3 velocity{};              ///< at which it slides in its own plane
  double angular_velocity = 0;  ///< at which the curved wall turns about z

  bool moves() const { return amplitude != 0 || velocity != Vec3{} || angular_velocity != 0; }
  /// How far the face is displaced up its axis.
  double displacement(double time) const;
};

/// Face 2k is the low wall of axis k, and face 2k + 1 the high one.
inline constexpr std::array<std::string_view, 6> face_names{"x_low",  "x_high", "y_low",
                                                            "y_high", "z_low",  "z_high"};
/// The curved wall replaces the faces that it hides, and has the index of the first.
inline constexpr std::size_t side_face = 0;

enum class ThermostatKind { andersen, noise };

/// Kicks at random times. Andersen's give a body new thermal velocities; those of white noise add a
/// Gaussian velocity, and leave the spin.
struct Thermostat {
  double temperature = 1;
  double rate = 0.1;  ///< kicks per body and unit time
  ThermostatKind kind = ThermostatKind::andersen;
  double strength = 0;  ///< noise: the rate at which kicks alone would raise the translational kT
  bool automatic_rate = false;  ///< `rate` was not the user's choice, and is no part of the model
  std::vector<std::size_t> species;  ///< the indices of those that it kicks; empty for all
};

/// What the places and spins of the held bodies mean for the measurements. The config reader works
/// it out from the bodies that are given. No trajectory depends on it.
struct HeldLayout {
  /// What the fixed bodies take from the container. Without it, that is the sum of their volumes.
  std::optional<double> fixed_volume;
  double turning_speed = 0;  ///< the greatest at which a fixed body's surface moves
  /// The axes through the container's centre about which no held body exerts a torque from outside.
  std::array<bool, 3> symmetric{};
  /// The angular velocity, about that centre, of a frame in which the held bodies seem to stand
  /// still if they are smooth; 0 if there is none.
  Vec3 rotation{};
  bool rigid = false;  ///< all fixed bodies turn with that frame, so they may have friction too

  bool operator==(const HeldLayout&) const = default;
};

/// Everything but the starting state that decides a trajectory.
struct Physics {
  Box box;
  std::vector<Species> species;  ///< bodies are numbered species by species, in this order
  Law law;
  std::vector<PairLaw> pair_laws;
  std::array<Wall, 6> walls;  ///< those of periodic axes are ignored
  std::optional<Thermostat> thermostat;
  std::optional<double> contact_duration;  ///< the collapse guard; automatic if absent, off at 0
  std::uint64_t seed = 0;
  std::uint64_t stream = 0;  ///< tells apart the runs of an ensemble that share a seed
  HeldLayout held;

  /// Of all bodies, fixed ones too.
  std::size_t body_count() const;
  /// Of all but the fixed ones: the N of every result.
  std::size_t moving_count() const;
  bool has_fixed_bodies() const;
  bool has_axles() const;
  bool has_held_bodies() const { return has_fixed_bodies() || has_axles(); }
  /// That of the container, less its fixed bodies.
  double volume() const;
  /// The number of the first body of a species.
  std::size_t first_body(std::size_t species_index) const;
  /// How many pairs of bodies there are of two species, or within one.
  double pairs(std::size_t a, std::size_t b) const;
  /// The share of volume() that the moving bodies fill.
  double packing_fraction() const;
  /// Of the bodies that are not held.
  double total_mass() const;
  /// The smallest diameter of an end: the unit of overlaps and tolerances.
  double diameter() const;
  const Law& law_between(std::size_t a, std::size_t b) const;
  bool has_wall(std::size_t face) const {
    return box.curves(face / 2) ? face == side_face : !box.periodic[face / 2];
  }
  /// One of face_names, or "side".
  std::string_view wall_name(std::size_t face) const {
    return box.round() && face == side_face ? "side" : face_names[face];
  }
  /// The laws that a body of this species can meet, those of walls included.
  std::vector<Law> laws_met_by(std::size_t species_index) const;
  /// The spin components that the laws in use can change: 3 under a law that grips, and else
  /// 0 for a sphere, 2 for a body whose ends lie on a line, and 3 for any other. A plane has at
  /// most 1, and so has a body on an axle. A fixed body has none.
  int spin_freedom(std::size_t species_index) const;
  /// The temperature of the hottest thermal wall or thermostat, if there is one.
  std::optional<double> hottest_bath() const;
  bool has_noise() const { return thermostat && thermostat->kind == ThermostatKind::noise; }
  /// Whether the thermostat acts on a species.
  bool is_kicked(std::size_t species_index) const;
  bool has_sizes() const;
  bool has_moving_wall() const;
  /// Whether moving walls, shear, noise or gravity along a periodic axis keep feeding the gas.
  bool driven() const;
  /// Makes the box a plane, and gives all species so far the shapes that they have in one.
  void flatten();
};

}  // namespace rotorgas
