// A start is made in three steps, and no step moves the bodies of an earlier one: the bodies that
// are given, then the held ones that are not, and then the free ones. Only if the last step jams is
// it taken again, as one with the step before.

#include <fmt/core.h>

#include <algorithm>

#include "model/boundary.hpp"
#include "model/plane.hpp"
#include "model/stages.hpp"
#include "overlap/sweeps.hpp"
#include "rotorgas/model/errors.hpp"
#include "rotorgas/start/start.hpp"
#include "start/start_steps.hpp"

namespace rotorgas {
namespace {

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
  config.initial.regions = scaled_regions(config.initial.regions, planned, config.physics.box.size);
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
