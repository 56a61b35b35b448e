#pragma once

// The frame of reference that an epoch's flights are kept in. Whatever drives the gas, a centre of
// mass flies straight in it, so no search for a contact between bodies knows of any drive.
//
// Under gravity the frame falls freely from the epoch's start, and so the walls accelerate. Under
// shear a flight is not wrapped across y until the epoch ends, and so only events change a
// velocity. The same goes for all axes of a box that resizes: its edges change at steady speeds
// within an epoch, so its images and its high walls move steadily too. At each epoch's start the
// frame is the world's own. Held bodies alone keep their flights in the world's frame.

#include <array>
#include <cstdint>
#include <optional>
#include <vector>

#include "model/boundary.hpp"
#include "model/flight/flight.hpp"

namespace rotorgas {

/// The shape and the motion of the curved wall.
struct CurvedWall {
  /// To a point in the world, from the centre or the axis.
  Vec3 radial(Vec3 point, double time) const { return each_times(point - centre_at(time), across); }
  Vec3 centre_at(double time) const { return centre + drift * time; }
  /// Without any vibration.
  double radius_at(double time) const { return radius + growth * time; }

  Vec3 centre;
  Vec3 drift;   ///< of the centre, in a box that resizes
  Vec3 across;  ///< as in Boundary
  double radius = 0;
  double growth = 0;
  double turning = 0;  ///< its angular velocity about z
  Vec3 gravity;        ///< with which the frame of the flights falls
};

/// A boundary as the flights see it. Heights and speeds are along its normal, into the gas.
struct Face {
  /// In the epoch that starts at `origin`.
  Face(const Boundary& wall, const Box& box, double origin);

  struct Lift {
    double height;
    double speed;
  };

  /// Whether it stays in one plane, or moves only with the box.
  bool still() const { return fall == 0 && amplitude == 0; }
  /// The height of a coordinate over where the wall would rest.
  double height_of(double coordinate, double time) const {
    return inward > 0 ? coordinate : (size + growth * time) - coordinate;
  }
  /// The rate of that, for a point that has this `speed` along the axis.
  double rise_of(double speed) const { return inward > 0 ? speed : growth - speed; }
  /// The part of its motion that is vibration.
  Lift wave(double time) const;
  /// How far it has left its place of rest.
  Lift lift(double time) const;
  /// Its velocity in the world, apart from `growth`.
  Vec3 velocity(double time) const;
  /// The same for the curved wall, at the point that lies at `lever` from its centre.
  Vec3 velocity(double time, Vec3 lever) const;

  std::size_t index = 0;  ///< that of the Boundary
  std::size_t axis = 0;
  double inward = 1;  ///< the normal's sign along the axis
  double size = 0;    ///< of the box along the axis
  double growth = 0;  ///< the speed along the axis at which it follows the box
  double fall = 0;    ///< the acceleration that gravity gives it
  double amplitude = 0;
  double half_turn_rate = 0;
  double half_turns = 0;  ///< the phase at the epoch's start
  double shake = 0;       ///< the greatest acceleration of the vibration
  Vec3 slide;             ///< its velocity in its own plane
  /// The curved wall has no axis, size, growth or fall but these.
  std::optional<CurvedWall> curve;
};

class EpochFrame {
 public:
  EpochFrame(const Physics& physics, double origin);

  const Box& box() const { return box_; }
  const std::vector<Face>& faces() const { return faces_; }
  /// As a body sees them: for a held one they do not fall.
  const std::vector<Face>& faces(const BodyShape& shape) const {
    return shape.held ? standing_faces_ : faces_;
  }
  /// Whether it is the world's own, with walls that stand and images that do not slide.
  bool plain() const { return plain_; }
  bool sheared() const { return sheared_; }
  /// Whether the box's size changes in this epoch.
  bool strained() const { return strained_; }

  /// Where the frame's origin is in the world, and how fast it moves.
  Vec3 fallen(double time) const { return box_.gravity * (0.5 * time * time); }
  Vec3 falling(double time) const { return box_.gravity * time; }
  /// The straight flight in this frame that matches a held body's at `time`.
  Motion tangent(Motion held, double time) const {
    held.birth = time;
    held.position -= fallen(time);
    held.velocity = -falling(time);
    return held;
  }
  /// The velocity that a body on `motion` would have if it were at rest in the imposed flow.
  Vec3 rest_velocity(const Motion& motion, double time) const {
    return (strained_ ? strain_at(motion, time) : box_.flow(motion.at(time))) - falling(time);
  }

  Vec3 size_at(double time) const { return box_.size + box_.growth * time; }
  /// The velocity of the box's uniform expansion at a place in the world.
  Vec3 strain_at(Vec3 place, double time) const {
    const Vec3 size = size_at(time);
    return each_times(box_.growth, {place.x / size.x, place.y / size.y, place.z / size.z});
  }
  Vec3 strain_at(const Motion& motion, double time) const {
    return strain_at(motion.at(time) + fallen(time), time);
  }
  /// The same on a wall, whose surface shrinks with the box, beside the point at `offset` from a
  /// body's centre.
  Vec3 strain_at(const Face& wall, const Motion& motion, Vec3 offset, double time) const {
    Vec3 velocity = strain_at(motion.at(time) + fallen(time) + offset, time);
    velocity[wall.axis] = wall.growth;
    return velocity;
  }
  /// Whether an image moves because the box resizes, and how.
  bool image_recedes(const std::array<std::int32_t, 3>& image) const {
    return strained_ && (image[0] | image[1] | image[2]) != 0;
  }
  Vec3 image_velocity(const std::array<std::int32_t, 3>& image) const {
    return {image[0] * box_.growth.x, image[1] * box_.growth.y, image[2] * box_.growth.z};
  }
  /// `motion` with that movement. It is always the body of the higher id that gets it.
  Motion receded(const Motion& own, const std::array<std::int32_t, 3>& image) const {
    Motion motion = own;
    motion.position += image_velocity(image) * motion.birth;
    motion.velocity += image_velocity(image);
    return motion;
  }

  /// A bit for each of faces() that a centre may come within `reach` of, between two times.
  unsigned faces_near(const Motion& motion, double from, double until, double reach) const;

  /// How far along x the image one box up in y lies, and how fast it slides.
  double slide(double time) const { return slide_ + slide_speed_ * time; }
  double slide_speed() const { return slide_speed_; }
  /// `motion` with the slide of the image `boxes` up in y. Of two bodies, it is always the one to
  /// be moved up that slides, so that exchanging them changes no bit.
  Motion slid(const Motion& unslid, double boxes) const {
    Motion motion = unslid;
    motion.position.x += boxes * slide(motion.birth);
    motion.velocity.x += boxes * slide_speed_;
    return motion;
  }

  /// Takes a place and velocity at `time` into the world's frame, and into the box. The velocity
  /// is then against any expansion.
  void to_world(Vec3& position, Vec3& velocity, Image& image, double time) const;

 private:
  Box box_;
  std::vector<Face> faces_;
  std::vector<Face> standing_faces_;
  /// The corners of the room that no wall ever enters, and the bits of the faces that bound it.
  std::array<Vec3, 2> room_{};
  std::array<std::array<unsigned, 3>, 2> bits_{};
  bool strained_;
  bool plain_;
  bool sheared_;
  double slide_;
  double slide_speed_;
  std::int64_t laps_;  ///< the whole boxes that `slide_` leaves out
};

inline unsigned EpochFrame::faces_near(const Motion& motion, double from, double until,
                                       double reach) const {
  Vec3 first = motion.at(from);
  Vec3 last = motion.at(until);
  if (!plain_) {
    first += fallen(from);
    last += fallen(until);
  }
  unsigned near = 0;
  if (box_.round()) {
    const CurvedWall& curve = *faces_[0].curve;
    const double bulge = plain_ ? 0 : norm(box_.gravity) * ((until - from) * (until - from) / 8);
    const double room = std::min(curve.radius_at(from), curve.radius_at(until)) -
                        (std::abs(faces_[0].amplitude) + reach + bulge);
    const std::array out{curve.radial(first, from), curve.radial(last, until)};
    near = std::max(dot(out[0], out[0]), dot(out[1], out[1])) >= room * std::abs(room) ? 1 : 0;
  }
#pragma GCC unroll 3
  for (std::size_t k = 0; k < 3; ++k) {
    // A parabola bulges against gravity, by at most this from its chord.
    const double bulge = plain_ ? 0 : box_.gravity[k] * ((until - from) * (until - from) / 8);
    const double low = room_[0][k] + reach + std::max(bulge, 0.0);
    const double lost = plain_ ? 0 : std::min(box_.growth[k] * from, box_.growth[k] * until);
    const double high = room_[1][k] - reach + std::min(bulge, 0.0) + lost;
    if (first[k] < low || last[k] < low) near |= bits_[0][k];
    if (first[k] > high || last[k] > high) near |= bits_[1][k];
  }
  return near;
}

}  // namespace rotorgas
