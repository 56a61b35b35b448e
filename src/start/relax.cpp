// What to try, and in which order, to get rid of overlaps with the minimiser.

#include <fmt/core.h>

#include <algorithm>

#include "rotorgas/model/errors.hpp"
#include "start/bulky_bodies.hpp"
#include "start/minimiser.hpp"
#include "start/placement.hpp"

namespace rotorgas {
namespace {

bool suits_tied_ends(const Physics& physics) {
  return !physics.box.sheared() && std::ranges::all_of(physics.species, [](const Species& kind) {
    return kind.count == 0 || !kind.shape->is_compound();
  });
}

/// Returns `work(minimiser)`. The bodies take their new places only if that is true.
bool minimise(const Physics& physics, const Confines& confines, std::vector<Body>& bodies,
              auto&& work) {
  const auto with = [&](auto minimiser) {
    const bool keep = work(minimiser);
    if (keep) minimiser.write_back(bodies);
    return keep;
  };
  if (has_bulky_bodies(physics)) return with(Minimiser<BulkyBodies>(physics, confines, bodies));
  return suits_tied_ends(physics) && confines.regions.empty()
             ? with(Minimiser<TiedEnds>(physics, confines, bodies))
             : with(Minimiser<RigidBodies>(physics, confines, bodies));
}

/// Hollow or knobbly bodies that were dropped into each other may lock. Small ones that grow slowly
/// never get there. Returns whether it tried.
bool untangle(Minimiser<RigidBodies>& minimiser) {
  for (int twentieths = 6; twentieths < 20; ++twentieths) {
    minimiser.coordinates().resize(twentieths / 20.0);
    if (!minimiser.run(0.1, 0.5) && twentieths > 14) break;
  }
  minimiser.coordinates().resize(1);
  return true;
}
bool untangle(auto& /*minimiser*/) { return false; }

/// Just short of a random jam.
double densest_random(const Box& box) { return box.flat() ? 0.82 : 0.62; }

double first_margin(const Physics& physics, const Confines& confines) {
  const double spare = densest_random(physics.box) - densest_packing(physics, confines.regions);
  return std::clamp(0.4 * spare, 0.01, 0.12);
}

/// Returns whether it got rid of every overlap, by ever stronger means.
bool work_denser(auto& minimiser, const Physics& physics, const Confines& confines, bool random) {
  const double packing = densest_packing(physics, confines.regions);
  const double densest = densest_random(physics.box);
  if (minimiser.run(first_margin(physics, confines), 0.8)) return true;
  if (random && packing < densest && untangle(minimiser) && minimiser.run(0.03, 0.9)) return true;
  // Walls and gaps between ends can jam a packing early. Swelling the ends and letting them shrink
  // again works it denser.
  for (const double margin : {0.1, 0.2, 0.1}) {
    if (packing < densest && minimiser.run(margin, 0.9)) return true;
  }
  // Heat lets bodies slip past each other, and settle into layers along the walls. It is tried only
  // where little is lacking, and for a bounded time, so that a true jam is still refused quickly.
  const std::size_t ends = minimiser.end_count();
  const std::size_t most_steps =
      ends > 20000 ? 0 : std::clamp<std::size_t>(2'000'000 / ends, 1000, 16000);
  for (std::size_t steps = 250; steps <= most_steps && packing < densest; steps *= 2) {
    if (minimiser.mean_overlap() > 0.025) break;
    minimiser.anneal(0.05, 0.15, static_cast<int>(steps));
    if (minimiser.run(0.01, 0.9)) return true;
  }
  return false;
}

/// Whether two bodies that lie across each other may find no room to slip apart.
bool is_narrow(const Physics& physics) {
  double widest = 0;
  for (const Species& kind : physics.species) {
    if (kind.count > 0 && kind.has_axis())
      widest = std::max(widest, 2 * kind.largest_radius() * kind.greatest_scale());
  }
  const Box& box = physics.box;
  return box.flat() || std::min({box.size.x, box.size.y, box.size.z}) < 2 * widest;
}

/// A body that is left just outside its region may have been taken round a periodic box.
void return_to_regions(const Box& box, const Regions& regions, std::vector<Body>& bodies) {
  for (Body& body : bodies) {
    const Region* const region = region_of(regions, body.species);
    if (region == nullptr) continue;
    const Vec3 middle = (region->low + region->high) / 2;
    body.position = middle + box.nearest_image(body.position - middle, 0);
  }
}

/// Short bodies can slip apart in a narrow box too, so the bonds grow to their lengths in stages,
/// with the bodies pushed apart at each.
void grow_bonds(const Physics& physics, const Confines& confines, std::vector<Body>& bodies) {
  constexpr int stages = 8;
  if (std::ranges::none_of(physics.species, &Species::has_axis)) return;
  Physics shorter = physics;
  for (int stage = 1; stage < stages; ++stage) {
    for (std::size_t s = 0; s < physics.species.size(); ++s) {
      shorter.species[s].shape = physics.species[s].shape->drawn_in(
          static_cast<double>(stage) / stages, physics.box.flat());
    }
    minimise(shorter, confines, bodies, [](auto& minimiser) {
      minimiser.run(0.05, 0.8);
      return true;  // what overlaps are left go on to the next stage
    });
    return_to_regions(physics.box, confines.regions, bodies);
  }
}

/// For bodies that lie across each other. Returns whether it got rid of every overlap.
bool regrow(const Physics& physics, const Confines& confines, std::vector<Body>& bodies) {
  grow_bonds(physics, confines, bodies);
  return minimise(physics, confines, bodies,
                  [](auto& minimiser) { return minimiser.run(0.01, 0.9); });
}

/// How the search for places among obstacles ended.
enum class Pockets {
  clear,
  tight,     ///< the overlaps that are left may yet be worked out
  overfull,  ///< they are too deep for that
};

/// Obstacles make pockets, and no spring takes a body out of one that has got too many. So bodies
/// that stay caught, or that have been pushed astride an obstacle, look for other places.
Pockets empty_pockets(const Physics& physics, const Confines& confines, std::vector<Body>& bodies) {
  constexpr std::uint64_t rounds = 60;
  const std::uint64_t patience = bodies.size() > 2000 ? 3 : 8;
  double fewest = HUGE_VAL;
  for (std::uint64_t round = 0, idle = 0;; ++round) {
    std::vector<std::uint32_t> caught;
    double depth = 0;
    minimise(physics, confines, bodies, [&](auto& minimiser) {
      if (round == 0 && minimiser.run(first_margin(physics, confines), 0.8, 200)) return true;
      if (minimiser.run(0.01, 0.9, 200)) return true;
      depth = minimiser.mean_overlap();
      caught = minimiser.caught_bodies();
      return true;
    });
    return_to_regions(physics.box, confines.regions, bodies);
    const bool clear = caught.empty();
    for (std::uint32_t i = 0; i < bodies.size() && clear; ++i) {
      if (confines.obstacles->parts(physics.species[bodies[i].species], bodies[i]))
        caught.push_back(i);
    }
    const auto count = static_cast<double>(caught.size());
    idle = count < 0.9 * fewest ? 0 : idle + 1;
    if (idle == 0) fewest = count;
    const bool jammed = 10 * caught.size() > 9 * bodies.size() && bodies.size() > 20;
    if (caught.empty() || jammed || idle > patience || round == rounds)
      return clear ? Pockets::clear : depth < 0.03 ? Pockets::tight : Pockets::overfull;
    // A large crowd needs to lose only a few.
    const std::size_t stride = clear ? 1 : 10 * caught.size() < bodies.size() ? 2 : 6;
    std::vector<std::uint32_t> leaving;
    for (std::size_t k = round % std::min(stride, caught.size()); k < caught.size(); k += stride)
      leaving.push_back(caught[k]);
    move_to_roomy_places(physics, confines, leaving, 900 + round, bodies);
  }
}

/// Returns whether it got rid of every overlap.
bool settle_among_obstacles(const Physics& physics, const Confines& confines,
                            std::vector<Body>& bodies) {
  const Pockets pockets = empty_pockets(physics, confines, bodies);
  if (pockets == Pockets::overfull && bodies.size() > 200) return false;
  return pockets == Pockets::clear || minimise(physics, confines, bodies, [&](auto& minimiser) {
           return work_denser(minimiser, physics, confines, true);
         });
}

/// The share by which bulky bodies may grow at a time. Straight ones with room around them slide
/// off each other, however they overlap. Others lock if one sphere is carried through another.
double growth_step(const Physics& physics) {
  double step = 0.05;
  for (const Species& kind : physics.species) {
    if (kind.count == 0 || !(kind.is_top() || is_narrow(physics))) continue;
    step = std::min(step, 0.8 * kind.smallest_radius() / kind.reach() *
                              (kind.least_scale() / kind.greatest_scale()));
  }
  return std::max(step, 0.002);
}

/// Grows bodies from `scale` to their size, which packs long ones far denser than pushing them
/// apart at that size does. Returns false if they jam well short of it.
bool swell(Minimiser<BulkyBodies>& minimiser, double scale, double step) {
  double stuck = 1;  // the scale since which overlaps are left
  while ((scale *= 1 + step) < 1) {
    minimiser.coordinates().resize(scale);
    if (minimiser.run(0.2, 0.8)) {
      stuck = 1;
    } else if (stuck == 1) {
      stuck = scale;
    } else {
      break;
    }
  }
  minimiser.coordinates().resize(1);
  return stuck > 0.96;
}

[[noreturn]] void refuse_jam(const Physics& physics, const Confines& confines) {
  const Regions& regions = confines.regions;
  if (!regions.empty()) {
    const auto packing = [&](const auto& entry) {
      return region_packing(physics, confines.regions, entry.second);
    };
    const auto densest = std::ranges::max_element(regions, {}, packing);
    throw JammedStart(
        fmt::format("cannot place {} bodies in their regions without overlap: they jam. They fill "
                    "{:.3g} of the "
                    "region of species {}, and {:.3g} of the box. Random packings jam near {}, and "
                    "sooner for long bodies or in a narrow region. "
                    "Widen the regions, or lower the counts",
                    physics.body_count(), packing(*densest), physics.species[densest->first].name,
                    physics.packing_fraction(), physics.box.flat() ? 0.84 : 0.64));
  }
  if (confines.obstacles != nullptr) {
    throw JammedStart(fmt::format(
        "cannot place {} bodies without overlap among those that are given or held: they jam, and "
        "fill {:.3g} of the room that is left. Random packings jam near {}, and far sooner in "
        "narrow "
        "pores. Lower the counts, or raise box.size",
        physics.body_count(), physics.packing_fraction(), physics.box.flat() ? 0.84 : 0.64));
  }
  throw JammedStart(fmt::format(
      "cannot place {} bodies without overlap at a packing fraction of {:.4g}: they jam. Random "
      "packings jam near {}, and sooner for long bodies, in a small box or between close walls. "
      "Lower box.packing_fraction or raise box.size, or start from a crystal with initial.lattice",
      physics.body_count(), physics.packing_fraction(), physics.box.flat() ? 0.84 : 0.64));
}

}  // namespace

Vec3 into_box(const Box& box, Vec3 position) {
  if (box.sheared()) position.x -= box.shear_offset * std::floor(position.y / box.size.y);
  for (std::size_t k = 0; k < 3; ++k) {
    if (box.periodic[k]) position[k] -= box.size[k] * std::floor(position[k] / box.size[k]);
    position[k] = std::clamp(position[k], 0.0, box.size[k] * (1 - 0x1p-52));
  }
  return position;
}

bool push_apart(const Physics& physics, const Obstacles* obstacles, std::vector<Body>& bodies,
                double deepest) {
  const Confines confines{{}, obstacles};
  const bool parted = minimise(physics, confines, bodies, [&](auto& minimiser) {
    // No spring can part two ends that share a place.
    if (deepest > 1.999) minimiser.anneal(0, 1e-3, 1);
    return minimiser.run(std::clamp(deepest / 2, 1e-7, 0.01), 0.9) ||
           (minimiser.mean_overlap() < 0.1 && work_denser(minimiser, physics, confines, false));
  });
  return parted || (is_narrow(physics) && regrow(physics, confines, bodies));
}

void relax_overlaps(const Physics& physics, const Confines& confines, std::vector<Body>& bodies) {
  if (is_narrow(physics)) grow_bonds(physics, confines, bodies);
  if (confines.obstacles != nullptr) {
    if (settle_among_obstacles(physics, confines, bodies)) return;
    if (is_narrow(physics) || densest_packing(physics, confines.regions) >= 0.4 ||
        std::ranges::none_of(physics.species,
                             [](auto& kind) { return kind.count > 0 && kind.has_axis(); }))
      refuse_jam(physics, confines);
    grow_bonds(physics, confines, bodies);
    if (settle_among_obstacles(physics, confines, bodies)) return;
    refuse_jam(physics, confines);
  }
  const auto work = [&](auto& minimiser) {
    return work_denser(minimiser, physics, confines, true);
  };
  if (minimise(physics, confines, bodies, work)) return;
  // Far from a jam, the trouble is a few bodies that are caught in each other.
  if (!is_narrow(physics) && densest_packing(physics, confines.regions) < 0.4 &&
      regrow(physics, confines, bodies))
    return;
  refuse_jam(physics, confines);
}

void place_bulky_bodies(const Physics& physics, const Confines& confines,
                        std::vector<Body>& bodies) {
  const double scale = add_bulky_bodies(physics, confines, bodies);
  if (scale == 1) return;
  Minimiser<BulkyBodies> minimiser(physics, confines, bodies);
  const bool grown = swell(minimiser, scale, growth_step(physics));
  if (confines.obstacles == nullptr && !(grown && work_denser(minimiser, physics, confines, false)))
    refuse_jam(physics, confines);
  minimiser.write_back(bodies);
  if (confines.obstacles == nullptr) return;
  return_to_regions(physics.box, confines.regions, bodies);
  if (!settle_among_obstacles(physics, confines, bodies)) refuse_jam(physics, confines);
}

}  // namespace rotorgas
