// An impact on a wall.

#include "collision/contact/piece.hpp"
#include "collision/response/guard.hpp"
#include "collision/response/push.hpp"

namespace rotorgas {
namespace {

/// Where a body's sphere meets a wall.
struct Footing {
  Vec3 normal;
  double height = 0;  ///< of its centre, over where the wall would rest
  /// The curved wall closes on a body that flies along it, and gravity may add to that or not.
  double swerve = 0;
  double weight = 0;
  /// If the search lets nothing sink in, the square of the least speed that is more than rounding.
  std::optional<double> least_squared;
};

/// In the wall's own frame. `rounding` is what the change to it adds to the resolution of speeds.
Outcome bounce(const EventRules& rules, const EventKey& key, const Side& side, const Face& wall,
               const Footing& footing, double rounding, double contact_duration) {
  const std::array sides{side};
  const BodyState& state = side.state;
  const Vec3 normal = footing.normal;

  Outcome outcome;
  Approach approach{.resolution = rounding};
  const std::array torques{approach.add_any(side, normal)};
  Guard guard(sides, key.time, -approach.speed, contact_duration, !rules.physics().contact_duration,
              rules.diameter());
  const double duration = guard.duration();

  double height = footing.height;
  double pull = 0;  // with which the wall catches up, over the guard's duration
  if (!wall.still()) {
    const Face::Lift lift = wall.lift(key.time);
    height -= lift.height;
    if (duration > 0 && std::isfinite(duration))
      pull = std::max(wall.lift(key.time + duration).speed - lift.speed, 0.0) / duration;
  }
  pull += std::max(footing.swerve + footing.weight, 0.0);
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
  const double press = wall.fall + wall.shake + footing.swerve + std::abs(footing.weight);
  const double sinking = sinking_squared(press, side.shape.reach);
  const bool lies = wanted * wanted < footing.least_squared.value_or(sinking);
  if (lies)
    wanted = std::max(2 * std::sqrt(std::max(sinking, footing.least_squared.value_or(0))),
                      pull * duration);

  const double parting = approach.parting_speed(wanted);
  outcome.guarded = approach.push(parting) > approach.push(approach.parting_speed(lawful));
  const auto try_grip = [&]() -> std::optional<Vec3> {
    if (random)
      return thermal_grip(*temperature, *random, side, normal, parting, rules.box().flat());
    return verdict.grips ? grip(law, sides, normal, parting, verdict.may_pull) : std::nullopt;
  };
  part(sides, torques, normal, approach, parting, law.grips() && !side.shape.held, try_grip,
       !rules.wall_rule(wall).elastic || temperature || lies, outcome);
  return outcome;
}

Outcome bounce_off_curve(const EventRules& rules, const EventKey& key, const Side& side,
                         const Face& wall, double contact_duration) {
  const CurvedWall& curve = *wall.curve;
  const double time = key.time;
  Motion& motion = side.state.motion;
  const Vec3 falling = curve.gravity * time;
  const Vec3 place = motion.position + falling * (0.5 * time) + end_offset(side);
  const Vec3 out = curve.radial(place, time);
  const double distance = norm(out);
  const Vec3 normal = -unbiased_normal(out);
  const Vec3 lever = place - curve.centre_at(time) - normal * side.radius;

  const Vec3 velocity = each_times(motion.velocity + falling, curve.across);
  const double along =
      norm(cross(velocity, normal)) + side.shape.longest_arm * side.state.rotation.angular_rate();
  Footing footing{normal, curve.radius_at(time) - distance, along * along / distance,
                  -dot(curve.gravity, normal)};
  // A chord at a flatter angle than this bulges by less than the rounding of a place.
  if (meets_curve_exactly(side.shape, wall)) footing.least_squared = speed_rounding * along * along;

  Vec3 rest = wall.velocity(time, lever) - falling;
  if (rules.frame().strained())
    rest += rules.frame().strain_at(curve.centre_at(time) + lever, time);
  motion.velocity -= rest;
  Outcome outcome =
      bounce(rules, key, side, wall, footing, frame_resolution(rest), contact_duration);
  motion.velocity += rest;
  outcome.separation = lever;
  return outcome;
}

}  // namespace

Outcome apply_wall(const EventRules& rules, const EventKey& key, const BodyState& state,
                   double contact_duration) {
  const EpochFrame& frame = rules.frame();
  const BodyShape& shape = rules.shape(state.motion);
  restart(shape, rules.box(), state, key.time);
  const Side side{shape, state, key.ends, 1};
  const Face& wall = frame.faces(shape)[key.second - wall_partner];
  if (wall.curve) return bounce_off_curve(rules, key, side, wall, contact_duration);

  const Vec3 offset = end_offset(side);
  Footing footing{
      .height = wall.height_of(state.motion.position[wall.axis] + offset[wall.axis], key.time)};
  footing.normal[wall.axis] = wall.inward;
  if (frame.plain()) return bounce(rules, key, side, wall, footing, 0, contact_duration);
  Vec3 rest = wall.velocity(key.time);
  if (!shape.held) rest -= frame.falling(key.time);
  if (frame.strained()) rest += frame.strain_at(wall, state.motion, offset, key.time);
  state.motion.velocity -= rest;
  Outcome outcome =
      bounce(rules, key, side, wall, footing, frame_resolution(rest), contact_duration);
  outcome.separation = -offset;
  state.motion.velocity += rest;
  return outcome;
}

}  // namespace rotorgas
