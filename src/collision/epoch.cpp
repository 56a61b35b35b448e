#include "collision/epoch.hpp"

#include <cmath>

namespace rotorgas {

void carry_over(const Dynamics& dynamics, const Epoch& epoch, const BodyState& state) {
  restart(dynamics.form(state.motion.species), dynamics.box(), state, epoch.length);
  state.motion.birth = 0;
  state.memo.last_impact -= epoch.length;
  state.memo.next_kick -= epoch.length;
}

void EpochSurvey::add(const Dynamics& dynamics, Flight flight) {
  const Form& form = dynamics.form(flight.motion.species);
  energy_.add(kinetic_energy(form, flight));
  // Spin that no law can reach stays as it is while the gas cools, and says nothing of its pace.
  const int freedom = dynamics.spin_freedom(flight.motion.species);
  const Vec3 axis = flight.rotation.axis;
  Vec3 momentum = freedom == 0 ? Vec3{} : flight.rotation.momentum;
  if (freedom == 2) momentum -= axis * dot(momentum, axis);
  const Vec3 spin = over_inertia(form, axis, momentum);
  live_energy_.add(translational_energy(form, flight.motion.velocity) + 0.5 * dot(momentum, spin));
  top_speed_ = std::max(top_speed_, norm(flight.motion.velocity) + form.reach * norm(spin));
}

void EpochSurvey::merge(const EpochSurvey& other) {
  energy_ += other.energy_;
  live_energy_ += other.live_energy_;
  top_speed_ = std::max(top_speed_, other.top_speed_);
}

Epoch EpochSurvey::epoch(const Dynamics& dynamics, double origin) const {
  const Physics& physics = dynamics.physics();
  const double bath = physics.hottest_bath().value_or(0);
  double speed = top_speed_;
  double mass = 0;
  for (const Species& species : physics.species) {
    if (species.count > 0) speed = std::max(speed, 4 * std::sqrt(bath / species.mass()));
    mass += static_cast<double>(species.count) * species.mass();
  }
  Epoch epoch{.origin = origin, .length = never, .energy = energy_.value()};
  if (speed == 0) return epoch;

  // Short epochs let the guard follow a gas that cools. A power of two keeps the origin exact.
  const double travel = (dynamics.inelastic() ? 128 : 1024) * dynamics.diameter();
  epoch.length = std::ldexp(1.0, std::ilogb(travel / speed));
  const double bath_energy = 1.5 * bath * static_cast<double>(physics.body_count());
  const double rms_speed = std::sqrt(2 * std::max(live_energy_.value(), bath_energy) / mass);
  epoch.contact_duration =
      physics.contact_duration.value_or(1e-3 * dynamics.diameter() / rms_speed);
  return epoch;
}

}  // namespace rotorgas
