#include "collision/dynamics.hpp"

#include <utility>

#include "collision/contact.hpp"
#include "collision/friction.hpp"
#include "model/random.hpp"

namespace rotorgas {
namespace {

/// The sums over the sides of an impact that a normal impulse depends on.
struct Approach {
  double speed = 0;     ///< u . n, which is negative while the surfaces close
  double mobility = 0;  ///< n . K n
  double resolution = 0;

  /// Adds one side, and returns the torque of a unit normal impulse on it.
  Vec3 add(const Side& side, Vec3 normal) {
    resolution += speed_resolution(side.form, side.state.flight());
    speed += side.sign * dot(side.state.motion.velocity, normal);
    mobility += side.form.inverse_mass;
    if (!side.form.rotor) return {};
    const Rotation& rotation = side.state.rotation;
    const Vec3 torque = cross(rotation.axis, normal) * (side.sign * side.form.arm[side.end]);
    speed += dot(rotation.momentum, torque) * side.form.inverse_inertia;
    mobility += dot(torque, torque) * side.form.inverse_inertia;
    return torque;
  }

  double parting_speed(double wanted) const { return std::max(wanted, 2 * resolution); }
  /// The size of the frictionless impulse. A graze that has already passed gets none.
  double push(double parting) const { return std::max(parting - speed, 0.0) / mobility; }
  double work(double push) const { return push * (speed + 0.5 * push * mobility); }
};

inline void give_push(const Side& side, Vec3 normal, Vec3 torque, double push) {
  side.state.motion.velocity += normal * (side.sign * push * side.form.inverse_mass);
  if (!side.form.rotor) return;
  side.state.rotation.set_momentum(side.form, side.state.rotation.momentum + torque * push);
}

/// The acceleration of an end if it circled at its full distance from the centre.
double most_pull(const Side& side) {
  const double rate = side.state.rotation.angular_rate();
  return std::abs(side.form.arm[side.end]) * rate * rate;
}

/// The restitution that keeps a cold cluster from collapsing into endless impacts: 1 if a body was
/// hit within `duration`, and enough that a rotor's spin cannot bring it back sooner than that.
double guarded_restitution(double restitution, std::span<const Side> sides, double time,
                           double duration, double closing_speed) {
  double pull = 0;
  for (const Side& side : sides) {
    if (time - side.state.memo.last_impact < duration) return 1;
    if (!side.form.rotor) continue;
    const Rotation& rotation = side.state.rotation;
    pull += most_pull(side) * norm(rotation.orbit(rotation.axis).start);
  }
  const double regained = pull * duration;
  if (regained <= restitution * closing_speed || regained == 0) return restitution;
  return regained < closing_speed ? regained / closing_speed : 1;
}

double energy_of(std::span<const Side> sides) {
  double energy = 0;
  for (const Side& side : sides) energy += kinetic_energy(side.form, side.state.flight());
  return energy;
}

Vec3 end_offset(const Side& side) {
  return side.form.rotor ? side.state.rotation.axis * side.form.arm[side.end] : Vec3{};
}

}  // namespace

Dynamics::Dynamics(Physics physics) : physics_(std::move(physics)), diameter_(physics_.diameter()) {
  for (const Wall& wall : physics_.walls) wall_rules_.emplace_back(wall.law);
  for (std::size_t a = 0; a < physics_.species.size(); ++a) {
    forms_.emplace_back(physics_.species[a]);
    spin_freedom_.push_back(physics_.spin_freedom(a));
    for (std::size_t b = 0; b < physics_.species.size(); ++b) {
      pair_rules_.emplace_back(physics_.law_between(a, b));
    }
    if (physics_.species[a].count == 0) continue;
    has_rotors_ |= forms_.back().rotor;
    uses_spin_or_memo_ |= spin_freedom_.back() > 0;
    for (const Law& law : physics_.laws_met_by(a)) {
      inelastic_ |= !law.elastic();
      heats_ |= law.kind == LawKind::sticky && law.grips();
    }
  }
  uses_spin_or_memo_ |= inelastic_ || physics_.hottest_bath().has_value();
}

void Dynamics::start(const Body& body, const BodyState& state) const {
  launch(physics_.species[body.species], box(), body, state);
  if (physics_.thermostat) schedule_kick(state);
}

Outcome Dynamics::apply(const EventKey& key, const BodyState& a, const BodyState* b,
                        double contact_duration, double horizon) const {
  if (b != nullptr) return collide(key, a, *b, contact_duration, horizon);
  return key.second == kick_partner ? kick(key.time, a) : bounce(key, a, contact_duration);
}

Outcome Dynamics::collide(const EventKey& key, const BodyState& a, const BodyState& b,
                          double contact_duration, double horizon) const {
  const Side first{forms_[a.motion.species], a, key.ends % 2, 1};
  const Side second{forms_[b.motion.species], b, key.ends / 2, -1};
  Outcome outcome;
  outcome.separation =
      a.motion.at(key.time) - b.motion.at(key.time) - image_shift(box(), key.image);
  restart(first.form, box(), a, key.time);
  restart(second.form, box(), b, key.time);

  const Vec3 between = outcome.separation + (end_offset(first) - end_offset(second));
  const double distance = norm(between);
  const Vec3 normal = between * (1 / distance);
  const double touching = first.form.radius[first.end] + second.form.radius[second.end];
  outcome.overlap = static_cast<float>((touching - distance) / diameter_);

  Approach approach;
  const Vec3 torque_a = approach.add(first, normal);
  const Vec3 torque_b = approach.add(second, normal);
  const Rule& rule = pair_rules_[a.motion.species * forms_.size() + b.motion.species];
  double restitution = rule.law.restitution;
  if (restitution < 1) {
    restitution = guarded_restitution(restitution, std::array{first, second}, key.time,
                                      contact_duration, -approach.speed);
    outcome.guarded = restitution > rule.law.restitution;
  }
  if (inelastic_) a.memo.last_impact = b.memo.last_impact = key.time;

  const double parting = approach.parting_speed(-restitution * approach.speed);
  if (rule.grips) {
    const std::array sides{first, second};
    const double before = energy_of(sides);
    outcome.impulse = grip(rule.law, sides, normal, parting);
    if (!rule.elastic) outcome.energy_change = energy_of(sides) - before;
  } else {
    const double push = approach.push(parting);
    give_push(first, normal, torque_a, push);
    give_push(second, normal, torque_b, push);
    outcome.impulse = normal * push;
    if (!rule.elastic) outcome.energy_change = approach.work(push);
  }
  // A search's first step is at least the parting speed over the ends' accelerations.
  const double turned_back =
      has_rotors_ ? (most_pull(first) + most_pull(second)) * (horizon - key.time) : 0;
  outcome.parted = parting > 1.01 * turned_back + 0x1p24 * approach.resolution;
  return outcome;
}

Outcome Dynamics::bounce(const EventKey& key, const BodyState& state,
                         double contact_duration) const {
  const std::size_t face = key.second - wall_partner;
  const std::size_t k = face / 2;
  const Side side{forms_[state.motion.species], state, key.ends, 1};
  restart(side.form, box(), state, key.time);

  Outcome outcome;
  Vec3 normal;
  normal[k] = face % 2 == 0 ? 1 : -1;
  const double place = state.motion.position[k] + end_offset(side)[k];
  const double height = face % 2 == 0 ? place : box().size[k] - place;
  outcome.overlap = static_cast<float>((side.form.radius[side.end] - height) / diameter_);

  Approach approach;
  const Vec3 torque = approach.add(side, normal);
  const Rule& rule = wall_rules_[face];
  const std::optional<double>& temperature = physics_.walls[face].temperature;
  std::optional<Random> random;
  double wanted = -approach.speed;
  if (temperature) {
    random.emplace(physics_, Purpose::thermal_wall, state.motion.id, state.memo.draws++);
    wanted = std::sqrt(2 * *temperature * approach.mobility * random->exponential());
    outcome.from_bath = true;
  } else if (rule.law.restitution < 1) {
    const double restitution =
        guarded_restitution(rule.law.restitution, {&side, 1}, key.time, contact_duration, wanted);
    outcome.guarded = restitution > rule.law.restitution;
    wanted *= restitution;
  }
  if (inelastic_) state.memo.last_impact = key.time;

  const double parting = approach.parting_speed(wanted);
  if (rule.grips) {
    const double before = energy_of({&side, 1});
    outcome.impulse = random ? thermal_grip(*temperature, *random, side, normal, parting)
                             : grip(rule.law, {&side, 1}, normal, parting);
    outcome.energy_change = energy_of({&side, 1}) - before;
  } else {
    const double push = approach.push(parting);
    give_push(side, normal, torque, push);
    outcome.impulse = normal * push;
    outcome.energy_change = approach.work(push);
  }
  if (rule.elastic && !temperature) outcome.energy_change = 0;
  return outcome;
}

Outcome Dynamics::kick(double time, const BodyState& state) const {
  const Species& species = physics_.species[state.motion.species];
  const Form& shape = forms_[state.motion.species];
  const int freedom = spin_freedom_[state.motion.species];
  const double temperature = physics_.thermostat->temperature;
  restart(shape, box(), state, time);
  const double before = kinetic_energy(shape, state.flight());

  Random random(physics_, Purpose::kick_velocity, state.motion.id, state.memo.draws++);
  const Vec3 velocity = random.normal_vector() * std::sqrt(temperature * shape.inverse_mass);
  Outcome outcome{.impulse = (velocity - state.motion.velocity) * species.mass(),
                  .from_bath = true};
  state.motion.velocity = velocity;
  if (freedom > 0) {
    const Vec3 axis = state.rotation.axis;
    const Vec3 drawn = random.normal_vector();
    const Vec3 across =
        (drawn - axis * dot(drawn, axis)) * std::sqrt(temperature * species.inertia());
    const double along = freedom == 3
                             ? dot(drawn, axis) * std::sqrt(temperature * species.axial_inertia())
                             : dot(state.rotation.momentum, axis);
    state.rotation.set_momentum(shape, across + axis * along);
  }
  outcome.energy_change = kinetic_energy(shape, state.flight()) - before;
  schedule_kick(state);
  return outcome;
}

void Dynamics::schedule_kick(const BodyState& state) const {
  Random random(physics_, Purpose::kick_time, state.motion.id, state.memo.draws);
  state.memo.next_kick = state.motion.birth + random.exponential() / physics_.thermostat->rate;
}

}  // namespace rotorgas
