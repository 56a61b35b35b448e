#include <algorithm>
#include <array>
#include <cmath>
#include <numbers>
#include <utility>

#include "theory/energy_law.hpp"
#include "theory/fluid.hpp"

namespace rotorgas {
namespace {

constexpr double freezing_packing = 0.494;
constexpr double densest_wide_spread = 0.55 * (1 + 1e-9);
constexpr double densest_rotor_fit = 0.45;
constexpr double densest_scaled_particle = 0.03;
constexpr double exact_virial_packing = 0.05;
constexpr std::size_t fewest_bodies = 32;

double equal_volume_diameter(const Species& species) {
  return std::cbrt(6 / std::numbers::pi * species.volume());
}

/// Whether two species have one size and shape, whatever their masses.
bool same_outline(const Species& a, const Species& b) {
  return a.shape->orientation == b.shape->orientation && a.shape->swept == b.shape->swept &&
         a.shape->hull.length == b.shape->hull.length &&
         std::ranges::equal(a.sites(), b.sites(), {}, &Site::radius, &Site::radius);
}

}  // namespace

double bond_in_diameters(const Species& kind) {
  return kind.shape->hull.length / (2 * kind.site(0).radius);
}

double hard_sphere_compressibility(double y) {
  static constexpr std::array<std::pair<int, double>, 11> terms{{{1, 4},
                                                                 {2, 6},
                                                                 {3, 2.3647684},
                                                                 {4, -0.8698551},
                                                                 {5, 1.1062803},
                                                                 {6, -1.1014221},
                                                                 {7, 0.66605866},
                                                                 {8, -0.03633431},
                                                                 {10, -0.20965164},
                                                                 {14, 0.10555569},
                                                                 {22, -0.00872380}}};
  double z = 1;
  for (const auto& [power, coefficient] : terms) z += coefficient * std::pow(y / (1 - y), power);
  return z;
}

double crystal_compressibility(double y) {
  const double z = y / (std::numbers::pi / (3 * std::numbers::sqrt2));
  return 3 / (1 - z) - 0.5921 * (z - 0.7072) / (z - 0.601);
}

double rotor_compressibility(double y, double bond) {
  const double cube = bond * bond * bond;
  const double u = 1 + 0.37836 * bond + 1.07860 * cube;
  const double v = 1 + 1.30376 * bond + 1.80010 * cube;
  const double w = 1 + 2.39803 * bond + 0.35700 * cube;
  return (1 + y * (u + y * (v - y * w))) / std::pow(1 - y, 3);
}

Fluid::Fluid(const Physics& physics)
    : physics_(physics),
      packing_(physics.packing_fraction()),
      equilibrium_(has_equilibrium(physics) && !physics.has_held_bodies()) {
  double longest = 0;
  for (std::size_t s = 0; s < physics.species.size(); ++s) {
    const Species& species = physics.species[s];
    sizes_.push_back(size_classes(species, 8));
    if (species.count == 0) continue;
    present_.push_back(s);
    spheres_ = spheres_ && !species.has_axis();
    spread_ = spread_ || species.sizes;
    alike_ = alike_ && !spread_ && same_outline(species, physics.species[present_[0]]);
    longest = std::max(longest, 2 * species.reach() * species.greatest_scale());
    surface_moment_ += std::numbers::pi / 6 * density(s) *
                       std::pow(equal_volume_diameter(species), 2) *
                       (species.sizes ? species.sizes->moments[2] : 1);
  }
  const Vec3 size = physics.box.size;
  large_ = !physics.box.flat() && physics.body_count() >= fewest_bodies &&
           std::min({size.x, size.y, size.z}) >= 3 * longest && !physics.has_held_bodies();
  // The integrals of a long body are those beside a flat wall.
  if (physics.box.round() && !spheres_ && physics.box.radius() < 6 * longest) large_ = false;
  bulk_ = large_ && std::ranges::count(physics.box.periodic, false) == 0;
  const auto has_no_integrals = [&](std::size_t s) {
    return physics.species[s].shape->is_compound();
  };
  if (std::ranges::any_of(present_, has_no_integrals) || (spread_ && !spheres_)) {
    if (bulk_) capsule_state_ = capsule_state();
    large_ = bulk_ = false;
  }
  if (!large_) return;
  if (physics.box.round()) swirl_terms_ = Freedom(physics).swirl_axes.size();

  const std::size_t kinds = physics.species.size();
  const int steps = present_.size() <= 4 ? 128 : 24;
  integrals_.resize(kinds * kinds);
  for (const std::size_t a : present_) {
    for (const std::size_t b : present_) {
      integrals_[a * kinds + b] =
          b < a     ? integrals(b, a)
          : spread_ ? spread_integrals(a, b, /*crowded=*/false)
                    : pair_integrals(physics.species[a], physics.species[b], steps);
    }
  }
  state_ = equation_of_state();
  if (state_) contact_scale_ = (state_->value - 1) / virial_term(/*crowded=*/true);
}

double Fluid::density(std::size_t species) const {
  return static_cast<double>(physics_.species[species].count) / physics_.box.volume();
}

const PairIntegrals& Fluid::integrals(std::size_t a, std::size_t b) const {
  return integrals_[a * physics_.species.size() + b];
}

double Fluid::contact_value(std::size_t a, std::size_t b, double PairIntegrals::*integral) const {
  if (spread_)
    return spread_integrals(a, b, /*crowded=*/true).*integral / integrals(a, b).*integral;
  return contact_of(equal_volume_diameter(physics_.species[a]),
                    equal_volume_diameter(physics_.species[b]));
}

double Fluid::contact_of(double first, double second) const {
  const double x = first * second / (first + second) * surface_moment_ / (1 - packing_);
  return (1 + 3 * x + 2 * x * x) / (1 - packing_);
}

double Fluid::virial_term(bool crowded) const {
  const auto bodies = static_cast<double>(physics_.body_count());
  double sum = 0;
  for (const std::size_t a : present_) {
    const double share = static_cast<double>(physics_.species[a].count) / bodies;
    for (const std::size_t b : present_) {
      sum += share * density(b) * integrals(a, b).second_virial *
             (crowded ? contact_value(a, b, &PairIntegrals::second_virial) : 1);
    }
  }
  return sum;
}

Fluid::Result Fluid::equation_of_state() const {
  const double y = packing_;
  // A spread of a tenth or more keeps a fluid from freezing.
  const auto stays_fluid = [&](std::size_t s) {
    const auto& sizes = physics_.species[s].sizes;
    return sizes && sizes->spread.kind != SizeSpread::Kind::given && sizes->spread.width >= 0.1;
  };
  if (y > (std::ranges::all_of(present_, stays_fluid) ? densest_wide_spread : freezing_packing)) {
    return std::nullopt;
  }
  const Species& first = physics_.species[present_[0]];
  if (spheres_ && alike_) return {{hard_sphere_compressibility(y), "Kolafa-Labik-Malijevsky"}};
  if (spheres_) return {{1 + virial_term(/*crowded=*/true), "BMCSL"}};
  const double bond = bond_in_diameters(first);
  if (alike_ && first.smallest_radius() == first.largest_radius() && bond <= 1 + 1e-9 &&
      y <= densest_rotor_fit * (1 + 1e-9)) {
    // The fit's B2 is up to 1% off, which a thin gas resolves, so there the exact one takes over.
    const double exact = integrals(present_[0], present_[0]).second_virial / first.volume();
    const double fitted = (rotor_compressibility(1e-7, bond) - 1) / 1e-7;
    const double thin = std::max(0.0, 1 - (y / exact_virial_packing) * (y / exact_virial_packing));
    return {{rotor_compressibility(y, bond) + thin * (exact - fitted) * y, "Tildesley-Streett"}};
  }
  if (y > densest_scaled_particle * (1 + 1e-9)) return std::nullopt;

  // Scaled-particle theory, with the shape factor that gives the exact second virial coefficient.
  const double x = (virial_term(/*crowded=*/false) - y) / (3 * (1 - y));
  return {{(1 + 3 * x + 3 * x * x) / (1 - y), "scaled particles with exact B2"}};
}

Fluid::Result Fluid::capsule_state() const {
  const Species& first = physics_.species[present_[0]];
  if (!first.shape->swept || !alike_) return std::nullopt;
  const double length = bond_in_diameters(first);
  const double alpha = (1 + length) * (2 + length) / (2 + 3 * length);
  const double y = packing_;
  // Its B2 is exact, so it serves longer rods too while the gas is thin.
  const bool holds = length <= 2 + 1e-9 ? y <= densest_rotor_fit * (1 + 1e-9) : alpha * y <= 0.06;
  if (!holds) return std::nullopt;
  const double third = alpha * y * y * (3 * alpha - (6 * alpha - 5) * y);
  return {{(1 + (3 * alpha * y + third / (1 - y)) / (1 - y)) / (1 - y), "Boublik"}};
}

Fluid::Result Fluid::compressibility() const {
  if (physics_.box.flat()) return plane_compressibility();
  return !equilibrium_ ? Result{} : bulk_ ? state_ : capsule_state_;
}

}  // namespace rotorgas
