#pragma once

#include <array>
#include <cstdint>
#include <functional>
#include <optional>
#include <span>
#include <vector>

#include "rotorgas/model/physics.hpp"
#include "rotorgas/numerics/vec3.hpp"

namespace rotorgas {

/// A rotation, as w, x, y, z.
using Quaternion = std::array<double, 4>;

/// A body at one instant, in the world frame.
struct Body {
  Vec3 position;                        ///< the centre of mass, inside the box
  std::array<std::int64_t, 3> image{};  ///< boxes crossed: see Box::unwrapped
  Vec3 velocity;
  Vec3 angular_velocity;
  /// Not for spheres. The unit vector from end 1 to end 0, or a top's axis of least inertia.
  Vec3 axis{0, 0, 1};
  /// A unit vector across it. The two are the body's orientation. If zero, the engine picks one.
  Vec3 roll_axis;
  std::uint32_t id = 0;
  std::uint32_t species = 0;
  double scale = 1;  ///< as Species::scale() gives it

  bool operator==(const Body&) const = default;
};

/// Both are 0 for a fixed body.
double translational_energy(const Species& species, const Body& body);
double rotational_energy(const Species& species, const Body& body);
/// The moment of inertia of a body about its species' axle.
double axle_inertia(const Species& species, const Body& body);

/// The rotation from the species' frame to the world, which a body's two axes stand for.
Quaternion orientation_of(const Species& species, const Body& body);
/// Sets both axes from such a rotation, of any length but 0.
void set_orientation(const Species& species, Body& body, Quaternion orientation);

/// From the centre of mass to a point that is at `own` in the body's own frame, at a scale of 1.
Vec3 world_offset(const Species& species, const Body& body, Vec3 own);
/// From the centre of mass to the centre of one end.
inline Vec3 end_offset(const Species& species, const Body& body, int end) {
  return world_offset(species, body, species.site(end).position);
}

/// The centre of one end. It may lie outside a periodic box.
inline Vec3 end_position(const Species& species, const Body& body, int end) {
  return body.position + end_offset(species, body, end);
}

/// The radius of one end.
inline double end_radius(const Species& species, const Body& body, int end) {
  return species.site(end).radius * body.scale;
}

/// A box that is compressed or held at a pressure, at one instant. Its edges change their speeds
/// only at its *turns*.
struct BoxState {
  Vec3 size;
  double volume_integral = 0;  ///< over the time so far
  double square_integral = 0;  ///< that of the square of the volume less the first one
  double compressibility = 0;  ///< between the last two turns, with the share of any walls
  double next_turn = 0;
  /// On the way to a jam: this is the turn at which the pressure has risen by another step.
  bool at_landmark = false;
  bool arrived = false;  ///< a compression has ended, and the box now stands still
};

/// What such a box has given the gas so far.
struct BoxEnergy {
  double work = 0;
  double heat = 0;  ///< by scaling the velocities back to the temperature
};

/// The bodies of a gas at one instant. In a box that changes its size, their velocities are taken
/// against its uniform contraction.
class BodySource {
 public:
  using Visitor = std::function<void(std::span<const Body>)>;

  virtual ~BodySource() = default;
  virtual std::size_t body_count() const = 0;
  /// Shows every body once, in batches, in no fixed order and from several threads at a time.
  virtual void visit(const Visitor& visitor) const = 0;
  /// Nothing unless Box::resizes().
  virtual std::optional<BoxState> box_state() const { return std::nullopt; }
  virtual BoxEnergy box_energy() const { return {}; }
  /// A copy of all the bodies, in order of id.
  std::vector<Body> bodies() const;
};

/// One event of the true history: an impact between bodies, on a wall or on a fixed body, or a
/// thermostat's kick.
struct Impact {
  enum class Kind : std::uint8_t { bodies, wall, kick, fixed };

  double time = 0;
  Vec3 impulse;              ///< given to body 0; body 1 gets the opposite
  Vec3 separation;           ///< centre of body 0 less centre of body 1; zero without a body 1
  double energy_change = 0;  ///< exactly 0 under an elastic law
  double overlap = 0;        ///< of the two surfaces, in units of Physics::diameter()
  /// Ids, the lower first, but a fixed body is always body 1. A wall or a kick has only body 0.
  std::array<std::uint32_t, 2> body{};
  std::array<std::uint32_t, 2> species{};
  std::uint32_t depth = 0;  ///< orders impacts that share a time: a cause is shallower
  std::uint32_t ends = 0;   ///< tells apart the places at which the same two bodies can touch
  Kind kind = Kind::bodies;
  std::uint8_t face = 0;   ///< Kind::wall: an index into Physics::walls
  bool from_bath = false;  ///< a thermal wall or a kick
  bool guarded = false;    ///< the collapse guard changed the impulse
  /// Of each centre of mass just before; zero for a body that is absent.
  std::array<Vec3, 2> velocity{};
  /// Each body's energy of rotation just before, without any spin that no law in use can change.
  std::array<double, 2> spin_energy{};
  /// What the event added to that. Body 0 gains this and impulse . (velocity + impulse / 2 mass),
  /// where a body on an axle has an infinite mass.
  std::array<double, 2> spin_energy_change{};
  /// Of a moving wall or a turning fixed body, in whose surface's frame `energy_change` is taken.
  double work = 0;
  /// To the point of contact, from the centre of a fixed body or of the curved wall; else zero.
  Vec3 lever;
  /// What the event added to the angular velocity of a body on an axle, about that axle.
  std::array<double, 2> axle_spin_change{};
};

/// Receives each impact once, in batches, in no fixed order and from several threads at a time.
using ImpactObserver = std::function<void(std::span<const Impact>)>;

}  // namespace rotorgas
