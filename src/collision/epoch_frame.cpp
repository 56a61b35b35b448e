#include "collision/epoch_frame.hpp"

#include <numbers>

#include "model/drives/drive.hpp"

namespace rotorgas {

Face::Face(const Boundary& wall, const Box& box, double origin)
    : index(wall.index),
      axis(wall.axis),
      inward(wall.inward),
      size(wall.depth),
      growth(inward > 0 ? 0 : box.growth[axis]),
      fall(-inward * box.gravity[axis]),
      amplitude(inward * wall.amplitude),
      half_turn_rate(2 * wall.frequency),
      half_turns(half_turns_at(wall, origin)),
      shake(vibration_speed(wall) * half_turn_rate * std::numbers::pi),
      slide(wall.velocity) {
  if (!wall.curved) return;
  growth = fall = 0;
  curve = {wall.centre,
           box.growth / 2,
           wall.across,
           box.radius(),
           box.radius() * box.growth.x / box.size.x,
           wall.angular_velocity,
           box.gravity};
}

Face::Lift Face::wave(double time) const {
  if (amplitude == 0) return {0, 0};
  const auto [sine, cosine] = elementary::sin_cos_pi(half_turns + half_turn_rate * time);
  return {amplitude * sine, amplitude * (half_turn_rate * std::numbers::pi) * cosine};
}

Face::Lift Face::lift(double time) const {
  const Lift vibration = wave(time);
  return {fall * (0.5 * time * time) + vibration.height, fall * time + vibration.speed};
}

Vec3 Face::velocity(double time) const {
  Vec3 whole = slide;
  whole[axis] = inward * wave(time).speed;
  return whole;
}

Vec3 Face::velocity(double time, Vec3 lever) const {
  Vec3 whole = slide + cross({0, 0, curve->turning}, lever);
  if (amplitude != 0) whole -= normalized(each_times(lever, curve->across)) * wave(time).speed;
  return whole;
}

EpochFrame::EpochFrame(const Physics& physics, double origin)
    : box_(physics.box),
      strained_(box_.growth != Vec3{}),
      plain_(!strained_ && !box_.has_gravity() && !box_.sheared() && !physics.has_moving_wall()),
      sheared_(box_.sheared()),
      slide_(sheared_ ? box_.slide(origin) : 0),
      slide_speed_(box_.shear_rate * box_.size.y),
      laps_(leaning_image(box_, {0, 1, 0}, origin)[0]) {
  Box weightless = box_;
  weightless.gravity = {};
  for (const Boundary& wall : boundaries(physics)) {
    faces_.emplace_back(wall, box_, origin);
    if (physics.has_axles()) standing_faces_.emplace_back(wall, weightless, origin);
    if (wall.curved) continue;
    const double stroke = std::abs(wall.amplitude);
    const std::size_t side = wall.inward > 0 ? 0 : 1;
    room_[side][wall.axis] = side == 0 ? stroke : wall.depth - stroke;
    bits_[side][wall.axis] = 1U << (faces_.size() - 1);
  }
}

void EpochFrame::to_world(Vec3& position, Vec3& velocity, Image& image, double time) const {
  if (plain_) return;
  position += fallen(time);
  velocity += falling(time);
  if (strained_) {
    velocity -= strain_at(position, time);
    return wrap({size_at(time), box_.periodic}, position, image);
  }
  if (sheared_) {
    Image crossed{};
    wrap_across({box_.size, {false, true, false}}, position, crossed);
    position.x -= static_cast<double>(crossed[1]) * slide(time);
    velocity.x -= static_cast<double>(crossed[1]) * slide_speed_;
    image[0] -= crossed[1] * laps_;
    image[1] += crossed[1];
  }
  wrap(box_, position, image);
}

}  // namespace rotorgas
