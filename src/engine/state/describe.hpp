#pragma once

// An event of the journal, as an observer sees it. `a` and `b` are the segments that it ended, or
// the same one twice.

#include "engine/state/journal.hpp"
#include "rotorgas/model/body.hpp"

namespace rotorgas {

/// The rest of describe(), for a gas with held bodies or a curved wall.
void describe_holds(const Entry& entry, const HeldState& a, const HeldState& b,
                    const EventRules& rules, Impact& impact);

/// Fills `impact` in place, since copying what was just written in small pieces is slow.
inline void describe(const Entry& entry, const HeldState& a, const HeldState& b,
                     const EventRules& rules, double origin, Impact& impact) {
  const Motion& first = a.motion;
  const Motion& second = b.motion;
  const EventKey& key = entry.key;
  const Outcome& outcome = entry.outcome;
  const bool pair = key.has_two_bodies();
  const bool wall = key.is_on_wall();
  impact.time = origin + key.time;
  impact.impulse = outcome.impulse;
  impact.separation = outcome.separation;
  impact.energy_change = outcome.energy_change;
  impact.overlap = outcome.overlap;
  impact.body = {key.first, pair ? key.second : 0};
  impact.species = {first.species, pair ? second.species : 0};
  impact.depth = key.depth;
  impact.ends = key.ends;
  impact.kind = pair ? Impact::Kind::bodies : wall ? Impact::Kind::wall : Impact::Kind::kick;
  impact.face = static_cast<std::uint8_t>(wall ? rules.face_of(key).index : 0);
  impact.from_bath = outcome.from_bath;
  impact.guarded = outcome.guarded;
  impact.velocity[0] = first.velocity;
  impact.velocity[1] = pair ? second.velocity : Vec3{};
  const auto& [before, after] = entry.spin;
  impact.spin_energy = before;
  impact.spin_energy_change = {after[0] - before[0], after[1] - before[1]};
  if (rules.has_levers) [[unlikely]]
    return describe_holds(entry, a, b, rules, impact);
  if (rules.frame().plain()) return;
  if (wall) impact.separation = {};
  // Velocities are taken against the imposed flow.
  impact.velocity[0] -= rules.frame().rest_velocity(first, key.time);
  if (pair) impact.velocity[1] -= rules.frame().rest_velocity(second, key.time);
  impact.work = wall ? dot(impact.impulse, rules.face_of(key).velocity(key.time)) : 0;
}

}  // namespace rotorgas
