#pragma once

// The steps to a start. Each gives the same bits on any number of threads.

#include <cstdint>
#include <span>
#include <utility>
#include <vector>

#include "model/boundary.hpp"
#include "numerics/random.hpp"
#include "overlap/obstacles.hpp"
#include "rotorgas/model/config.hpp"
#include "rotorgas/model/errors.hpp"
#include "start/regions.hpp"

namespace rotorgas {

/// Among this many bodies or ends, a few crowded places would set the cost of relaxing them all.
inline constexpr std::size_t very_many = 50'000;

/// The least gap at the start, in radii: far more than round-off, far less than anything physical.
inline constexpr double starting_gap = 1e-6;

/// What bodies that are being placed must keep to, beside the walls.
struct Confines {
  Regions regions;
  const Obstacles* obstacles = nullptr;  ///< the bodies that have their places already
};

/// Bodies cannot be placed at random where they should be.
class JammedStart : public InputError {
 public:
  using InputError::InputError;
};

/// Throws JammedStart if the obstacles leave a species no room at all.
void require_room(const Physics& physics, const Confines& confines);

/// Puts a body at a random place of its region and in a random direction. Returns whether it is
/// clear of the walls and the obstacles, which can fail in a narrow slit.
bool draw_place(const Physics& physics, const Confines& confines, std::span<const Boundary> walls,
                Random& random, Body& body);

/// Bodies at random places and in random directions, clear of the walls where they easily can be.
std::vector<Body> scatter_bodies(const Physics& physics, const Confines& confines);

/// Gives each of the `leaving` bodies, by rising number, the least crowded of some places that it
/// draws. `draw` counts the random numbers.
void move_to_roomy_places(const Physics& physics, const Confines& confines,
                          std::span<const std::uint32_t> leaving, std::uint64_t draw,
                          std::vector<Body>& bodies);

/// Shrinks each scattered place into a cell that holds about one body, dealt out at random.
void spread_evenly(const Physics& physics, std::vector<Body>& bodies);

/// Draws again for bodies that overlap, which suits a thin gas. Returns whether none are left.
bool redraw_overlapping(const Physics& physics, const Confines& confines,
                        std::vector<Body>& bodies);

/// The same for a gas with bulky bodies, at any density: whenever free places become rare, all
/// bodies shrink. Returns the share of their size that they are left with. Some may still overlap,
/// unless that is 1.
double add_bulky_bodies(const Physics& physics, const Confines& confines,
                        std::vector<Body>& bodies);

/// Places scattered bodies, of which some are bulky. Throws InputError if they jam.
void place_bulky_bodies(const Physics& physics, const Confines& confines,
                        std::vector<Body>& bodies);

/// Pushes overlapping bodies apart, at any density short of jamming. Throws InputError beyond it.
void relax_overlaps(const Physics& physics, const Confines& confines, std::vector<Body>& bodies);

/// The same for bodies that should stay near their places, whose deepest overlap is `deepest`
/// radii. Returns whether it could.
bool push_apart(const Physics& physics, const Obstacles* obstacles, std::vector<Body>& bodies,
                double deepest);

/// Draws again for the stirrers of the `placed` species that could strike a given body on an axle.
/// Returns one for which it finds no place, or null.
const Body* move_stirrers_clear(const Physics& physics, const Regions& regions,
                                const std::vector<bool>& placed, std::vector<Body>& bodies);

/// The same for the placed bodies on axles that a stirrer or one of the `strokes` could strike.
/// Unless they `may_move`, it only finds one.
const Body* move_axles_clear(const Physics& physics, const Regions& regions,
                             std::span<const Boundary> strokes, const std::vector<bool>& placed,
                             bool may_move, std::vector<Body>& bodies);

/// How far bodies were moved, each by the furthest of its spheres.
struct Moves {
  std::size_t bodies = 0;
  double largest = 0;
  double root_mean_square = 0;  ///< of all bodies
};

/// Ends every overlap, and leaves alone the bodies that need not move. Throws InputError for a jam.
Moves fit_bodies(const Physics& physics, const Obstacles* obstacles, std::vector<Body>& bodies);

/// Gives the `drawn` species the temperatures of `config.initial` exactly, and no total momentum.
/// Fixed bodies keep their spins.
void draw_velocities(const Config& config, const std::vector<bool>& drawn,
                     std::vector<Body>& bodies);

/// Takes out of drawn velocities the angular momentum that a round container keeps, and restores
/// the temperatures.
void still_swirl(const Config& config, const std::vector<bool>& drawn, std::vector<Body>& bodies);

/// Where two bodies choose the same place, the one of the lower rank stays: the larger.
inline std::pair<double, std::uint32_t> rank_of(const Physics& physics, const Body& body) {
  const double area = body.scale * body.scale;
  return {-physics.species[body.species].volume() * (physics.box.flat() ? area : area * body.scale),
          body.id};
}

/// The periodic image of a place that is inside the box.
Vec3 into_box(const Box& box, Vec3 position);

/// The numbers of the bodies in an order that keeps neighbours in space near in memory.
std::vector<std::uint32_t> spatial_order(const Physics& physics, const std::vector<Body>& bodies);

}  // namespace rotorgas
