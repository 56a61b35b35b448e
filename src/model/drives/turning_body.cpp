// Fixed bodies that turn. Their work is the velocity of their surface times their impulses.

#include <algorithm>

#include "model/drives/drive.hpp"

namespace rotorgas {

bool has_stirrer(const Physics& physics) {
  for (std::size_t s = 0; s < physics.species.size() && physics.held.turning_speed > 0; ++s) {
    const Species& kind = physics.species[s];
    if (!kind.fixed || kind.count == 0) continue;
    if (kind.has_axis() || std::ranges::any_of(physics.laws_met_by(s), &Law::grips)) return true;
  }
  return false;
}

void add_turning_bodies(const Physics& physics, std::vector<Drive>& drives) {
  if (!has_stirrer(physics)) return;
  // In a round container the gas may come to turn with the stirrer, which then heats it no more.
  Drive& drive = drives.emplace_back(Drive{.name = "fixed",
                                           .speed = physics.held.turning_speed,
                                           .stirs = !physics.box.round(),
                                           .carries = {true, true, !physics.box.flat()},
                                           .column = fixed_column});
  drive.work = [](const Impact& impact, double, std::array<double, 2>) {
    return impact.kind == Impact::Kind::fixed ? impact.work : 0;
  };
}

}  // namespace rotorgas
