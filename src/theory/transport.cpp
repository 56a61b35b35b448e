// The transport coefficients of spheres. docs/transport.md gives the formulas and their ranges.

#include <cmath>
#include <numbers>

#include "theory/fluid.hpp"

namespace rotorgas {
namespace {

constexpr double densest_enskog = 0.3 * (1 + 1e-9);
constexpr double densest_pidduck = 0.01 * (1 + 1e-9);

}  // namespace

std::optional<TransportTheory> Fluid::transport(double temperature) const {
  using std::numbers::pi;
  const auto law = sphere_law();
  if (!law || !state_ || !law->elastic()) return std::nullopt;
  const bool rough = law->grips();
  if (packing_ > (rough ? densest_pidduck : densest_enskog)) return std::nullopt;
  const Species& sphere = physics_.species[present_[0]];
  const double mass = sphere.mass();
  const double radius = sphere.reach();

  // The viscosities and m lambda, in units of sqrt(m kT / pi) / diameter^2.
  double shear = 0;
  double bulk = 0;
  double heat = 0;
  if (rough) {
    const double k = sphere.inertia() / (mass * radius * radius);
    const double square = (1 + k) * (1 + k);
    shear = 15 * square / (8 * (6 + 13 * k));
    bulk = square / (32 * k);
    heat = 9 * square * (37 + k * (151 + 50 * k)) / (16 * (12 + k * (75 + k * (101 + 102 * k))));
  } else {
    const double y = state_->value - 1;
    const double contact = y / (4 * packing_);
    shear = 5 / (16 * contact) * (1.016034 * std::pow(1 + 0.4 * y, 2) + 48 * y * y / (25 * pi));
    bulk = y * y / (pi * contact);
    heat = 75 / (64 * contact) * (1.025218 * std::pow(1 + 0.6 * y, 2) + 32 * y * y / (25 * pi));
  }
  const double unit = std::sqrt(mass * temperature / pi) / (4 * radius * radius);
  const double capacity = rough ? 3 : 1.5;
  const double excess = capacity_excess(physics_).value_or(Prediction{1}).value;
  return TransportTheory{.shear_viscosity = shear * unit,
                         .bulk_viscosity = bulk * unit,
                         .thermal_conductivity = heat * unit / mass,
                         .eucken_factor = heat / (shear * capacity),
                         .prandtl_number = (capacity + excess) * shear / heat,
                         .source = rough ? "Pidduck's first approximation" : "Enskog"};
}

std::optional<Prediction> capacity_excess(const Physics& physics) {
  constexpr double growth = 1 + 1e-5;
  Physics large = physics;
  large.box.size = physics.box.size * 8;
  for (Species& kind : large.species) kind.count *= 512;
  const Fluid::Result z = Fluid(large).compressibility();
  large.box.size.x *= growth;
  const Fluid::Result other = Fluid(large).compressibility();
  if (z && other) {
    const double slope = (z->value - other->value) / (growth - 1);
    return Prediction{z->value * z->value / (z->value + slope), z->source};
  }
  // The second virial term cancels, so the ideal gas's holds to the square of the density.
  double swept = 0;
  for (const Species& kind : physics.species) {
    swept += static_cast<double>(kind.count) * 4 * std::numbers::pi / 3 * kind.reach() *
             kind.reach() * kind.reach();
  }
  if (swept > 0.04 * physics.box.volume()) return std::nullopt;
  return Prediction{1, "ideal gas"};
}

Fluid::Result Fluid::collision_number() const {
  Result number = relaxation_time(1);
  if (number) number->value *= bulk_rate(present_[0], present_[0], 1);
  return number;
}

}  // namespace rotorgas
