#include "theory/energy_law.hpp"

#include <algorithm>
#include <cmath>
#include <unsupported/Eigen/SpecialFunctions>

#include "model/drives/drive.hpp"
#include "model/fate.hpp"
#include "model/freedom.hpp"

namespace rotorgas {
namespace {

/// Whether nothing feeds the gas but a curved wall or stirrers that turn, and those to no more than
/// a rigid rotation.
bool only_turns(const Physics& physics) {
  const Wall& side = physics.walls[side_face];
  if (!physics.box.round() || side.amplitude != 0 || side.velocity != Vec3{}) return false;
  const auto is_another = [](const Drive& drive) {
    return drive.feeds && drive.column != side_face && drive.column != fixed_column;
  };
  return std::ranges::none_of(drives_of(physics), is_another) &&
         (is_turned_by_wall(physics) || has_stirrer(physics)) == turns_rigidly(physics);
}

}  // namespace

double EnergyLaw::cdf(double energy) const {
  if (!(energy > 0)) return 0;
  const double reduced = energy / temperature;
  if (all_terms == 0) return reduced > 1e3 ? 1 : Eigen::numext::igamma(terms / 2, reduced);
  const double share = std::min(1.0, reduced / (all_terms / 2));
  return Eigen::numext::betainc(terms / 2, (all_terms - terms) / 2, share);
}

bool has_equilibrium(const Physics& physics) {
  if ((physics.driven() && !only_turns(physics)) || physics.box.compression) return false;
  const std::vector<double> baths = bath_temperatures(physics);
  if (!baths.empty() && std::ranges::min(baths) != std::ranges::max(baths)) return false;
  // A lone sphere between walls keeps its speed along each axis.
  const Freedom freedom(physics);
  if (freedom.total <= freedom.dimensions && !physics.thermostat) return false;
  const bool walled = std::ranges::count(physics.box.periodic, false) > 0;
  if (physics.body_count() == 1 && !walled && !physics.thermostat) return false;
  return std::ranges::all_of(athermal_laws(physics), &Law::elastic);
}

std::optional<EnergyLaw> energy_law(const Physics& physics, const Freedom& freedom,
                                    std::size_t species, EnergyMode mode, double temperature) {
  const Species& kind = physics.species[species];
  if (kind.count == 0 || !(temperature > 0)) return std::nullopt;
  if (kind.held() && mode != EnergyMode::rotational) return std::nullopt;
  // The energy of a frozen spin follows no law.
  if (freedom.frozen_spin[species] && mode != EnergyMode::translational) return std::nullopt;
  const double moving = mode == EnergyMode::rotational ? 0 : freedom.dimensions;
  const double spinning = mode == EnergyMode::translational ? 0 : physics.spin_freedom(species);
  EnergyLaw law{moving + spinning, 0, temperature};
  if (law.terms == 0) return std::nullopt;

  // Along an axis that conserves momentum, a body's mean energy is less by its share of the mass.
  // The law is exact if that holds for all of the terms or none, and else only if the share is
  // small.
  const double share = kind.held() ? 0 : kind.mean_mass() / freedom.mass;
  const double lessened = moving > 0 ? freedom.conserved_axes : 0;
  if (lessened > 0 && lessened < law.terms && share > 0.05) return std::nullopt;
  // Bodies of many masses have as many laws, which are one only while each share is small.
  const double heaviest = kind.mass() * kind.mass_factor(kind.greatest_scale());
  if (lessened > 0 && kind.sizes && heaviest > 0.05 * freedom.mass) return std::nullopt;
  law.temperature *= 1 - share * lessened / law.terms;
  // A swirl takes from each body by its place, which leaves one law only if that is little.
  if (!freedom.swirl_axes.empty()) {
    if (kind.held() || heaviest > 0.005 * freedom.mass) return std::nullopt;
    const double terms = (moving > 0 ? freedom.translational[species] : 0) +
                         (spinning > 0 ? freedom.rotational[species] : 0);
    law.temperature = temperature * terms / (law.terms * static_cast<double>(kind.count));
  }

  // Under gravity, height is a reservoir of its own. That leaves the Gamma law for a large gas.
  if (physics.box.has_gravity()) {
    return physics.hottest_bath() || freedom.total >= 1000 ? std::optional(law) : std::nullopt;
  }
  // Beyond a million terms the two laws differ by less than any run resolves.
  if (!physics.hottest_bath() && freedom.total < 1e6) law.all_terms = freedom.total;
  if (law.all_terms != 0 && law.all_terms < law.terms + 0.5) return std::nullopt;
  return law;
}

double kolmogorov_p_value(double distance, double samples) {
  const double root = std::sqrt(samples);
  const double x = distance * (root + 0.12 + 0.11 / root);  // Stephens' correction for few samples
  if (x < 0.2) return 1;
  double sum = 0;
  for (int k = 1; k <= 30; ++k) sum += (k % 2 == 1 ? 2 : -2) * std::exp(-2.0 * k * k * x * x);
  return std::clamp(sum, 0.0, 1.0);
}

}  // namespace rotorgas
