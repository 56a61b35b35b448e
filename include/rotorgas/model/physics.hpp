#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "rotorgas/model/vec3.hpp"

namespace rotorgas {

/// The space from 0 to `size` on each axis. An axis is periodic or ends in two walls.
struct Box {
  Vec3 size;
  std::array<bool, 3> periodic{};

  double volume() const { return size.x * size.y * size.z; }
};

enum class Shape { sphere, rotor };

/// One kind of body. A rotor is two spherical ends on a massless rod; a sphere has one end.
struct Species {
  std::string name;
  Shape shape = Shape::sphere;
  std::size_t count = 0;
  std::array<double, 2> end_radius{0.5, 0};
  std::array<double, 2> end_mass{1, 0};
  double bond_length = 0;  ///< between the centres of the ends
  bool solid = true;       ///< each end is a uniform ball rather than a point mass

  static Species sphere(std::string name, std::size_t count, double radius = 0.5, double mass = 1);
  static Species rotor(std::string name, std::size_t count,
                       std::array<double, 2> end_radius = {0.5, 0.5},
                       std::array<double, 2> end_mass = {0.5, 0.5}, double bond_length = 1,
                       bool solid = true);

  int ends() const { return shape == Shape::rotor ? 2 : 1; }
  double mass() const { return end_mass[0] + end_mass[1]; }
  /// Where an end sits along the axis, from the centre of mass: positive for end 0.
  double arm(int end) const;
  /// The moment of inertia across the axis.
  double inertia() const;
  /// The moment of inertia about the axis; 0 for point ends.
  double axial_inertia() const;
  /// The radius of the smallest sphere about the centre of mass that holds the body.
  double reach() const;
  /// The volume of the union of the ends.
  double volume() const;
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
};

/// Face 2k is the low wall of axis k, and face 2k + 1 the high one.
inline constexpr std::array<std::string_view, 6> face_names{"x_low",  "x_high", "y_low",
                                                            "y_high", "z_low",  "z_high"};

/// An Andersen thermostat: each body gets new thermal velocities at random times.
struct Thermostat {
  double temperature = 1;
  double rate = 0.1;  ///< kicks per body and unit time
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
  /// The spin components that the laws in use can change: 0 or 3 for a sphere, 2 or 3 for a rotor.
  int spin_freedom(std::size_t species_index) const;
  /// The temperature of the hottest thermal wall or thermostat, if there is one.
  std::optional<double> hottest_bath() const;
};

}  // namespace rotorgas
