// A driven gas does not stay as it starts, so its events are counted along a crude history. The gas
// is one kind of mean body in a uniform layer. Its weight and its temperature set the layer's
// height, the drives heat it, and impacts cool it.

#include "cost/run_size.hpp"

#include <algorithm>
#include <cmath>
#include <numbers>

#include "cost/exposure.hpp"
#include "model/boundary.hpp"
#include "model/drives/drive.hpp"
#include "model/freedom.hpp"
#include "theory/impact_rate.hpp"

namespace rotorgas {
namespace {

constexpr double pile_packing(bool flat) { return flat ? 0.84 : 0.64; }
/// Z is 1 + this times x / (1 - x), at the share x of that packing.
constexpr double free_volume_factor(bool flat) { return flat ? 2 : 3.3; }
/// The kT of a pile that the collapse guard holds up, in units of m g times the diameter.
constexpr double pile_temperature = 1.5e-4;

/// The mean energy that an impact under `law` takes, in units of kT, at this thermal speed.
double loss_of(const Law& law, double speed) {
  if (law.kind == LawKind::sticky) return 0;
  const double beta = law.grips() ? law.tangential_restitution : 1;
  const double e = rough_restitution(law, 2 * speed);
  return 1 - e * e + (1 - beta * beta) / 2;
}

class Layer {
 public:
  /// Of the whole gas, in unit time.
  struct Rates {
    double events = 0;
    double power = 0;
  };

  Layer(const Physics& physics, ThinRates thin)
      : physics_(physics),
        freedom_(physics),
        bodies_(static_cast<double>(physics.moving_count())),
        thin_(thin),
        filled_(std::min(physics.packing_fraction() / pile_packing(physics.box.flat()), 0.99)) {
    for (std::size_t k = 0; k < 3; ++k) {
      const Box& box = physics.box;
      if (!box.periodic[k])
        drop_ += std::abs(box.gravity[k]) * (box.curves(k) ? 2 * box.radius() : box.size[k]);
    }
    const std::size_t commonest = commonest_species(physics);
    pair_law_ = physics.law_between(commonest, commonest);
    for (std::size_t s = 0; s < physics.species.size(); ++s) {
      if (physics.is_kicked(s)) kicked_ += static_cast<double>(physics.species[s].count);
    }
  }

  double heat_capacity() const { return std::max(freedom_.total, 1.0) / 2; }
  double mass() const { return freedom_.mass / bodies_; }

  /// The layer's packing as a share of a pile's: its pressure holds up half its weight.
  double share(double temperature) const {
    const double q = mass() * drop_ * filled_ / (2 * temperature);
    const double a = free_volume_factor(physics_.box.flat()) - 1;
    const double x = 2 * q / (1 + q + std::sqrt((1 + q) * (1 + q) + 4 * a * q));
    return std::clamp(x, filled_, 1 - 1e-6);
  }

  double energy(double temperature) const {
    return heat_capacity() * temperature + freedom_.mass * drop_ * filled_ / share(temperature) / 2;
  }

  Rates rates(double temperature) const {
    const Box& box = physics_.box;
    const double x = share(temperature);
    const double z = 1 + free_volume_factor(box.flat()) * x / (1 - x);
    const double thin = (box.flat() ? 2 : 4) * pile_packing(box.flat()) * x;
    const double contact = std::max((z - 1) / thin - (box.flat() ? 0.19 : 0.29), 1.0);
    const double pairs = thin_.all * std::sqrt(temperature) * contact * x / filled_;
    // Momentum is carried by flights, which shear cuts short, and across impacts.
    const auto viscous = [&](double shear) {
      const double own = 2 * pairs / bodies_;
      const double carried = 1 + 0.8 * (z - 1) + 0.77 * (z - 1) * (z - 1);
      return 1.25 * bodies_ * temperature * carried * shear * shear / (own + std::abs(shear));
    };
    const double speed = std::sqrt(temperature / mass());
    Rates sum{pairs, -loss_of(pair_law_, speed) * temperature * pairs};
    if (box.shear_rate != 0) sum.power += viscous(box.shear_rate);
    if (thin_.stirred > 0) {
      // Only the tips are that quick, and the gas follows them.
      const double tip = physics_.held.turning_speed;
      sum.power += pairs * thin_.stirred / thin_.all * mass() * tip * tip / 8;
    }
    for (const Boundary& wall : walls_) {
      const double size = wall.depth;
      const double pressing = -dot(wall.normal, box.gravity);
      const double weight = freedom_.mass * norm(each_times(box.gravity, wall.across));
      const double force = std::max(
          bodies_ * z * temperature * faces_of(wall) / size + freedom_.mass * pressing / 2, weight);
      const double hits = force / std::sqrt(2 * std::numbers::pi * mass() * temperature);
      const double shaking = vibration_speed(wall);
      sum.events += hits;
      sum.power += hits * (2 * mass() * shaking * shaking +
                           (wall.temperature ? 2 * (*wall.temperature - temperature)
                                             : -loss_of(wall.law, speed) * temperature));
      const double slip = wall.curved
                              ? slip_of_side(wall)
                              : norm(wall.velocity - physics_.walls[wall.index ^ 1U].velocity);
      if (wall.law.grips() && slip > 0) {
        sum.power += std::min(viscous(slip / size) / 2, hits * mass() * slip * slip / 4);
      }
    }
    if (const auto& bath = physics_.thermostat) {
      sum.events += kicked_ * bath->rate;
      sum.power += physics_.has_noise() ? 0.5 * freedom_.dimensions * kicked_ * bath->strength
                                        : heat_capacity() * (kicked_ / bodies_) * bath->rate *
                                              (bath->temperature - temperature);
    }
    return sum;
  }

 private:
  /// The gas goes along with a curved wall, unless something holds it back.
  double slip_of_side(const Boundary& wall) const {
    const Box& box = physics_.box;
    const auto drags = [](const Boundary& other) { return !other.curved && other.law.grips(); };
    const bool held_back = physics_.has_fixed_bodies() || box.gravity.x != 0 ||
                           box.gravity.y != 0 || std::ranges::any_of(walls_, drags);
    return held_back ? norm(wall.velocity) + std::abs(wall.angular_velocity) * box.radius() : 0;
  }

  const Physics& physics_;
  std::vector<Boundary> walls_ = boundaries(physics_);
  Freedom freedom_;
  double bodies_;
  ThinRates thin_;
  double filled_;    ///< the box's packing, as a share of a pile's
  double drop_ = 0;  ///< the potential from its lowest corner to its highest
  Law pair_law_;
  double kicked_ = 0;  ///< the bodies that the thermostat acts on
};

double energy_at_start(const Config& config) {
  const Physics& physics = config.physics;
  const Box& box = physics.box;
  const InitialConfig& start = config.initial;
  double energy = 0;
  for (Body body : start.bodies) {
    const Species& kind = physics.species[body.species];
    if (kind.held()) continue;
    body.velocity -= box.flow(body.position);
    energy += kind.mass() * kind.mass_factor(body.scale) * box.potential(body.position);
    if (!start.thermal())
      energy += translational_energy(kind, body) + rotational_energy(kind, body);
  }
  for (std::size_t s = 0; s < physics.species.size(); ++s) {
    const auto count = static_cast<double>(physics.species[s].count);
    if (physics.species[s].held()) continue;
    if (start.bodies.empty() || std::ranges::count(start.placed, s) > 0)
      energy += physics.species[s].total_mass() * box.potential(box.size / 2);
    if (!start.thermal()) continue;
    energy += count *
              (static_cast<double>(box.dimensions) * start.temperature[s] +
               physics.spin_freedom(s) * start.rotational_temperature[s]) /
              2;
  }
  return energy;
}

}  // namespace

double driven_events(const Config& config, ThinRates thin) {
  const Physics& physics = config.physics;
  const Layer layer(physics, thin);
  const double speed = drive_speed(physics);
  const double coldest =
      layer.mass() * std::max(pile_temperature * norm(physics.box.gravity) * physics.diameter(),
                              1e-8 * speed * speed);
  if (!(coldest > 0)) return 0;
  constexpr int steps = 32;
  double energy = energy_at_start(config);
  double events = 0;
  for (int step = 0; step < steps; ++step) {
    // Steps grow as the run goes on, and each is implicit, so that it may be long.
    const double lapse = config.time * (3.0 * step * (step + 1) + 1) / (steps * steps * steps);
    double low = coldest;
    double high = 1e12 * std::max(coldest, energy / layer.heat_capacity());
    for (int halving = 0; halving < 16; ++halving) {
      const double middle = std::sqrt(low) * std::sqrt(high);
      (layer.energy(middle) > energy + lapse * layer.rates(middle).power ? high : low) = middle;
    }
    energy = layer.energy(low);
    events += lapse * layer.rates(low).events;
  }
  return events;
}

}  // namespace rotorgas
