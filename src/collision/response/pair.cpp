// An impact between two bodies.

#include "collision/response/pair.hpp"

namespace rotorgas {
namespace {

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
      parting = std::max(parting, climbing_speed(first, second, outcome.overlap, rules.diameter()));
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
