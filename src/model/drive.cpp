#include "model/drive.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>
#include <numbers>

#include "numerics/elementary.hpp"

namespace rotorgas {
namespace {

/// `a` times `b`, less a whole number of `period`, with the digits that the product would lose.
/// IEEE 754 defines fma and remainder exactly, so they give the same bits everywhere.
double product_remainder(double a, double b, double period) {
  const double product = a * b;
  return std::remainder(product, period) + std::fma(a, b, -product);
}

std::optional<DriveFault> shear_fault(const Physics& physics) {
  const Box& box = physics.box;
  const char* key = box.shear_rate != 0 ? "shear_rate" : "shear_offset";
  if (!std::isfinite(box.shear_rate + box.shear_offset)) return {{"box", key, "must be finite"}};
  if (!box.periodic[0] || !box.periodic[1]) {
    return {{"box", key,
             "Lees-Edwards shear needs x and y periodic; between walls, give them a velocity"}};
  }
  if (box.flat() && box.has_gravity()) {
    return {{"box", "gravity", "cannot go with shear in a plane, as no wall stops the fall"}};
  }
  if (box.gravity.x != 0 || box.gravity.y != 0) {
    return {{"box", "gravity", "under shear it must point along z, as nothing else stops a fall"}};
  }
  for (const std::size_t face : {4, 5}) {
    if (!physics.has_wall(face) || !physics.walls[face].law.grips()) continue;
    return {{fmt::format("walls.{}", face_names[face]), "law",
             "a wall that grips cannot follow the shear flow along it; make it smooth"}};
  }
  return std::nullopt;
}

std::optional<DriveFault> wall_fault(const Physics& physics, std::size_t face) {
  const Wall& wall = physics.walls[face];
  const std::string table = fmt::format("walls.{}", face_names[face]);
  const std::size_t k = face / 2;
  if (!std::isfinite(wall.amplitude + wall.frequency + wall.phase + norm(wall.velocity))) {
    return {{table, "amplitude", "must be finite, as must the frequency, phase and velocity"}};
  }
  if (wall.amplitude != 0 && !(wall.frequency > 0)) {
    return {{table, "amplitude", "needs a frequency above 0"}};
  }
  if (wall.velocity[k] != 0) {
    return {{table, "velocity",
             fmt::format("a wall slides in its own plane, so the part along {} must be 0; to move "
                         "it that way, give an amplitude and a frequency",
                         "xyz"[k])}};
  }
  if (wall.amplitude == 0) return std::nullopt;
  // Two faces of one frequency keep step, and may not close in at all.
  const Wall& other = physics.walls[face ^ 1U];
  double stroke = std::abs(wall.amplitude) + std::abs(other.amplitude);
  if (other.frequency == wall.frequency) {
    const auto [sine, cosine] =
        elementary::sin_cos_pi((other.phase - wall.phase) * std::numbers::inv_pi);
    stroke = norm({wall.amplitude - other.amplitude * cosine, other.amplitude * sine, 0});
  }
  if (physics.box.size[k] - stroke > physics.diameter()) return std::nullopt;
  return {{table, "amplitude",
           fmt::format("the walls along {} would close in by {:g}, and crush the bodies in a box "
                       "of {:g}",
                       "xyz"[k], stroke, physics.box.size[k])}};
}

}  // namespace

double Box::slide(double time) const {
  return std::remainder(product_remainder(shear_rate * size.y, time, size.x) + shear_offset,
                        size.x);
}

Vec3 Box::nearest_image(Vec3 separation, double time) const {
  for (const std::size_t k : {1, 0, 2}) {
    if (!periodic[k] || 2 * std::abs(separation[k]) <= size[k]) continue;
    const double boxes = elementary::nearest_integer(separation[k] / size[k]);
    separation[k] -= size[k] * boxes;
    if (k == 1 && sheared()) separation.x -= slide(time) * boxes;
  }
  return separation;
}

Vec3 Box::unwrapped(Vec3 position, const std::array<std::int64_t, 3>& image, double time) const {
  for (std::size_t k = 0; k < 3; ++k) position[k] += static_cast<double>(image[k]) * size[k];
  if (sheared()) {
    position.x += static_cast<double>(image[1]) * (shear_offset + shear_rate * size.y * time);
  }
  return position;
}

double Box::potential(Vec3 position) const {
  double energy = 0;
  for (std::size_t k = 0; k < 3; ++k) {
    energy += gravity[k] * ((gravity[k] > 0 ? size[k] : 0) - position[k]);
  }
  return energy;
}

double Wall::displacement(double time) const {
  return amplitude == 0 ? 0 : amplitude * elementary::sin_cos_pi(half_turns_at(*this, time)).sine;
}

bool Physics::has_moving_wall() const {
  for (std::size_t face = 0; face < walls.size(); ++face) {
    if (has_wall(face) && walls[face].moves()) return true;
  }
  return false;
}

bool Physics::driven() const {
  return has_moving_wall() || box.shear_rate != 0 || has_noise() || falls_without_end(box);
}

double half_turns_at(const Wall& wall, double time) {
  return 2 * product_remainder(wall.frequency, time, 1) +
         std::remainder(wall.phase * std::numbers::inv_pi, 2);
}

double vibration_speed(const Wall& wall) {
  return 2 * std::numbers::pi * std::abs(wall.amplitude * wall.frequency);
}

std::array<std::int64_t, 3> leaning_image(const Box& box, std::array<std::int64_t, 3> image,
                                          double time) {
  const double slid = box.shear_offset + box.shear_rate * box.size.y * time;
  if (box.sheared()) image[0] += image[1] * std::llround((slid - box.slide(time)) / box.size.x);
  return image;
}

Physics advanced(Physics physics, double time) {
  if (physics.box.sheared()) physics.box.shear_offset = physics.box.slide(time);
  for (Wall& wall : physics.walls) {
    if (wall.amplitude == 0 || time == 0) continue;
    wall.phase = std::numbers::pi * std::remainder(half_turns_at(wall, time), 2);
  }
  return physics;
}

std::array<double, 2> wall_places(const Physics& physics, std::size_t axis, double time) {
  return {physics.walls[2 * axis].displacement(time),
          physics.box.size[axis] + physics.walls[2 * axis + 1].displacement(time)};
}

std::array<double, 2> wall_limits(const Physics& physics, std::size_t axis) {
  const double size = physics.box.size[axis];
  if (physics.box.periodic[axis]) return {0, size};
  return {0 - std::abs(physics.walls[2 * axis].amplitude),
          size + std::abs(physics.walls[2 * axis + 1].amplitude)};
}

double drive_speed(const Physics& physics) {
  const double diameter = physics.diameter();
  double speed = std::max(std::sqrt(norm(physics.box.gravity) * diameter),
                          std::abs(physics.box.shear_rate) * diameter);
  for (std::size_t face = 0; face < physics.walls.size(); ++face) {
    const Wall& wall = physics.walls[face];
    if (physics.has_wall(face))
      speed = std::max(speed, vibration_speed(wall) + norm(wall.velocity));
  }
  const double strength =
      physics.has_noise() && physics.thermostat ? physics.thermostat->strength : 0;
  for (const Species& kind : physics.species) {
    if (kind.count > 0)
      speed = std::max(speed, elementary::cbrt(strength * diameter / kind.mass()));
  }
  return speed;
}

double driven_energy(const Physics& physics) {
  double mass = 0;
  for (const Species& kind : physics.species) mass += static_cast<double>(kind.count) * kind.mass();
  const double speed = drive_speed(physics);
  Vec3 size = physics.box.size;
  if (physics.box.flat()) size.z = 0;
  return mass * (speed * speed + norm(physics.box.gravity) * norm(size));
}

bool falls_without_end(const Box& box) {
  for (std::size_t k = 0; k < 3; ++k) {
    if (box.periodic[k] && box.gravity[k] != 0) return true;
  }
  return false;
}

bool flows_along(const Physics& physics, std::size_t axis) {
  const Box& box = physics.box;
  for (std::size_t face = 0; face < physics.walls.size(); ++face) {
    const Wall& wall = physics.walls[face];
    if (physics.has_wall(face) && wall.velocity[axis] != 0 && wall.law.grips()) return true;
  }
  return (box.periodic[axis] && box.gravity[axis] != 0) || (axis == 0 && box.shear_rate != 0);
}

bool has_free_flow(const Physics& physics) {
  return physics.box.shear_rate == 0 &&
         (flows_along(physics, 0) || flows_along(physics, 1) || flows_along(physics, 2));
}

std::optional<DriveFault> drive_fault(const Physics& physics) {
  if (!std::isfinite(norm(physics.box.gravity))) return {{"box", "gravity", "must be finite"}};
  for (std::size_t face = 0; face < physics.walls.size(); ++face) {
    if (!physics.has_wall(face)) continue;
    if (auto fault = wall_fault(physics, face)) return fault;
  }
  return physics.box.sheared() ? shear_fault(physics) : std::nullopt;
}

}  // namespace rotorgas
