#include <algorithm>

#include "analysis/summary.hpp"
#include "observe/predictions.hpp"
#include "observe/register.hpp"
#include "start/lattice.hpp"
#include "theory/fluid.hpp"

namespace rotorgas {
namespace {

/// Whether the start is a whole, unstrained crystal of equal spheres, too dense to melt.
bool is_perfect_crystal(const Config& config) {
  constexpr double melting_packing = 0.545;
  const Physics& physics = config.physics;
  const Lattice lattice = config.initial.lattice;
  const auto unlike = [&](const Species& kind) {
    return kind.has_axis() || kind.reach() != physics.species[0].reach();
  };
  if ((lattice != Lattice::fcc && lattice != Lattice::hcp) ||
      physics.packing_fraction() < melting_packing * (1 - 1e-9) || physics.body_count() < 32 ||
      std::ranges::count(physics.box.periodic, false) > 0 ||
      std::ranges::any_of(physics.species, unlike)) {
    return false;
  }
  const LatticePlan plan = plan_lattice(lattice, physics);
  return plan.sites == physics.body_count() && plan.strain < 1e-3;
}

/// No observable can tell a crystal from a glass as dense, since only the start says which it is.
void predict_crystal(const Predictions& theory) {
  if (!theory.in_equilibrium() || !is_perfect_crystal(theory.config)) return;
  const Physics& physics = theory.physics;
  const double z = crystal_compressibility(physics.packing_fraction());
  const double density = static_cast<double>(physics.body_count()) / physics.box.volume();
  theory.set("compressibility", Prediction{z, "Speedy"});
  theory.set("pressure", Prediction{z * density * theory.temperature, "Speedy"});
}

}  // namespace

void add_theory(const Config& config, Estimates& estimates) {
  if (config.initial.planar) return;
  const Predictions predictions(config, estimates,
                                equilibrium_temperature(config, estimates).value_or(0));
  for (const ObservableKind& kind : observable_kinds()) {
    if (kind.theory != nullptr && kind.is_on(config.observe)) kind.theory(predictions);
  }
  predict_crystal(predictions);
}

std::optional<double> equilibrium_temperature(const Config& config, const Estimates& estimates) {
  const Physics& physics = config.physics;
  const auto measured = estimates.find("temperature");
  if (config.initial.planar || !has_equilibrium(physics) || measured == estimates.end())
    return std::nullopt;
  if (physics.hottest_bath() || measured->second.withheld()) return physics.hottest_bath();
  return measured->second.mean;
}

}  // namespace rotorgas
