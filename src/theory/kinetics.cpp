// Rates from the kinetic theory of a gas whose impacts are uncorrelated.

#include <cmath>

#include "theory/fluid.hpp"
#include "theory/impact_rate.hpp"

namespace rotorgas {
namespace {

// The greatest packing fraction for a theory that ignores crowding.
constexpr double thin_packing = 0.01 * (1 + 1e-9);

/// The coefficients of dT_tr/dt = (4 nu/3)(B T_rot - A T_tr), dT_rot/dt = (4 nu/3)(B T_tr - C
/// T_rot) for spheres under the rough law.
struct Exchange {
  Exchange(const Law& law, const Species& sphere) {
    const double k = sphere.inertia() / (sphere.mass() * sphere.reach() * sphere.reach());
    const double eta = k * (1 + law.tangential_restitution) / (2 * (1 + k));
    a = (1 - law.restitution * law.restitution) / 4 + eta * (1 - eta);
    b = eta * eta / k;
    c = eta / k * (1 - eta / k);
  }

  double a, b, c;
};

}  // namespace

double Fluid::bulk_rate(std::size_t a, std::size_t b, double temperature) const {
  // A body is not its own partner. For one species the two factors cancel.
  const auto bodies = static_cast<double>(physics_.body_count());
  const auto partners = static_cast<double>(physics_.species[b].count - (a == b ? 1 : 0));
  const double partner_density = partners * bodies / (bodies - 1) / physics_.box.volume();
  return partner_density * integrals(a, b).rate * std::sqrt(temperature) *
         contact_value(a, b, &PairIntegrals::rate) * contact_scale_;
}

Fluid::Result Fluid::impact_rate(std::size_t a, std::size_t b, double temperature) const {
  if (physics_.box.flat()) return plane_impact_rate(a, b, temperature);
  if (!bulk_ || !compressibility() || (!spheres_ && packing_ > dilute_packing)) return std::nullopt;
  return {{bulk_rate(a, b, temperature), spheres_ ? "Enskog" : "dilute rate scaled by Z"}};
}

std::optional<double> Fluid::thin_compressibility() const {
  if (!state_ || !equilibrium_ || packing_ > thin_packing || physics_.box.has_gravity())
    return std::nullopt;
  return state_->value;
}

double Fluid::unswirled_share(const Boundary& wall) const {
  if (!wall.curved) return 1;
  return 1 - static_cast<double>(swirl_terms_) /
                 (dot(wall.across, wall.across) * static_cast<double>(physics_.body_count()));
}

Fluid::Result Fluid::wall_pressure(const Boundary& wall, double temperature) const {
  const auto z = thin_compressibility();
  if (!z) return std::nullopt;
  const double size = wall.depth;
  double contact_density = 0;
  for (const std::size_t s : present_) {
    const double clearance = wall_integrals(physics_.species[s]).clearance;
    for (const auto [scale, share] : sizes_[s]) {
      contact_density += share * density(s) * size / (size - 2 * clearance * scale);
    }
  }
  return {{*z * contact_density * temperature * unswirled_share(wall), "dilute gas"}};
}

Fluid::Result Fluid::wall_impact_rate(std::size_t species, double temperature) const {
  const auto z = thin_compressibility();
  if (!z) return std::nullopt;
  const Species& kind = physics_.species[species];
  const WallIntegrals body = wall_integrals(kind);
  double area_per_volume = 0;
  for (const Boundary& wall : boundaries(physics_)) {
    const double faces = faces_of(wall) * unswirled_share(wall);
    for (const auto [scale, share] : sizes_[species]) {
      area_per_volume += faces * share / std::sqrt(kind.mass_factor(scale)) /
                         (wall.depth - 2 * body.clearance * scale);
    }
  }
  return {{*z * body.rate * std::sqrt(temperature) * area_per_volume, "dilute gas"}};
}

std::optional<Law> Fluid::sphere_law() const {
  if (!bulk_ || !spheres_ || !state_ || present_.size() != 1 || physics_.thermostat ||
      physics_.driven() || spread_ || physics_.box.resizes() || is_viscoelastic(physics_)) {
    return std::nullopt;
  }
  return physics_.law_between(present_[0], present_[0]);
}

Fluid::Result Fluid::diffusion(double temperature) const {
  const auto law = sphere_law();
  if (!law || law->grips() || !law->elastic() || packing_ > dilute_packing) return std::nullopt;
  const std::size_t s = present_[0];
  const double square_speed = temperature / physics_.species[s].mass();
  return {{1.01895 * 1.5 * square_speed / bulk_rate(s, s, temperature), "Enskog"}};
}

Fluid::Result Fluid::relaxation_time(double temperature) const {
  const auto law = sphere_law();
  if (!law || !law->grips() || !law->elastic()) return std::nullopt;
  const double rate = bulk_rate(present_[0], present_[0], temperature);
  return {{3 / (8 * rate * Exchange(*law, physics_.species[present_[0]]).b),
           "Maxwellian rough spheres"}};
}

Fluid::Result Fluid::cooling_time(double temperature) const {
  const auto law = sphere_law();
  if (!law || law->grips() || law->elastic()) return std::nullopt;
  const double rate = bulk_rate(present_[0], present_[0], temperature);
  return {{6 / ((1 - law->restitution * law->restitution) * rate), "Haff"}};
}

// The kicks give `strength`, and impacts take (1 - e^2)(1 + 3 a2 / 16) nu T / 3, with nu as the
// root of T and the kurtosis a2 in its first Sonine approximation.
Fluid::Result Fluid::noise_temperature() const {
  if (!physics_.thermostat || !physics_.has_noise() || physics_.box.shear_rate != 0)
    return std::nullopt;
  if (!bulk_ || !spheres_ || !state_ || present_.size() != 1) return std::nullopt;
  if (spread_ || is_viscoelastic(physics_) || physics_.box.compression) return std::nullopt;
  const Law& law = physics_.law_between(present_[0], present_[0]);
  if (law.grips() || law.elastic()) return std::nullopt;
  const double e = law.restitution;
  const double kurtosis = sonine_kurtosis(e, true);
  const double loss =
      (1 - e * e) * (1 + 3 * kurtosis / 16) * bulk_rate(present_[0], present_[0], 1) / 3;
  return {{std::pow(physics_.thermostat->strength / loss, 2.0 / 3), "Enskog with white noise"}};
}

Fluid::Result Fluid::cooling_ratio() const {
  const auto law = sphere_law();
  if (!law || law->kind != LawKind::rough || !law->grips() || law->friction) return std::nullopt;
  const Exchange exchange(*law, physics_.species[present_[0]]);
  const double h = (exchange.a - exchange.c) / (2 * exchange.b);
  return {{h + std::hypot(1.0, h), "Maxwellian rough spheres"}};
}

}  // namespace rotorgas
