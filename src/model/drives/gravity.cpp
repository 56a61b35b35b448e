#include <cmath>

#include "model/drives/drive.hpp"

namespace rotorgas {

bool falls_without_end(const Box& box) {
  for (std::size_t k = 0; k < 3; ++k) {
    if (box.periodic[k] && box.gravity[k] != 0) return true;
  }
  return false;
}

void add_gravity(const Physics& physics, std::vector<Drive>& drives) {
  const Box& box = physics.box;
  if (!box.has_gravity()) return;
  Drive& drive = drives.emplace_back(
      Drive{"gravity", std::sqrt(norm(box.gravity) * physics.diameter()), falls_without_end(box)});
  drive.stirs = drive.feeds && physics.has_held_bodies();  // they turn the fall into heat
  for (std::size_t k = 0; k < 3; ++k) drive.carries[k] = box.periodic[k] && box.gravity[k] != 0;
  if (!std::isfinite(norm(box.gravity))) drive.fault = {"box", "gravity", "must be finite"};
}

}  // namespace rotorgas
