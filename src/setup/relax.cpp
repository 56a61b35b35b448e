// Dense starts. Overlapping ends repel each other like springs, and the FIRE minimiser runs
// downhill: damped dynamics that steers along the force and stops dead when it overshoots. The
// springs reach a margin beyond contact, so true overlaps vanish long before the energy does. If
// the energy stalls the margin shrinks, and when none is left the packing is jammed.
//
// Each end adds up its own force, and sums go by fixed chunks, so threads cannot change a bit.

#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <cmath>

#include "rotorgas/model/errors.hpp"
#include "setup/end_hash.hpp"
#include "setup/placement.hpp"
#include "spatial/shares.hpp"

namespace rotorgas {
namespace {

class Relaxation {
 public:
  Relaxation(const Physics& physics, std::vector<Body>& bodies)
      : physics_(physics), bodies_(bodies) {
    for (const std::uint32_t i : spatial_order(physics, bodies)) {
      if (chunks_.empty() || ends_.size() - chunks_.back().begin >= 1024) {
        chunks_.push_back({.begin = ends_.size()});
      }
      const Species& kind = physics.species[bodies[i].species];
      ends_.add(kind, bodies[i], i);
      if (kind.shape == Shape::rotor) bonds_.push_back(kind.bond_length);
      bonds_.push_back(0);
      chunks_.back().end = ends_.size();
    }
    velocities_.resize(ends_.size());
    forces_.resize(ends_.size());
    mobilities_.resize(ends_.size());
    finest_.resize(ends_.size());
  }

  /// Returns whether it got rid of every overlap. The energy has stalled if 100 iterations leave
  /// more than the share `stalled` of it.
  bool run(double margin, double stalled) {
    margin_ = margin;
    double step = 0.5;
    double steering = 0.2;
    double earlier_energy = HUGE_VAL;
    double drift = HUGE_VAL;  // since the neighbours were listed, in radii
    for (int iteration = 1; iteration <= 20000; ++iteration) {
      const bool fresh = drift > 0.45;
      if (fresh) {
        list_neighbours();
        drift = 0;
      }
      const Sums sums = add_forces();
      if (sums.overlaps == 0) {
        if (fresh) return true;
        drift = HUGE_VAL;  // the lists may have missed some
        continue;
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

  void write_back() {
    for_each_chunk([&](Chunk& chunk) {
      for (std::size_t e = chunk.begin; e < chunk.end; e += bonds_[e] == 0 ? 1 : 2) {
        Body& body = bodies_[ends_.owners[e]];
        if (bonds_[e] > 0) body.axis = normalized(ends_.centres[e] - ends_.centres[e + 1]);
        body.position = ends_.centres[e] - body.axis * physics_.species[body.species].arm(0);
        body.position -= whole_periods(body.position);
        for (std::size_t k = 0; k < 3; ++k) {
          body.position[k] =
              std::clamp(body.position[k], 0.0, physics_.box.size[k] * (1 - 0x1p-52));
        }
      }
    });
  }

 private:
  struct Neighbour {
    std::uint32_t end;
    std::array<std::int8_t, 3> image;
  };
  struct Pressed {
    Vec3 apart;
    double radius;
  };
  struct Sums {
    double energy = 0;  ///< in squared radii
    double power = 0;
    double speed = 0;  ///< squared
    double force = 0;  ///< squared
    double springs = 0;
    double overlaps = 0;
    double moved = 0;  ///< in squared radii
    double sweep = 0;  ///< the longest move of a large end, in radii of its smallest neighbour
  };
  /// Whole bodies that one task looks after.
  struct Chunk {
    std::size_t begin = 0;
    std::size_t end = 0;
    std::vector<Neighbour> neighbours;
    std::vector<std::uint32_t> stops;  ///< where those of each end stop
    Sums sums;
  };

  template <class Step>
  void for_each_chunk(Step&& step) {
    const std::size_t shares = std::min(chunks_.size(), share_count(ends_.size()));
    for_each_share(chunks_.size(), shares, [&](std::size_t begin, std::size_t end) {
      for (std::size_t c = begin; c < end; ++c) step(chunks_[c]);
    });
  }

  Vec3 whole_periods(Vec3 position) const {
    const Box& box = physics_.box;
    Vec3 shift;
    for (std::size_t k = 0; k < 3; ++k) {
      if (box.periodic[k]) shift[k] = box.size[k] * std::floor(position[k] / box.size[k]);
    }
    return shift;
  }

  void list_neighbours() {
    const EndHash hash(physics_.box, ends_, 0.8);
    const Vec3 size = physics_.box.size;
    const Vec3 inverse{1 / size.x, 1 / size.y, 1 / size.z};
    for_each_chunk([&](Chunk& chunk) {
      chunk.neighbours.clear();
      chunk.stops.clear();
      for (std::size_t e = chunk.begin; e < chunk.end; ++e) {
        const std::size_t before = chunk.neighbours.size();
        double finest = ends_.radii[e];
        hash.for_each_near(ends_.centres[e], ends_.radii[e], [&](std::uint32_t near, Vec3 apart) {
          if (ends_.owners[near] == ends_.owners[e]) return;
          finest = std::min(finest, ends_.radii[near]);
          const Vec3 shift = apart - (ends_.centres[near] - ends_.centres[e]);
          const auto turns = [&](std::size_t k) {
            return static_cast<std::int8_t>(elementary::nearest_integer(shift[k] * inverse[k]));
          };
          chunk.neighbours.push_back({near, {turns(0), turns(1), turns(2)}});
        });
        chunk.stops.push_back(chunk.neighbours.size());
        finest_[e] = 2 * finest < ends_.radii[e] ? static_cast<float>(finest / ends_.radii[e]) : 1;
        // A large end among small ones has many springs, and needs more mass to stay stable.
        mobilities_[e] = 16 / std::max(16.0, static_cast<double>(chunk.neighbours.size() - before));
      }
    });
  }

  /// The force of a spring across `gap`, whose ends have at least `radius`.
  static double spring(double gap, double margin, double radius, Sums& sums) {
    const double push = margin - gap;
    if (push <= 0) return 0;
    sums.energy += (push / radius) * (push / radius);
    sums.springs += 1;
    sums.overlaps += gap < 0.02 * margin ? 1 : 0;
    return push;
  }

  Vec3 force_on(std::size_t e, Chunk& chunk, std::vector<Pressed>& pressed) const {
    const Box& box = physics_.box;
    const Vec3 centre = ends_.centres[e];
    const double radius = ends_.radii[e];
    const std::size_t local = e - chunk.begin;
    const std::size_t first = local == 0 ? 0 : chunk.stops[local - 1];
    // Springs that are pressed are picked out first, with no branch to mispredict.
    if (pressed.size() < chunk.stops[local] - first) pressed.resize(chunk.stops[local] - first);
    std::size_t count = 0;
    for (std::size_t n = first; n < chunk.stops[local]; ++n) {
      const auto [near, image] = chunk.neighbours[n];
      Vec3 apart = centre - ends_.centres[near];
      if ((image[0] | image[1] | image[2]) != 0) {
        apart -= Vec3{image[0] * box.size.x, image[1] * box.size.y, image[2] * box.size.z};
      }
      const double other = ends_.radii[near];
      const double range = radius + other + margin_ * std::min(radius, other);
      pressed[count] = {apart, other};
      count += dot(apart, apart) < range * range ? 1 : 0;
    }
    Vec3 force;
    for (const auto& [apart, other] : std::span(pressed.data(), count)) {
      const double smaller = std::min(radius, other);
      const double distance = norm(apart);
      const double push =
          spring(distance - (radius + other), margin_ * smaller, smaller, chunk.sums);
      if (distance > 0) force += apart * (push / distance);
    }
    for (std::size_t k = 0; k < 3; ++k) {
      if (box.periodic[k]) continue;
      const double margin = std::min(margin_ * radius, (box.size[k] - 2 * radius) / 2);
      force[k] += spring(centre[k] - radius, margin, radius, chunk.sums) -
                  spring(box.size[k] - centre[k] - radius, margin, radius, chunk.sums);
    }
    return force;
  }

  /// Takes from the vectors of a rotor's two ends whatever would stretch its bond.
  void keep_rigid(std::size_t e, std::vector<Vec3>& vectors) const {
    const Vec3 axis = (ends_.centres[e] - ends_.centres[e + 1]) / bonds_[e];
    const double stretch =
        dot(vectors[e] - vectors[e + 1], axis) / (mobilities_[e] + mobilities_[e + 1]);
    vectors[e] -= axis * (stretch * mobilities_[e]);
    vectors[e + 1] += axis * (stretch * mobilities_[e + 1]);
  }

  Sums add_forces() {
    for_each_chunk([&](Chunk& chunk) {
      chunk.sums = {};
      std::vector<Pressed> pressed;
      for (std::size_t e = chunk.begin; e < chunk.end; ++e) {
        forces_[e] = force_on(e, chunk, pressed) * mobilities_[e];
      }
      for (std::size_t e = chunk.begin; e < chunk.end; ++e) {
        if (bonds_[e] > 0) {
          keep_rigid(e, forces_);
          keep_rigid(e, velocities_);
        }
        chunk.sums.power += dot(forces_[e], velocities_[e]) / mobilities_[e];
        chunk.sums.speed += dot(velocities_[e], velocities_[e]);
        chunk.sums.force += dot(forces_[e], forces_[e]);
      }
    });
    Sums total;
    for (const Chunk& chunk : chunks_) {
      for (const auto sum : {&Sums::energy, &Sums::power, &Sums::speed, &Sums::force,
                             &Sums::springs, &Sums::overlaps}) {
        total.*sum += chunk.sums.*sum;
      }
    }
    return total;
  }

  /// One step in time; returns how far the ends moved, as a root mean square in radii.
  double move(double step, double kept_velocity, double kick) {
    for_each_chunk([&](Chunk& chunk) {
      for (std::size_t e = chunk.begin; e < chunk.end; ++e) {
        Vec3& velocity = velocities_[e] = velocities_[e] * kept_velocity + forces_[e] * kick;
        const double far = step * norm(velocity) / (ends_.radii[e] * finest_[e]);
        if (finest_[e] < 1) chunk.sums.sweep = std::max(chunk.sums.sweep, std::min(far, 0.5));
        if (far > 0.5) velocity = velocity * (0.5 / far);
        ends_.centres[e] += velocity * step;
        chunk.sums.moved += std::min(far * far, 0.25);
      }
      for (std::size_t e = chunk.begin; e < chunk.end; ++e) {
        if (bonds_[e] == 0) continue;
        const Vec3 middle = (ends_.centres[e] + ends_.centres[e + 1]) / 2;
        const Vec3 half = normalized(ends_.centres[e] - ends_.centres[e + 1]) * (bonds_[e] / 2);
        ends_.centres[e] = middle + half;
        ends_.centres[e + 1] = middle - half;
      }
    });
    double moved = 0;
    double sweep = 0;
    for (const Chunk& chunk : chunks_) {
      moved += chunk.sums.moved;
      sweep = std::max(sweep, chunk.sums.sweep);
    }
    // One large end that outruns its list ploughs into many small ones, however rare it is.
    return std::max(std::sqrt(moved / static_cast<double>(ends_.size())), sweep / 2);
  }

  const Physics& physics_;
  std::vector<Body>& bodies_;
  Ends ends_;
  std::vector<double> bonds_;  ///< the length to the next end, for the first end of a rotor
  std::vector<Vec3> velocities_;
  std::vector<Vec3> forces_;  ///< over the mass
  std::vector<double> mobilities_;
  /// The smallest neighbour's radius over the end's, if under half; else 1.
  std::vector<float> finest_;
  std::vector<Chunk> chunks_;
  double margin_ = 0;  ///< how far the springs reach beyond contact, in radii
};

}  // namespace

void relax_overlaps(const Physics& physics, std::vector<Body>& bodies) {
  Relaxation relaxation(physics, bodies);
  const double packing = physics.packing_fraction();
  bool placed = relaxation.run(std::clamp(0.4 * (0.62 - packing), 0.01, 0.12), 0.8);
  // Walls and gaps between ends can jam a packing early. Swelling the ends and letting them shrink
  // again works it denser.
  for (const double margin : {0.1, 0.2, 0.1}) {
    placed = placed || (packing < 0.62 && relaxation.run(margin, 0.9));
  }
  if (placed) return relaxation.write_back();
  throw InputError(fmt::format(
      "cannot place {} bodies without overlap at a packing fraction of {:.4g}: they jam. Random "
      "packings jam near 0.64, and sooner in a small box or between close walls. Lower "
      "box.packing_fraction or raise box.size, or give a lattice with initial.from",
      bodies.size(), physics.packing_fraction()));
}

}  // namespace rotorgas
