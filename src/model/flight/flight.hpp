#pragma once

// A body's state is a flight: where it was and how it moved at its last event. Evaluating a flight
// writes nothing back, so looking at a gas cannot change its future.

#include <algorithm>
#include <array>
#include <cstdint>
#include <limits>
#include <numbers>
#include <span>

#include "model/axes.hpp"
#include "numerics/elementary.hpp"
#include "rotorgas/model/body.hpp"

namespace rotorgas {

inline constexpr double never = std::numeric_limits<double>::infinity();

/// A body's constants, in the form that flights and impacts use. A held body has no inverse mass,
/// and flies as one whose moments of inertia are all 1: its momentum is its angular velocity, about
/// which it turns steadily.
class BodyShape {
 public:
  /// At a scale of 1.
  explicit BodyShape(const Species& species);
  /// At another. Its spheres are added to `store`, which must have room for them already.
  BodyShape(const Species& species, double its_scale,
            const std::shared_ptr<std::vector<Site>>& store);

  std::uint32_t end_count() const { return static_cast<std::uint32_t>(sites.size()); }
  double arm_of(std::uint32_t end) const { return end < 2 ? arms_[end] : sites[end].position.z; }
  /// Every search, filter and impulse takes a sphere's radius from here.
  double radius_of(std::uint32_t end) const { return end < 2 ? radii_[end] : sites[end].radius; }

 private:
  // Of the first two sites, so that a rotor's need no further load. A lone one is there twice.
  std::array<double, 2> arms_;
  std::array<double, 2> radii_;

 public:
  double reach;
  double longest_arm;
  double inverse_mass;
  double inverse_inertia;
  double axial_excess;          ///< 1/I_axial - 1/I; 0 for spheres and point ends
  bool turns;                   ///< it has axes: any shape but a sphere
  bool top;                     ///< it flies as a TopFlight
  bool rod;                     ///< the segment between its ends collides too
  bool held;                    ///< its flight is in the world's frame, and at rest there
  std::span<const Site> sites;  ///< which `owner_` keeps alive
  double scale = 1;
  Vec3 inverse_moments;  ///< of a top
  Vec3 levers;           ///< how far its spheres lie from each of its axes, over `longest_arm`
  Vec3 axle;             ///< zero unless it is on one
  Vec3 axle_moments;     ///< its true moments of inertia if so, and else zero

 private:
  std::shared_ptr<const void> owner_;
};

/// The straight flight of a centre of mass, in one cache line.
struct alignas(64) Motion {
  double birth;
  Vec3 position;  ///< at birth, inside the box
  Vec3 velocity;
  std::uint32_t id;
  std::uint32_t species;

  Vec3 at(double time) const { return position + velocity * (time - birth); }
};

/// The circle that a unit vector traces about the angular momentum: Rodrigues' formula.
struct Orbit {
  Vec3 centre;
  Vec3 start;    ///< from the centre, at birth
  Vec3 quarter;  ///< from the centre, a quarter turn later

  Vec3 at(elementary::SineCosine turn) const {
    return centre + (start * turn.cosine + quarter * turn.sine);
  }
};

/// The free rotation of a symmetric body, in one cache line. A top keeps its momentum in its own
/// frame, where even a tiny moment's energy loses no digits, and the member functions that turn the
/// axis do not apply to it. Its `half_turn_rate` only bounds the speeds of its spheres at birth.
struct alignas(64) Rotation {
  Vec3 axis;                ///< at birth
  Vec3 momentum;            ///< the spin angular momentum L
  double half_turn_rate;    ///< of the axis about L: |L| / (pi I), or 0 for a sphere
  double inverse_momentum;  ///< 1 / |L|, or 0 if the axis stands still

  void set_momentum(const BodyShape& shape, Vec3 value) {
    momentum = value;
    if (!shape.turns) return;
    if (shape.top) [[unlikely]] {
      const Vec3 speeds = each_times(shape.levers, each_times(shape.inverse_moments, value));
      half_turn_rate =
          (std::abs(speeds.x) + std::abs(speeds.y) + std::abs(speeds.z)) * std::numbers::inv_pi;
      return;
    }
    const double size = norm(value);
    half_turn_rate = size * (shape.inverse_inertia * std::numbers::inv_pi);
    inverse_momentum = size > 0 ? 1 / size : 0;
  }

  double angular_rate() const { return half_turn_rate * std::numbers::pi; }
  elementary::SineCosine turn(double age) const {
    return elementary::sin_cos_pi(half_turn_rate * age);
  }
  Orbit orbit(Vec3 vector) const {
    const Vec3 pole = momentum * inverse_momentum;
    const Vec3 centre = pole * dot(pole, vector);
    return {centre, vector - centre, cross(pole, vector)};
  }
  Vec3 axis_at(double age) const { return orbit(axis).at(turn(age)); }
};

/// The rest of a body's state. Only a top's contacts depend on any of it, through its roll axis.
struct BodyExtras {
  Vec3 roll_axis;  ///< at birth
  double last_impact;
  double next_kick;
  std::uint64_t draws : 48;  ///< events so far that took random numbers
  std::uint64_t alarm : 16;  ///< the collapse guard's memory of short flights
};

using Image = std::array<std::int64_t, 3>;

/// All that a contact time depends on, but for a top's roll axis.
struct Flight {
  const Motion& motion;
  const Rotation& rotation;
};

/// One body's whole state, wherever its parts are kept.
struct BodyState {
  Motion& motion;
  Rotation& rotation;
  BodyExtras& extras;
  Image& image;

  Flight flight() const { return {motion, rotation}; }
};

/// The same in one place.
struct HeldState {
  Motion motion;
  Rotation rotation;
  BodyExtras extras;
  Image image{};

  Flight flight() const { return {motion, rotation}; }
  BodyState state() { return {motion, rotation, extras, image}; }
};

/// The inverse inertia tensor times `vector`: the angular velocity of an angular momentum. For a
/// top, both are in its own frame.
inline Vec3 over_inertia(const BodyShape& shape, Vec3 axis, Vec3 vector) {
  if (shape.top) [[unlikely]]
    return each_times(shape.inverse_moments, vector);
  return vector * shape.inverse_inertia + axis * (shape.axial_excess * dot(vector, axis));
}

inline double translational_energy(const BodyShape& shape, Vec3 velocity) {
  return 0.5 * dot(velocity, velocity) / shape.inverse_mass;
}

/// The energy of a held body that has this `axis`, if it had this `momentum`.
inline double held_energy(const BodyShape& shape, Vec3 axis, Vec3 momentum) {
  const Vec3 moments = shape.axle_moments;
  if (shape.top) return 0.5 * dot(momentum, each_times(moments, momentum));
  const double along = dot(momentum, axis);
  const Vec3 across = momentum - axis * along;
  return 0.5 * (moments.x * dot(across, across) + moments.z * along * along);
}

/// The axle of a body, as its flight has it.
struct Axle {
  Axle(const BodyShape& shape, const Rotation& rotation, Vec3 roll_axis)
      : unit(shape.top ? Axes::of(rotation.axis, roll_axis).to_body(shape.axle) : shape.axle),
        inertia(2 * held_energy(shape, rotation.axis, unit)),
        spin(dot(rotation.momentum, unit)) {}

  Vec3 unit;       ///< the momentum of a spin of 1
  double inertia;  ///< 0 for a fixed body
  double spin;
};

inline double kinetic_energy(const BodyShape& shape, Flight flight) {
  const Vec3 momentum = flight.rotation.momentum;
  if (shape.held) [[unlikely]]
    return held_energy(shape, flight.rotation.axis, momentum);
  return translational_energy(shape, flight.motion.velocity) +
         0.5 * dot(momentum, over_inertia(shape, flight.rotation.axis, momentum));
}

/// Brings `position` into the box along periodic axes, and adds the count of boxes
/// that this took to `image`.
void wrap_across(const Box& box, Vec3& position, Image& image);

inline void wrap(const Box& box, Vec3& position, Image& image) {
  const Vec3 rest = box.size - position;
  const double lowest = std::min(position.x, std::min(position.y, position.z));
  const double least_rest = std::min(rest.x, std::min(rest.y, rest.z));
  if (lowest < 0 || least_rest <= 0) wrap_across(box, position, image);
}

/// Starts the same flight anew at `time`.
void restart(const BodyShape& shape, const Box& box, const BodyState& state, double time);
/// The same for two bodies, in little more time.
void restart(const BodyShape& shape_a, const BodyState& a, const BodyShape& shape_b,
             const BodyState& b, const Box& box, double time);

/// Sets `state` to a flight born at time 0.
void launch(const Species& species, const BodyShape& shape, const Box& box, const Body& body,
            const BodyState& state);

/// What turning changes of a flight.
struct Turned {
  Vec3 axis, roll_axis, momentum;
};

/// Sets `body` to the one at `time`, by when it has `turned` so.
inline void set_body(const BodyShape& shape, const Box& box, const BodyState& state, double time,
                     const Turned& turned, Body& body) {
  body.position = state.motion.at(time);
  body.image = state.image;
  body.velocity = state.motion.velocity;
  body.angular_velocity = over_inertia(shape, turned.axis, turned.momentum);
  body.axis = shape.turns ? turned.axis : Vec3{0, 0, 1};
  body.roll_axis = shape.turns ? turned.roll_axis : Vec3{};
  body.id = state.motion.id;
  body.species = state.motion.species;
  body.scale = shape.scale;
  if (shape.top) [[unlikely]]
    body.angular_velocity = Axes::of(body.axis, body.roll_axis).to_world(body.angular_velocity);
  wrap(box, body.position, body.image);
}

/// The body at `time`.
Body evaluate(const BodyShape& shape, const Box& box, const BodyState& state, double time);

}  // namespace rotorgas
