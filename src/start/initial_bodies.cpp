#include <fmt/core.h>

#include <algorithm>

#include "model/boundary.hpp"
#include "overlap/part_tree.hpp"
#include "rotorgas/model/errors.hpp"
#include "rotorgas/start/start.hpp"
#include "start/lattice.hpp"
#include "start/placement.hpp"

namespace rotorgas {
namespace {

using StartNote = std::function<void(const std::string&)>;

std::vector<Body> random_bodies(const Physics& physics, const Regions& regions) {
  std::vector<Body> bodies = scatter_bodies(physics, regions);
  if (has_bulky_bodies(physics)) {
    place_bulky_bodies(physics, regions, bodies);
    return bodies;
  }
  // Beyond this, free places are too rare to be found by chance.
  const bool thin = densest_packing(physics, regions) < 0.16;
  if (!thin && bodies.size() >= very_many && regions.empty()) spread_evenly(physics, bodies);
  if (!thin || !redraw_overlapping(physics, regions, bodies))
    relax_overlaps(physics, regions, bodies);
  return bodies;
}

void tell_moves(const Moves& moves, std::size_t count, const char* key, const StartNote& note) {
  if (!note || moves.bodies == 0) return;
  note(
      fmt::format("{}: pushing overlaps apart moved {} of {} bodies, by up to {:.3g} and by {:.3g} "
                  "in the root mean square of all",
                  key, moves.bodies, count, moves.largest, moves.root_mean_square));
}

/// Places the bodies, or those that are given, in the box of `physics`.
std::vector<Body> placed_bodies(const Physics& physics, const InitialConfig& start,
                                const Regions& regions, std::vector<Body> bodies,
                                const StartNote& note) {
  if (!bodies.empty()) {
    if (start.fit) tell_moves(fit_bodies(physics, bodies), bodies.size(), "initial.fit", note);
  } else if (start.from) {
    throw InputError("a stored config lacks the bodies of initial.from");
  } else if (start.lattice != Lattice::none) {
    const LatticePlan plan = plan_lattice(start.lattice, physics);
    bodies = lattice_bodies(plan, physics);
    if (!plan.fits || !fills_sites_alike(physics)) {
      tell_moves(fit_bodies(physics, bodies), bodies.size(), "initial.lattice", note);
    }
  } else {
    bodies = random_bodies(physics, regions);
  }
  return bodies;
}

}  // namespace

std::vector<Body> initial_bodies(const Config& config, const StartNote& note) {
  const InitialConfig& start = config.initial;
  // Bodies are placed in a still box, between where any vibrating walls are at time 0.
  Physics still = config.physics;
  still.box.gravity = {};
  still.box.shear_rate = 0;
  for (Wall& wall : still.walls) wall.amplitude = 0;
  Vec3 corner;
  for (std::size_t k = 0; k < 3 && (start.bodies.empty() || start.fit); ++k) {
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
      region.low[k] = std::max(region.low[k] - corner[k], 0.0);
      region.high[k] = std::min(region.high[k] - corner[k], still.box.size[k]);
    }
  }
  bodies = placed_bodies(still, start, regions, std::move(bodies), note);
  if (corner != Vec3{}) {
    for (Body& body : bodies) body.position += corner;
  }
  // A body that was pushed across a sheared face is now another image of itself.
  const Box& box = config.physics.box;
  for (std::size_t i = 0; i < start.bodies.size() && box.shear_rate != 0; ++i) {
    const auto boxes = static_cast<double>(bodies[i].image[1] - start.bodies[i].image[1]);
    if (boxes != 0) bodies[i].velocity.x -= boxes * box.shear_rate * box.size.y;
  }
  if (start.thermal()) draw_velocities(config, bodies);
  return bodies;
}

}  // namespace rotorgas
