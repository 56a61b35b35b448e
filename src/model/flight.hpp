#pragma once

// A body's state is a flight: where it was and how it moved at its last event. Evaluating a flight
// writes nothing back, so looking at a gas cannot change its future.

#include <algorithm>
#include <array>
#include <cstdint>
#include <limits>
#include <numbers>

#include "model/elementary.hpp"
#include "rotorgas/model/body.hpp"

namespace rotorgas {

inline constexpr double never = std::numeric_limits<double>::infinity();

/// A species' constants, in the form that flights and impacts use.
struct Form {
  explicit Form(const Species& species);

  std::array<double, 2> arm;
  std::array<double, 2> radius;
  double reach;
  double longest_arm;
  double inverse_mass;
  double inverse_inertia;
  double axial_excess;  ///< 1/I_axial - 1/I; 0 for spheres and point ends
  bool rotor;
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

/// The free rotation of a symmetric body, in one cache line.
struct alignas(64) Rotation {
  Vec3 axis;                ///< at birth
  Vec3 momentum;            ///< the spin angular momentum L
  double half_turn_rate;    ///< of the axis about L: |L| / (pi I), or 0 for a sphere
  double inverse_momentum;  ///< 1 / |L|, or 0 if the axis stands still

  void set_momentum(const Form& form, Vec3 value) {
    momentum = value;
    if (!form.rotor) return;
    const double size = norm(value);
    half_turn_rate = size * (form.inverse_inertia * std::numbers::inv_pi);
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

/// The part of a body's state that no contact time depends on.
struct Memo {
  Vec3 roll_axis;  ///< at birth
  double last_impact;
  double next_kick;
  std::uint64_t draws;  ///< events so far that took random numbers
};

using Image = std::array<std::int64_t, 3>;

/// All that a contact time depends on.
struct Flight {
  const Motion& motion;
  const Rotation& rotation;
};

/// One body's whole state, wherever its parts are kept.
struct BodyState {
  Motion& motion;
  Rotation& rotation;
  Memo& memo;
  Image& image;

  Flight flight() const { return {motion, rotation}; }
};

/// The inverse inertia tensor times `vector`: the angular velocity of an angular momentum.
inline Vec3 over_inertia(const Form& form, Vec3 axis, Vec3 vector) {
  return vector * form.inverse_inertia + axis * (form.axial_excess * dot(vector, axis));
}

inline double translational_energy(const Form& form, Vec3 velocity) {
  return 0.5 * dot(velocity, velocity) / form.inverse_mass;
}

inline double kinetic_energy(const Form& form, Flight flight) {
  const Vec3 momentum = flight.rotation.momentum;
  return translational_energy(form, flight.motion.velocity) +
         0.5 * dot(momentum, over_inertia(form, flight.rotation.axis, momentum));
}

/// Brings `position` into the box along periodic axes, and adds `sign` times the count of boxes
/// that this took to `image`.
void wrap_across(const Box& box, Vec3& position, Image& image, int sign);

inline void wrap(const Box& box, Vec3& position, Image& image, int sign = 1) {
  const Vec3 rest = box.size - position;
  const double lowest = std::min(position.x, std::min(position.y, position.z));
  const double least_rest = std::min(rest.x, std::min(rest.y, rest.z));
  if (lowest < 0 || least_rest <= 0) wrap_across(box, position, image, sign);
}

/// Turns a rotor's axis and roll axis on by `age`.
void turn_axes(const Form& form, Rotation& rotation, Vec3& roll_axis, double age);

/// Starts the same flight anew at `time`.
inline void restart(const Form& form, const Box& box, const BodyState& state, double time) {
  if (form.rotor) turn_axes(form, state.rotation, state.memo.roll_axis, time - state.motion.birth);
  state.motion.position = state.motion.at(time);
  state.motion.birth = time;
  wrap(box, state.motion.position, state.image);
}

/// Sets `state` to a flight born at time 0.
void launch(const Species& species, const Box& box, const Body& body, const BodyState& state);

/// The body at `time`.
Body evaluate(const Form& form, const Box& box, const BodyState& state, double time);

}  // namespace rotorgas
