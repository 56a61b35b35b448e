#include "model/boundary.hpp"

#include <algorithm>
#include <cmath>
#include <numbers>

#include "numerics/elementary.hpp"

namespace rotorgas {
namespace {

void bend(Boundary& wall, const Box& box, double time) {
  wall.curved = true;
  wall.inward = -1;
  wall.centre = box.centre();
  wall.across = {1, 1, box.curves(2) ? 1.0 : 0.0};
  wall.depth = 2 * box.radius();
  wall.area = (box.curves(2) ? 3 : 2) * box.volume() / box.radius();
  wall.place = box.radius() + wall.displacement(time);
}

}  // namespace

Vec3 Boundary::normal_at(Vec3 point) const {
  if (!curved) return normal;
  const Vec3 out = radial(point);
  return out != Vec3{} ? out / -norm(out) : Vec3{-1, 0, 0};
}

std::vector<Boundary> boundaries(const Physics& physics, double time) {
  std::vector<Boundary> all;
  for (std::size_t face = 0; face < face_names.size(); ++face) {
    if (!physics.has_wall(face)) continue;
    all.reserve(face_names.size());
    Boundary wall{physics.walls[face], face, std::string(physics.wall_name(face))};
    if (physics.box.curves(face / 2)) {
      bend(all.emplace_back(std::move(wall)), physics.box, time);
      continue;
    }
    wall.axis = face / 2;
    wall.normal[wall.axis] = wall.inward = face % 2 == 0 ? 1 : -1;
    wall.depth = physics.box.size[wall.axis];
    wall.area = physics.box.volume() / wall.depth;
    wall.place = wall_places(physics, wall.axis, time)[face % 2];
    all.push_back(std::move(wall));
  }
  return all;
}

bool has_gripping_wall(const Physics& physics) {
  return std::ranges::any_of(boundaries(physics), &Law::grips, &Wall::law);
}

std::array<double, 2> wall_places(const Physics& physics, std::size_t axis, double time) {
  if (const Box& box = physics.box; box.curves(axis)) {
    const double radius = box.radius() + physics.walls[side_face].displacement(time);
    return {box.centre()[axis] - radius, box.centre()[axis] + radius};
  }
  return {physics.walls[2 * axis].displacement(time),
          physics.box.size[axis] + physics.walls[2 * axis + 1].displacement(time)};
}

std::array<double, 2> wall_limits(const Physics& physics, std::size_t axis) {
  const double size = physics.box.size[axis];
  if (physics.box.periodic[axis]) return {0, size};
  if (physics.box.curves(axis)) {
    const double radius = physics.box.radius() + std::abs(physics.walls[side_face].amplitude);
    return {size / 2 - radius, size / 2 + radius};
  }
  return {0 - std::abs(physics.walls[2 * axis].amplitude),
          size + std::abs(physics.walls[2 * axis + 1].amplitude)};
}

double Wall::displacement(double time) const {
  return amplitude == 0 ? 0 : amplitude * elementary::sin_cos_pi(half_turns_at(*this, time)).sine;
}

double half_turns_at(const Wall& wall, double time) {
  return 2 * elementary::product_remainder(wall.frequency, time, 1) +
         std::remainder(wall.phase * std::numbers::inv_pi, 2);
}

double vibration_speed(const Wall& wall) {
  return 2 * std::numbers::pi * std::abs(wall.amplitude * wall.frequency);
}

}  // namespace rotorgas
