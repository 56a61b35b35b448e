#pragma once

// Contact times. Each is a pure function of the flights: a search starts from the later birth,
// never from the present, and a horizon may stop it but does not alter its steps. That is why any
// schedule of searches finds the same bits. Exchanging the two bodies changes none either.
//
// Rounding leaves surfaces overlapped by a hair now and then. Nothing is ever moved to mend that.
// Instead, surfaces that touch or overlap collide at once if they close faster than the resolution
// of their speeds, and every impact parts them at twice that resolution or more.

#include <cmath>
#include <cstdint>
#include <span>

#include "collision/epoch_frame.hpp"
#include "collision/event_key.hpp"
#include "model/flight/flight.hpp"

namespace rotorgas {

/// When an end touches a wall.
struct Touch {
  double time = never;
  std::uint32_t end = 0;
};

/// Speeds closer than this share of their sum cannot be told apart.
inline constexpr double speed_rounding = 0x1p-46;
/// A search ends once the gap is known to be below this share of the contact distance.
inline constexpr double gap_tolerance = 1e-13;
/// How deep, in contact distances, surfaces that rest on each other may sink in one step.
inline constexpr double resting_depth = 1e-12;

/// A held piece that is wider than this many of the other's sets no tolerance by its own size.
inline constexpr double widest_alike = 64;

/// Beyond this many squared contact distances, b^2 - ac cancels too many digits. It is then taken
/// from the cross product of the offset and the velocity, which loses only those of the positions.
inline constexpr double far_apart = 1024;

/// One body's part of the least closing speed that is more than rounding.
inline double speed_resolution(const BodyShape& shape, Flight flight) {
  const Vec3 v = flight.motion.velocity;
  const double arm_speed = shape.turns ? shape.longest_arm * flight.rotation.angular_rate() : 0;
  return speed_rounding * (std::abs(v.x) + std::abs(v.y) + std::abs(v.z) + arm_speed);
}

/// What a change to a frame that moves at `velocity` adds to that.
inline double frame_resolution(Vec3 velocity) {
  return speed_rounding * (std::abs(velocity.x) + std::abs(velocity.y) + std::abs(velocity.z));
}

/// The time at which a point comes within `distance` of 0, or `never`. At `start` it is at `d`,
/// with the velocity `w`. `resolution()` is that of its speeds.
[[gnu::always_inline]] inline double straight_contact(double start, Vec3 d, Vec3 w, double distance,
                                                      auto resolution) {
  const double closing = -dot(d, w);
  if (closing <= 0) return never;
  const double excess = dot(d, d) - distance * distance;
  if (excess <= 0) [[unlikely]]
    return closing > distance * resolution() ? start : never;
  double discriminant = closing * closing - dot(w, w) * excess;
  if (excess > far_apart * (distance * distance)) {
    const Vec3 miss = cross(d, w);
    discriminant = dot(w, w) * (distance * distance) - dot(miss, miss);
  }
  return discriminant > 0 ? start + excess / (closing + std::sqrt(discriminant)) : never;
}

/// The time at which sphere a touches sphere b moved by `shift`, or `never`.
[[gnu::always_inline]] inline double sphere_contact(const BodyShape& shape_a, Flight a,
                                                    const BodyShape& shape_b, Flight b,
                                                    Vec3 shift) {
  const double start = std::max(a.motion.birth, b.motion.birth);
  return straight_contact(
      start, a.motion.at(start) - b.motion.at(start) - shift, a.motion.velocity - b.motion.velocity,
      shape_a.radius_of(0) + shape_b.radius_of(0),
      [&] { return speed_resolution(shape_a, a) + speed_resolution(shape_b, b); });
}

/// One end each of two bodies, of which one at least is a rotor.
struct alignas(16) EndPair {
  /// `which` is a's end plus twice b's, and b is moved by `offset`.
  EndPair(const BodyShape& shape_a, Flight a, const BodyShape& shape_b, Flight b,
          std::uint32_t which, Vec3 offset, double until, std::size_t number)
      : arm{shape_a.arm_of(which % 2), shape_b.arm_of(which / 2)},
        distance(shape_a.radius_of(which % 2) + shape_b.radius_of(which / 2)),
        horizon(until),
        shift(offset),
        ends(which),
        group(static_cast<std::uint32_t>(number)),
        motion{&a.motion, &b.motion},
        rotation{&a.rotation, &b.rotation} {}

  /// The same for any bodies whose spheres lie on their axes, with `which` from pack_ends().
  static EndPair of_sites(const BodyShape& shape_a, Flight a, const BodyShape& shape_b, Flight b,
                          std::uint32_t which, Vec3 offset, double until, std::size_t number) {
    EndPair pair(shape_a, a, shape_b, b, 0, offset, until, number);
    pair.arm = {shape_a.arm_of(first_end(which)), shape_b.arm_of(second_end(which))};
    pair.distance = shape_a.radius_of(first_end(which)) + shape_b.radius_of(second_end(which));
    pair.ends = which;
    return pair;
  }

  std::array<double, 2> arm;
  double distance;
  double horizon;
  Vec3 shift;
  std::uint32_t ends;
  std::uint32_t group;  ///< shared by neighbours in a list that have the same flights and shift
  std::array<const Motion*, 2> motion;
  std::array<const Rotation*, 2> rotation;
};

/// The most searches in a vector.
inline constexpr std::size_t most_searches = 8;

/// Writes the time of each pair's first contact before its horizon, or `never`. A contact later
/// than another of its group may be left out. Up to a whole vector of `times` is written.
/// With `gravity`, each second body is held, and the frame of each first one falls so.
void end_contacts(std::span<const EndPair> pairs, double* times, Vec3 gravity = {});

/// The first contact before `horizon` with a face of the box.
Touch wall_contact(const BodyShape& shape, Flight flight, const Face& wall, double horizon);

}  // namespace rotorgas
