#include "engine/search/piece_filter.hpp"

#include <algorithm>

#include "collision/contact/sticks.hpp"

namespace rotorgas {

bool PieceFilter::Stroke::touches(const Stroke& other) const {
  const Sticks sticks{{centre - other.centre, {}},
                      {half, {}},
                      {other.half, {}},
                      dot(half, half) > 0,
                      dot(other.half, other.half) > 0};
  const double reach = radius + other.radius;
  return !(sticks.nearest(1e-6 * reach).distance > 1.001 * reach);
}

void PieceFilter::pose(const WholeFlight& body, Vec3 centre, std::vector<Stroke>& strokes) const {
  const BodyShape& shape = body.shape;
  const double age = middle_ - body.motion.birth;
  strokes.clear();
  if (shape.top) {
    const TopFlight& flight = body.top();
    const auto [axes, momentum] = flight.at(age);
    const Vec3 spin = each_times(shape.inverse_moments, momentum);
    for (std::uint32_t end = 0; end < shape.end_count(); ++end) {
      const auto& [offset, radius, mass] = shape.sites[end];
      const double stray =
          (norm(cross(spin, offset)) + flight.pulls().at(offset) * half_ / 2) * half_;
      strokes.push_back(
          {centre + axes.to_world(offset), {}, radius + std::min(stray, 2 * norm(offset)), end});
    }
    return;
  }
  const double angle = std::min(body.rotation.angular_rate() * half_, 2.0);
  const Vec3 axis = angle > 0 ? body.rotation.axis_at(age) : body.rotation.axis;
  for (std::uint32_t end = 0; end < body.pieces(); ++end) {
    const Vec3 arm = axis * shape.arm_of(end);
    strokes.push_back({shape.rod ? centre : centre + arm, shape.rod ? arm : Vec3{},
                       shape.radius_of(end) + std::abs(shape.arm_of(end)) * angle, end});
  }
}

void PieceFilter::take_body(const WholeFlight& body, std::optional<std::uint32_t> only,
                            Vec3 gravity, double from, double until) {
  half_ = (until - from) / 2;
  middle_ = from + half_;
  const Vec3 centre = body.motion.at(middle_) + gravity * (0.5 * middle_ * middle_);
  const Vec3 travel = (body.motion.velocity + gravity * middle_) * half_;
  const double bow = 0.5 * norm(gravity) * half_ * half_;
  pose(body, centre, own_);
  if (only) own_ = {own_[*only]};
  for (Stroke& stroke : own_) {
    stroke.radius += bow + (body.shape.rod ? norm(travel) : 0);
    if (!body.shape.rod) stroke.half = travel;
  }
  whole_ = {centre, travel, body.shape.reach + bow, 0};
}

void PieceFilter::add_pairs(const Stroke& held) {
  if (own_.size() > 2 && !whole_.touches(held)) return;
  for (const Stroke& own : own_) {
    if (own.touches(held)) found_.push_back(pack_ends(own.end, held.end));
  }
}

std::span<const std::uint32_t> PieceFilter::meet(const WholeFlight& held, Vec3 shift) {
  found_.clear();
  pose(held, held.motion.position + shift, held_);
  for (const Stroke& stroke : held_) add_pairs(stroke);
  return found_;
}

std::span<const std::uint32_t> PieceFilter::meet(Vec3 centre, double radius, std::uint32_t end) {
  found_.clear();
  add_pairs({centre, {}, radius, end});
  return found_;
}

}  // namespace rotorgas
