#include "collision/epoch_frame.hpp"

#include <cmath>
#include <numbers>

#include "model/drive.hpp"

namespace rotorgas {

Face::Face(const Box& box, const Wall& wall, std::size_t index, double origin)
    : axis(index / 2),
      inward(index % 2 == 0 ? 1 : -1),
      size(box.size[axis]),
      fall(-inward * box.gravity[axis]),
      amplitude(inward * wall.amplitude),
      half_turn_rate(2 * wall.frequency),
      half_turns(half_turns_at(wall, origin)),
      shake(vibration_speed(wall) * half_turn_rate * std::numbers::pi),
      slide(wall.velocity) {}

Face::Lift Face::wave(double time) const {
  if (amplitude == 0) return {0, 0};
  const auto [sine, cosine] = elementary::sin_cos_pi(half_turns + half_turn_rate * time);
  return {amplitude * sine, amplitude * (half_turn_rate * std::numbers::pi) * cosine};
}

Face::Lift Face::lift(double time) const {
  const Lift vibration = wave(time);
  return {fall * (0.5 * time * time) + vibration.height, fall * time + vibration.speed};
}

EpochFrame::EpochFrame(const Physics& physics, double origin)
    : box_(physics.box),
      plain_(!box_.has_gravity() && !box_.sheared() && !physics.has_moving_wall()),
      sheared_(box_.sheared()),
      slide_(sheared_ ? box_.slide(origin) : 0),
      slide_speed_(box_.shear_rate * box_.size.y),
      laps_(leaning_image(box_, {0, 1, 0}, origin)[0]) {
  for (std::size_t index = 0; index < faces_.size(); ++index) {
    if (physics.has_wall(index)) faces_[index] = Face(box_, physics.walls[index], index, origin);
  }
}

Vec3 EpochFrame::wall_velocity(std::size_t index, double time) const {
  const Face& wall = faces_[index];
  Vec3 velocity = wall.slide;
  velocity[wall.axis] = wall.inward * wall.wave(time).speed;
  return velocity;
}

void EpochFrame::to_world(Vec3& position, Vec3& velocity, Image& image, double time) const {
  if (plain_) return;
  position += fallen(time);
  velocity += falling(time);
  if (sheared_) {
    Image crossed{};
    wrap_across({box_.size, {false, true, false}}, position, crossed, 1);
    position.x -= static_cast<double>(crossed[1]) * slide(time);
    velocity.x -= static_cast<double>(crossed[1]) * slide_speed_;
    image[0] -= crossed[1] * laps_;
    image[1] += crossed[1];
  }
  wrap(box_, position, image);
}

}  // namespace rotorgas
