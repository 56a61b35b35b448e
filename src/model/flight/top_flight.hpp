#pragma once

// The free rotation of a body with any three moments of inertia, in closed form.
// docs/contributing/shapes.md derives it.

#include <array>
#include <cstddef>

#include "model/axes.hpp"
#include "model/flight/flight.hpp"

namespace rotorgas {

/// Two doubles in one register, which every 64-bit processor has.
using Twin = double __attribute__((vector_size(16)));
using TwinBits = std::uint64_t __attribute__((vector_size(16)));

/// A top at one instant.
struct TopPose {
  Axes axes;
  Vec3 momentum;  ///< the spin angular momentum, in the body's own frame
};

/// Bounds on the accelerations of points that are fixed in a body, throughout a flight.
struct Pulls {
  Vec3 of_axes;
  double of_any = 0;  ///< of any unit vector

  double at(Vec3 offset) const;
};

class TopFlight {
 public:
  TopFlight() = default;
  /// `inverse_moments` must not fall from x to z.
  TopFlight(Vec3 inverse_moments, const TopPose& start);

  /// The same flight, from a store that each thread keeps of those it has worked out. It stays
  /// valid through the thread's next call.
  static const TopFlight& of(Vec3 inverse_moments, const TopPose& start);

  TopPose at(double age) const;
  const Pulls& pulls() const { return pulls_; }

 private:
  /// One of Landen's transformations, from a modulus k to a larger one.
  struct Level {
    double modulus;
    double complement;  ///< 1 - k
    double gain;        ///< 2 over the root of the larger modulus
  };
  /// The direction of the momentum, as seen from the body, and the body's turn about it.
  struct Phase {
    Vec3 direction;  ///< in the order of the axes a, b, c
    double cosine;
    double sine;
  };

  void descend(double modulus, double complement, double characteristic, Vec3 functions);
  Phase phase_at(double sine, double cosine) const;

  TopPose start_;
  Vec3 inverse_moments_;
  Pulls pulls_;
  bool steady_ = true;    ///< the body turns about a principal axis
  bool swapped_ = false;  ///< the axes a, b, c are z, -y, x rather than x, y, z
  bool about_c_ = false;  ///< Euler's angles have c for their pole, rather than a
  std::size_t depth_ = 0;
  double size_ = 0;             ///< of the momentum
  Axes fixed_;                  ///< in the world, with z along the momentum
  double precession_rate_ = 0;  ///< the mean one, in half turns
  double nutation_rate_ = 0;
  double first_sine_ = 0;
  double first_cosine_ = 1;
  Vec3 amplitudes_;  ///< of cn, sn and dn in the momentum's direction
  double real_gain_ = 0;
  double imaginary_gain_ = 0;
  std::array<Level, 14> levels_{};
};

inline TopPose top_pose(const Rotation& rotation, Vec3 roll_axis) {
  return {Axes::of(rotation.axis, roll_axis), rotation.momentum};
}

inline const TopFlight& top_flight(const BodyShape& shape, const Rotation& rotation,
                                   Vec3 roll_axis) {
  return TopFlight::of(shape.inverse_moments, top_pose(rotation, roll_axis));
}

}  // namespace rotorgas
