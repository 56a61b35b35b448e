// Adding or fitting some species among bodies that stay where they are.

#include <fmt/core.h>

#include <algorithm>
#include <optional>

#include "numerics/digest.hpp"
#include "overlap/part_tree.hpp"
#include "start/lattice.hpp"
#include "start/start_steps.hpp"

namespace rotorgas {
namespace {

std::vector<Body> random_bodies(const Physics& physics, const Confines& confines) {
  if (confines.obstacles != nullptr) require_room(physics, confines);
  std::vector<Body> bodies = scatter_bodies(physics, confines);
  if (has_bulky_bodies(physics)) {
    place_bulky_bodies(physics, confines, bodies);
    return bodies;
  }
  // Beyond this, free places are too rare to be found by chance.
  const bool thin = densest_packing(physics, confines.regions) < 0.16;
  const bool fills_box =
      confines.regions.empty() && confines.obstacles == nullptr && !physics.box.round();
  if (!thin && bodies.size() >= very_many && fills_box) spread_evenly(physics, bodies);
  if (!thin || !redraw_overlapping(physics, confines, bodies))
    relax_overlaps(physics, confines, bodies);
  return bodies;
}

void tell_moves(const Moves& moves, std::size_t count, const char* key, const StartNote& note) {
  if (!note || moves.bodies == 0) return;
  note(
      fmt::format("{}: pushing overlaps apart moved {} of {} bodies, by up to {:.3g} and by {:.3g} "
                  "in the root mean square of all",
                  key, moves.bodies, count, moves.largest, moves.root_mean_square));
}

std::vector<Body> crystal_bodies(const Physics& physics, const InitialConfig& start,
                                 const Obstacles* obstacles, const StartNote& note) {
  std::vector<Body> bodies;
  if (physics.box.round() || obstacles != nullptr) {
    const bool may_overlap = start.fit || !fills_sites_alike(physics);
    bodies = cut_lattice_bodies(start.lattice, physics, obstacles, may_overlap);
  } else {
    const LatticePlan plan = plan_lattice(start.lattice, physics);
    bodies = lattice_bodies(plan, physics);
    if (plan.fits && fills_sites_alike(physics)) return bodies;
  }
  tell_moves(fit_bodies(physics, obstacles, bodies), bodies.size(), "initial.lattice", note);
  return bodies;
}

/// The gas of the `chosen` species alone, as free bodies in the room that the `others` leave.
Physics gas_of(Physics physics, const std::vector<bool>& chosen, const std::vector<bool>& others) {
  const auto volume_of = [&](std::size_t s) {
    return static_cast<double>(physics.species[s].count) * physics.species[s].mean_volume();
  };
  double taken = physics.box.volume() - physics.volume();
  for (std::size_t s = 0; s < chosen.size(); ++s) {
    Species& kind = physics.species[s];
    if (kind.fixed && !others[s]) taken -= volume_of(s);
    if (!kind.fixed && others[s]) taken += volume_of(s);
    if (!chosen[s]) kind.count = 0;
    kind.fixed = false;
    kind.axle.reset();
  }
  physics.held = {.fixed_volume = std::max(taken, 0.0)};
  return physics;
}

}  // namespace

void fit_given(const Physics& physics, std::vector<Body>& bodies, const StartNote& note) {
  std::vector<bool> free(physics.species.size());
  std::vector<bool> held(physics.species.size());
  std::vector<Body> pushed;
  std::vector<Body> kept;
  for (const Body& body : bodies) {
    const bool stays = physics.species[body.species].held();
    (stays ? held : free)[body.species] = true;
    (stays ? kept : pushed).push_back(body);
  }
  if (pushed.empty()) return;
  const Obstacles obstacles(physics, kept);
  const Moves moves =
      fit_bodies(gas_of(physics, free, held), kept.empty() ? nullptr : &obstacles, pushed);
  tell_moves(moves, pushed.size(), "initial.fit", note);
  auto next = pushed.begin();
  for (Body& body : bodies) {
    if (free[body.species]) body = *next++;
  }
}

void add_species(const Physics& physics, const InitialConfig& start, const Regions& regions,
                 const std::vector<bool>& chosen, bool on_lattice, std::vector<Body>& bodies,
                 const StartNote& note) {
  if (std::ranges::count(chosen, true) == 0) return;
  std::vector<bool> present(chosen.size());
  for (const Body& body : bodies) present[body.species] = true;
  Physics gas = gas_of(physics, chosen, present);
  std::optional<Obstacles> obstacles;
  if (!bodies.empty()) {
    obstacles.emplace(physics, bodies);
    gas.stream = split_mix(gas.stream + bodies.size());  // each step counts its bodies from 0
  }
  Confines confines{regions, obstacles ? &*obstacles : nullptr};
  std::erase_if(confines.regions, [&](const auto& entry) {
    return !chosen[entry.first] && physics.species[entry.first].count > 0;
  });
  std::vector<Body> added = on_lattice ? crystal_bodies(gas, start, confines.obstacles, note)
                                       : random_bodies(gas, confines);
  for (const auto& [s, region] : confines.regions) {
    for (Body& body : std::span(added).subspan(gas.first_body(s), gas.species[s].count)) {
      for (std::size_t k = 0; k < gas.box.dimensions; ++k) {
        if (is_flat_along(region, k)) body.position[k] = region.low[k];
      }
    }
  }
  for (Body& body : added) {
    const auto spin = start.fixed_spins.find(body.species);
    if (spin != start.fixed_spins.end()) body.angular_velocity = spin->second;
  }
  if (bodies.empty()) return bodies.swap(added);
  const auto middle = bodies.insert(bodies.end(), added.begin(), added.end());
  std::ranges::inplace_merge(bodies, middle, {}, &Body::species);
}

Regions regions_within(const Box& box, Vec3 corner, Regions regions) {
  for (auto& [species, region] : regions) {
    for (std::size_t k = 0; k < box.dimensions; ++k) {
      if (is_flat_along(region, k)) {
        region.low[k] = region.high[k] -= corner[k];
        continue;
      }
      region.low[k] = std::max(region.low[k] - corner[k], 0.0);
      region.high[k] = std::min(region.high[k] - corner[k], box.size[k]);
    }
  }
  return regions;
}

}  // namespace rotorgas
