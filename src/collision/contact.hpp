#pragma once

// Contact times. Each is a pure function of the flights: a search starts from the later birth,
// never from the present, and a horizon may stop it but does not alter its steps. That is why any
// schedule of searches finds the same bits.
//
// Rounding leaves surfaces overlapped by a hair now and then. Nothing is ever moved to mend that.
// Instead, surfaces that touch or overlap collide at once if they close faster than the resolution
// of their speeds, and every impact parts them at twice that resolution or more.

#include <cmath>
#include <cstdint>

#include "model/flight.hpp"

namespace rotorgas {

/// When two ends, or an end and a wall, touch.
struct Touch {
  double time = never;
  std::uint32_t ends = 0;  ///< the first body's end, plus twice the second's
};

/// A search ends once the gap is known to be below this share of the contact distance.
inline constexpr double gap_tolerance = 1e-13;
/// How deep, in contact distances, surfaces that rest on each other may sink in one step.
inline constexpr double resting_depth = 1e-12;

/// One body's part of the least closing speed that is more than rounding.
inline double speed_resolution(const Form& form, Flight flight) {
  const Vec3 v = flight.motion.velocity;
  const double arm_speed = form.rotor ? form.longest_arm * flight.rotation.angular_rate() : 0;
  return 0x1p-46 * (std::abs(v.x) + std::abs(v.y) + std::abs(v.z) + arm_speed);
}

/// The first contact before `horizon` of two bodies of which one at least is a rotor.
Touch rotor_contact(const Form& form_a, Flight a, const Form& form_b, Flight b, const Vec3& shift,
                    double horizon);

/// The first contact before `horizon` of body a with body b moved by `shift`. Body a has the lower
/// id.
inline Touch pair_contact(const Form& form_a, Flight a, const Form& form_b, Flight b, Vec3 shift,
                          double horizon) {
  if (form_a.rotor || form_b.rotor) return rotor_contact(form_a, a, form_b, b, shift, horizon);
  const double start = std::max(a.motion.birth, b.motion.birth);
  const Vec3 d = a.motion.at(start) - b.motion.at(start) - shift;
  const Vec3 w = a.motion.velocity - b.motion.velocity;
  const double closing = -dot(d, w);
  if (closing <= 0) return {};
  const double distance = form_a.radius[0] + form_b.radius[0];
  const double excess = dot(d, d) - distance * distance;
  double time = start;
  if (excess > 0) {
    const double discriminant = closing * closing - dot(w, w) * excess;
    if (discriminant <= 0) return {};
    time += excess / (closing + std::sqrt(discriminant));
  } else if (closing <= distance * (speed_resolution(form_a, a) + speed_resolution(form_b, b))) {
    return {};
  }
  return time < horizon ? Touch{time, 0} : Touch{};
}

/// The first contact before `horizon` with a face of the box.
Touch wall_contact(const Form& form, Flight flight, const Box& box, std::size_t face,
                   double horizon);

}  // namespace rotorgas
