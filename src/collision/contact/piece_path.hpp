#pragma once

#include <cmath>
#include <cstdint>

#include "collision/contact/piece.hpp"
#include "collision/contact/sticks.hpp"

namespace rotorgas {

/// The vector from a body's centre to one of its spheres, or to the first end of a capsule.
class PiecePath {
 public:
  PiecePath(const WholeFlight& body, std::uint32_t end, double start)
      : rod(body.shape.rod),
        radius(body.shape.radius_of(end)),
        body_(&body),
        is_top_(body.shape.top),
        age_(start - body.motion.birth),
        offset_(body.shape.top ? body.shape.sites[end].position
                               : Vec3{0, 0, body.shape.turns ? body.shape.arm_of(end) : 0}) {
    length = body.shape.top ? norm(offset_) : std::abs(offset_.z);
  }

  /// A sphere that stands alone, and still.
  explicit PiecePath(double its_radius) : rod(false), radius(its_radius) {}

  /// Works out what at() and the bounds need.
  void prepare() {
    if (is_top_) {
      top_ = &body_->top();
      pull = top_->pulls().at(offset_);
      core_pull = std::abs(offset_.z) * top_->pulls().of_axes.z;
      wobble = std::sqrt(offset_.x * offset_.x + offset_.y * offset_.y);
    } else if (offset_.z != 0) {
      orbit_ = body_->rotation.orbit(body_->rotation.axis * offset_.z);
      rate_ = body_->rotation.angular_rate();
      pull = core_pull = norm(orbit_.start) * rate_ * rate_;
    }
  }

  /// With `core`, the sphere is moved onto the body's axis.
  Moving at(double lapse, bool core = false) const {
    const double age = age_ + lapse;
    if (is_top_) {
      const TopPose pose = age == 0 ? top_pose(body_->rotation, body_->roll_axis) : top_->at(age);
      const Vec3 offset = core ? Vec3{0, 0, offset_.z} : offset_;
      const Vec3 spin = each_times(body_->shape.inverse_moments, pose.momentum);
      return {pose.axes.to_world(offset), pose.axes.to_world(cross(spin, offset))};
    }
    if (offset_.z == 0) return {};
    const Rotation& rotation = body_->rotation;
    const Vec3 place = age == 0 ? rotation.axis * offset_.z : orbit_.at(rotation.turn(age));
    return {place, cross(rotation.momentum, place) * body_->shape.inverse_inertia};
  }

  /// The greatest part of the acceleration along a unit vector.
  double pull_along(Vec3 direction) const {
    if (is_top_) return pull;
    return norm({dot(direction, orbit_.start), dot(direction, orbit_.quarter), 0}) * rate_ * rate_;
  }

  bool rod;
  double radius;
  double length = 0;
  double pull = 0;       ///< the greatest acceleration
  double core_pull = 0;  ///< and that of the nearest point of the axis
  double wobble = 0;     ///< the distance from that point

 private:
  const WholeFlight* body_ = nullptr;
  bool is_top_ = false;
  double age_ = 0;
  Vec3 offset_;
  const TopFlight* top_ = nullptr;
  Orbit orbit_{};
  double rate_ = 0;
};

}  // namespace rotorgas
