// A body on an axle cannot give way, so a start keeps it out of the reach of every drive.

#include <fmt/core.h>

#include <algorithm>

#include "model/resizing.hpp"
#include "overlap/sweeps.hpp"
#include "rotorgas/model/errors.hpp"
#include "start/start_steps.hpp"

namespace rotorgas {
namespace {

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

}  // namespace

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

}  // namespace rotorgas
