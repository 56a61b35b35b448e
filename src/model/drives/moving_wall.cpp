// A wall that vibrates, slides or turns. Its work is its velocity times its impulses.

#include <fmt/core.h>

#include <algorithm>
#include <cmath>
#include <numbers>

#include "model/boundary.hpp"
#include "model/drives/drive.hpp"
#include "numerics/elementary.hpp"

namespace rotorgas {
namespace {

std::optional<DriveFault> curved_wall_fault(const Physics& physics, const Boundary& wall) {
  if (each_times(wall.velocity, wall.across) != Vec3{}) {
    return {{"walls.side", "velocity",
             "a curved wall can slide only along a cylinder's axis; angular_velocity turns it"}};
  }
  if (wall.depth - 2 * std::abs(wall.amplitude) > physics.diameter() || wall.amplitude == 0)
    return std::nullopt;
  return {{"walls.side", "amplitude",
           fmt::format("would crush the bodies in a radius of {:g}", wall.depth / 2)}};
}

std::optional<DriveFault> wall_fault(const Physics& physics, const Boundary& wall) {
  const std::string table = "walls." + wall.name;
  const std::size_t k = wall.axis;
  if (!std::isfinite(wall.amplitude + wall.frequency + wall.phase + norm(wall.velocity))) {
    return {{table, "amplitude", "must be finite, as must the frequency, phase and velocity"}};
  }
  if (wall.amplitude != 0 && !(wall.frequency > 0)) {
    return {{table, "amplitude", "needs a frequency above 0"}};
  }
  if (!std::isfinite(wall.angular_velocity) || (wall.angular_velocity != 0 && !wall.curved)) {
    return {{table, "angular_velocity", "must be finite, and is for walls.side alone"}};
  }
  if (wall.curved) return curved_wall_fault(physics, wall);
  if (wall.velocity[k] != 0) {
    return {{table, "velocity",
             fmt::format("a wall slides in its own plane, so the part along {} must be 0; to move "
                         "it that way, give an amplitude and a frequency",
                         "xyz"[k])}};
  }
  if (wall.amplitude == 0) return std::nullopt;
  // Two faces of one frequency keep step, and may not close in at all.
  const Wall& other = physics.walls[wall.index ^ 1U];
  double stroke = std::abs(wall.amplitude) + std::abs(other.amplitude);
  if (other.frequency == wall.frequency) {
    const auto [sine, cosine] =
        elementary::sin_cos_pi((other.phase - wall.phase) * std::numbers::inv_pi);
    stroke = norm({wall.amplitude - other.amplitude * cosine, other.amplitude * sine, 0});
  }
  if (wall.depth - stroke > physics.diameter()) return std::nullopt;
  return {{table, "amplitude",
           fmt::format("the walls along {} would close in by {:g}, and crush the bodies in a box "
                       "of {:g}",
                       "xyz"[k], stroke, wall.depth)}};
}

}  // namespace

bool Physics::has_moving_wall() const {
  return std::ranges::any_of(boundaries(*this), &Wall::moves);
}

void add_moving_walls(const Physics& physics, std::vector<Drive>& drives) {
  const auto is_plain = [](const Wall& wall) {
    return !wall.moves() && std::isfinite(wall.frequency + wall.phase);
  };
  if (std::ranges::all_of(physics.walls, is_plain)) return;
  for (const Boundary& wall : boundaries(physics)) {
    Drive drive{.name = wall.name,
                .speed = vibration_speed(wall) + norm(wall.velocity) +
                         std::abs(wall.angular_velocity) * wall.depth / 2,
                .stirs = wall.amplitude != 0,
                .fault = wall_fault(physics, wall),
                .column = wall.index};
    for (std::size_t k = 0; k < 3; ++k)
      drive.carries[k] =
          (wall.velocity[k] != 0 || (k < 2 && wall.angular_velocity != 0)) && wall.law.grips();
    drive.work = [index = wall.index](const Impact& impact, double, std::array<double, 2>) {
      return impact.kind == Impact::Kind::wall && impact.face == index ? impact.work : 0;
    };
    if (wall.moves() || drive.fault) drives.push_back(std::move(drive));
  }
}

}  // namespace rotorgas
