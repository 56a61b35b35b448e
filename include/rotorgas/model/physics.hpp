#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "rotorgas/numerics/vec3.hpp"

namespace rotorgas {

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

  bool flat() const { return dimensions == 2; }
  /// Whether every axis that bodies move along has walls.
  bool closed() const { return !periodic[0] && !periodic[1] && (flat() || !periodic[2]); }

  double volume() const { return size.x * size.y * size.z; }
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

enum class Shape { sphere, rotor, cluster, capsule };

/// One sphere of a body, which is also called an end.
struct Site {
  Vec3 position;
  double radius = 0.5;
  double mass = 1;

  bool operator==(const Site&) const = default;
};

struct Cluster;

/// One kind of body. A rotor is two spherical ends on a massless rod, and a sphere has one end. A
/// cluster has any number. A capsule's ends are its caps, and the rod between them collides too.
/// Code that is to serve every shape asks for ends() and site(), rather than the fields.
struct Species {
  std::string name;
  Shape shape = Shape::sphere;
  std::size_t count = 0;
  std::array<double, 2> end_radius{0.5, 0};
  std::array<double, 2> end_mass{1, 0};
  double bond_length = 0;  ///< between the centres of the ends
  bool solid = true;       ///< each end is a uniform ball rather than a point mass
  /// Replaces the moments of inertia that the shape gives, unless it is empty. One number is a
  /// sphere's moment or that across an axis, two are across and along, and nine a tensor by rows.
  std::vector<double> given_inertia{};
  /// A cluster's spheres and all that follows from them. Only Species::cluster() makes one.
  std::shared_ptr<const Cluster> geometry{};
  bool flat = false;  ///< in a plane, where each end is a disc and volume() is an area

  static Species sphere(std::string name, std::size_t count, double radius = 0.5, double mass = 1);
  static Species rotor(std::string name, std::size_t count,
                       std::array<double, 2> end_radius = {0.5, 0.5},
                       std::array<double, 2> end_mass = {0.5, 0.5}, double bond_length = 1,
                       bool solid = true);
  /// `length` is between the centres of the caps.
  static Species capsule(std::string name, std::size_t count, double radius = 0.5,
                         double length = 1, double mass = 1);
  /// `spheres` are in any frame, which is then the species' frame. `inertia` is empty, or a tensor
  /// in that frame and about the centre of mass, by rows.
  static Species cluster(std::string name, std::size_t count, std::vector<Site> spheres,
                         bool solid = true, std::vector<double> inertia = {});

  int ends() const { return shape == Shape::sphere ? 1 : shape == Shape::rotor ? 2 : count_ends(); }
  /// One end, in the body's own frame: from the centre of mass, with z along Body::axis and x along
  /// Body::roll_axis. These are principal axes.
  Site site(int end) const;
  std::vector<Site> sites() const;
  /// Of its ends.
  double smallest_radius() const;
  double largest_radius() const;
  /// Whether a body has an orientation, in Body::axis and Body::roll_axis.
  bool has_axis() const { return shape != Shape::sphere; }
  /// Whether it is a cluster whose axis alone does not settle its ends' places and its inertia.
  bool is_top() const;
  /// The principal moments of inertia, in the body's own frame.
  Vec3 moments() const;
  double mass() const { return end_mass[0] + end_mass[1]; }
  /// Where an end sits along the axis, from the centre of mass: positive for end 0.
  double arm(int end) const;
  /// The moment of inertia across the axis; for a top, the larger of the two.
  double inertia() const;
  /// The moment of inertia about the axis; 0 for point ends.
  double axial_inertia() const;
  /// The radius of the smallest sphere about the centre of mass that holds the body.
  double reach() const;
  /// The volume of the union of the ends, or of a capsule.
  double volume() const;
  /// Makes its ends discs. Those of a cluster must have z = 0.
  void flatten();

 private:
  int count_ends() const;
};

enum class LawKind { smooth, sticky, rough };

/// What an impact does. docs/laws.md derives each law.
struct Law {
  LawKind kind = LawKind::smooth;
  double restitution = 1;
  double stickiness = 0;              ///< sticky: 0 to 1
  double tangential_restitution = 1;  ///< rough: -1 to 1
  std::optional<double> friction;     ///< rough: the Coulomb limit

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

/// One face of the box. With a temperature it redraws the contact velocity at each impact: its
/// normal part under a smooth law, all of it under a rough one.
struct Wall {
  Law law;
  std::optional<double> temperature;
  /// The face is displaced up its axis by amplitude * sin(2 pi frequency t + phase).
  double amplitude = 0;
  double frequency = 0;
  double phase = 0;
  Vec3 velocity{};  ///< at which it slides in its own plane

  bool moves() const { return amplitude != 0 || velocity != Vec3{}; }
  /// How far the face is displaced up its axis.
  double displacement(double time) const;
};

/// Face 2k is the low wall of axis k, and face 2k + 1 the high one.
inline constexpr std::array<std::string_view, 6> face_names{"x_low",  "x_high", "y_low",
                                                            "y_high", "z_low",  "z_high"};

enum class ThermostatKind { andersen, noise };

/// Kicks at random times. Andersen's give a body new thermal velocities; those of white noise add a
/// Gaussian velocity, and leave the spin.
struct Thermostat {
  double temperature = 1;
  double rate = 0.1;  ///< kicks per body and unit time
  ThermostatKind kind = ThermostatKind::andersen;
  double strength = 0;  ///< noise: the rate at which kicks alone would raise the translational kT
  bool automatic_rate =
      false;  ///< `rate` was not the user's choice, and so is no part of the model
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

  std::size_t body_count() const;
  /// The number of the first body of a species.
  std::size_t first_body(std::size_t species_index) const;
  double packing_fraction() const;
  /// The smallest diameter of an end: the unit of overlaps and tolerances.
  double diameter() const;
  const Law& law_between(std::size_t a, std::size_t b) const;
  bool has_wall(std::size_t face) const { return !box.periodic[face / 2]; }
  /// The laws that a body of this species can meet, those of walls included.
  std::vector<Law> laws_met_by(std::size_t species_index) const;
  /// The spin components that the laws in use can change: 3 under a law that grips, and else
  /// 0 for a sphere, 2 for a body whose ends lie on a line, and 3 for any other. A plane has at
  /// most 1.
  int spin_freedom(std::size_t species_index) const;
  /// The temperature of the hottest thermal wall or thermostat, if there is one.
  std::optional<double> hottest_bath() const;
  bool has_noise() const { return thermostat && thermostat->kind == ThermostatKind::noise; }
  bool has_moving_wall() const;
  /// Whether moving walls, shear, noise or gravity along a periodic axis keep feeding the gas.
  bool driven() const;
  /// Makes the box a plane, and the ends of all species so far discs.
  void flatten();
};

}  // namespace rotorgas
