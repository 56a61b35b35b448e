#pragma once

#include <array>
#include <cstdint>

#include "rotorgas/numerics/vec3.hpp"

namespace rotorgas {

/// Every use of random numbers. No two purposes share a stream.
enum class Purpose : std::uint64_t {
  placement = 1,
  initial_velocity = 2,
  initial_spin = 3,
  thermal_wall = 4,
  kick_time = 5,
  kick_velocity = 6,
  test = 7,
  piston = 8,
  ideal_gas = 9,
};

/// Counter-based random numbers (Philox): a function of the seed, the stream, a purpose, a body
/// and a count of that body's draws, so it does not matter who asks for them, or when.
class Random {
 public:
  Random(std::uint64_t seed, std::uint64_t stream, Purpose purpose, std::uint64_t body,
         std::uint64_t count = 0)
      : key_{seed, stream}, counter_{static_cast<std::uint64_t>(purpose), body, count, 0} {}
  /// With the `seed` and the `stream` of a gas.
  Random(const auto& gas, Purpose purpose, std::uint64_t body, std::uint64_t count = 0)
      : Random(gas.seed, gas.stream, purpose, body, count) {}

  std::uint64_t bits();
  /// Uniform between 0 and 1, and never either.
  double uniform();
  /// Exponential with mean 1.
  double exponential();
  /// Gaussian with mean 0 and variance 1.
  double normal();
  /// Three independent Gaussians.
  Vec3 normal_vector();
  /// A unit vector, uniform over the sphere.
  Vec3 direction();
  /// The same two, but with z = 0 if `flat`.
  Vec3 normal_vector(bool flat);
  Vec3 direction(bool flat);

 private:
  std::array<std::uint64_t, 2> key_;
  std::array<std::uint64_t, 4> counter_;
  std::array<std::uint64_t, 4> block_{};
  std::size_t left_ = 0;
};

}  // namespace rotorgas
