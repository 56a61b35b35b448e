#include <algorithm>

#include "model/drives/drive.hpp"
#include "numerics/elementary.hpp"

namespace rotorgas {

void add_noise(const Physics& physics, std::vector<Drive>& drives) {
  if (!physics.thermostat || !physics.has_noise()) return;
  const double reach = physics.thermostat->strength * physics.diameter();
  Drive& drive = drives.emplace_back(Drive{.name = "thermostat", .stirs = true});
  for (const Species& kind : physics.species) {
    if (kind.count > 0) drive.speed = std::max(drive.speed, elementary::cbrt(reach / kind.mass()));
  }
}

}  // namespace rotorgas
