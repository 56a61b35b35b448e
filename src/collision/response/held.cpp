// An impact on a held body. It is one between two bodies, in the world's frame, in which a side has
// no inverse mass. Unlike two free bodies, the sides can be pressed together by gravity.

#include "collision/response/pair.hpp"

namespace rotorgas {
namespace {

/// Takes a free body's flight, just restarted, into the world's frame for as long as it lives.
class InWorld {
 public:
  InWorld(const EventRules& rules, Motion& motion)
      : falls(rules.box().has_gravity() && !rules.shape(motion).held),
        boost(falls ? rules.frame().falling(motion.birth) : Vec3{}),
        motion_(motion) {
    if (falls) motion_.velocity += boost;
  }
  InWorld(const InWorld&) = delete;
  ~InWorld() {
    if (falls) motion_.velocity -= boost;
  }

  const bool falls;
  const Vec3 boost;

 private:
  Motion& motion_;
};

/// The first body's centre less the second's, in the world.
Vec3 held_separation(const EventRules& rules, const EventKey& key, const Motion& a,
                     const Motion& b) {
  const auto place = [&](const Motion& motion) {
    return rules.shape(motion).held ? motion.position
                                    : motion.at(key.time) + rules.frame().fallen(key.time);
  };
  return place(a) - place(b) - image_shift(rules.box(), key.image);
}

/// For flights that start now. Against a fixed body the outcome has the lever for a separation.
[[gnu::flatten]] Outcome collide_held(const EventRules& rules, const EventKey& key,
                                      const BodyState& a, const BodyState& b, Vec3 separation,
                                      double contact_duration) {
  const InWorld own(rules, a.motion);
  const InWorld other(rules, b.motion);
  Side first{rules.shape(a.motion), a, first_end(key.ends), 1};
  Side second{rules.shape(b.motion), b, second_end(key.ends), -1};
  if (first.shape.rod || second.shape.rod) slide_along_rods(first, second, key.ends, separation);
  const bool fixed = key.is_on_fixed_body();

  const Vec3 reached = end_offset(second);
  const Vec3 between = separation + (end_offset(first) - reached);
  const double distance = norm(between);
  const Vec3 normal = unbiased_normal(between);
  Outcome outcome;
  outcome.separation = fixed ? reached + normal * second.radius : separation;
  outcome.overlap =
      static_cast<float>((first.radius + second.radius - distance) / rules.diameter());

  Approach approach{.resolution = frame_resolution(own.boost + other.boost)};
  const std::array turns{approach.add_any(first, normal), approach.add_any(second, normal)};
  const std::array sides{first, second};
  const PairRule& rule = rules.pair_rule(a.motion.species, b.motion.species);
  const Law law = rule.at(-approach.speed);
  const double falling = (own.falls ? -1 : 0) + (other.falls ? 1 : 0);
  const double weight = std::max(falling * dot(rules.box().gravity, normal), 0.0);

  // A fixed body has no history for the guard, but its spin presses like any other.
  Guard guard({sides.data(), fixed ? 1U : 2U}, key.time, -approach.speed, contact_duration,
              !rules.physics().contact_duration, rules.diameter());
  Guard::Verdict verdict{law.restitution};
  if (rules.inelastic) {
    const double sliding = sliding_pull(first, second) + sliding_pull(second, first);
    verdict = guard.judge(law, normal, rules.gravity(), sliding + (fixed ? most_pull(second) : 0));
  }
  double wanted = -verdict.restitution * approach.speed;
  if (!rule.elastic && outcome.overlap > sunk)
    wanted = std::max(wanted, climbing_speed(first, second, outcome.overlap, rules.diameter()));
  // No search lets the sides sink by more than `resting_depth` of twice this.
  const double both = (first.shape.reach + second.shape.reach) / 2;
  const double own_reach = (own.falls ? first : second).shape.reach;
  const double reach =
      std::max({own_reach, std::min(both, widest_alike * own_reach), both / widest_alike});
  const double sinking = sinking_squared(weight, reach);
  const bool lies = wanted * wanted < sinking;
  if (lies) wanted = std::max(2 * std::sqrt(sinking), weight * guard.duration());

  const double parting = approach.parting_speed(wanted);
  const double lawful = approach.parting_speed(-law.restitution * approach.speed);
  outcome.guarded = approach.push(parting) > approach.push(lawful);
  // Friction needs a side that can give way across the normal.
  const bool grips = rule.grips && !(first.shape.held && second.shape.held);
  bool gripped = false;
  const auto try_grip = [&] {
    const auto impulse =
        verdict.grips ? grip(rule.law, sides, normal, parting, verdict.may_pull) : std::nullopt;
    gripped = impulse.has_value();
    return impulse;
  };
  const bool counts_energy = !rule.elastic || lies;
  part(sides, turns, normal, approach, parting, grips, try_grip, counts_energy, outcome);
  if (fixed && gripped && counts_energy) {
    outcome.energy_change -=
        dot(outcome.impulse, rules.surface_velocity(rules.fixed_of(key), outcome.separation));
  }
  return outcome;
}

}  // namespace

Outcome apply_axle(const EventRules& rules, const EventKey& key, const BodyState& a,
                   const BodyState& b, double contact_duration) {
  const Vec3 separation = held_separation(rules, key, a.motion, b.motion);
  restart(rules.shape(a.motion), a, rules.shape(b.motion), b, rules.box(), key.time);
  return collide_held(rules, key, a, b, separation, contact_duration);
}

Outcome apply_fixed(const EventRules& rules, const EventKey& key, const BodyState& state,
                    double contact_duration) {
  HeldState fixed = rules.fixed_of(key);
  const Vec3 separation = held_separation(rules, key, state.motion, fixed.motion);
  restart(rules.shape(state.motion), rules.box(), state, key.time);
  if (const BodyShape& shape = rules.shape(fixed.motion); !stands_still(shape, fixed))
    restart(shape, rules.box(), fixed.state(), key.time);
  fixed.motion.birth = key.time;
  return collide_held(rules, key, state, fixed.state(), separation, contact_duration);
}

}  // namespace rotorgas
