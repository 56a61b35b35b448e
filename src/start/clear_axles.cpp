// Moving placed bodies until no vibrating wall and no stirrer can strike a body on an axle.

#include <algorithm>

#include "overlap/sweeps.hpp"
#include "start/interruption.hpp"
#include "start/placement.hpp"

namespace rotorgas {
namespace {

std::vector<Body> bodies_that(const std::vector<Body>& bodies, auto&& counts) {
  std::vector<Body> found;
  std::ranges::copy_if(bodies, std::back_inserter(found), counts);
  return found;
}

/// Draws new places for the bodies that are not `safe`, in rounds as in redraw_overlapping().
/// Returns the first for which it finds none, or null.
const Body* redraw_unsafe(const Physics& physics, const Regions& regions, std::vector<Body>& bodies,
                          auto&& safe) {
  const std::vector<Boundary> walls = boundaries(physics);
  std::vector<std::uint32_t> waiting;
  for (std::uint32_t i = 0; i < bodies.size(); ++i) {
    if (!safe(bodies[i])) waiting.push_back(i);
  }
  for (std::uint64_t round = 0; round < 48 && !waiting.empty(); ++round) {
    InterruptibleStart::check(waiting.size(), "still to add");
    std::vector<Body> staying;
    for (std::uint32_t i = 0; i < bodies.size(); ++i) {
      if (!std::ranges::binary_search(waiting, i)) staying.push_back(bodies[i]);
    }
    const Obstacles obstacles(physics, staying);
    const Confines walled{regions};
    const std::size_t tries = std::max<std::size_t>(50'000 / waiting.size(), 64);
    std::vector<Body> chosen;
    std::vector<std::uint32_t> choosers;
    for (const std::uint32_t i : waiting) {
      Random random(physics, Purpose::placement, i, 800 + round);
      Body body = bodies[i];
      const Species& kind = physics.species[body.species];
      for (std::size_t k = 0; k < tries; ++k) {
        if (!draw_place(physics, walled, walls, random, body) || !safe(body) ||
            obstacles.touches(kind, body, starting_gap) || obstacles.parts(kind, body)) {
          continue;
        }
        chosen.push_back(body);
        choosers.push_back(i);
        break;
      }
    }
    if (chosen.empty()) break;
    // Where two chose the same place, the first stays.
    const Obstacles rivals(physics, chosen);
    std::vector<Obstacles::Near> near;
    std::vector<std::uint32_t> settled;
    for (std::uint32_t c = 0; c < chosen.size(); ++c) {
      bool yields = false;
      const auto look_around = [&](Vec3 centre, double, const Ends::Rod& rod) {
        rivals.find_near(centre, rod, starting_gap * rod.radius, near);
        for (const Obstacles::Near& one : near) yields |= rivals.pieces().owners[one.piece] < c;
      };
      Ends::for_each_of(physics.species[chosen[c].species], chosen[c], look_around);
      if (yields) continue;
      bodies[choosers[c]] = chosen[c];
      settled.push_back(choosers[c]);
    }
    std::erase_if(waiting, [&](std::uint32_t i) { return std::ranges::binary_search(settled, i); });
  }
  return waiting.empty() ? nullptr : &bodies[waiting[0]];
}

}  // namespace

const Body* move_stirrers_clear(const Physics& physics, const Regions& regions,
                                const std::vector<bool>& placed, std::vector<Body>& bodies) {
  const Sweeps axles(physics, bodies_that(bodies, [&](const Body& body) {
                       return physics.species[body.species].axle && !placed[body.species];
                     }));
  if (axles.bodies().empty()) return nullptr;
  return redraw_unsafe(physics, regions, bodies, [&](const Body& body) {
    return !placed[body.species] || !is_stirrer(physics.species[body.species], body) ||
           axles.met_by(body) == nullptr;
  });
}

const Body* move_axles_clear(const Physics& physics, const Regions& regions,
                             std::span<const Boundary> strokes, const std::vector<bool>& placed,
                             bool may_move, std::vector<Body>& bodies) {
  const Sweeps stirrers(physics, bodies_that(bodies, [&](const Body& body) {
                          return is_stirrer(physics.species[body.species], body);
                        }));
  const auto safe = [&](const Body& body) {
    const Species& kind = physics.species[body.species];
    return !placed[body.species] || !kind.axle ||
           (stroke_in_reach(strokes, kind, body) == nullptr && stirrers.met_by(body) == nullptr);
  };
  if (may_move) return redraw_unsafe(physics, regions, bodies, safe);
  const auto struck = std::ranges::find_if_not(bodies, safe);
  return struck == bodies.end() ? nullptr : &*struck;
}

}  // namespace rotorgas
