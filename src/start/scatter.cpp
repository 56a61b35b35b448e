#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <numeric>

#include "model/boundary.hpp"
#include "numerics/random.hpp"
#include "rotorgas/model/errors.hpp"
#include "spatial/end_hash.hpp"
#include "spatial/shares.hpp"
#include "spatial/slice_order.hpp"
#include "start/interruption.hpp"
#include "start/placement.hpp"

namespace rotorgas {
namespace {

/// Whether `body` touches an end in `hash` whose owner `counts`.
template <class Counts>
bool touches(const Species& kind, const Body& body, const Ends& ends, const EndHash& hash,
             Counts&& counts) {
  bool found = false;
  Ends::for_each_of(kind, body, [&](Vec3 centre, double radius, const Ends::Rod& rod) {
    if (found) return;
    hash.for_each_near(centre, radius, [&](std::uint32_t near, Vec3 apart) {
      const Ends::Rod other = ends.rod(near);
      const bool spheres = rod.half == Vec3{} && other.half == Vec3{};
      found = found || (counts(ends.owners[near]) &&
                        (spheres || Ends::overlap(rod, other, apart) > -starting_gap * rod.radius));
    });
  });
  return found;
}

/// Narrows `room` to the centres at which a sphere, `offset` from the centre, may be clear of the
/// walls. For the curved one that is only the box around it.
void keep_off_walls(std::span<const Boundary> walls, Vec3 offset, double radius, Region& room) {
  auto& [low, high] = room;
  for (const Boundary& wall : walls) {
    for (std::size_t k = 0; k < 3 && wall.curved; ++k) {
      if (wall.across[k] == 0) continue;
      low[k] = std::max(low[k], wall.centre[k] - (wall.place - radius) - offset[k]);
      high[k] = std::min(high[k], wall.centre[k] + (wall.place - radius) - offset[k]);
    }
    if (wall.curved) continue;
    const double limit = wall.place + wall.inward * radius - offset[wall.axis];
    if (wall.inward > 0) low[wall.axis] = std::max(low[wall.axis], limit);
    if (wall.inward < 0) high[wall.axis] = std::min(high[wall.axis], limit);
  }
}

/// Draws a place in `room`, which is what the walls leave of `region`. Returns whether that is any.
/// In a flat region a sphere may touch a wall, or sink into it.
bool draw_within(const Box& box, const Species& kind, const Region& region, const Region& room,
                 Random& random, Vec3& place) {
  bool any = true;
  for (std::size_t k = 0; k < box.dimensions; ++k) {
    if (is_flat_along(region, k)) {
      any = any && (!kind.has_axis() || room.low[k] == room.high[k]);
      place[k] = region.low[k];
    } else {
      any = any && room.low[k] < room.high[k];
      place[k] = room.low[k] + random.uniform() * (room.high[k] - room.low[k]);
    }
  }
  return any;
}

bool clears_curved_wall(std::span<const Boundary> walls, Vec3 centre, double radius) {
  return walls.empty() || !walls[0].curved || walls[0].distance(centre) >= radius;
}

Region whole_region(const Physics& physics, const Confines& confines, const Body& body) {
  const Region* const region = region_of(confines.regions, body.species);
  return region != nullptr ? *region : Region{{}, physics.box.size};
}

/// Looks for a place with room for the body's smallest sphere. From there the minimiser can push it
/// clear, which it cannot from the depths of overlapping obstacles.
bool draw_open_place(const Physics& physics, const Confines& confines,
                     std::span<const Boundary> walls, int tries, Random& random, Body& body) {
  const Species& kind = physics.species[body.species];
  const double radius = kind.smallest_radius() * body.scale * (1 + starting_gap);
  const Region region = whole_region(physics, confines, body);
  Region room = region;
  keep_off_walls(walls, {}, radius, room);
  for (; tries > 0; --tries) {
    draw_within(physics.box, kind, region, room, random, body.position);
    if (clears_curved_wall(walls, body.position, radius) &&
        (confines.obstacles == nullptr ||
         !confines.obstacles->touches(body.position, {{}, radius}))) {
      return true;
    }
  }
  return false;
}

}  // namespace

void require_room(const Physics& physics, const Confines& confines) {
  const std::vector<Boundary> walls = boundaries(physics);
  for (std::uint32_t s = 0; s < physics.species.size(); ++s) {
    const Species& kind = physics.species[s];
    Body body{.species = s, .scale = kind.greatest_scale()};
    Random random(physics, Purpose::placement, physics.body_count() + 1 + s);
    if (kind.count == 0 || draw_open_place(physics, confines, walls, 200'000, random, body))
      continue;
    throw JammedStart(fmt::format(
        "cannot place the species {}: the bodies that are given or held leave it no room{}",
        kind.name, confines.regions.contains(s) ? " in its region" : ""));
  }
}

bool draw_place(const Physics& physics, const Confines& confines, std::span<const Boundary> walls,
                Random& random, Body& body) {
  const Species& kind = physics.species[body.species];
  const Box& box = physics.box;
  const Obstacles* const obstacles = confines.obstacles;
  const Region region = whole_region(physics, confines, body);
  const auto radius_of = [&](int end) { return end_radius(kind, body, end) * (1 + starting_gap); };
  for (int tries = 0; tries < 64; ++tries) {
    if (kind.has_axis()) body.axis = random.direction(box.flat());
    if (kind.has_frame()) {
      body.roll_axis =
          box.flat() ? Vec3{0, 0, 1} : normalized(cross(body.axis, random.direction()));
    }
    Region room = region;
    for (int end = 0; end < kind.ends() && !walls.empty(); ++end)
      keep_off_walls(walls, end_offset(kind, body, end), radius_of(end), room);
    bool clear = draw_within(box, kind, region, room, random, body.position);
    for (int end = 0; end < kind.ends() && clear && box.round(); ++end)
      clear = clears_curved_wall(walls, end_position(kind, body, end), radius_of(end));
    if (clear && (obstacles == nullptr || !(obstacles->touches(kind, body, starting_gap) ||
                                            obstacles->parts(kind, body)))) {
      return true;
    }
  }
  if (obstacles == nullptr && !box.round()) return false;
  // Among many obstacles, a sphere may only need more tries.
  return draw_open_place(physics, confines, walls, 20'000, random, body) && !kind.has_axis();
}

std::vector<Body> scatter_bodies(const Physics& physics, const Confines& confines) {
  std::vector<Body> bodies(physics.body_count());
  const std::vector<Boundary> walls = boundaries(physics);
  std::size_t first = 0;
  for (std::uint32_t s = 0; s < physics.species.size(); ++s) {
    const std::size_t count = physics.species[s].count;
    for_each_share(count, share_count(count), [&](std::size_t begin, std::size_t end) {
      for (std::size_t i = first + begin; i < first + end; ++i) {
        bodies[i].id = i;
        bodies[i].species = s;
        bodies[i].scale = physics.species[s].scale(i - first);
        Random random(physics, Purpose::placement, i);
        draw_place(physics, confines, walls, random, bodies[i]);
      }
    });
    first += count;
  }
  return bodies;
}

void move_to_roomy_places(const Physics& physics, const Confines& confines,
                          std::span<const std::uint32_t> leaving, std::uint64_t draw,
                          std::vector<Body>& bodies) {
  std::vector<Body> staying;
  for (std::uint32_t i = 0; i < bodies.size(); ++i) {
    if (!std::ranges::binary_search(leaving, i)) staying.push_back(bodies[i]);
  }
  const Obstacles crowd(physics, staying);
  const std::vector<Boundary> walls = boundaries(physics);
  // The last few may try for longer, since a round costs something for each body anyway.
  const std::size_t tries =
      std::clamp<std::size_t>((bodies.size() + 1000) / leaving.size(), 8, 500);
  const std::size_t shares = std::min(leaving.size(), share_count(64 * tries * leaving.size()));
  for_each_share(leaving.size(), shares, [&](std::size_t begin, std::size_t end) {
    for (const std::uint32_t i : leaving.subspan(begin, end - begin)) {
      const Species& kind = physics.species[bodies[i].species];
      Random random(physics, Purpose::placement, i, draw);
      Body tried = bodies[i];
      double least = HUGE_VAL;
      for (std::size_t k = 0; k < tries && least > 0; ++k) {
        // An obstacle does not give way, so one that is touched counts for far more.
        const bool clear = draw_place(physics, confines, walls, random, tried);
        const double pressed = crowd.pressing(kind, tried) +
                               (clear ? 0 : 1 + 10 * confines.obstacles->pressing(kind, tried));
        if (pressed >= least) continue;
        least = pressed;
        bodies[i] = tried;
      }
    }
  });
}

void spread_evenly(const Physics& physics, std::vector<Body>& bodies) {
  const Box& box = physics.box;
  std::array<std::uint32_t, 3> cells{1, 1, 1};
  for (std::size_t count = 1; count < bodies.size(); count = 1UL * cells[0] * cells[1] * cells[2]) {
    std::size_t widest = 0;
    for (std::size_t k = 1; k < box.dimensions; ++k) {
      if (box.size[k] / cells[k] > box.size[widest] / cells[widest]) widest = k;
    }
    ++cells[widest];
  }
  std::vector<std::uint32_t> deck(1UL * cells[0] * cells[1] * cells[2]);
  std::iota(deck.begin(), deck.end(), 0U);
  Random random(physics, Purpose::placement, bodies.size());
  for (std::size_t i = 0; i < bodies.size(); ++i) {
    std::swap(deck[i], deck[i + random.bits() % (deck.size() - i)]);
    std::uint32_t cell = deck[i];
    for (std::size_t k = 0; k < box.dimensions; cell /= cells[k++]) {
      bodies[i].position[k] = (bodies[i].position[k] + cell % cells[k] * box.size[k]) / cells[k];
    }
  }
}

std::vector<std::uint32_t> spatial_order(const Physics& physics, const std::vector<Body>& bodies) {
  const Grid grid(physics.box, physics.diameter(), bodies.size() / 8 + 1);
  return sort_by_slice(grid, bodies.size(), [&](std::size_t i) { return bodies[i].position; })
      .order;
}

// Random sequential addition, in rounds so that it runs in parallel. In each, every waiting body
// looks for a place clear of the placed ones. Where two chose the same, the larger one stays.
bool redraw_overlapping(const Physics& physics, const Confines& confines,
                        std::vector<Body>& bodies) {
  const auto kind = [&](std::uint32_t i) -> const Species& {
    return physics.species[bodies[i].species];
  };
  const auto rank = [&](std::uint32_t i) { return rank_of(physics, bodies[i]); };

  std::vector<std::uint32_t> waiting = spatial_order(physics, bodies);
  const std::vector<Boundary> walls = boundaries(physics);
  Ends placed;
  for (std::uint64_t round = 0; round < 24 && !waiting.empty(); ++round) {
    InterruptibleStart::check(waiting.size(), "still to add");
    std::vector<std::uint8_t> clear(waiting.size());
    const auto for_each_waiting = [&](auto&& step) {
      for_each_share(waiting.size(), share_count(waiting.size()), [&](auto begin, auto end) {
        for (std::size_t w = begin; w < end; ++w) step(w, waiting[w]);
      });
    };
    const EndHash placed_hash(physics.box, placed, starting_gap);
    for_each_waiting([&](std::size_t w, std::uint32_t i) {
      Random random(physics, Purpose::placement, i, round);  // round 0 repeats the first draw
      for (int tries = 0; tries < 32 && clear[w] == 0; ++tries) {
        if (!draw_place(physics, confines, walls, random, bodies[i])) break;
        clear[w] = !touches(kind(i), bodies[i], placed, placed_hash, [](auto) { return true; });
      }
    });
    Ends chosen;
    for (std::size_t w = 0; w < waiting.size(); ++w) {
      if (clear[w] != 0) chosen.add(kind(waiting[w]), bodies[waiting[w]], waiting[w]);
    }
    if (chosen.size() == 0) break;
    const EndHash chosen_hash(physics.box, chosen, starting_gap);
    for_each_waiting([&](std::size_t w, std::uint32_t i) {
      const auto outranks = [&](std::uint32_t other) {
        return other != i && rank(other) < rank(i);
      };
      if (clear[w] != 0 && touches(kind(i), bodies[i], chosen, chosen_hash, outranks)) clear[w] = 0;
    });
    std::size_t left = 0;
    for (std::size_t w = 0; w < waiting.size(); ++w) {
      const std::uint32_t i = waiting[w];
      if (clear[w] != 0) {
        placed.add(kind(i), bodies[i], i);
      } else {
        waiting[left++] = i;
      }
    }
    waiting.resize(left);
  }
  return waiting.empty();
}

}  // namespace rotorgas
