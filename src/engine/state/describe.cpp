#include "engine/state/describe.hpp"

namespace rotorgas {
namespace {

void describe_fixed(const EventKey& key, const Motion& first, const EventRules& rules,
                    Impact& impact) {
  const HeldState& fixed = rules.fixed_of(key);
  impact.kind = Impact::Kind::fixed;
  impact.body[1] = fixed.motion.id;
  impact.species[1] = fixed.motion.species;
  impact.lever = impact.separation;
  impact.separation = rules.seen(first, key.time).at(key.time) + rules.frame().fallen(key.time) -
                      fixed.motion.position - image_shift(rules.box(), key.image);
  impact.work = dot(impact.impulse, rules.surface_velocity(fixed, impact.lever));
}

}  // namespace

void describe_holds(const Entry& entry, const HeldState& a, const HeldState& b,
                    const EventRules& rules, Impact& impact) {
  const EventKey& key = entry.key;
  impact.work = 0;
  impact.lever = {};
  impact.axle_spin_change = {};
  for (std::size_t side = 0; side < (key.has_two_bodies() ? 2 : 1); ++side) {
    const HeldState& body = side == 0 ? a : b;
    const BodyShape& shape = rules.shape(body.motion);
    if (!shape.held) {
      if (!rules.frame().plain())
        impact.velocity[side] -= rules.frame().rest_velocity(body.motion, key.time);
      continue;
    }
    if (rules.spin_freedom(body.motion.species) == 0) continue;
    const double half = Axle(shape, body.rotation, body.extras.roll_axis).inertia / 2;
    const double before = entry.spin.before[side];
    const double after = entry.spin.after[side];
    impact.spin_energy[side] = half * before * before;
    impact.spin_energy_change[side] = half * (after - before) * (after + before);
    impact.axle_spin_change[side] = after - before;
  }
  if (key.is_on_fixed_body()) return describe_fixed(key, a.motion, rules, impact);
  if (!key.is_on_wall()) return;
  const Face& wall = rules.face_of(key);
  if (wall.curve) impact.lever = impact.separation;
  impact.separation = {};
  if (rules.frame().plain()) return;
  impact.work = dot(impact.impulse,
                    wall.curve ? wall.velocity(key.time, impact.lever) : wall.velocity(key.time));
}

}  // namespace rotorgas
