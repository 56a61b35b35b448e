#include "start/minimiser.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "model/shapes/cluster.hpp"
#include "rotorgas/model/errors.hpp"
#include "start/interruption.hpp"
#include "start/placement.hpp"

namespace rotorgas {

bool Minimiser::run(double margin, double stalled) {
  margin_ = margin;
  double step = 0.5;
  double steering = 0.2;
  double earlier_energy = HUGE_VAL;
  double drift = HUGE_VAL;  // since the neighbours were listed, in radii
  int focused = 0;          // the iteration at which most bodies were held still
  for (int iteration = 1; iteration <= 20000; ++iteration) {
    // A focus starts and ends before the first test for a stall.
    if (end_count() >= very_many && focused == 0 && iteration > 1 && iteration < 50 &&
        latest_.overlaps < 0.03 * static_cast<double>(end_count())) {
      focused = iteration;
      drift = HUGE_VAL;
    } else if (focused != 0 && iteration == focused + 50) {
      wake_all();
      drift = HUGE_VAL;
    }
    const bool fresh = drift > 0.45;
    if (fresh) {
      // Those lists soon go out of date, or are mostly dropped.
      const bool brief = iteration == focused || (iteration == 1 && end_count() >= very_many);
      list_neighbours(brief ? 0.3 : 0.8);
      drift = 0;
    }
    InterruptibleStart::check();
    const Sums sums = latest_ = add_forces();
    if (sums.overlaps == 0) {
      if (fresh) return true;
      drift = HUGE_VAL;  // the lists may have missed some
      continue;
    }
    if (iteration == focused) {
      focus();
      drift = HUGE_VAL;
    }
    if (iteration % 100 == 0) {
      if (sums.energy > stalled * earlier_energy) {
        // With most springs pressed past the margin, a smaller one cannot help.
        if (margin_ < 1e-5 || (sums.overlaps > 0.7 * sums.springs && sums.springs > 100)) break;
        margin_ /= 3;
      }
      earlier_energy = sums.energy > stalled * earlier_energy ? HUGE_VAL : sums.energy;
      drift = HUGE_VAL;
    }
    const bool downhill = sums.power >= 0;
    step = downhill ? std::min(1.1 * step, 0.7) : 0.6 * step;
    steering = downhill ? 0.98 * steering : 0.2;
    const double turn = sums.force > 0 ? steering * std::sqrt(sums.speed / sums.force) : 0;
    drift += move(step, downhill ? 1 - steering : 0, downhill ? turn + step : step);
  }
  return false;
}

void Minimiser::anneal(double margin, double speed, int steps) {
  margin_ = margin;
  double drift = HUGE_VAL;
  for (int step = 0; step < steps; ++step) {
    if (drift > 0.45) {
      list_neighbours(0.8);
      drift = 0;
    }
    if (step % 20 == 0) shake(speed * (1 - 2.0 * step / (3 * steps)), ++draws_);
    InterruptibleStart::check();
    add_forces();
    drift += move(0.5, 1, 0.5);
  }
  stop();
}

void Minimiser::Sums::add_forces(const Sums& other) {
  for (const auto sum :
       {&Sums::energy, &Sums::power, &Sums::speed, &Sums::force, &Sums::springs, &Sums::overlaps}) {
    this->*sum += other.*sum;
  }
}

Vec3 into_box(const Box& box, Vec3 position) {
  if (box.sheared()) position.x -= box.shear_offset * std::floor(position.y / box.size.y);
  for (std::size_t k = 0; k < 3; ++k) {
    if (box.periodic[k]) position[k] -= box.size[k] * std::floor(position[k] / box.size[k]);
    position[k] = std::clamp(position[k], 0.0, box.size[k] * (1 - 0x1p-52));
  }
  return position;
}

namespace {

std::unique_ptr<Minimiser> minimiser_for(const Physics& physics, std::vector<Body>& bodies) {
  const bool rigid = std::ranges::any_of(physics.species, [](const Species& kind) {
    return kind.count > 0 && kind.has_axis() && kind.shape != Shape::rotor;
  });
  // The other knows only the images of an upright box.
  return rigid || physics.box.sheared() ? rigid_minimiser(physics, bodies)
                                        : end_minimiser(physics, bodies);
}

/// Returns whether it got rid of every overlap, by ever stronger means.
bool work_denser(Minimiser& relaxation, const Physics& physics, bool random) {
  const double packing = physics.packing_fraction();
  const double densest = physics.box.flat() ? 0.82 : 0.62;  // just short of a random jam
  if (relaxation.run(std::clamp(0.4 * (densest - packing), 0.01, 0.12), 0.8)) return true;
  if (random && packing < densest && relaxation.untangle() && relaxation.run(0.03, 0.9))
    return true;
  // Walls and gaps between ends can jam a packing early. Swelling the ends and letting them shrink
  // again works it denser.
  for (const double margin : {0.1, 0.2, 0.1}) {
    if (packing < densest && relaxation.run(margin, 0.9)) return true;
  }
  // Heat lets bodies slip past each other, and settle into layers along the walls. It is tried only
  // where little is lacking, and for a bounded time, so that a true jam is still refused quickly.
  const std::size_t ends = relaxation.end_count();
  const std::size_t most_steps =
      ends > 20000 ? 0 : std::clamp<std::size_t>(2'000'000 / ends, 1000, 16000);
  for (std::size_t steps = 250; steps <= most_steps && packing < densest; steps *= 2) {
    if (relaxation.mean_overlap() > 0.025) break;
    relaxation.anneal(0.05, 0.15, static_cast<int>(steps));
    if (relaxation.run(0.01, 0.9)) return true;
  }
  return false;
}

/// `kind` with its spheres drawn in to a share of their distances from its centre.
Species drawn_in(Species kind, double share) {
  kind.bond_length *= share;
  if (!kind.geometry) return kind;
  Cluster cluster = *kind.geometry;
  for (Site& site : cluster.sites) site.position = site.position * share;
  kind.geometry = std::make_shared<const Cluster>(std::move(cluster));
  return kind;
}

/// Whether two bodies that lie across each other may find no room to slip apart.
bool is_narrow(const Physics& physics) {
  double widest = 0;
  for (const Species& kind : physics.species) {
    if (kind.count == 0 || !kind.has_axis()) continue;
    for (const Site& site : kind.sites()) widest = std::max(widest, 2 * site.radius);
  }
  const Box& box = physics.box;
  return box.flat() || std::min({box.size.x, box.size.y, box.size.z}) < 2 * widest;
}

/// Short bodies can slip apart in a narrow box too, so the bonds grow to their lengths in stages,
/// with the bodies pushed apart at each.
void grow_bonds(const Physics& physics, std::vector<Body>& bodies) {
  constexpr int stages = 8;
  if (std::ranges::none_of(physics.species, &Species::has_axis)) return;
  Physics shorter = physics;
  for (int stage = 1; stage < stages; ++stage) {
    for (std::size_t s = 0; s < physics.species.size(); ++s) {
      shorter.species[s] = drawn_in(physics.species[s], static_cast<double>(stage) / stages);
    }
    const std::unique_ptr<Minimiser> relaxation = minimiser_for(shorter, bodies);
    relaxation->run(0.05, 0.8);
    relaxation->write_back();
  }
}

/// For bodies that lie across each other. Returns whether it got rid of every overlap.
bool regrow(const Physics& physics, std::vector<Body>& bodies) {
  grow_bonds(physics, bodies);
  const std::unique_ptr<Minimiser> relaxation = minimiser_for(physics, bodies);
  const bool parted = relaxation->run(0.01, 0.9);
  relaxation->write_back();
  return parted;
}

}  // namespace

bool push_apart(const Physics& physics, std::vector<Body>& bodies, double deepest) {
  const std::unique_ptr<Minimiser> made = minimiser_for(physics, bodies);
  Minimiser& relaxation = *made;
  // No spring can part two ends that share a place.
  if (deepest > 1.999) relaxation.anneal(0, 1e-3, 1);
  const bool parted = relaxation.run(std::clamp(deepest / 2, 1e-7, 0.01), 0.9) ||
                      (relaxation.mean_overlap() < 0.1 && work_denser(relaxation, physics, false));
  if (parted) relaxation.write_back();
  return parted || (is_narrow(physics) && regrow(physics, bodies));
}

void relax_overlaps(const Physics& physics, std::vector<Body>& bodies) {
  if (is_narrow(physics)) grow_bonds(physics, bodies);
  const std::unique_ptr<Minimiser> made = minimiser_for(physics, bodies);
  Minimiser& relaxation = *made;
  if (work_denser(relaxation, physics, true)) return relaxation.write_back();
  // Far from a jam, the trouble is a few bodies that are caught in each other.
  if (!is_narrow(physics) && physics.packing_fraction() < 0.4 && regrow(physics, bodies)) return;
  throw InputError(fmt::format(
      "cannot place {} bodies without overlap at a packing fraction of {:.4g}: they jam. Random "
      "packings jam near {}, and sooner for long bodies, in a small box or between close walls. "
      "Lower "
      "box.packing_fraction or raise box.size, or start from a crystal with initial.lattice",
      bodies.size(), physics.packing_fraction(), physics.box.flat() ? 0.84 : 0.64));
}

}  // namespace rotorgas
