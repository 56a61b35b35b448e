#include "collision/response/event_rules.hpp"

#include <map>
#include <utility>

#include "collision/contact/contact.hpp"
#include "collision/contact/piece.hpp"
#include "collision/response/friction.hpp"
#include "collision/response/guard.hpp"
#include "model/drive.hpp"
#include "numerics/random.hpp"

namespace rotorgas {
namespace {

/// Ends that spin presses together may sink a little at each of endless impacts. Past this depth,
/// in diameters, they part fast enough to climb out.
constexpr float sunk = 1e-10F;

/// The sums over the sides of an impact that a normal impulse depends on.
struct Approach {
  double speed = 0;     ///< u . n, which is negative while the surfaces close
  double mobility = 0;  ///< n . K n
  double resolution = 0;

  /// Adds one side, and returns the torque of a unit normal impulse on it.
  Vec3 add(const Side& side, Vec3 normal) {
    resolution += speed_resolution(side.shape, side.state.flight());
    speed += side.sign * dot(side.state.motion.velocity, normal);
    mobility += side.shape.inverse_mass;
    if (!side.shape.rotor) return {};
    const Rotation& rotation = side.state.rotation;
    if (side.shape.top) [[unlikely]] {
      const Vec3 torque =
          cross(side.shape.sites[side.end].position, side.axes().to_body(normal)) * side.sign;
      const Vec3 turn = each_times(side.shape.inverse_moments, torque);
      speed += dot(rotation.momentum, turn);
      mobility += dot(torque, turn);
      return torque;
    }
    const Vec3 torque = cross(rotation.axis, normal) * (side.sign * side.arm);
    speed += dot(rotation.momentum, torque) * side.shape.inverse_inertia;
    mobility += dot(torque, torque) * side.shape.inverse_inertia;
    return torque;
  }

  double parting_speed(double wanted) const { return std::max(wanted, 2 * resolution); }
  /// The size of the frictionless impulse. A graze that has already passed gets none.
  double push(double parting) const { return std::max(parting - speed, 0.0) / mobility; }
  double work(double push) const { return push * (speed + 0.5 * push * mobility); }
};

inline void give_push(const Side& side, Vec3 normal, Vec3 torque, double push) {
  side.state.motion.velocity += normal * (side.sign * push * side.shape.inverse_mass);
  if (!side.shape.rotor) return;
  side.state.rotation.set_momentum(side.shape, side.state.rotation.momentum + torque * push);
}

/// The Coriolis acceleration with which a turning rod closes on a body that slides along it.
double sliding_pull(const Side& rod, const Side& other) {
  if (!rod.shape.rod) return 0;
  const double swing = other.shape.longest_arm * other.state.rotation.angular_rate();
  const double sliding = norm(rod.state.motion.velocity - other.state.motion.velocity) + swing;
  return 2 * rod.state.rotation.angular_rate() * sliding;
}

double rounding_of(Vec3 velocity) {
  return speed_rounding * (std::abs(velocity.x) + std::abs(velocity.y) + std::abs(velocity.z));
}

double energy_of(std::span<const Side> sides) {
  double energy = 0;
  for (const Side& side : sides) energy += kinetic_energy(side.shape, side.state.flight());
  return energy;
}

[[gnu::always_inline]] inline Vec3 end_offset(const Side& side) {
  if (side.shape.top) [[unlikely]]
    return side.axes().to_world(side.shape.sites[side.end].position);
  return side.shape.rotor ? side.state.rotation.axis * side.arm : Vec3{};
}

/// Moves the sphere that stands for a capsule to where the impact is.
void slide_along_rods(Side& first, Side& second, std::uint32_t ends, Vec3 separation) {
  const auto whole = [](const Side& side) {
    return WholeFlight{side.shape, side.state.motion, side.state.rotation,
                       side.state.extras.roll_axis};
  };
  const auto [first_arm, second_arm] = pressed_arms(whole(first), whole(second), ends, separation);
  if (first.shape.rod) first.arm = first_arm;
  if (second.shape.rod) second.arm = second_arm;
}

double median_mass(const Physics& physics) {
  std::map<double, std::size_t> counts;
  for (const Species& species : physics.species) counts[species.mass()] += species.count;
  std::size_t lighter = 0;
  for (const auto& [mass, count] : counts) {
    lighter += count;
    if (2 * lighter > physics.body_count()) return mass;
  }
  return 1;  // there are no bodies
}

}  // namespace

EventRules::EventRules(Physics physics)
    : physics_(std::move(physics)),
      diameter_(physics_.diameter()),
      usual_mass_(median_mass(physics_)),
      gravity_(norm(physics_.box.gravity)),
      drive_speed_(rotorgas::drive_speed(physics_)),
      frame_(physics_, 0) {
  for (const Wall& wall : physics_.walls) wall_rules_.emplace_back(wall.law);
  for (std::size_t a = 0; a < physics_.species.size(); ++a) {
    shapes_.emplace_back(physics_.species[a]);
    spin_freedom_.push_back(physics_.spin_freedom(a));
    for (std::size_t b = 0; b < physics_.species.size(); ++b) {
      pair_rules_.emplace_back(physics_.law_between(a, b));
    }
    if (physics_.species[a].count == 0) continue;
    has_like_radii_ &= physics_.species[a].largest_radius() < 0.8 * diameter_;
    has_rotors_ |= shapes_.back().rotor;
    has_compound_ |= shapes_.back().rotor && physics_.species[a].shape != Shape::rotor;
    changes_spin_ |= spin_freedom_.back() > 0;
    for (const Law& law : physics_.laws_met_by(a)) {
      inelastic_ |= !law.elastic();
      heats_ |= law.kind == LawKind::sticky && law.grips();
    }
  }
  uses_spin_or_extras_ |=
      has_rotors_ || changes_spin_ || inelastic_ || physics_.hottest_bath() || physics_.thermostat;
}

void EventRules::start(const Body& body, const BodyState& state) const {
  launch(physics_.species[body.species], box(), body, state);
  if (physics_.thermostat) schedule_kick(state);
}

Outcome EventRules::apply_alone(const EventKey& key, const BodyState& a,
                                double contact_duration) const {
  restart(shapes_[a.motion.species], box(), a, key.time);
  const bool kicked = key.second == kick_partner;
  if (frame_.plain()) return kicked ? kick(a) : bounce(key, a, 0, contact_duration);
  const Vec3 rest =
      kicked ? frame_.rest_velocity(a.motion, key.time)
             : frame_.wall_velocity(key.second - wall_partner, key.time) - frame_.falling(key.time);
  a.motion.velocity -= rest;
  const Outcome outcome = kicked ? kick(a) : bounce(key, a, rounding_of(rest), contact_duration);
  a.motion.velocity += rest;
  return outcome;
}

[[gnu::always_inline]] inline Outcome EventRules::collide(const EventKey& key, const BodyState& a,
                                                          const BodyState& b, Vec3 separation,
                                                          double rounding, double contact_duration,
                                                          double horizon) const {
  Side first{shapes_[a.motion.species], a, first_end(key.ends), 1};
  Side second{shapes_[b.motion.species], b, second_end(key.ends), -1};
  if (first.shape.rod || second.shape.rod) [[unlikely]]
    slide_along_rods(first, second, key.ends, separation);
  Outcome outcome;
  outcome.separation = separation;

  const Vec3 between = separation + (end_offset(first) - end_offset(second));
  const double distance = norm(between);
  const Vec3 normal = between * (1 / distance);
  const double touching = first.radius + second.radius;
  outcome.overlap = static_cast<float>((touching - distance) / diameter_);

  Approach approach{.resolution = rounding};
  const Vec3 torque_a = approach.add(first, normal);
  const Vec3 torque_b = approach.add(second, normal);
  const Rule& rule = pair_rules_[a.motion.species * shapes_.size() + b.motion.species];
  const std::array sides{first, second};
  double parting = approach.parting_speed(-rule.law.restitution * approach.speed);
  Guard::Verdict verdict{rule.law.restitution};
  if (inelastic_) {
    Guard guard(sides, key.time, -approach.speed, contact_duration, !physics_.contact_duration,
                diameter_);
    verdict = guard.judge(rule.law, normal, gravity_,
                          sliding_pull(first, second) + sliding_pull(second, first));
    const double lawful =
        std::exchange(parting, approach.parting_speed(-verdict.restitution * approach.speed));
    if (!rule.elastic && outcome.overlap > sunk) [[unlikely]] {
      const double pull = most_pull(first) + most_pull(second);
      parting = std::max(parting, std::sqrt(4 * pull * outcome.overlap * diameter_));
    }
    outcome.guarded = contact_duration > 0 && approach.push(parting) > approach.push(lawful);
  }
  std::optional<Vec3> gripped;
  if (rule.grips) {
    const double before = energy_of(sides);
    if (verdict.grips) gripped = grip(rule.law, sides, normal, parting, verdict.may_pull);
    outcome.guarded |= !gripped;
    if (!rule.elastic) outcome.energy_change = energy_of(sides) - before;
  }
  if (gripped) {
    outcome.impulse = *gripped;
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
  outcome.parted = !has_compound_ && parting > 1.01 * turned_back + 0x1p24 * approach.resolution;
  return outcome;
}

Outcome EventRules::apply_pair(const EventKey& key, const BodyState& a, const BodyState& b,
                               double contact_duration, double horizon) const {
  Vec3 separation = a.motion.at(key.time) - b.motion.at(key.time) - image_shift(box(), key.image);
  restart(shapes_[a.motion.species], a, shapes_[b.motion.species], b, box(), key.time);
  const bool slides = frame_.sheared() && key.image[1] != 0;
  double boost = 0;
  if (slides) [[unlikely]] {
    separation.x -= key.image[1] * frame_.slide(key.time);
    boost = std::abs(key.image[1]) * frame_.slide_speed();
    (key.image[1] > 0 ? b : a).motion.velocity.x += boost;
  }
  const Outcome outcome =
      collide(key, a, b, separation, speed_rounding * std::abs(boost), contact_duration, horizon);
  if (slides) [[unlikely]]
    (key.image[1] > 0 ? b : a).motion.velocity.x -= boost;
  return outcome;
}

Outcome EventRules::bounce(const EventKey& key, const BodyState& state, double rounding,
                           double contact_duration) const {
  const std::size_t face = key.second - wall_partner;
  const Face& wall = frame_.face(face);
  const std::array sides{Side{shapes_[state.motion.species], state, key.ends, 1}};
  const Side& side = sides[0];

  Outcome outcome;
  Vec3 normal;
  normal[wall.axis] = wall.inward;
  Approach approach{.resolution = rounding};
  const Vec3 torque = approach.add(side, normal);
  Guard guard(sides, key.time, -approach.speed, contact_duration, !physics_.contact_duration,
              diameter_);
  const double duration = guard.duration();

  double height = wall.height_of(state.motion.position[wall.axis] + end_offset(side)[wall.axis]);
  double pull = 0;  // with which the wall catches up, over the guard's duration
  if (!wall.still()) {
    const Face::Lift lift = wall.lift(key.time);
    height -= lift.height;
    if (duration > 0 && std::isfinite(duration))
      pull = std::max(wall.lift(key.time + duration).speed - lift.speed, 0.0) / duration;
  }
  outcome.overlap = static_cast<float>((side.radius - height) / diameter_);

  const Rule& rule = wall_rules_[face];
  const std::optional<double>& temperature = physics_.walls[face].temperature;
  std::optional<Random> random;
  // A thermal wall needs no guard, but its impacts are part of a body's history too.
  Guard::Verdict verdict{rule.law.restitution};
  if (inelastic_) verdict = guard.judge(temperature ? Law{} : rule.law, normal, pull, 0);
  double lawful = -rule.law.restitution * approach.speed;
  double wanted = -verdict.restitution * approach.speed;
  if (temperature) {
    random.emplace(physics_, Purpose::thermal_wall, state.motion.id, state.extras.draws++);
    lawful = wanted = std::sqrt(2 * *temperature * approach.mobility * random->exponential());
    outcome.from_bath = true;
  }
  // A body that lies on a wall has no speed to bounce with, but that of sinking by resting_depth.
  const double press = wall.fall + wall.shake;
  const double sinking_squared = 32 * press * resting_depth * 2 * side.shape.reach;
  const bool lies = wanted * wanted < sinking_squared;
  if (lies) wanted = std::max(2 * std::sqrt(sinking_squared), pull * duration);

  const double parting = approach.parting_speed(wanted);
  outcome.guarded = approach.push(parting) > approach.push(approach.parting_speed(lawful));
  std::optional<Vec3> gripped;
  if (rule.grips) {
    const double before = energy_of(sides);
    if (random) {
      gripped = thermal_grip(*temperature, *random, side, normal, parting);
    } else if (verdict.grips) {
      gripped = grip(rule.law, sides, normal, parting, verdict.may_pull);
    }
    outcome.guarded |= !gripped;
    outcome.energy_change = energy_of(sides) - before;
  }
  if (gripped) {
    outcome.impulse = *gripped;
  } else {
    const double push = approach.push(parting);
    give_push(side, normal, torque, push);
    outcome.impulse = normal * push;
    outcome.energy_change = approach.work(push);
  }
  if (rule.elastic && !temperature && !lies) outcome.energy_change = 0;
  return outcome;
}

Outcome EventRules::kick(const BodyState& state) const {
  const Species& species = physics_.species[state.motion.species];
  const BodyShape& shape = shapes_[state.motion.species];
  const int freedom = spin_freedom_[state.motion.species];
  const Thermostat& bath = *physics_.thermostat;
  const bool noise = bath.kind == ThermostatKind::noise;
  const double temperature = noise ? bath.strength / bath.rate : bath.temperature;
  const double before = kinetic_energy(shape, state.flight());

  Random random(physics_, Purpose::kick_velocity, state.motion.id, state.extras.draws++);
  Vec3 velocity = random.normal_vector(shape.flat) * std::sqrt(temperature * shape.inverse_mass);
  if (noise) velocity += state.motion.velocity;
  Outcome outcome{.impulse = (velocity - state.motion.velocity) * species.mass(),
                  .from_bath = true};
  state.motion.velocity = velocity;
  if (freedom == 1 && !noise) {
    const double momentum = random.normal() * std::sqrt(temperature * species.inertia());
    state.rotation.set_momentum(shape, shape.top ? Vec3{momentum, 0, 0} : Vec3{0, 0, momentum});
  } else if (freedom > 0 && !noise && shape.top) {
    Vec3 momentum = random.normal_vector();
    for (std::size_t k = 0; k < 3; ++k)
      momentum[k] *= std::sqrt(temperature * species.moments()[k]);
    state.rotation.set_momentum(shape, momentum);
  } else if (freedom > 0 && !noise) {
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

void EventRules::schedule_kick(const BodyState& state) const {
  Random random(physics_, Purpose::kick_time, state.motion.id, state.extras.draws);
  state.extras.next_kick = state.motion.birth + random.exponential() / physics_.thermostat->rate;
}

}  // namespace rotorgas
