// The part of drawing velocities that a round container adds: its gas starts without rotation.

#include <algorithm>
#include <cmath>

#include "model/swirl.hpp"
#include "start/placement.hpp"

namespace rotorgas {
namespace {

/// The energies of translation and of rotation, for each species.
using SpeciesEnergies = std::vector<std::array<double, 2>>;

SpeciesEnergies species_energies(const Physics& physics, std::span<const Body> bodies) {
  SpeciesEnergies energies(physics.species.size());
  for (const Body& body : bodies) {
    const Species& kind = physics.species[body.species];
    energies[body.species][0] += translational_energy(kind, body);
    energies[body.species][1] += rotational_energy(kind, body);
  }
  return energies;
}

/// What the temperatures ask for, in the degrees of freedom that the rotation leaves.
SpeciesEnergies wanted_energies(const Config& config, const Freedom& freedom, const Swirl& swirl,
                                const std::vector<bool>& hot) {
  const Physics& physics = config.physics;
  SpeciesEnergies energies(physics.species.size());
  for (std::size_t s = 0; s < energies.size(); ++s) {
    const Species& kind = physics.species[s];
    if (!hot[s]) continue;
    const auto count = static_cast<double>(kind.count);
    const double moves =
        freedom.dimensions * count - freedom.conserved_axes * kind.total_mass() / freedom.mass;
    const double turns = physics.spin_freedom(s) * count;
    energies[s] = {
        kind.held() ? 0
                    : std::max(moves - swirl.share(s)[0], 0.0) * config.initial.temperature[s] / 2,
        std::max(turns - swirl.share(s)[1], 0.0) * config.initial.rotational_temperature[s] / 2};
  }
  return energies;
}

/// Along the `axes` that are true.
void remove_drift(const Physics& physics, std::array<bool, 3> axes, std::span<Body> bodies) {
  Vec3 momentum;
  double mass = 0;
  for (const Body& body : bodies) {
    const Species& kind = physics.species[body.species];
    const double own = kind.held() ? 0 : kind.mass() * kind.mass_factor(body.scale);
    momentum += body.velocity * own;
    mass += own;
  }
  for (std::size_t k = 0; k < 3; ++k) momentum[k] = axes[k] ? momentum[k] : 0;
  for (Body& body : bodies) {
    if (!physics.species[body.species].held()) body.velocity -= momentum / mass;
  }
}

double root_of_ratio(double wanted, double present) {
  return present > 0 ? std::sqrt(wanted / present) : 1;
}

/// Returns the sum of the changes in the bodies' energies, whatever their signs.
double meet_energies(const Config& config, const SpeciesEnergies& wanted, std::span<Body> bodies) {
  const SpeciesEnergies present = species_energies(config.physics, bodies);
  double change = 0;
  for (Body& body : bodies) {
    const Species& kind = config.physics.species[body.species];
    const auto count = static_cast<double>(kind.count);
    const std::array own{translational_energy(kind, body), rotational_energy(kind, body)};
    for (std::size_t part = 0; part < 2; ++part) {
      const double factor = root_of_ratio(
          wanted[body.species][part],
          config.initial.equal_speeds ? count * own[part] : present[body.species][part]);
      Vec3& motion = part == 0 ? body.velocity : body.angular_velocity;
      motion = motion * factor;
      change += own[part] * std::abs(factor * factor - 1);
    }
  }
  return change;
}

double whole_energy(const SpeciesEnergies& energies) {
  double sum = 0;
  for (const auto& [moves, turns] : energies) sum += moves + turns;
  return sum;
}

}  // namespace

void still_swirl(const Config& config, const std::vector<bool>& drawn, std::vector<Body>& bodies) {
  const Physics& physics = config.physics;
  const Freedom freedom(physics);
  if (freedom.swirl_axes.empty()) return;
  std::vector<bool> hot;
  std::size_t free_bodies = 0;
  for (std::size_t s = 0; s < drawn.size(); ++s) {
    const Species& kind = physics.species[s];
    const bool spins = physics.spin_freedom(s) > 0 && config.initial.rotational_temperature[s] > 0;
    const bool flies = !kind.held() && config.initial.temperature[s] > 0;
    hot.push_back(drawn[s] && (flies || spins));
    free_bodies += hot[s] && flies ? kind.count : 0;
  }
  if (free_bodies == 0) return;
  std::vector<Body> gas;
  std::ranges::copy_if(bodies, std::back_inserter(gas),
                       [&](auto& body) { return hot[body.species]; });
  Swirl swirl(physics, freedom);
  swirl.fit(physics.box, gas);
  // Without angular momentum, one or two bodies would never leave a plane or a line. They keep
  // theirs, on top of their heat.
  const bool few = free_bodies < 3;
  const Swirl first = swirl;
  const SpeciesEnergies wanted = wanted_energies(config, freedom, swirl, hot);
  const auto remove_flow = [&] {
    remove_drift(physics, few ? freedom.conserved : std::array{true, true, true}, gas);
    swirl.fit(physics.box, gas);
    for (Body& body : gas) {
      body.velocity -= swirl.velocity(body);
      body.angular_velocity -= swirl.spin(body);
    }
  };
  // Removing the flow upsets the temperatures and meeting them brings some back, so they take
  // turns.
  remove_flow();
  for (int turn = 0; turn < 200; ++turn) {
    const double change = meet_energies(config, wanted, gas);
    remove_flow();
    if (change < 1e-12 * whole_energy(wanted)) break;
  }
  const double factor =
      root_of_ratio(whole_energy(wanted), whole_energy(species_energies(physics, gas)));
  for (Body body : gas) {
    body.velocity = body.velocity * factor + (few ? first.velocity(body) : Vec3{});
    body.angular_velocity = body.angular_velocity * factor + (few ? first.spin(body) : Vec3{});
    bodies[body.id] = body;
  }
}

}  // namespace rotorgas
