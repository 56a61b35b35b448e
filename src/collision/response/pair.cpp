// An impact between two bodies.

#include "collision/contact/piece.hpp"
#include "collision/response/guard.hpp"
#include "collision/response/push.hpp"

namespace rotorgas {
namespace {

/// Ends that spin presses together may sink a little at each of endless impacts. Past this depth,
/// in diameters, they part fast enough to climb out.
constexpr float sunk = 1e-10F;

/// The Coriolis acceleration with which a turning rod closes on a body that slides along it.
double sliding_pull(const Side& rod, const Side& other) {
  if (!rod.shape.rod) return 0;
  const double swing = other.shape.longest_arm * other.state.rotation.angular_rate();
  const double sliding = norm(rod.state.motion.velocity - other.state.motion.velocity) + swing;
  return 2 * rod.state.rotation.angular_rate() * sliding;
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

/// `rounding` is what the change to a moving image's frame adds to the resolution of speeds.
[[gnu::always_inline]] inline Outcome collide(const EventRules& rules, const EventKey& key,
                                              const BodyState& a, const BodyState& b,
                                              Vec3 separation, double rounding,
                                              double contact_duration) {
  Side first{rules.shape(a.motion), a, first_end(key.ends), 1};
  Side second{rules.shape(b.motion), b, second_end(key.ends), -1};
  if (first.shape.rod || second.shape.rod) [[unlikely]]
    slide_along_rods(first, second, key.ends, separation);
  Outcome outcome;
  outcome.separation = separation;

  const Vec3 between = separation + (end_offset(first) - end_offset(second));
  const double distance = norm(between);
  const Vec3 normal = between * (1 / distance);
  const double touching = first.radius + second.radius;
  outcome.overlap = static_cast<float>((touching - distance) / rules.diameter());

  Approach approach{.resolution = rounding};
  const std::array torques{approach.add(first, normal), approach.add(second, normal)};
  const PairRule& rule = rules.pair_rule(a.motion.species, b.motion.species);
  const std::array sides{first, second};
  double parting = approach.parting_speed(-approach.speed);
  Guard::Verdict verdict{1};
  if (rules.inelastic) {
    const Law law = rule.at(-approach.speed);
    Guard guard(sides, key.time, -approach.speed, contact_duration,
                !rules.physics().contact_duration, rules.diameter());
    verdict = guard.judge(law, normal, rules.gravity(),
                          sliding_pull(first, second) + sliding_pull(second, first));
    const double lawful = approach.parting_speed(-law.restitution * approach.speed);
    parting = approach.parting_speed(-verdict.restitution * approach.speed);
    if (!rule.elastic && outcome.overlap > sunk) [[unlikely]] {
      const double pull = most_pull(first) + most_pull(second);
      parting = std::max(parting, std::sqrt(4 * pull * outcome.overlap * rules.diameter()));
    }
    outcome.guarded = contact_duration > 0 && approach.push(parting) > approach.push(lawful);
  }
  const auto try_grip = [&] {
    return verdict.grips ? grip(rule.law, sides, normal, parting, verdict.may_pull) : std::nullopt;
  };
  part(sides, torques, normal, approach, parting, rule.grips, try_grip, !rule.elastic, outcome);
  return outcome;
}

}  // namespace

Outcome apply_pair(const EventRules& rules, const EventKey& key, const BodyState& a,
                   const BodyState& b, double contact_duration) {
  Vec3 separation =
      a.motion.at(key.time) - b.motion.at(key.time) - image_shift(rules.box(), key.image);
  restart(rules.shape(a.motion), a, rules.shape(b.motion), b, rules.box(), key.time);
  // One of the two is taken into the frame of the other's image, if that moves.
  const EpochFrame& frame = rules.frame();
  Motion* boosted = nullptr;
  Vec3 boost;
  if (frame.sheared() && key.image[1] != 0) [[unlikely]] {
    separation.x -= key.image[1] * frame.slide(key.time);
    boost.x = std::abs(key.image[1]) * frame.slide_speed();
    boosted = &(key.image[1] > 0 ? b : a).motion;
  } else if (frame.image_recedes(key.image)) [[unlikely]] {
    boost = frame.image_velocity(key.image);
    separation -= boost * key.time;
    boosted = &b.motion;
  }
  if (boosted != nullptr) [[unlikely]]
    boosted->velocity += boost;
  const Outcome outcome =
      collide(rules, key, a, b, separation, frame_resolution(boost), contact_duration);
  if (boosted != nullptr) [[unlikely]]
    boosted->velocity -= boost;
  return outcome;
}

}  // namespace rotorgas
