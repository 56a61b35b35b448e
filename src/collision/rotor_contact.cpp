// The search for a contact between ends that circle.
//
// An end's acceleration has a constant size. With A the sum of those of two ends, g their gap and
// g' its rate, the gap h later is at least g + g'h - A h^2/2. A step to that parabola's root cannot
// pass a contact, and such steps converge quadratically on an ordinary one. Ends that are not
// closing may sink by `resting_depth`, or two rotors lying on each other would never move on.
//
// The four pairs of ends are four independent searches, one in each SIMD lane. Lanes use only
// IEEE arithmetic and never mix, so every vector width gives the same bits.

#include "collision/contact.hpp"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "collision/rotor_contact.cpp"
#include <hwy/foreach_target.h>
#include <hwy/highway.h>

HWY_BEFORE_NAMESPACE();
namespace rotorgas::HWY_NAMESPACE {
namespace {

namespace hn = hwy::HWY_NAMESPACE;
using Pairs = hn::CappedTag<double, 4>;
using Lanes = hn::Vec<Pairs>;

HWY_INLINE Lanes all(double value) { return hn::Set(Pairs(), value); }

struct Lanes3 {
  Lanes x, y, z;
};

HWY_INLINE Lanes3 all(Vec3 a) { return {all(a.x), all(a.y), all(a.z)}; }
HWY_INLINE Lanes3 operator+(const Lanes3& a, const Lanes3& b) {
  return {a.x + b.x, a.y + b.y, a.z + b.z};
}
HWY_INLINE Lanes3 operator*(const Lanes3& a, Lanes s) { return {a.x * s, a.y * s, a.z * s}; }
HWY_INLINE Lanes dot(const Lanes3& a, const Lanes3& b) { return a.x * b.x + a.y * b.y + a.z * b.z; }

/// One rotor's axis, as the search follows it.
struct Swing {
  Orbit orbit{};
  double half_turn_rate = 0;
  double age = 0;   ///< at the start of the search
  double pull = 0;  ///< the acceleration of the tip of the axis

  Swing(const Form& form, Flight flight, double start) {
    if (!form.rotor) return;
    const double rate = flight.rotation.angular_rate();
    orbit = flight.rotation.orbit(flight.rotation.axis);
    half_turn_rate = flight.rotation.half_turn_rate;
    age = start - flight.motion.birth;
    pull = norm(orbit.start) * rate * rate;
  }

  /// Adds the place and velocity of an end `arm` along the axis, `lapse` into the search.
  HWY_INLINE void add_end(Lanes arm, Lanes lapse, Lanes3& place, Lanes3& velocity) const {
    const Lanes half_turns = (lapse + all(age)) * all(half_turn_rate);
    const Lanes shifted = half_turns + all(elementary::rounding_shift);
    const Lanes x =
        (half_turns - (shifted - all(elementary::rounding_shift))) * all(std::numbers::pi);
    const hn::RebindToUnsigned<Pairs> bits;
    const Lanes odd = hn::BitCast(Pairs(), hn::ShiftLeft<63>(hn::BitCast(bits, shifted)));
    const Lanes signed_arm = hn::Xor(arm, odd);
    const Lanes q = x * x;
    const Lanes sine = series(elementary::sine_series, q) * (x * signed_arm);
    const Lanes cosine = series(elementary::cosine_series, q) * signed_arm;
    const Lanes3 start = all(orbit.start);
    const Lanes3 quarter = all(orbit.quarter);
    const Lanes rate = all(half_turn_rate * std::numbers::pi);
    place = place + (start * cosine + quarter * sine);
    velocity = velocity + (quarter * (cosine * rate) + start * hn::Neg(sine * rate));
  }

  static HWY_INLINE Lanes series(const std::array<double, 11>& c, Lanes q) {
    const Lanes q2 = q * q;
    const Lanes q4 = q2 * q2;
    const Lanes head = (all(c[0]) + all(c[1]) * q) + (all(c[2]) + all(c[3]) * q) * q2;
    const Lanes middle = (all(c[4]) + all(c[5]) * q) + (all(c[6]) + all(c[7]) * q) * q2;
    const Lanes tail = (all(c[8]) + all(c[9]) * q) + all(c[10]) * q2;
    return (head + middle * q4) + tail * (q4 * q4);
  }
};

}  // namespace

Touch search_ends(const Form& form_a, Flight a, const Form& form_b, Flight b, const Vec3& shift,
                  double horizon) {
  const double start = std::max(a.motion.birth, b.motion.birth);
  const Vec3 d = a.motion.at(start) - b.motion.at(start) - shift;
  const Vec3 w = a.motion.velocity - b.motion.velocity;

  // Ends can only touch while the spheres that bound the two bodies overlap.
  const double bound = (form_a.reach + form_b.reach) * (1 + 0x1p-30);
  const double approach = -rotorgas::dot(d, w);
  const double speed_squared = rotorgas::dot(w, w);
  const double excess = rotorgas::dot(d, d) - bound * bound;
  const double discriminant = approach * approach - speed_squared * excess;
  if (excess > 0 && (approach <= 0 || discriminant <= 0)) return {};
  const double root = std::sqrt(discriminant);
  const double entry = excess > 0 ? excess / (approach + root) : 0;
  const double exit = speed_squared > 0 ? (approach + root) / speed_squared : never;
  if (start + entry >= horizon) return {};

  const Swing swing_a(form_a, a, start);
  const Swing swing_b(form_b, b, start);
  const double resolution = speed_resolution(form_a, a) + speed_resolution(form_b, b);

  const Pairs pairs;
  const Lanes zero = hn::Zero(pairs);
  alignas(32) static constexpr double second_end_of_a[4] = {0, 1, 0, 1};
  alignas(32) static constexpr double second_end_of_b[4] = {0, 0, 1, 1};
  alignas(32) double found[4];
  for (std::size_t lane = 0; lane < 4; lane += hn::Lanes(pairs)) {
    const auto end_a = hn::Load(pairs, second_end_of_a + lane) > zero;
    const auto end_b = hn::Load(pairs, second_end_of_b + lane) > zero;
    const Lanes arm_a = hn::IfThenElse(end_a, all(form_a.arm[1]), all(form_a.arm[0]));
    const Lanes arm_b = hn::Neg(hn::IfThenElse(end_b, all(form_b.arm[1]), all(form_b.arm[0])));
    const Lanes distance = hn::IfThenElse(end_a, all(form_a.radius[1]), all(form_a.radius[0])) +
                           hn::IfThenElse(end_b, all(form_b.radius[1]), all(form_b.radius[0]));
    const Lanes3 offset =
        all(d) + (all(swing_a.orbit.centre) * arm_a + all(swing_b.orbit.centre) * arm_b);
    const Lanes pull = hn::Abs(arm_a) * all(swing_a.pull) + hn::Abs(arm_b) * all(swing_b.pull);
    const Lanes sink = distance * all(resting_depth);
    const Lanes least_root = hn::Sqrt((pull + pull) * sink);

    Lanes lapse = all(entry);
    Lanes contact = all(never);
    Lanes limit = all(exit);
    auto searching = lapse <= limit;
    while (!hn::AllFalse(pairs, searching)) {
      Lanes3 place = offset + all(w) * lapse;
      Lanes3 velocity = all(w);
      if (form_a.rotor) swing_a.add_end(arm_a, lapse, place, velocity);
      if (form_b.rotor) swing_b.add_end(arm_b, lapse, place, velocity);

      // Gap, rate and pull are all multiplied by the separation, which saves a division.
      const Lanes separation = hn::Sqrt(dot(place, place));
      const Lanes opening = dot(place, velocity);
      const auto closing = opening < distance * all(-resolution);
      const Lanes gap = separation - distance;
      const Lanes room = separation * hn::IfThenElse(closing, hn::Max(gap, zero), gap + sink);
      const Lanes bend = separation * pull;
      const Lanes reach = hn::Sqrt(hn::Max(opening * opening + (bend + bend) * room, zero));
      const Lanes step =
          hn::IfThenElse(closing, room + room, hn::Max(opening + reach, separation * least_root)) /
          hn::IfThenElse(closing, reach - opening, bend);
      lapse = lapse + step;

      const Lanes doubt = (pull * distance + dot(velocity, velocity)) * (step * step);
      const auto converged = doubt <= distance * distance * all(gap_tolerance);
      const auto arrived = hn::And(searching, hn::And(closing, converged));
      if (!hn::AllFalse(pairs, arrived)) {
        contact = hn::IfThenElse(arrived, lapse, contact);
        limit = hn::Min(limit, hn::MinOfLanes(pairs, contact));
        searching = hn::AndNot(arrived, searching);
      }
      // Ends that neither turn nor close get an infinite or undefined step, and drop out here.
      searching = hn::And(searching, hn::And(lapse <= limit, lapse + all(start) < all(horizon)));
    }
    hn::Store(contact, pairs, found + lane);
  }

  std::uint32_t ends = 0;
  for (std::uint32_t lane = 1; lane < 4; ++lane) ends = found[lane] < found[ends] ? lane : ends;
  const double time = start + found[ends];
  return time < horizon ? Touch{time, ends} : Touch{};
}

}  // namespace rotorgas::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace rotorgas {

HWY_EXPORT(search_ends);

Touch rotor_contact(const Form& form_a, Flight a, const Form& form_b, Flight b, const Vec3& shift,
                    double horizon) {
  return HWY_DYNAMIC_DISPATCH(search_ends)(form_a, a, form_b, b, shift, horizon);
}

}  // namespace rotorgas
#endif
