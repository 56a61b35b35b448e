#pragma once

#include <cstddef>
#include <cstdint>
#include <random>
#include <vector>

#include "vec.hpp"

namespace reference {

/// Random numbers. The standard fixes its engines but not its distributions, so these are our own.
class Dice {
 public:
  explicit Dice(std::uint64_t seed) : engine_(seed) {}

  /// In [0, 1).
  double uniform() {
    return static_cast<double>(static_cast<std::int64_t>(engine_() >> 11)) * 0x1p-53;
  }

  std::size_t below(std::size_t count) { return (engine_() >> 32) * count >> 32; }

  /// The length of a Gaussian vector in a plane.
  double rayleigh() { return std::sqrt(-2 * std::log(1 - uniform())); }

  /// Each component is in [-1, 1).
  Vec in_cube() { return {2 * uniform() - 1, 2 * uniform() - 1, 2 * uniform() - 1}; }

  Vec in_ball() {
    for (;;) {
      if (const Vec point = in_cube(); square(point) < 1) return point;
    }
  }

  Vec direction() {
    const Vec point = in_disc();
    const double radial = 2 * std::sqrt(1 - square(point));
    return {point.x * radial, point.y * radial, 1 - 2 * square(point)};
  }

  Vec gaussians() { return {gaussian(), gaussian(), gaussian()}; }

  /// Of unit masses, with no momentum, and with kT = 1 in the degrees of freedom that are left.
  std::vector<Vec> thermal_velocities(std::size_t count) {
    const auto bodies = static_cast<double>(count);
    std::vector<Vec> velocities(count);
    Vec momentum;
    for (Vec& v : velocities) momentum += v = gaussians();
    double squares = 0;
    for (Vec& v : velocities) squares += square(v -= momentum * (1 / bodies));
    for (Vec& v : velocities) v = v * std::sqrt(3 * (bodies - 1) / squares);
    return velocities;
  }

 private:
  Vec in_disc() {
    for (;;) {
      const Vec point{2 * uniform() - 1, 2 * uniform() - 1, 0};
      if (square(point) < 1 && square(point) > 0) return point;
    }
  }

  double gaussian() {
    has_spare_ = !has_spare_;
    if (!has_spare_) return spare_;
    const Vec point = in_disc();
    const double scale = std::sqrt(-2 * std::log(square(point)) / square(point));
    spare_ = point.y * scale;
    return point.x * scale;
  }

  std::mt19937_64 engine_;
  double spare_ = 0;
  bool has_spare_ = false;
};

}  // namespace reference
