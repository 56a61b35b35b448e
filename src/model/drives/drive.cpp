#include "model/drives/drive.hpp"

#include <algorithm>
#include <cmath>
#include <numbers>

#include "model/boundary.hpp"
#include "model/resizing.hpp"

namespace rotorgas {

std::vector<Drive> drives_of(const Physics& physics) {
  std::vector<Drive> drives;
  for (const auto add : {add_gravity, add_moving_walls, add_shear, add_noise, add_turning_bodies})
    add(physics, drives);
  return drives;
}

bool Physics::driven() const { return std::ranges::any_of(drives_of(*this), &Drive::feeds); }

std::function<Vec3(Vec3)> imposed_flow(const Physics& physics) {
  for (const Drive& drive : drives_of(physics)) {
    if (drive.flow) return drive.flow;
  }
  return {};
}

double drive_speed(const Physics& physics) {
  double speed = 0;
  for (const Drive& drive : drives_of(physics)) speed = std::max(speed, drive.speed);
  return speed;
}

double driven_energy(const Physics& physics) {
  const double speed = drive_speed(physics);
  Vec3 size = physics.box.size;
  if (physics.box.flat()) size.z = 0;
  return physics.total_mass() * (speed * speed + norm(physics.box.gravity) * norm(size));
}

bool flows_along(const Physics& physics, std::size_t axis) {
  return std::ranges::any_of(drives_of(physics),
                             [axis](const Drive& drive) { return drive.carries[axis]; });
}

bool has_free_flow(const Physics& physics) {
  return !imposed_flow(physics) &&
         (flows_along(physics, 0) || flows_along(physics, 1) || flows_along(physics, 2));
}

std::optional<DriveFault> drive_fault(const Physics& physics) {
  for (const Drive& drive : drives_of(physics)) {
    if (drive.fault) return drive.fault;
  }
  return resizing_fault(physics);
}

Physics advanced(Physics physics, double time) {
  if (physics.box.sheared()) physics.box.shear_offset = physics.box.slide(time);
  for (Wall& wall : physics.walls) {
    if (wall.amplitude == 0 || time == 0) continue;
    wall.phase = std::numbers::pi * std::remainder(half_turns_at(wall, time), 2);
  }
  return physics;
}

}  // namespace rotorgas
