// A start is made in three steps, and no step moves the bodies of an earlier one: the bodies that
// are given, then the held ones that are not, and then the free ones. Only if the last step jams is
// it taken again, as one with the step before.

#include <fmt/core.h>

#include <algorithm>
#include <optional>

#include "model/boundary.hpp"
#include "model/plane.hpp"
#include "model/resizing.hpp"
#include "model/stages.hpp"
#include "numerics/digest.hpp"
#include "overlap/part_tree.hpp"
#include "overlap/sweeps.hpp"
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
  for (Body& body : added) {
    const auto spin = start.fixed_spins.find(body.species);
    if (spin != start.fixed_spins.end()) body.angular_velocity = spin->second;
  }
  if (bodies.empty()) return bodies.swap(added);
  const auto middle = bodies.insert(bodies.end(), added.begin(), added.end());
  std::ranges::inplace_merge(bodies, middle, {}, &Body::species);
}

/// The parts of regions that are in a box whose low corner is at `corner`, in its coordinates.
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

/// Places the `axles` afresh, as densely as any start can, between walls that stand inside the
/// strokes and around a ball for each stirrer. A centre is at least its body's smallest radius from
/// those, so a margin for the rest of its reach keeps every sweep clear.
void add_sheltered(Physics physics, const InitialConfig& start, const Regions& regions,
                   std::span<const Boundary> strokes, const std::vector<bool>& axles,
                   bool on_lattice, std::vector<Body>& bodies, const StartNote& note) {
  double margin = 0;
  for (std::size_t s = 0; s < axles.size(); ++s) {
    const Species& kind = physics.species[s];
    if (!axles[s]) continue;
    margin = std::max(margin, (kind.reach() * (1 + starting_gap) - kind.smallest_radius()) *
                                  kind.greatest_scale());
  }
  const std::vector<Boundary> walls = boundaries(physics);
  Vec3 corner;
  for (const Boundary& stroke : strokes) {
    const double place = std::ranges::find(walls, stroke.index, &Boundary::index)->place;
    const double inset = std::max(stroke.inward * (stroke.place - place) + margin, 0.0);
    if (stroke.curved || stroke.inward > 0)
      corner += (stroke.curved ? stroke.across : stroke.normal) * inset;
    if (stroke.curved) physics.box.size -= stroke.across * (2 * inset);
    if (!stroke.curved) physics.box.size[stroke.axis] -= inset;
  }
  physics.held = {};
  const Box& box = physics.box;
  const Regions inner = regions_within(box, corner, regions);
  bool has_room = std::min({box.size.x, box.size.y, box.size.z}) > 0;
  double filled = 0;
  for (std::size_t s = 0; s < axles.size() && has_room; ++s) {
    if (!axles[s]) continue;
    const Species& kind = physics.species[s];
    Box shrunk = box;
    shrunk.size = scaled_size(box, 1 / kind.greatest_scale());
    has_room = kind.shape->fits_between_walls(shrunk);
    filled += static_cast<double>(kind.count) * kind.mean_volume();
    const Region* const region = region_of(inner, s);
    for (std::size_t k = 0; k < box.dimensions && region != nullptr; ++k) {
      has_room = has_room && region->low[k] <= region->high[k] && region->low[k] >= 0 &&
                 region->high[k] <= box.size[k];
    }
  }
  if (!has_room || filled > box.volume()) return;

  std::vector<bool> chosen = axles;
  const auto ball = static_cast<std::uint32_t>(physics.species.size());
  physics.species.push_back(Species::sphere("", 0, 1));
  chosen.push_back(false);
  std::vector<Body> all;
  std::vector<Body> balls;
  for (Body body : bodies) {
    if (axles[body.species]) continue;
    all.emplace_back(body).position -= corner;
    if (const Species& kind = physics.species[body.species]; is_stirrer(kind, body)) {
      balls.push_back({.position = all.back().position,
                       .species = ball,
                       .scale = kind.reach() * body.scale + margin});
    }
  }
  all.insert(all.end(), balls.begin(), balls.end());
  try {
    add_species(physics, start, inner, chosen, on_lattice, all, note);
  } catch (const InputError&) {
    return;
  }
  // Both lists are in the order of the species.
  for (std::size_t i = 0; i < bodies.size(); ++i) {
    if (axles[bodies[i].species]) (bodies[i] = all[i]).position += corner;
  }
}

/// Moves bodies of the `placed` species until nothing that is driven can strike a body on an axle
/// because of them. Throws JammedStart if there is no room for that.
void protect_axles(const Physics& physics, const InitialConfig& start, const Regions& regions,
                   std::span<const Boundary> strokes, const std::vector<bool>& placed,
                   bool on_lattice, std::vector<Body>& bodies, const StartNote& note) {
  if (std::ranges::none_of(physics.species, [](auto& kind) { return kind.axle.has_value(); }))
    return;
  if (const Body* stirrer = move_stirrers_clear(physics, regions, placed, bodies)) {
    throw JammedStart(fmt::format(
        "cannot place the species {} where it turns clear of the given bodies on axles, which it "
        "would jam against; lower its count, or give it more room",
        physics.species[stirrer->species].name));
  }
  if (move_axles_clear(physics, regions, strokes, placed, !on_lattice, bodies) == nullptr) return;
  std::vector<bool> axles = placed;
  for (std::size_t s = 0; s < axles.size(); ++s) axles[s] = placed[s] && physics.species[s].axle;
  add_sheltered(physics, start, regions, strokes, axles, on_lattice, bodies, note);
  const Body* const struck = move_axles_clear(physics, regions, strokes, placed, false, bodies);
  if (struck == nullptr) return;
  const Species& kind = physics.species[struck->species];
  const Boundary* const wall = stroke_in_reach(strokes, kind, *struck);
  throw JammedStart(fmt::format(
      "cannot place the species {}: there is no room for its bodies to turn on their axles clear "
      "of {}, which would strike them and jam the run. Lower the count or the {}, or give it more "
      "room",
      kind.name,
      wall != nullptr ? "the stroke of the wall " + wall->name : "the fixed bodies that turn",
      wall != nullptr ? "amplitude" : "reach of those"));
}

/// Places the species that have no bodies yet. A lattice is for the free ones, if there are any.
/// Pores hold far less than their volume, so a gas that they cannot hold is placed with their
/// walls.
void add_missing(const Physics& physics, const InitialConfig& start, const Regions& regions,
                 std::span<const Boundary> strokes, const std::vector<bool>& missing,
                 std::vector<Body>& bodies, const StartNote& note) {
  if (std::ranges::count(missing, true) == 0) return;
  std::vector<bool> held = missing;
  std::vector<bool> free = missing;
  for (std::size_t s = 0; s < missing.size(); ++s)
    (physics.species[s].held() ? free : held)[s] = false;
  const bool crystal = start.lattice != Lattice::none;
  add_species(physics, start, regions, held, crystal && held == missing, bodies, note);
  protect_axles(physics, start, regions, strokes, held, crystal && held == missing, bodies, note);
  try {
    add_species(physics, start, regions, free, crystal, bodies, note);
  } catch (const JammedStart& apart) {
    if (free == missing) throw;
    std::erase_if(bodies, [&](const Body& body) { return held[body.species]; });
    try {
      add_species(physics, start, regions, missing, false, bodies, note);
      protect_axles(physics, start, regions, strokes, held, false, bodies, note);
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
    Body& body = bodies[i];
    body.id = i;
    const Species& kind = physics.species[body.species];
    if (!missing[body.species] || !lacks_axle_inertia(kind, body)) continue;
    throw InputError(fmt::format(
        "the bodies of species {} have point ends that {} on their axle, and so no inertia about "
        "it; give them solid ends{}",
        kind.name, crystal ? "initial.lattice puts" : "lie", crystal ? ", or another axle" : ""));
  }
}

/// The start of a replica whose box is not the config's. Regions are scaled with it.
Config in_own_box(Config config) {
  const Vec3 planned = config.physics.box.size;
  config.physics = stage_physics(config.physics, first_start(config));
  config.initial.own_box.clear();
  for (auto& entry : config.initial.regions) {
    for (Vec3* corner : {&entry.second.low, &entry.second.high}) {
      for (std::size_t k = 0; k < 3; ++k)
        (*corner)[k] = (*corner)[k] / planned[k] * config.physics.box.size[k];
    }
  }
  return config;
}

}  // namespace

std::vector<Body> initial_bodies(const Config& config, const StartNote& note) {
  const InitialConfig& start = config.initial;
  if (!start.own_box.empty()) return initial_bodies(in_own_box(config), note);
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
  const Regions regions = regions_within(still.box, corner, start.regions);
  std::vector<Boundary> strokes;
  if (places && still.has_held_bodies()) strokes = wall_strokes(config);
  for (Boundary& wall : strokes) {
    wall.centre -= corner;
    if (!wall.curved) wall.place -= corner[wall.axis];
  }
  if (start.fit) fit_given(still, bodies, note);
  add_missing(still, start, regions, strokes, missing, bodies, note);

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
