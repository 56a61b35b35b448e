#pragma once

// The terms of the stress, which the pressure and the viscosities share.

#include <array>
#include <cstddef>

#include "observe/run_context.hpp"

namespace rotorgas {

/// The row and column of each part of a symmetric tensor.
inline constexpr std::array<std::array<std::size_t, 2>, 6> tensor_parts{
    {{0, 0}, {1, 1}, {2, 2}, {0, 1}, {0, 2}, {1, 2}}};

/// The symmetric part of the outer product of `a` and `b`.
inline std::array<double, 6> outer(Vec3 a, Vec3 b) {
  return {a.x * b.x,
          a.y * b.y,
          a.z * b.z,
          0.5 * (a.x * b.y + a.y * b.x),
          0.5 * (a.x * b.z + a.z * b.x),
          0.5 * (a.y * b.z + a.z * b.y)};
}

/// The length over which an impact carries momentum through the gas: from centre to centre, or from
/// the surface of a fixed body, which is no part of the volume.
inline Vec3 virial_arm(const Impact& impact) {
  return impact.kind == Impact::Kind::fixed ? impact.separation - impact.lever : impact.separation;
}

/// An event changes the sum of m v v by outer(impulse, this): body 0's velocity before it plus that
/// after it, less the same of body 1. Velocities are taken apart from the gas's drift.
inline Vec3 velocity_sum(const Impact& impact, const RunContext& context) {
  const bool pair = impact.kind == Impact::Kind::bodies;
  const double mobility =
      context.inverse_mass(impact, 0) + (pair ? context.inverse_mass(impact, 1) : 0);
  return (impact.velocity[0] - (pair ? impact.velocity[1] : context.drift)) * 2 +
         impact.impulse * mobility;
}

/// The rate at which a `velocity` against the shear flow changes in flight.
inline Vec3 flight_acceleration(const Box& box, Vec3 velocity) {
  return box.gravity - Vec3{box.shear_rate * velocity.y, 0, 0};
}

/// What a steady `acceleration` adds to the mean of v v over the next `lapse`, of either sign.
inline std::array<double, 6> mean_bending(Vec3 velocity, Vec3 acceleration, double lapse) {
  return outer(velocity + acceleration * (lapse / 3), acceleration * lapse);
}

/// How an event changes the integral of that, times the masses, over the next `lapse`.
inline std::array<double, 6> bending_change(const Impact& impact, const RunContext& context,
                                            double lapse) {
  const Box& box = context.physics.box;
  const bool pair = impact.kind == Impact::Kind::bodies;
  // Gravity bends all flights alike, so only the momentum that the free bodies gain counts.
  const bool gains = !context.kinds[impact.species[0]].held();
  const bool loses = pair && !context.kinds[impact.species[1]].held();
  const Vec3 gained = gains == loses ? Vec3{} : gains ? impact.impulse : -impact.impulse;
  std::array<double, 6> sum = outer(gained, box.gravity * (lapse * lapse));
  for (std::size_t side = 0; side < (pair ? 2 : 1) && box.shear_rate != 0; ++side) {
    const Vec3 push = side == 0 ? impact.impulse : -impact.impulse;
    const Vec3 mean = impact.velocity[side] + push * (0.5 * context.inverse_mass(impact, side));
    // The changes of m c_y v, and of m c_y times the acceleration, which is along x and z.
    const Vec3 moment = push * mean.y + (mean - context.drift) * push.y;
    const Vec3 pulled = flight_acceleration(box, mean) * (2 * push.y * lapse / 3);
    const auto terms = outer(moment + pulled, {-box.shear_rate * lapse * lapse, 0, 0});
    for (std::size_t k = 0; k < sum.size(); ++k) sum[k] += terms[k];
  }
  return sum;
}

}  // namespace rotorgas
