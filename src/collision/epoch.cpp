#include "collision/epoch.hpp"

#include <algorithm>
#include <cmath>

#include "collision/response/guard.hpp"
#include "model/drives/drive.hpp"

namespace rotorgas {
namespace {

/// The least rms speed that the guard follows, as a share of the drives' speed.
constexpr double settled_share = 0.02;

/// The least share of a drifting gas's energy that counts as heat. Rounding stays far below it.
constexpr double least_heat_share = 0x1p-30;

/// Whether the guard's duration is automatic, and anything reads it.
bool follows_gas(const EventRules& rules) {
  return !rules.physics().contact_duration && (rules.inelastic || !rules.frame().plain());
}

/// The longest epoch in which the frame neither falls nor slides so far that digits are lost.
double longest_driven_epoch(const EventRules& rules, double rms_speed) {
  const Box& box = rules.box();
  double longest = box.shear_rate != 0 ? 4 / std::abs(box.shear_rate) : never;
  if (!box.has_gravity()) return longest;
  const double gravity = norm(box.gravity);
  const double fall_time = std::sqrt(rules.diameter() / gravity);
  // A gas that falls, and stops dead, changes its pace within the time that it takes to gain it.
  if (rules.inelastic) longest = std::min(longest, std::max(fall_time, rms_speed / (4 * gravity)));
  return std::min(longest, 16 * fall_time);
}

}  // namespace

double impulse_scale_squared(const Physics& physics, const Epoch& epoch) {
  double heaviest = 0;
  for (const Species& kind : physics.species) {
    if (kind.fixed) continue;
    heaviest = std::max(heaviest, kind.mass() * kind.mass_factor(kind.greatest_scale()));
  }
  const double bath = 3 * physics.hottest_bath().value_or(0);
  // The drives' energy is that of the free bodies, and there may be none.
  const double struck = physics.has_axles() ? heaviest * std::pow(drive_speed(physics), 2) : 0;
  return heaviest * (epoch.energy + driven_energy(physics) + struck + bath);
}

void carry_over(const EventRules& rules, const Epoch& epoch, const BodyState& state) {
  restart(rules.shape(state.motion), rules.box(), state, epoch.length);
  if (!rules.shape(state.motion).held)
    rules.frame().to_world(state.motion.position, state.motion.velocity, state.image, epoch.length);
  state.motion.birth = 0;
  state.extras.last_impact -= epoch.length;
  state.extras.next_kick -= epoch.length;
}

void EpochSurvey::add(const EventRules& rules, Flight given) {
  Motion motion = given.motion;
  motion.velocity -= rules.box().flow(motion.position);
  const Flight flight{motion, given.rotation};
  const BodyShape& shape = rules.shape(flight.motion);
  energy_.add(kinetic_energy(shape, flight));
  if (shape.held) [[unlikely]] {
    if (rules.spin_freedom(motion.species) == 0) return;
    const double energy = kinetic_energy(shape, flight);
    const double mass = rules.physics().species[motion.species].mean_mass();
    live_energy_.add(energy);
    capped_energy_.add(std::min(1.0, rules.usual_mass() / mass) * energy);
    return add_speed(shape.reach * norm(flight.rotation.momentum));
  }
  // Spin that no law can reach stays as it is while the gas cools, and says nothing of its pace.
  const int freedom = rules.spin_freedom(flight.motion.species);
  const Vec3 axis = flight.rotation.axis;
  Vec3 momentum = freedom == 0 ? Vec3{} : flight.rotation.momentum;
  if (freedom == 2) momentum -= axis * dot(momentum, axis);
  const Vec3 spin = over_inertia(shape, axis, momentum);
  // A nearly linear top may spin very fast about its axis, and that hardly moves its spheres.
  const double turning =
      shape.top ? shape.longest_arm * flight.rotation.angular_rate() : shape.reach * norm(spin);
  const double live = translational_energy(shape, motion.velocity) + 0.5 * dot(momentum, spin);
  live_energy_.add(live);
  if (follows_gas(rules)) {
    const double share = std::min(1.0, rules.usual_mass() * shape.inverse_mass);
    capped_energy_.add(share * live);
    for (std::size_t k = 0; k < 3; ++k)
      capped_momentum_[k].add(share * motion.velocity[k] / shape.inverse_mass);
  }
  add_speed(norm(flight.motion.velocity) + turning);
}

void EpochSurvey::add_speed(double speed) {
  speeds_.add(speed);
  top_speed_ = std::max(top_speed_, speed);
}

void EpochSurvey::merge(const EpochSurvey& other) {
  energy_ += other.energy_;
  live_energy_ += other.live_energy_;
  speeds_ += other.speeds_;
  top_speed_ = std::max(top_speed_, other.top_speed_);
  capped_energy_ += other.capped_energy_;
  for (std::size_t k = 0; k < 3; ++k) capped_momentum_[k] += other.capped_momentum_[k];
}

// Weighted by mass, a few heavy bodies would set this speed; by number, a few light ones.
double EpochSurvey::guard_speed(const EventRules& rules) const {
  const Physics& physics = rules.physics();
  const double bath = physics.hottest_bath().value_or(0);
  double mass = 0;
  double bath_energy = 0;
  for (const Species& species : physics.species) {
    if (species.fixed) continue;
    const double capped =
        static_cast<double>(species.count) * std::min(species.mean_mass(), rules.usual_mass());
    mass += capped;
    bath_energy +=
        0.5 * static_cast<double>(physics.box.dimensions) * bath * capped / species.mean_mass();
  }
  // A drift towards a wall or a held body will soon be heat, but one along a periodic axis may
  // never be.
  const double energy = capped_energy_.value();
  double heat = energy;
  for (std::size_t k = 0; k < 3; ++k) {
    const double momentum = capped_momentum_[k].value();
    if (physics.box.periodic[k] && !physics.has_held_bodies())
      heat -= 0.5 * momentum * (momentum / mass);
  }
  return std::sqrt(2 * std::max({heat, least_heat_share * energy, bath_energy}) / mass);
}

Epoch EpochSurvey::epoch(const EventRules& rules, double origin) const {
  const Physics& physics = rules.physics();
  const double bath = physics.hottest_bath().value_or(0);
  double speed = std::max(top_speed_, 2 * rules.drive_speed());
  double speeds = speeds_.value();
  double mass = 0;
  for (const Species& species : physics.species) {
    if (species.fixed) continue;
    const double lightest = species.mass() * species.mass_factor(species.least_scale());
    if (species.count > 0) speed = std::max(speed, 4 * std::sqrt(bath / lightest));
    speeds += static_cast<double>(species.count) * std::sqrt(bath / species.mass());
    mass += species.total_mass();
  }
  Epoch epoch{.origin = origin, .length = never, .energy = energy_.value()};
  if (speed == 0) return epoch;

  const double bath_energy = 0.5 * static_cast<double>(physics.box.dimensions) * bath *
                             static_cast<double>(physics.moving_count());
  // A gas that starts at rest will soon have the drives' speed. One that has settled never will.
  const double least_speed = (origin == 0 ? 1 : settled_share) * rules.drive_speed();
  const double rms_speed =
      std::max(std::sqrt(2 * std::max(live_energy_.value(), bath_energy) / mass), least_speed);
  // Every epoch costs a pass over all bodies, so a few very fast ones get less say.
  const double usual = speeds / static_cast<double>(physics.moving_count()) + rules.drive_speed();
  speed = std::clamp(32 * usual, speed / 64, speed);
  // Short epochs let the guard follow a gas that cools. A power of two keeps the origin exact.
  const double travel = (rules.inelastic ? 128 : 1024) * rules.diameter();
  epoch.length =
      std::ldexp(1.0, std::ilogb(std::min(travel / speed, longest_driven_epoch(rules, rms_speed))));
  epoch.contact_duration = follows_gas(rules) ? guarded_travel * rules.diameter() /
                                                    std::max(guard_speed(rules), least_speed)
                                              : physics.contact_duration.value_or(0);
  return epoch;
}

}  // namespace rotorgas
