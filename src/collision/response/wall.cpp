// An impact on a wall.

#include "collision/response/guard.hpp"
#include "collision/response/push.hpp"

namespace rotorgas {
namespace {

/// In the wall's own frame. `rounding` is what the change to it adds to the resolution of speeds.
Outcome bounce(const EventRules& rules, const EventKey& key, const BodyState& state,
               double rounding, double contact_duration) {
  const Face& wall = rules.face_of(key);
  const std::array sides{Side{rules.shape(state.motion), state, key.ends, 1}};
  const Side& side = sides[0];

  Outcome outcome;
  Vec3 normal;
  normal[wall.axis] = wall.inward;
  Approach approach{.resolution = rounding};
  const std::array torques{approach.add(side, normal)};
  Guard guard(sides, key.time, -approach.speed, contact_duration, !rules.physics().contact_duration,
              rules.diameter());
  const double duration = guard.duration();

  double height =
      wall.height_of(state.motion.position[wall.axis] + end_offset(side)[wall.axis], key.time);
  double pull = 0;  // with which the wall catches up, over the guard's duration
  if (!wall.still()) {
    const Face::Lift lift = wall.lift(key.time);
    height -= lift.height;
    if (duration > 0 && std::isfinite(duration))
      pull = std::max(wall.lift(key.time + duration).speed - lift.speed, 0.0) / duration;
  }
  outcome.overlap = static_cast<float>((side.radius - height) / rules.diameter());

  const Law law = rules.wall_rule(wall).at(-approach.speed);
  const std::optional<double>& temperature = rules.physics().walls[wall.index].temperature;
  std::optional<Random> random;
  // A thermal wall needs no guard, but its impacts are part of a body's history too.
  Guard::Verdict verdict{law.restitution};
  if (rules.inelastic) verdict = guard.judge(temperature ? Law{} : law, normal, pull, 0);
  double lawful = -law.restitution * approach.speed;
  double wanted = -verdict.restitution * approach.speed;
  if (temperature) {
    random.emplace(rules.physics(), Purpose::thermal_wall, state.motion.id, state.extras.draws++);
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
  const auto try_grip = [&]() -> std::optional<Vec3> {
    if (random)
      return thermal_grip(*temperature, *random, side, normal, parting, rules.box().flat());
    return verdict.grips ? grip(law, sides, normal, parting, verdict.may_pull) : std::nullopt;
  };
  part(sides, torques, normal, approach, parting, law.grips(), try_grip,
       !rules.wall_rule(wall).elastic || temperature || lies, outcome);
  return outcome;
}

}  // namespace

Outcome apply_wall(const EventRules& rules, const EventKey& key, const BodyState& state,
                   double contact_duration) {
  const EpochFrame& frame = rules.frame();
  restart(rules.shape(state.motion), rules.box(), state, key.time);
  if (frame.plain()) return bounce(rules, key, state, 0, contact_duration);
  const Face& wall = rules.face_of(key);
  Vec3 rest = wall.velocity(key.time) - frame.falling(key.time);
  Vec3 offset;
  if (frame.strained()) {
    offset = end_offset(Side{rules.shape(state.motion), state, key.ends, 1});
    rest += frame.strain_at(wall, state.motion, offset, key.time);
  }
  state.motion.velocity -= rest;
  Outcome outcome = bounce(rules, key, state, frame_resolution(rest), contact_duration);
  outcome.separation = -offset;
  state.motion.velocity += rest;
  return outcome;
}

}  // namespace rotorgas
