// A start is made in three steps, and no step moves the bodies of an earlier one: the bodies that
// are given, then the held ones that are not, and then the free ones. Only if the last step jams is
// it taken again, as one with the step before.

#include <fmt/core.h>

#include <algorithm>
#include <optional>

#include "model/boundary.hpp"
#include "numerics/digest.hpp"
#include "overlap/part_tree.hpp"
#include "rotorgas/model/errors.hpp"
#include "rotorgas/start/start.hpp"
#include "start/lattice.hpp"
#include "start/placement.hpp"

namespace rotorgas {
namespace {

using StartNote = std::function<void(const std::string&)>;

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

/// Fits the free ones among the given bodies, around those that are held.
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

/// Adds the bodies of the `chosen` species to `bodies`, which are in the order of their species.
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
  if (bodies.empty()) return bodies.swap(added);
  const auto middle = bodies.insert(bodies.end(), added.begin(), added.end());
  std::ranges::inplace_merge(bodies, middle, {}, &Body::species);
}

/// Places the species that have no bodies yet. A lattice is for the free ones, if there are any.
/// Pores hold far less than their volume, so a gas that they cannot hold is placed with their
/// walls.
void add_missing(const Physics& physics, const InitialConfig& start, const Regions& regions,
                 const std::vector<bool>& missing, std::vector<Body>& bodies,
                 const StartNote& note) {
  if (std::ranges::count(missing, true) == 0) return;
  std::vector<bool> held = missing;
  std::vector<bool> free = missing;
  for (std::size_t s = 0; s < missing.size(); ++s)
    (physics.species[s].held() ? free : held)[s] = false;
  const bool crystal = start.lattice != Lattice::none;
  add_species(physics, start, regions, held, crystal && held == missing, bodies, note);
  try {
    add_species(physics, start, regions, free, crystal, bodies, note);
  } catch (const JammedStart& apart) {
    if (free == missing) throw;
    std::erase_if(bodies, [&](const Body& body) { return held[body.species]; });
    try {
      add_species(physics, start, regions, missing, false, bodies, note);
    } catch (const JammedStart&) {
      throw JammedStart(apart);
    }
    if (note) {
      note(
          "the gas did not fit between held bodies that were placed without it, so all were "
          "placed together; the held bodies have left it room");
    }
  }
  for (std::uint32_t i = 0; i < bodies.size(); ++i) {
    bodies[i].id = i;
    const auto spin = start.fixed_spins.find(bodies[i].species);
    if (spin != start.fixed_spins.end() && missing[spin->first])
      bodies[i].angular_velocity = spin->second;
  }
}

}  // namespace

std::vector<Body> initial_bodies(const Config& config, const StartNote& note) {
  const InitialConfig& start = config.initial;
  if (start.from && start.bodies.empty())
    throw InputError("a stored config lacks the bodies of initial.from");
  std::vector<bool> missing;
  for (const Species& kind : config.physics.species) missing.push_back(kind.count > 0);
  for (const Body& body : start.bodies) missing[body.species] = false;
  const bool places = std::ranges::count(missing, true) > 0;

  // Bodies are placed in a still box, between where any vibrating walls are at time 0.
  Physics still = config.physics;
  still.box.gravity = {};
  still.box.shear_rate = 0;
  for (Wall& wall : still.walls) wall.amplitude = 0;
  Vec3 corner;
  for (std::size_t k = 0; k < 3 && (places || start.fit); ++k) {
    if (still.box.periodic[k]) continue;
    const auto [low, high] = wall_places(config.physics, k, 0);
    corner[k] = low;
    still.box.size[k] = high - low;
  }
  std::vector<Body> bodies = start.bodies;
  for (Body& body : bodies) body.position -= corner;
  Regions regions = start.regions;
  for (auto& [species, region] : regions) {
    for (std::size_t k = 0; k < still.box.dimensions; ++k) {
      if (is_flat_along(region, k)) {
        region.low[k] = region.high[k] -= corner[k];
        continue;
      }
      region.low[k] = std::max(region.low[k] - corner[k], 0.0);
      region.high[k] = std::min(region.high[k] - corner[k], still.box.size[k]);
    }
  }
  if (start.fit) fit_given(still, bodies, note);
  add_missing(still, start, regions, missing, bodies, note);

  const Box& box = config.physics.box;
  auto given = start.bodies.begin();
  for (Body& body : bodies) {
    if (corner != Vec3{}) body.position += corner;
    if (missing[body.species]) continue;
    if (!start.fit || config.physics.species[body.species].held()) body.position = given->position;
    // A body that was pushed across a sheared face is now another image of itself.
    const auto boxes = static_cast<double>(body.image[1] - given++->image[1]);
    if (boxes != 0 && box.shear_rate != 0) body.velocity.x -= boxes * box.shear_rate * box.size.y;
  }
  if (start.redraw_velocities) missing.assign(missing.size(), true);
  if (start.thermal()) draw_velocities(config, missing, bodies);
  return bodies;
}

}  // namespace rotorgas
