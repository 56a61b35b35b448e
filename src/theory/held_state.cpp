#include "theory/held_state.hpp"

#include <algorithm>

#include "theory/crowding.hpp"
#include "theory/fluid.hpp"

namespace rotorgas {

// With v the volume of a body, the packing y solves y Z = P v / kT. Then var V = V / (n (y Z)').
std::optional<HeldState> held_state(const Physics& physics, double temperature, bool crystal) {
  const auto bodies = static_cast<double>(physics.body_count());
  const double each = physics.packing_fraction() * physics.box.volume() / bodies;
  const double load = physics.box.pressure.value_or(0) * each / temperature;
  const auto state = [&](double y) -> Fluid::Result {
    if (crystal) return Prediction{crystal_compressibility(y), "Speedy"};
    return Fluid(at_packing(physics, y)).compressibility();
  };
  // Each equation holds up to some density, so one that gives nothing has been asked for too much.
  double low = crystal ? 0.53 : 0;
  double high = std::min(load, 0.7404);
  for (int halving = 0; halving < 36; ++halving) {
    const double y = (low + high) / 2;
    const Fluid::Result z = state(y);
    (z && y * z->value < load ? low : high) = y;
  }
  const double lower = high * (1 - 1e-5);
  const Fluid::Result z = state(high);
  const Fluid::Result below = state(lower);
  if (!z || !below || lower * below->value > load) return std::nullopt;
  const double slope = (high * z->value - lower * below->value) / (high - lower);
  const double density = high / each;
  return HeldState{density, bodies / (density * density * slope), z->source};
}

}  // namespace rotorgas
