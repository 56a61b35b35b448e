#include <algorithm>
#include <cmath>

#include "analysis/summary.hpp"
#include "model/resizing.hpp"
#include "observe/predictions.hpp"
#include "observe/register.hpp"
#include "start/lattice.hpp"
#include "theory/fluid.hpp"
#include "theory/pressure_state.hpp"

namespace rotorgas {
namespace {

/// Whether the start is a whole, unstrained crystal of equal spheres, too dense to melt.
bool is_perfect_crystal(const Config& config) {
  constexpr double melting_packing = 0.545;
  const Physics& physics = config.physics;
  const Lattice lattice = config.initial.lattice;
  const auto unlike = [&](const Species& kind) {
    return kind.has_axis() || kind.sizes || kind.reach() != physics.species[0].reach();
  };
  if ((lattice != Lattice::fcc && lattice != Lattice::hcp) ||
      physics.packing_fraction() < melting_packing * (1 - 1e-9) || physics.body_count() < 32 ||
      physics.has_held_bodies() || std::ranges::count(physics.box.periodic, false) > 0 ||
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
  if (physics.box.pressure) return;
  theory.set("pressure", Prediction{z * density * theory.temperature, "Speedy"});
}

/// The same run in a box of its shape, with so many bodies in a unit of volume.
Config at_density(const Config& config, double density) {
  Config scaled = config;
  Box& box = scaled.physics.box;
  const double volume = static_cast<double>(config.physics.body_count()) / density;
  box.size =
      scaled_size(box, std::pow(volume / box.volume(), 1 / static_cast<double>(box.dimensions)));
  return scaled;
}

void predict_all(const Config& config, Estimates& estimates, double temperature) {
  const Predictions predictions(config, estimates, temperature);
  for (const ObservableKind& kind : observable_kinds()) {
    if (kind.theory != nullptr && kind.is_on(config.observe)) kind.theory(predictions);
  }
  predict_crystal(predictions);
}

/// Theory is that of the density which the run found, or else of the one which theory expects.
void predict_under_pressure(const Config& config, Estimates& estimates, double temperature) {
  std::optional<double> density;
  const auto found = estimates.find("density");
  if (found != estimates.end() && !found->second.withheld()) density = found->second.mean;
  const bool is_crystal = density && is_perfect_crystal(at_density(config, *density));
  const auto held =
      temperature > 0 ? pressure_state(config.physics, temperature, is_crystal) : std::nullopt;
  if (!density && !held) return;
  const Config settled = at_density(config, density ? *density : held->density);
  predict_all(settled, estimates, temperature);
  if (!held) return;
  for (const auto& [path, value] : {std::pair{"density", held->density},
                                    {"mean_packing_fraction", held->packing_fraction},
                                    {"volume_variance", held->volume_variance}}) {
    const auto estimate = estimates.find(path);
    if (estimate == estimates.end()) continue;
    estimate->second.theory = value;
    estimate->second.theory_source = held->source;
  }
}

}  // namespace

void add_theory(const Config& config, Estimates& estimates) {
  if (!config.stages.empty()) return add_stage_theory(config, estimates);
  if (config.initial.planar) return;
  const double temperature = equilibrium_temperature(config, estimates).value_or(0);
  if (config.physics.box.pressure) return predict_under_pressure(config, estimates, temperature);
  predict_all(config, estimates, temperature);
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
