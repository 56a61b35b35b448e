// A thermostat's kick.

#include "collision/response/event_rules.hpp"
#include "numerics/random.hpp"

namespace rotorgas {
namespace {

/// In the frame of the imposed flow.
Outcome kick(const EventRules& rules, const BodyState& state) {
  const Species& species = rules.physics().species[state.motion.species];
  const BodyShape& shape = rules.shape(state.motion);
  const int freedom = rules.spin_freedom(state.motion.species);
  const Thermostat& bath = *rules.physics().thermostat;
  const bool noise = bath.kind == ThermostatKind::noise;
  const double temperature = noise ? bath.strength / bath.rate : bath.temperature;
  const Vec3 moments = species.moments() * species.inertia_factor(shape.scale);
  const double before = kinetic_energy(shape, state.flight());

  Random random(rules.physics(), Purpose::kick_velocity, state.motion.id, state.extras.draws++);
  Vec3 velocity =
      random.normal_vector(rules.box().flat()) * std::sqrt(temperature * shape.inverse_mass);
  if (noise) velocity += state.motion.velocity;
  const double mass = species.mass() * species.mass_factor(shape.scale);
  Outcome outcome{.impulse = (velocity - state.motion.velocity) * mass, .from_bath = true};
  state.motion.velocity = velocity;
  if (freedom == 1 && !noise) {
    const double momentum = random.normal() * std::sqrt(temperature * moments.x);
    state.rotation.set_momentum(shape, shape.top ? Vec3{momentum, 0, 0} : Vec3{0, 0, momentum});
  } else if (freedom > 0 && !noise && shape.top) {
    Vec3 momentum = random.normal_vector();
    for (std::size_t k = 0; k < 3; ++k) momentum[k] *= std::sqrt(temperature * moments[k]);
    state.rotation.set_momentum(shape, momentum);
  } else if (freedom > 0 && !noise) {
    const Vec3 axis = state.rotation.axis;
    const Vec3 drawn = random.normal_vector();
    const Vec3 across = (drawn - axis * dot(drawn, axis)) * std::sqrt(temperature * moments.x);
    const double along = freedom == 3 ? dot(drawn, axis) * std::sqrt(temperature * moments.z)
                                      : dot(state.rotation.momentum, axis);
    state.rotation.set_momentum(shape, across + axis * along);
  }
  outcome.energy_change = kinetic_energy(shape, state.flight()) - before;
  schedule_kick(rules, state);
  return outcome;
}

/// Only Andersen's kicks reach a body on an axle.
Outcome kick_axle(const EventRules& rules, const BodyState& state) {
  const BodyShape& shape = rules.shape(state.motion);
  const Axle axle(shape, state.rotation, state.extras.roll_axis);
  Random random(rules.physics(), Purpose::kick_velocity, state.motion.id, state.extras.draws++);
  Outcome outcome{.from_bath = true};
  if (rules.spin_freedom(state.motion.species) > 0) {
    const double temperature = rules.physics().thermostat->temperature;
    const double spin = random.normal() * std::sqrt(temperature / axle.inertia);
    state.rotation.set_momentum(shape, axle.unit * spin);
    outcome.energy_change = 0.5 * axle.inertia * (spin * spin - axle.spin * axle.spin);
  }
  schedule_kick(rules, state);
  return outcome;
}

}  // namespace

Outcome apply_kick(const EventRules& rules, double time, const BodyState& state) {
  restart(rules.shape(state.motion), rules.box(), state, time);
  if (rules.shape(state.motion).held) return kick_axle(rules, state);
  if (rules.frame().plain()) return kick(rules, state);
  const Vec3 rest = rules.frame().rest_velocity(state.motion, time);
  state.motion.velocity -= rest;
  const Outcome outcome = kick(rules, state);
  state.motion.velocity += rest;
  return outcome;
}

void schedule_kick(const EventRules& rules, const BodyState& state) {
  Random random(rules.physics(), Purpose::kick_time, state.motion.id, state.extras.draws);
  state.extras.next_kick =
      state.motion.birth + random.exponential() / rules.physics().thermostat->rate;
}

}  // namespace rotorgas
