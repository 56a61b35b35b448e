#pragma once

// What an impact between two bodies has in common with one on a wall.

#include <algorithm>
#include <array>
#include <numbers>

#include "collision/contact/contact.hpp"
#include "collision/response/event_rules.hpp"
#include "collision/response/friction.hpp"

namespace rotorgas {

/// The sums over the sides of an impact that a normal impulse depends on.
struct Approach {
  double speed = 0;     ///< u . n, which is negative while the surfaces close
  double mobility = 0;  ///< n . K n
  double resolution = 0;

  /// Adds one side, and returns the torque of a unit normal impulse on it.
  Vec3 add(const Side& side, Vec3 normal) {
    resolution += speed_resolution(side.shape, side.state.flight());
    speed += side.sign * dot(side.state.motion.velocity, normal);
    mobility += side.shape.inverse_mass;
    if (!side.shape.turns) return {};
    const Rotation& rotation = side.state.rotation;
    if (side.shape.top) [[unlikely]] {
      const Vec3 torque =
          cross(side.shape.sites[side.end].position, side.axes().to_body(normal)) * side.sign;
      const Vec3 turn = each_times(side.shape.inverse_moments, torque);
      speed += dot(rotation.momentum, turn);
      mobility += dot(torque, turn);
      return torque;
    }
    const Vec3 torque = cross(rotation.axis, normal) * (side.sign * side.arm);
    speed += dot(rotation.momentum, torque) * side.shape.inverse_inertia;
    mobility += dot(torque, torque) * side.shape.inverse_inertia;
    return torque;
  }

  /// The same for a side that may be held. It returns what that torque adds to the momentum.
  Vec3 add_any(const Side& side, Vec3 normal) {
    const double others = mobility;
    const Vec3 torque = add(side, normal);
    if (!side.shape.held) return torque;
    const Vec3 turn = side.held_turn(torque);
    mobility = others + dot(torque, turn);
    return turn;
  }

  double parting_speed(double wanted) const { return std::max(wanted, 2 * resolution); }
  /// The size of the frictionless impulse. A graze that has already passed gets none.
  double push(double parting) const { return std::max(parting - speed, 0.0) / mobility; }
  double work(double push) const { return push * (speed + 0.5 * push * mobility); }
};

[[gnu::always_inline]] inline Vec3 end_offset(const Side& side) {
  if (side.shape.top) [[unlikely]]
    return side.axes().to_world(side.shape.sites[side.end].position);
  return side.shape.turns ? side.state.rotation.axis * side.arm : Vec3{};
}

/// The normal along a vector. Near a length of 1, or any power of 2, the root and the division
/// would round one way, and a lone body would gain energy at each impact. So it is first given
/// another.
inline Vec3 unbiased_normal(Vec3 along) { return normalized(along * std::numbers::inv_sqrt3); }

/// A body that lies on a surface has no speed to bounce with, but that of sinking by resting_depth.
/// This is the square of the most that can be, if the two are pressed together so.
inline double sinking_squared(double press, double reach) {
  return 32 * press * resting_depth * 2 * reach;
}

/// Parts the sides at the speed `parting`, and notes the impulse in `outcome`; with
/// `counts_energy`, the change of energy too. Under a law that `grips`, `try_grip()` may give the
/// impulse instead.
template <std::size_t Count>
[[gnu::always_inline]] inline void part(const std::array<Side, Count>& sides,
                                        const std::array<Vec3, Count>& torques, Vec3 normal,
                                        const Approach& approach, double parting, bool grips,
                                        auto try_grip, bool counts_energy, Outcome& outcome) {
  if (grips) {
    const auto energy = [&] {
      double sum = 0;
      for (const Side& side : sides) sum += kinetic_energy(side.shape, side.state.flight());
      return sum;
    };
    const double before = counts_energy ? energy() : 0;
    if (const std::optional<Vec3> gripped = try_grip()) {
      outcome.impulse = *gripped;
      if (counts_energy) outcome.energy_change = energy() - before;
      return;
    }
    outcome.guarded = true;
  }
  const double push = approach.push(parting);
#pragma GCC unroll 2
  for (std::size_t k = 0; k < Count; ++k) {
    const Side& side = sides[k];
    Rotation& rotation = side.state.rotation;
    side.state.motion.velocity += normal * (side.sign * push * side.shape.inverse_mass);
    if (side.shape.turns) rotation.set_momentum(side.shape, rotation.momentum + torques[k] * push);
  }
  outcome.impulse = normal * push;
  if (counts_energy) outcome.energy_change = approach.work(push);
}

}  // namespace rotorgas
