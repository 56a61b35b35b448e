#include "theory/impact_rate.hpp"

#include <algorithm>
#include <cmath>
#include <numbers>

#include "model/boundary.hpp"
#include "model/freedom.hpp"
#include "numerics/elementary.hpp"
#include "theory/fluid.hpp"

namespace rotorgas {
namespace {

using std::numbers::pi;

// Packing fractions of equal spheres: a crystal holds from the first, a fluid turns glassy at the
// second and jams at the third, and nothing is closer than the last.
constexpr double melting_packing = 0.51;
constexpr double glassy_packing = 0.56;
constexpr double jammed_packing = 0.645;
constexpr double closest_packing = pi / (3 * std::numbers::sqrt2);

/// The n.K n that gives a body's mean speed at a contact. That speed goes as the root of n.K n, so
/// a light end, which whirls about a heavy one, can outweigh all else.
double mean_mobility(const Species& kind) {
  if (kind.ends() == 1 || kind.shape->is_compound()) {
    // A normal is taken to meet each sphere alike, and a capsule anywhere along its length.
    const Vec3 moments = kind.moments();
    double turning = 0;
    for (const Site& site : kind.sites()) {
      for (std::size_t k = 0; k < 3; ++k) {
        const double lever =
            dot(site.position, site.position) - site.position[k] * site.position[k];
        if (moments[k] > 0) turning += lever / (3 * moments[k] * kind.ends());
      }
    }
    return 1 / kind.mass() + turning * (kind.shape->swept ? 0.6 : 1);
  }
  constexpr int steps = 16;
  double roots = 0;
  double areas = 0;
  for (int end = 0; end < 2; ++end) {
    // What the other end leaves exposed, to a partner as wide as the larger.
    const double partner = kind.largest_radius();
    const double own = kind.site(end).radius + partner;
    const double other = kind.site(1 - end).radius + partner;
    const double bond = kind.shape->hull.length;
    const double low =
        std::clamp((other * other - own * own - bond * bond) / (2 * own * bond), -1.0, 1.0);
    const double turning = kind.arm(end) * kind.arm(end) / kind.inertia();
    for (int k = 0; k < steps; ++k) {
      const double cosine = low + (1 - low) * (k + 0.5) / steps;
      roots += own * own * (1 - low) * std::sqrt(1 / kind.mass() + turning * (1 - cosine * cosine));
      areas += own * own * (1 - low);
    }
  }
  return (roots / areas) * (roots / areas);
}

/// Whether the bodies start as a crystal that holds. Given ones do if no fluid could be so dense.
bool is_crystal(const Config& config) {
  const double packing = config.physics.packing_fraction();
  if (config.initial.lattice != Lattice::none) return packing > melting_packing;
  const bool is_random = config.initial.bodies.empty() || !config.initial.placed.empty();
  return packing > (is_random ? jammed_packing : 0.6);
}

/// (Z - 1)/2y of equal discs. Past the fluid, Z stays level until the free area takes over.
double plane_crowding(double packing) {
  constexpr double densest_fluid = 0.68;
  constexpr double closest = pi / (2 * std::numbers::sqrt3);
  const double y = std::max(packing, 1e-6);
  double z = hard_disc_compressibility(std::min(y, densest_fluid));
  if (y > densest_fluid) z = std::max(z, 2 / std::max(closest / y - 1, 1e-7) + 1.9);
  return (z - 1) / (2 * y);
}

double starting_crowding(const Config& config) {
  const double packing = config.physics.packing_fraction();
  if (config.physics.box.flat()) return plane_crowding(packing);
  if (is_crystal(config) && packing < closest_packing * (1 + 1e-9)) {
    const double loose = std::min(packing, closest_packing * (1 - 1e-7));
    return (crystal_compressibility(loose) - 1) / (4 * packing);
  }
  const double empty = 1 - std::min(packing, glassy_packing);
  const double fluid = (1 + empty) / (2 * empty * empty * empty);  // Carnahan and Starling
  // Beyond, the rate grows as the free volume shrinks. Other shapes and mixtures jam later.
  const double free = std::max(jammed_packing - packing, 0.01);
  return fluid * std::max(1.0, (jammed_packing - glassy_packing) / free);
}

/// The radius of spheres that meet as often as these bodies. Two convex bodies of area S and mean
/// radius R touch on a surface of 2 S + 8 pi R^2; a cluster is taken for the capsule of its length
/// and its volume.
double collision_radius(const Species& kind, bool flat) {
  const double length = kind.shape->length;
  if (flat) {  // there the perimeters add up
    const double r = (length - std::sqrt(length * length - (4 - pi) * kind.volume())) / (4 - pi);
    return r + (length - 2 * r) / pi;
  }
  double r = length / 2;
  for (int step = 0; step < 20; ++step) r = std::sqrt(kind.volume() / (pi * (length - 2 * r / 3)));
  const double mean_radius = length / 4 + r / 2;
  return std::sqrt(r * length / 4 + mean_radius * mean_radius / 2);
}

/// The radius of a sphere that is as wide on average.
double mean_width(const Species& kind, bool flat) {
  const double radii = kind.sites().front().radius + kind.sites().back().radius;
  return std::max(kind.largest_radius(),
                  kind.shape->is_compound()
                      ? collision_radius(kind, flat)
                      : radii / 2 + std::min(kind.shape->hull.length, radii) / 4);
}

/// The share of one body's energy that an impact takes.
double share_lost(const Law& law, double closing_speed) {
  const double e = rough_restitution(law, closing_speed);
  const double beta = law.grips() ? law.tangential_restitution : 1;
  return (1 - e * e) / 3 + (1 - beta * beta) / 6;
}

std::vector<std::vector<ScaleShare>> sizes_of(const Physics& physics) {
  std::vector<std::vector<ScaleShare>> sizes;
  sizes.reserve(physics.species.size());
  for (const Species& kind : physics.species) sizes.push_back(size_classes(kind, 4));
  return sizes;
}

}  // namespace

// 1/e - 1 grows as the viscoelastic damping does, with the fifth root of the speed.
double rough_restitution(const Law& law, double closing_speed) {
  const double e = law.restitution;
  if (!law.restitution_speed || !(closing_speed > 0)) return e;
  const double damping =
      elementary::exp(elementary::log(closing_speed / *law.restitution_speed) / 5);
  return e / (e + (1 - e) * damping);
}

bool is_viscoelastic(const Physics& physics) {
  return std::ranges::any_of(athermal_laws(physics), [](const Law& law) {
    return law.restitution_speed && law.restitution < 1;
  });
}

bool loses_less_when_cold(const Physics& physics) {
  return is_viscoelastic(physics) && std::ranges::all_of(athermal_laws(physics), [](Law law) {
           if (law.restitution_speed) law.restitution = 1;
           return law.elastic();
         });
}

ImpactRates::ImpactRates(const Config& config)
    : crowding(starting_crowding(config)), physics_(config.physics), sizes_(sizes_of(physics_)) {
  std::vector<double> energy(physics_.species.size());
  for (Body body : config.initial.bodies) {
    const Species& kind = physics_.species[body.species];
    body.velocity -= physics_.box.flow(body.position);
    energy[body.species] += translational_energy(kind, body) + rotational_energy(kind, body);
  }
  const auto axes = static_cast<double>(physics_.box.dimensions);
  for (std::size_t s = 0; s < physics_.species.size(); ++s) {
    const Species& kind = physics_.species[s];
    const auto count = static_cast<double>(kind.count);
    const int spins = physics_.spin_freedom(s);
    double twice_energy = count > 0 ? 2 * energy[s] / count : 0;
    if (config.initial.thermal()) {
      twice_energy =
          axes * config.initial.temperature[s] + spins * config.initial.rotational_temperature[s];
    }
    // The highest temperature that it starts at, or that a bath gives it.
    const double hottest =
        std::max(twice_energy / (axes + spins), physics_.hottest_bath().value_or(0));
    scatterers.push_back(
        {mean_width(kind, physics_.box.flat()), kind.fixed ? 0 : hottest * mean_mobility(kind)});
  }
}

ImpactRates::ImpactRates(const Physics& physics, double temperature)
    : physics_(physics), sizes_(sizes_of(physics)) {
  const bool flat = physics.box.flat();
  const double empty = 1 - std::min(physics.packing_fraction(), flat ? 0.85 : 0.75);
  crowding = (1 + empty) / (2 * empty * empty * (flat ? 1 : empty));
  for (const Species& kind : physics.species) {
    scatterers.push_back(
        {flat ? std::sqrt(kind.volume() / pi) : elementary::cbrt(kind.volume() * 0.75 / pi),
         kind.fixed ? 0 : temperature / kind.mass()});
  }
}

ImpactRates::Scatterer ImpactRates::scaled(std::size_t species, const ScaleShare& size) const {
  return {scatterers[species].radius * size.scale,
          scatterers[species].variance / physics_.species[species].mass_factor(size.scale)};
}

double ImpactRates::between(std::size_t a, std::size_t b, double pairs) const {
  // Held bodies are seldom within each other's reach.
  if (physics_.species[a].held() && physics_.species[b].held() && physics_.total_mass() > 0)
    return 0;
  double sum = 0;
  for (const ScaleShare& first : sizes_[a]) {
    const Scatterer one = scaled(a, first);
    for (const ScaleShare& second : sizes_[b]) {
      const Scatterer other = scaled(b, second);
      const double apart = one.radius + other.radius;
      const double area = 2 * pi * apart * (physics_.box.flat() ? 1 : 2 * apart);
      const double speed = std::sqrt((one.variance + other.variance) / (2 * pi));
      sum += first.share * second.share * pairs * crowding * (area / volume_) * speed;
    }
  }
  return sum;
}

double ImpactRates::total() const {
  double sum = 0;
  for (std::size_t a = 0; a < scatterers.size(); ++a) {
    for (std::size_t b = a; b < scatterers.size(); ++b) sum += between(a, b, physics_.pairs(a, b));
  }
  return sum;
}

double ImpactRates::on_fixed() const {
  double sum = 0;
  for (std::size_t a = 0; a < scatterers.size(); ++a) {
    for (std::size_t b = 0; b < scatterers.size() && physics_.species[a].fixed; ++b)
      sum += between(a, b, physics_.pairs(a, b));
  }
  return sum;
}

double ImpactRates::flux(std::size_t species) const {
  double sum = 0;
  for (const ScaleShare& size : sizes_[species]) {
    sum += size.share * std::sqrt(scaled(species, size).variance / (2 * pi));
  }
  return sum;
}

double ImpactRates::closing_speed(std::size_t species) const {
  return std::numbers::sqrt2 * pi * flux(species);
}

double mean_free_time(const Config& config) {
  const ImpactRates rates(config);
  return static_cast<double>(config.physics.moving_count()) /
         (2 * rates.total() - rates.on_fixed());
}

Pace::Pace(const Physics& physics, double temperature) {
  const ImpactRates rates(physics, temperature);
  const std::vector<Boundary> walls = boundaries(physics);
  const auto bodies = static_cast<double>(std::max<std::size_t>(1, physics.moving_count()));
  for (std::size_t a = 0; a < physics.species.size(); ++a) {
    const double share = static_cast<double>(physics.species[a].count) / bodies;
    if (share == 0 || physics.species[a].fixed) continue;
    for (std::size_t b = 0; b < physics.species.size(); ++b) {
      const double partners = static_cast<double>(physics.species[b].count) - (a == b ? 1 : 0);
      const double rate = rates.between(a, b, share * partners);
      impacts += rate;
      cooling += rate * share_lost(physics.law_between(a, b), rates.closing_speed(a));
    }
    const auto reaching = [&](double depth) {
      return share * rates.flux(a) / std::max(depth - 2 * rates.scatterers[a].radius, depth / 16);
    };
    for (std::size_t side = 0; side < 2 * physics.box.dimensions; ++side) {
      crossings += reaching(physics.box.size[side / 2]);
    }
    if (physics.species[a].axle) continue;
    for (const Boundary& wall : walls) {
      const double rate = faces_of(wall) * reaching(wall.depth);
      wall_impacts += rate;
      cooling += 2 * rate * share_lost(wall.law, rates.closing_speed(a));
    }
  }
}

}  // namespace rotorgas
