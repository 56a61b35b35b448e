#include <algorithm>
#include <cstdint>
#include <utility>

#include "numerics/random.hpp"
#include "start/lattice.hpp"
#include "start/placement.hpp"

namespace rotorgas {
namespace {

/// Cells from `first` up to `stop` along each axis.
struct CellBlock {
  std::array<std::size_t, 3> first;
  std::array<std::size_t, 3> stop;

  std::size_t width(std::size_t k) const { return stop[k] - first[k]; }
};

/// Adds `count` bodies on the sites of a block. Each half of it gets its share to within one body,
/// and so on down, which spreads vacancies evenly at every scale without lining them up.
void occupy_block(const LatticePlan& plan, const CellBlock& block, std::size_t count,
                  Random& random, std::vector<Body>& bodies) {
  if (count == 0) return;
  std::size_t longest = 0;
  for (std::size_t k = 1; k < 3; ++k) {
    if (block.width(k) >= block.width(longest)) longest = k;
  }
  if (const std::size_t width = block.width(longest); width > 1) {
    CellBlock low = block;
    CellBlock high = block;
    low.stop[longest] = high.first[longest] = block.first[longest] + width / 2;
    const std::size_t share = (count * (width / 2) + random.bits() % width) / width;
    occupy_block(plan, low, share, random, bodies);
    occupy_block(plan, high, count - share, random, bodies);
    return;
  }
  Vec3 corner = plan.origin;
  for (std::size_t k = 0; k < 3; ++k) {
    corner[k] += static_cast<double>(block.first[k]) * plan.cell_size[k];
  }
  for (std::size_t site = 0; site < plan.basis.size(); ++site) {
    if (random.bits() % (plan.basis.size() - site) >= count) continue;
    bodies.push_back({.position = corner + plan.basis[site], .axis = plan.axes[site]});
    --count;
  }
}

/// Turns a site into a body of this species, with the middle of its hull there.
void settle_on_site(const Species& kind, const Box& box, Body& body) {
  if (!kind.has_axis()) {
    body.axis = Body{}.axis;
    return;
  }
  if (kind.has_frame()) body.roll_axis = box.flat() ? Vec3{0, 0, 1} : perpendicular(body.axis);
  body.position = into_box(box, body.position - body.axis * (kind.shape->hull.middle * body.scale));
}

/// Deals the occupied sites out among the species.
void settle_species(const Physics& physics, Random& random, std::vector<Body>& bodies) {
  const std::size_t count = physics.body_count();
  if (std::ranges::count(physics.species, count, &Species::count) == 0) {
    // std::shuffle differs between libraries.
    for (std::size_t i = count; i > 1; --i) std::swap(bodies[i - 1], bodies[random.bits() % i]);
  }
  std::uint32_t id = 0;
  for (std::uint32_t s = 0; s < physics.species.size(); ++s) {
    for (std::size_t k = 0; k < physics.species[s].count; ++k, ++id) {
      bodies[id].id = id;
      bodies[id].species = s;
      bodies[id].scale = physics.species[s].scale(k);
      settle_on_site(physics.species[s], physics.box, bodies[id]);
    }
  }
}

}  // namespace

std::vector<Body> lattice_bodies(const LatticePlan& plan, const Physics& physics) {
  std::vector<Body> bodies;
  bodies.reserve(physics.body_count());
  Random random(physics, Purpose::placement, 0);
  occupy_block(plan, {{}, plan.cells}, physics.body_count(), random, bodies);
  settle_species(physics, random, bodies);
  return bodies;
}

std::vector<Body> bodies_on_sites(const Physics& physics, const std::vector<Body>& sites) {
  const std::size_t vacancies = sites.size() - physics.body_count();
  Random random(physics, Purpose::placement, 0);
  std::vector<bool> vacant(sites.size());
  for (std::size_t k = 0; k < vacancies; ++k) {
    const std::size_t first = k * sites.size() / vacancies;
    vacant[first + random.bits() % ((k + 1) * sites.size() / vacancies - first)] = true;
  }
  std::vector<Body> bodies;
  for (std::size_t k = 0; k < sites.size(); ++k) {
    if (!vacant[k]) bodies.push_back(sites[k]);
  }
  settle_species(physics, random, bodies);
  return bodies;
}

}  // namespace rotorgas
