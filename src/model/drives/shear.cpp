// Lees-Edwards shear. With c a velocity against the flow, its work is exactly
//
//   -rate (integral of the sum of m c_x c_y + sum of J_x (y_a - y_b) over impacts)
//
// and not made symmetric, since spin takes up the difference. It is worked out from the stress and
// not from the energy, so the energy balance checks one against the other.
//
// In flight c_y stays and c_x changes at -rate c_y. So each body at a sample tells the integral
// back to the one before as if it had met nothing, and each event corrects that for the time from
// there to itself. Neither needs any order.

#include <cmath>

#include "model/boundary.hpp"
#include "model/drives/drive.hpp"

namespace rotorgas {
namespace {

std::optional<DriveFault> shear_fault(const Physics& physics) {
  const Box& box = physics.box;
  const char* key = box.shear_rate != 0 ? "shear_rate" : "shear_offset";
  if (!std::isfinite(box.shear_rate + box.shear_offset)) return {{"box", key, "must be finite"}};
  if (!box.periodic[0] || !box.periodic[1]) {
    return {{"box", key,
             "Lees-Edwards shear needs x and y periodic; between walls, give them a velocity"}};
  }
  if (physics.has_held_bodies()) {
    return {{"box", key,
             "cannot go with fixed bodies or an axle, whose images would have to slide; shear the "
             "gas between walls that have a velocity"}};
  }
  if (box.flat() && box.has_gravity()) {
    return {{"box", "gravity", "cannot go with shear in a plane, as no wall stops the fall"}};
  }
  if (box.gravity.x != 0 || box.gravity.y != 0) {
    return {{"box", "gravity", "under shear it must point along z, as nothing else stops a fall"}};
  }
  for (const Boundary& wall : boundaries(physics)) {
    if (!wall.law.grips()) continue;
    return {{"walls." + wall.name, "law",
             "a wall that grips cannot follow the shear flow along it; make it smooth"}};
  }
  return std::nullopt;
}

}  // namespace

void add_shear(const Physics& physics, std::vector<Drive>& drives) {
  const Box& box = physics.box;
  if (!box.sheared()) return;
  const double rate = box.shear_rate;
  Drive& drive = drives.emplace_back(
      Drive{"shear", std::abs(rate) * physics.diameter(), rate != 0, rate != 0, {rate != 0}});
  drive.fault = shear_fault(physics);
  if (rate == 0) return;  // the images are displaced, and stay so
  drive.flow = [box](Vec3 position) { return box.flow(position); };
  drive.column = shear_column;
  drive.work = [rate](const Impact& impact, double lapse, std::array<double, 2> inverse_mass) {
    double stress = impact.impulse.x * impact.separation.y;
    for (std::size_t side = 0; side < (impact.kind == Impact::Kind::bodies ? 2 : 1); ++side) {
      const Vec3 push = side == 0 ? impact.impulse : -impact.impulse;
      const Vec3 mean = impact.velocity[side] + push * (0.5 * inverse_mass[side]);
      stress -= lapse * (push.x * mean.y + push.y * (mean.x + rate * lapse * mean.y));
    }
    return -rate * stress;
  };
  drive.flight_terms = [](double mass, Vec3 velocity) {
    return std::array{mass * velocity.y * velocity.x, mass * velocity.y * velocity.y};
  };
  drive.work_in_flight = [rate](std::array<double, 2> sums, double lapse) {
    const double strain = rate * lapse;
    return -strain * (sums[0] + strain / 2 * sums[1]);
  };
}

std::array<std::int64_t, 3> leaning_image(const Box& box, std::array<std::int64_t, 3> image,
                                          double time) {
  const double slid = box.shear_offset + box.shear_rate * box.size.y * time;
  if (box.sheared()) image[0] += image[1] * std::llround((slid - box.slide(time)) / box.size.x);
  return image;
}

}  // namespace rotorgas
