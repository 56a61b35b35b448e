#include <algorithm>

#include "model/drives/drive.hpp"
#include "numerics/elementary.hpp"

namespace rotorgas {

void add_noise(const Physics& physics, std::vector<Drive>& drives) {
  if (!physics.thermostat || !physics.has_noise()) return;
  const double reach = physics.thermostat->strength * physics.diameter();
  Drive& drive = drives.emplace_back(Drive{.name = "thermostat", .stirs = true});
  for (std::size_t s = 0; s < physics.species.size(); ++s) {
    const Species& kind = physics.species[s];
    if (kind.count == 0 || !physics.is_kicked(s)) continue;
    const double lightest = kind.mass() * kind.mass_factor(kind.least_scale());
    drive.speed = std::max(drive.speed, elementary::cbrt(reach / lightest));
  }
}

}  // namespace rotorgas
