// The turning of symmetric bodies in SIMD lanes, with the bits of model/flight/turn_axes.cpp. It is
// compiled once for each target, so it has no guard and is included inside their namespace.

#include "collision/contact/flight_lanes.inl"

HWY_INLINE Lanes3 renormalized(const Lanes3& a) { return a * (all(1.5) - all(0.5) * dot(a, a)); }

struct Turn {
  Lanes sine, cosine;
};

/// As elementary::sin_cos_pi().
HWY_INLINE Turn turn_of(Lanes half_turns) {
  const Lanes shifted = half_turns + all(elementary::rounding_shift);
  const Lanes x =
      (half_turns - (shifted - all(elementary::rounding_shift))) * all(std::numbers::pi);
  const Lanes q = x * x;
  const Lanes q2 = q * q;
  const Lanes q4 = q2 * q2;
  const auto sum = [&](const std::array<double, 11>& c) HWY_ATTR {
    const Lanes middle = (all(c[3]) + all(c[4]) * q) + (all(c[5]) + all(c[6]) * q) * q2;
    const Lanes tail = (all(c[7]) + all(c[8]) * q) + (all(c[9]) + all(c[10]) * q) * q2;
    return (all(c[0]) + all(c[1]) * q) + (all(c[2]) * q2 + (middle + tail * q4) * (q2 * q));
  };
  const hn::RebindToUnsigned<Doubles> bits;
  const Lanes odd = hn::BitCast(Doubles(), hn::ShiftLeft<63>(hn::BitCast(bits, shifted)));
  return {hn::Xor(x * sum(elementary::sine_series), odd),
          hn::Xor(sum(elementary::cosine_series), odd)};
}

/// Turns the two axes of bodies on by their `age`.
HWY_INLINE void turn_axes(const Record& rotation, Lanes axial_excess, Lanes age, Lanes3& axis,
                          Lanes3& roll) {
  const Lanes3 momentum = rotation.vector(offsetof(Rotation, momentum));
  const Lanes3 pole = momentum * rotation.number(offsetof(Rotation, inverse_momentum));
  const Turn by = turn_of(rotation.number(offsetof(Rotation, half_turn_rate)) * age);
  const auto turned = [&](const Lanes3& vector) HWY_ATTR {
    const Lanes3 centre = pole * dot(pole, vector);
    return centre + ((vector - centre) * by.cosine + cross(pole, vector) * by.sine);
  };
  const Lanes angle = axial_excess * dot(momentum, axis) * age;
  Turn twist{angle, all(1)};
  if (const auto slight = hn::Abs(angle) < all(0x1p-27); !hn::AllTrue(Doubles(), slight)) {
    const Turn whole = turn_of(angle * all(std::numbers::inv_pi));
    twist = {hn::IfThenElse(slight, angle, whole.sine),
             hn::IfThenElse(slight, all(1), whole.cosine)};
  }
  roll = turned(roll * twist.cosine + cross(axis, roll) * twist.sine);
  axis = renormalized(turned(axis));
  roll = renormalized(roll - axis * dot(roll, axis));
}
