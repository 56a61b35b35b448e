#pragma once

#include <cmath>
#include <cstdint>
#include <numbers>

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
        is_top_(body.shape.top && !body.shape.held),
        age_(start - body.motion.birth),
        offset_(body.shape.top ? body.shape.sites[end].position
                               : Vec3{0, 0, body.shape.turns ? body.shape.arm_of(end) : 0}) {
    length = body.shape.top ? norm(offset_) : std::abs(offset_.z);
    first_ = body.rotation.axis * offset_.z;
    momentum_ = body.rotation.momentum;
    inverse_inertia_ = body.shape.inverse_inertia;
    if (!body.shape.top || is_top_) return;
    // A held top turns as steadily as any symmetric body.
    const Axes axes = Axes::of(body.rotation.axis, body.roll_axis);
    first_ = axes.to_world(offset_);
    momentum_ = axes.to_world(momentum_);
  }

  /// A sphere that stands alone, and still.
  explicit PiecePath(double its_radius) : rod(false), radius(its_radius) {}

  /// Works out what the bounds need, and at() for any time but the birth.
  void prepare() {
    if (is_top_) {
      top_ = &body_->top();
      pull = top_->pulls().at(offset_);
      core_pull = std::abs(offset_.z) * top_->pulls().of_axes.z;
      wobble = std::sqrt(offset_.x * offset_.x + offset_.y * offset_.y);
    } else if (length != 0) {
      Rotation rotation = body_->rotation;
      if (body_->shape.top) {
        const double spin = norm(momentum_);
        rotation = {rotation.axis, momentum_, spin * std::numbers::inv_pi, spin > 0 ? 1 / spin : 0};
      }
      orbit_ = rotation.orbit(first_);
      half_turn_rate_ = rotation.half_turn_rate;
      rate_ = rotation.angular_rate();
      pull = core_pull = norm(orbit_.start) * rate_ * rate_;
    }
  }

  /// With `core`, the sphere is moved onto the body's axis.
  Moving at(double lapse, bool core = false) const {
    const double age = age_ + lapse;
    if (is_top_) {
      const TopPose pose =
          age == 0 || top_ == nullptr ? top_pose(body_->rotation, body_->roll_axis) : top_->at(age);
      const Vec3 offset = core ? Vec3{0, 0, offset_.z} : offset_;
      const Vec3 spin = each_times(body_->shape.inverse_moments, pose.momentum);
      return {pose.axes.to_world(offset), pose.axes.to_world(cross(spin, offset))};
    }
    if (length == 0) return {};
    const Vec3 place =
        age == 0 || rate_ == 0 ? first_ : orbit_.at(elementary::sin_cos_pi(half_turn_rate_ * age));
    return {place, cross(momentum_, place) * inverse_inertia_};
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
  // Of a steady turn:
  Vec3 first_;  ///< the vector at birth
  Vec3 momentum_;
  double inverse_inertia_ = 0;
  Orbit orbit_{};
  double half_turn_rate_ = 0;
  double rate_ = 0;
};

}  // namespace rotorgas
