#include "theory/crowding.hpp"

#include <algorithm>
#include <cmath>
#include <numbers>

#include "model/resizing.hpp"
#include "numerics/elementary.hpp"

namespace rotorgas {
namespace {

/// That of the capsule with a body's length and volume, in units of that volume.
double second_virial(const Species& kind, bool flat) {
  using std::numbers::pi;
  const double length = kind.shape->length;
  if (flat) {
    const double r = (length - std::sqrt(length * length - (4 - pi) * kind.volume())) / (4 - pi);
    const double perimeter = 2 * pi * r + 2 * (length - 2 * r);
    return 1 + perimeter * perimeter / (4 * pi * kind.volume());
  }
  double r = length / 2;
  for (int step = 0; step < 20; ++step) r = std::sqrt(kind.volume() / (pi * (length - 2 * r / 3)));
  const double aspect = length / (2 * r);
  return 1 + 3 * aspect * (aspect + 1) / (3 * aspect - 1);
}

double jam_of(const Physics& physics, Lattice lattice) {
  const bool flat = physics.box.flat();
  const auto is_unlike = [&](const Species& kind) {
    return kind.has_axis() || kind.sizes || kind.reach() != physics.species[0].reach();
  };
  double jam = flat ? 0.86 : std::ranges::any_of(physics.species, is_unlike) ? 0.68 : 0.645;
  if (lattice != Lattice::none) jam = flat ? 0.907 : 0.7405;
  // The gas can be as dense as it starts, and is taken to get where it is sent.
  const double sent = physics.box.compression.value_or(Compression{}).packing_fraction.value_or(0);
  return std::max(jam, std::max(physics.packing_fraction(), sent) + 0.002);
}

/// Where a function that rises from 0 to `end` reaches a `level`.
double crossing(const auto& rising, double level, double end) {
  double low = 1e-30;
  for (int halving = 0; halving < 60; ++halving) {
    const double middle = std::sqrt(low * end);
    (rising(middle) < level ? low : end) = middle;
  }
  return low;
}

}  // namespace

Crowding::Crowding(const Physics& physics, Lattice lattice)
    : jam(jam_of(physics, lattice)), flat_(physics.box.flat()) {
  const double filled = physics.packing_fraction() * physics.volume();
  for (const Species& kind : physics.species) {
    if (kind.fixed) continue;
    virial_ +=
        static_cast<double>(kind.count) * kind.mean_volume() / filled * second_virial(kind, flat_);
  }
  load_ = physics.box.pressure.value_or(0) * filled / static_cast<double>(physics.moving_count());
}

// A fluid of equal spheres or discs, until the free volume takes over.
double Crowding::factor(double packing) const {
  const double densest_fluid = flat_ ? 0.72 : jam > 0.74 ? 0.48 : 0.56;
  const double empty = 1 - std::min(packing, densest_fluid);
  const double fluid = (1 + empty) / (2 * empty * empty * (flat_ ? 1 : empty));
  return fluid * std::max(1.0, (jam - densest_fluid) / std::max(jam - packing, 1e-12));
}

double Crowding::packing_at_compressibility(double z) const {
  return crossing([this](double y) { return compressibility(y); }, z, jam);
}

double Crowding::packing_under_pressure(double temperature) const {
  return crossing([this](double y) { return y * compressibility(y); }, load_ / temperature, jam);
}

Physics at_packing(Physics physics, double packing) {
  physics.box.size = scaled_size(physics.box, elementary::exp(strain_to(physics, packing)));
  physics.box.pressure.reset();
  physics.box.compression.reset();
  return physics;
}

Physics settled_gas(const Physics& physics, Lattice lattice, double temperature) {
  if (!physics.box.pressure || !(temperature > 0)) return physics;
  const double held = thermostat_temperature(physics).value_or(temperature);
  return at_packing(physics, Crowding(physics, lattice).packing_under_pressure(held));
}

}  // namespace rotorgas
