#include <algorithm>

#include "model/random.hpp"
#include "setup/end_hash.hpp"
#include "setup/placement.hpp"
#include "spatial/shares.hpp"
#include "spatial/slice_order.hpp"

namespace rotorgas {
namespace {

/// The least gap at the start, in radii: far more than round-off, far less than anything physical.
constexpr double starting_gap = 1e-6;

/// Returns whether the body is clear of the walls, which can fail in a narrow slit.
bool draw_place(const Physics& physics, Random& random, Body& body) {
  const Species& kind = physics.species[body.species];
  const Box& box = physics.box;
  bool clear = false;
  for (int tries = 0; tries < 64 && !clear; ++tries) {
    if (kind.shape == Shape::rotor) body.axis = random.direction();
    clear = true;
    for (std::size_t k = 0; k < 3; ++k) {
      double low = 0;
      double high = box.size[k];
      for (int end = 0; end < kind.ends() && !box.periodic[k]; ++end) {
        const double offset = body.axis[k] * kind.arm(end);
        const double radius = kind.end_radius[end] * (1 + starting_gap);
        low = std::max(low, radius - offset);
        high = std::min(high, box.size[k] - radius - offset);
      }
      clear = clear && low < high;
      body.position[k] = low + random.uniform() * (high - low);
    }
  }
  return clear;
}

/// Whether `body` touches an end in `hash` whose owner `counts`.
template <class Counts>
bool touches(const Species& kind, const Body& body, const Ends& ends, const EndHash& hash,
             Counts&& counts) {
  bool found = false;
  for (int end = 0; end < kind.ends() && !found; ++end) {
    hash.for_each_near(
        end_position(kind, body, end), kind.end_radius[end],
        [&](std::uint32_t near, Vec3) { found = found || counts(ends.owners[near]); });
  }
  return found;
}

}  // namespace

std::vector<Body> scatter_bodies(const Physics& physics) {
  std::vector<Body> bodies(physics.body_count());
  std::size_t first = 0;
  for (std::uint32_t s = 0; s < physics.species.size(); ++s) {
    const std::size_t count = physics.species[s].count;
    for_each_share(count, share_count(count), [&](std::size_t begin, std::size_t end) {
      for (std::size_t i = first + begin; i < first + end; ++i) {
        bodies[i].id = i;
        bodies[i].species = s;
        Random random(physics, Purpose::placement, i);
        draw_place(physics, random, bodies[i]);
      }
    });
    first += count;
  }
  return bodies;
}

std::vector<std::uint32_t> spatial_order(const Physics& physics, const std::vector<Body>& bodies) {
  const Grid grid(physics.box, physics.diameter(), bodies.size() / 8 + 1);
  return sort_by_slice(grid, bodies.size(), [&](std::size_t i) { return bodies[i].position; })
      .order;
}

// Random sequential addition, in rounds so that it runs in parallel. In each, every waiting body
// looks for a place clear of the settled ones. Where two chose the same, the larger one settles.
bool redraw_overlapping(const Physics& physics, std::vector<Body>& bodies) {
  std::vector<double> volumes;
  volumes.reserve(physics.species.size());
  for (const Species& kind : physics.species) volumes.push_back(kind.volume());
  const auto rank = [&](std::uint32_t i) { return std::pair(-volumes[bodies[i].species], i); };
  const auto kind = [&](std::uint32_t i) -> const Species& {
    return physics.species[bodies[i].species];
  };

  std::vector<std::uint32_t> waiting = spatial_order(physics, bodies);
  Ends settled;
  for (std::uint64_t round = 0; round < 24 && !waiting.empty(); ++round) {
    std::vector<std::uint8_t> clear(waiting.size());
    const auto for_each_waiting = [&](auto&& step) {
      for_each_share(waiting.size(), share_count(waiting.size()), [&](auto begin, auto end) {
        for (std::size_t w = begin; w < end; ++w) step(w, waiting[w]);
      });
    };
    const EndHash settled_hash(physics.box, settled, starting_gap);
    for_each_waiting([&](std::size_t w, std::uint32_t i) {
      Random random(physics, Purpose::placement, i, round);  // round 0 repeats the first draw
      for (int tries = 0; tries < 32 && clear[w] == 0; ++tries) {
        if (!draw_place(physics, random, bodies[i])) break;
        clear[w] = !touches(kind(i), bodies[i], settled, settled_hash, [](auto) { return true; });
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
        settled.add(kind(i), bodies[i], i);
      } else {
        waiting[left++] = i;
      }
    }
    waiting.resize(left);
  }
  return waiting.empty();
}

}  // namespace rotorgas
