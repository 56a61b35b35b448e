#pragma once

// Dense starts. Overlapping surfaces repel each other like springs, and the FIRE minimiser runs
// downhill: damped dynamics that steers along the force and stops dead when it overshoots. The
// springs reach a margin beyond contact, so true overlaps vanish long before the energy does. If
// the energy stalls the margin shrinks, and when none is left the packing is jammed.
// Each mover adds up its own force, and sums go by fixed chunks, so threads cannot change a bit.

#include <algorithm>
#include <array>
#include <cmath>
#include <numeric>

#include "model/boundary.hpp"
#include "spatial/segments.hpp"
#include "spatial/shares.hpp"
#include "start/coordinates.hpp"
#include "start/interruption.hpp"

namespace rotorgas {

template <class Coordinates>
class Minimiser {
 public:
  /// `confines` must outlive it. With any region, each mover must be a whole body.
  Minimiser(const Physics& physics, const Confines& confines, const std::vector<Body>& bodies)
      : coordinates_{physics}, obstacles_(confines.obstacles) {
    const Regions& regions = confines.regions;
    for (const std::uint32_t i : spatial_order(physics, bodies)) {
      if (chunks_.empty() || coordinates_.size() - chunks_.back().begin >= Coordinates::chunk) {
        chunks_.push_back({.begin = coordinates_.size(), .first_end = coordinates_.next_end()});
      }
      coordinates_.add(physics.species[bodies[i].species], bodies[i], i);
      if (!regions.empty()) regions_.push_back(region_of(regions, bodies[i].species));
      chunks_.back().end = coordinates_.size();
    }
    movers_.resize(coordinates_.size());
    wake_all();
  }

  /// Returns whether it got rid of every overlap. The energy has stalled if 100 iterations leave
  /// more than the share `stalled` of it.
  bool run(double margin, double stalled, int most_iterations = 20000) {
    margin_ = margin;
    double step = 0.5;
    double steering = 0.2;
    double earlier_energy = HUGE_VAL;
    double drift = HUGE_VAL;  // since the neighbours were listed, in radii
    int focused = 0;          // the iteration at which most bodies were held still
    for (int iteration = 1; iteration <= most_iterations; ++iteration) {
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
      wants_energy_ = iteration % 100 == 0;
      const Sums sums = latest_ = add_forces();
      tell(sums);
      if (sums.overlaps == 0) {
        if (fresh) return true;
        drift = HUGE_VAL;  // the lists may have missed some
        continue;
      }
      if (iteration == focused) {
        if constexpr (Coordinates::may_rest) focus();
        drift = HUGE_VAL;
      }
      if (wants_energy_) {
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

  /// Shakes the movers at `speed` radii in unit time along each axis, cooling to a third of that.
  void anneal(double margin, double speed, int steps) {
    margin_ = margin;
    double drift = HUGE_VAL;
    for (int step = 0; step < steps; ++step) {
      if (drift > 0.45) {
        list_neighbours(0.8);
        drift = 0;
      }
      if (step % 20 == 0) shake(speed * (1 - 2.0 * step / (3 * steps)), ++draws_);
      tell(add_forces());
      drift += move(0.5, 1, 0.5);
    }
    for (auto& mover : movers_) mover.velocity = {};
  }

  /// How deeply the ends overlapped when run() gave up, in radii: a root mean square over springs.
  double mean_overlap() const { return std::sqrt(latest_.energy / latest_.springs) - margin_; }
  std::size_t end_count() const { return coordinates_.end_count(); }
  Coordinates& coordinates() { return coordinates_; }

  /// The bodies that overlap anything, by rising number.
  std::vector<std::uint32_t> caught_bodies() {
    wake_all();
    list_neighbours(0.8);
    add_forces();
    std::vector<std::uint32_t> caught;
    for (std::size_t m = 0; m < movers_.size(); ++m) {
      if (movers_[m].caught) caught.push_back(coordinates_.body_of(m));
    }
    std::ranges::sort(caught);
    caught.erase(std::unique(caught.begin(), caught.end()), caught.end());
    return caught;
  }

  void write_back(std::vector<Body>& bodies) {
    for_each_chunk([&](Chunk& chunk) {
      for (std::size_t m = chunk.begin; m < chunk.end; ++m) coordinates_.write_back(m, bodies);
    });
  }

 private:
  using Pair = typename Coordinates::Pair;
  struct Sums {
    double energy = 0;  ///< in squared radii
    double power = 0;
    double speed = 0;  ///< squared
    double force = 0;  ///< squared
    double springs = 0;
    double overlaps = 0;
    double awake = 0;
    double moved = 0;  ///< in squared radii
    double sweep = 0;  ///< the longest move of a large end, in radii of its smallest neighbour
  };
  /// An end, and a piece of an obstacle near it.
  struct Brush {
    std::size_t end;
    Vec3 centre;  ///< of the piece's image
    const Ends::Rod* rod;
  };
  /// The movers of whole bodies that one task looks after.
  struct Chunk {
    std::size_t begin = 0;
    std::size_t end = 0;
    std::size_t first_end = 0;  ///< from which Pair::own counts
    std::vector<std::uint32_t> awake;
    std::vector<Pair> pairs;
    std::vector<Brush> brushes;
    Sums sums;
  };

  template <class Step>
  void for_each_chunk(Step&& step) {
    const std::size_t shares = share_count(Coordinates::cost * end_count());
    for_each_share(chunks_.size(), std::min(chunks_.size(), shares), [&](auto begin, auto end) {
      for (std::size_t c = begin; c < end; ++c) step(chunks_[c]);
    });
  }

  Sums total() const {
    Sums all;
    for (const Chunk& chunk : chunks_) {
      for (const auto sum : {&Sums::energy, &Sums::power, &Sums::speed, &Sums::force,
                             &Sums::springs, &Sums::overlaps, &Sums::moved}) {
        all.*sum += chunk.sums.*sum;
      }
      all.awake += static_cast<double>(chunk.awake.size());
      all.sweep = std::max(all.sweep, chunk.sums.sweep);
    }
    return all;
  }

  void wake_all() {
    for (Chunk& chunk : chunks_) {
      chunk.awake.resize(chunk.end - chunk.begin);
      std::iota(chunk.awake.begin(), chunk.awake.end(), chunk.begin);
    }
  }

  /// Holds still, until wake_all(), the bodies with no overlap among their neighbours. The lists
  /// and forces must be fresh.
  void focus() {
    const std::vector<std::uint32_t>& owners = coordinates_.ends.owners;
    const auto owner = [&](std::size_t m) { return owners[coordinates_.ends_of(m).first]; };
    std::vector<std::uint8_t> wanted(movers_.size());
    for_each_chunk([&](Chunk& chunk) {
      const auto own = [&](const Pair& pair) { return owners[chunk.first_end + pair.own]; };
      for (const std::size_t m : chunk.awake) wanted[owner(m)] |= movers_[m].caught;
      for (const Pair& pair : chunk.pairs) {
        if (movers_[coordinates_.mover_of(pair.other)].caught) wanted[own(pair)] = 1;
      }
      std::erase_if(chunk.awake, [&](std::size_t m) { return wanted[owner(m)] == 0; });
      std::erase_if(chunk.pairs, [&](const Pair& pair) { return wanted[own(pair)] == 0; });
    });
  }

  /// Lists all within `skin` radii of touching.
  void list_neighbours(double skin) {
    const typename Coordinates::Neighbours neighbours(coordinates_, skin);
    for_each_chunk([&](Chunk& chunk) {
      chunk.pairs.clear();
      chunk.brushes.clear();
      std::vector<Obstacles::Near> found;
      for (const std::size_t m : chunk.awake) {
        const std::size_t before = chunk.pairs.size();
        double finest = neighbours.list(m, chunk.first_end, chunk.pairs);
        std::size_t springs = chunk.pairs.size() - before;
        if (obstacles_ != nullptr) springs += list_obstacles(m, chunk, found, finest);
        auto& mover = movers_[m];
        mover.clear();
        mover.radius = coordinates_.step_unit(m, finest);
        mover.finest = 2 * finest < mover.radius ? static_cast<float>(finest / mover.radius) : 1;
        // A mover with many springs needs more mass to stay stable.
        mover.mobility = Coordinates::mobility(static_cast<double>(springs));
      }
    });
  }

  /// They are listed from further off than bodies are, so that a mover that outruns the others
  /// does not pass through one unseen. Returns how many are close, and lowers `finest` to those.
  std::size_t list_obstacles(std::size_t m, Chunk& chunk, std::vector<Obstacles::Near>& found,
                             double& finest) const {
    std::size_t close = 0;
    for (auto [e, stop] = coordinates_.ends_of(m); e < stop; ++e) {
      const Ends::Rod rod = coordinates_.rod(e);
      const Vec3 centre = coordinates_.centre(e);
      obstacles_->find_near(centre, rod, 2 * rod.radius, found);
      for (const Obstacles::Near& near : found) {
        const Ends::Rod& other = obstacles_->pieces().rods[near.piece];
        const double smaller = std::min(rod.radius, other.radius);
        if (near.gap > 4 * smaller) continue;
        chunk.brushes.push_back({e, centre + near.apart, &other});
        if (near.gap > 0.8 * smaller) continue;
        finest = std::min(finest, smaller);
        ++close;
      }
    }
    return close;
  }

  /// The force of a spring across `gap`, whose ends have at least `radius`.
  double spring(std::size_t m, double gap, double margin, double radius, Sums& sums) {
    const double push = margin - gap;
    if (push <= 0) return 0;
    const bool overlaps = gap < 0.02 * margin;
    movers_[m].caught |= overlaps;
    if (wants_energy_) sums.energy += (push / radius) * (push / radius);
    sums.springs += 1;
    sums.overlaps += static_cast<int>(overlaps);
    return push;
  }

  /// Adds the force on end `e` from `second`, whose centre is `apart` from its own.
  [[gnu::always_inline]] void press_pair(std::size_t e, const Ends::Rod& second, Vec3 apart,
                                         Sums& sums) {
    const Ends::Rod& first = coordinates_.rod(e);
    const bool rods = first.half != Vec3{} || second.half != Vec3{};
    const NearestPoints at =
        rods ? nearest_points(first.half, second.half, apart) : NearestPoints{};
    Vec3 between = apart - (at.first - at.second);
    double distance = norm(between);
    const std::size_t m = coordinates_.mover_of(e);
    const double smaller = std::min(first.radius, second.radius);
    const double push =
        spring(m, distance - (first.radius + second.radius), margin_ * smaller, smaller, sums);
    if (push <= 0) return;
    // Rods whose axes cross have no normal, and slide off each other by their centres.
    if (rods && distance <= 1e-9 * smaller) distance = norm(between = apart);
    const Vec3 lever = coordinates_.centre(e) + at.first - coordinates_.position(m);
    if (distance > 0) movers_[m].force += Coordinates::load(lever, between * (-push / distance));
  }

  /// The springs that may be pressed are picked out first, in one loop with no branch to
  /// mispredict.
  Sums press_springs(const Chunk& chunk) {
    std::array<std::pair<Vec3, const Pair*>, 256> pressed;
    const double margin = margin_;
    Sums sums;
    for (std::span rest(chunk.pairs); !rest.empty();) {
      const std::size_t some = std::min(pressed.size(), rest.size());
      std::size_t count = 0;
      for (const Pair& pair : rest.first(some)) {
        const std::size_t e = chunk.first_end + pair.own;
        const Vec3 apart = coordinates_.apart(e, pair);
        const double own = coordinates_.reach(e);
        const double other = coordinates_.reach(pair.other);
        const double range = own + other + margin * std::min(own, other);
        pressed[count] = {apart, &pair};
        count += dot(apart, apart) < range * range * Coordinates::slack ? 1 : 0;
      }
      for (const auto& [apart, pair] : std::span(pressed.data(), count)) {
        press_pair(chunk.first_end + pair->own, coordinates_.rod(pair->other), apart, sums);
      }
      rest = rest.subspan(some);
    }
    return sums;
  }

  void press_curved_wall(const Boundary& wall, Chunk& chunk) {
    for (const std::size_t m : chunk.awake) {
      coordinates_.for_each_sphere(m, [&](Vec3 lever, double radius) {
        const Vec3 place = coordinates_.position(m) + lever;
        const double margin = std::min(margin_ * radius, (wall.place - radius) / 2);
        const double size = spring(m, wall.distance(place) - radius, margin, radius, chunk.sums);
        if (size != 0) movers_[m].force += Coordinates::load(lever, wall.normal_at(place) * size);
      });
    }
  }

  /// Whether a mover's region holds its centre in a plane across an axis.
  bool is_pinned(std::size_t m, std::size_t axis) const {
    return !regions_.empty() && regions_[m] != nullptr && is_flat_along(*regions_[m], axis);
  }

  /// Two walls that face each other press together, and share a narrow gap's margin.
  void press_walls(Chunk& chunk) {
    const bool round = coordinates_.physics.box.round();
    if (round) press_curved_wall(walls_[0], chunk);
    for (std::size_t w = round ? 1 : 0; w < walls_.size(); w += 2) {
      const Boundary& low = walls_[w];
      const Boundary& high = walls_[w + 1];
      for (const std::size_t m : chunk.awake) {
        coordinates_.for_each_sphere(m, [&](Vec3 lever, double radius) {
          if (is_pinned(m, low.axis) && lever == Vec3{}) return;
          const Vec3 place = coordinates_.position(m) + lever;
          const double margin = std::min(margin_ * radius, (low.depth - 2 * radius) / 2);
          const double size = spring(m, low.distance(place) - radius, margin, radius, chunk.sums) -
                              spring(m, high.distance(place) - radius, margin, radius, chunk.sums);
          if (size != 0) movers_[m].force += Coordinates::load(lever, low.normal * size);
        });
      }
    }
  }

  /// The faces of a region press on the centres alone. They are springs as walls are, since bodies
  /// that were stopped dead on a face would jam there in a layer that cannot buckle.
  void press_regions(Chunk& chunk) {
    const Box& box = coordinates_.physics.box;
    for (const std::size_t m : chunk.awake) {
      if (regions_[m] == nullptr) continue;
      const Region& region = *regions_[m];
      const double radius = movers_[m].radius;
      Vec3 push;
      for (std::size_t k = 0; k < box.dimensions; ++k) {
        if (is_flat_along(region, k)) {
          Vec3 axis;
          axis[k] = 1;
          const auto along = Coordinates::load({}, axis);
          for (auto* motion : {&movers_[m].force, &movers_[m].velocity})
            *motion += along * -dot(*motion, along);
          continue;
        }
        if (!bounds_axis(region, box, k)) continue;
        const double half = (region.high[k] - region.low[k]) / 2;
        const double off = coordinates_.position(m)[k] - (region.low[k] + half);
        const double margin = std::min(margin_ * radius, half);
        push[k] = spring(m, half + off, margin, radius, chunk.sums) -
                  spring(m, half - off, margin, radius, chunk.sums);
      }
      movers_[m].force += Coordinates::load({}, push);
    }
  }

  /// Each side of a pair counts its overlap.
  static void tell(const Sums& sums) {
    InterruptibleStart::check(static_cast<std::size_t>(sums.overlaps + 1) / 2, "overlaps left");
  }

  /// Must follow list_neighbours() or move(), which clear the forces to save a pass over memory.
  Sums add_forces() {
    for_each_chunk([&](Chunk& chunk) {
      chunk.sums = press_springs(chunk);
      for (const auto& [e, centre, rod] : chunk.brushes)
        press_pair(e, *rod, centre - coordinates_.centre(e), chunk.sums);
      press_walls(chunk);
      if (!regions_.empty()) press_regions(chunk);
      for (const std::size_t m : chunk.awake) {
        coordinates_.accelerate(m, movers_);
        const auto& mover = movers_[m];
        chunk.sums.power += dot(mover.force, mover.velocity) / mover.mobility;
        chunk.sums.speed += dot(mover.velocity, mover.velocity);
        chunk.sums.force += dot(mover.force, mover.force);
      }
    });
    return total();
  }

  /// One step in time; returns how far the movers went, as a root mean square in radii.
  double move(double step, double kept_velocity, double kick) {
    for_each_chunk([&](Chunk& chunk) {
      for (const std::size_t m : chunk.awake) {
        auto& mover = movers_[m];
        mover.velocity = mover.velocity * kept_velocity + mover.force * kick;
        mover.clear();
        const double far = step * norm(mover.velocity) / (mover.radius * mover.finest);
        if (mover.finest < 1) chunk.sums.sweep = std::max(chunk.sums.sweep, std::min(far, 0.5));
        if (far > 0.5) mover.velocity = mover.velocity * (0.5 / far);
        chunk.sums.moved += std::min(far * far, 0.25);
        coordinates_.advance(m, mover.velocity, step);
      }
    });
    const Sums sums = total();
    // One large end that outruns its list ploughs into many small ones, however rare it is.
    return std::max(std::sqrt(sums.moved / sums.awake), sums.sweep / 2);
  }

  /// `draw` counts the random numbers.
  void shake(double speed, std::uint64_t draw) {
    for_each_chunk([&](Chunk& chunk) {
      for (std::size_t m = chunk.begin; m < chunk.end; ++m) {
        auto& mover = movers_[m];
        const double size = speed * mover.radius * mover.finest * std::sqrt(mover.mobility);
        mover.velocity = coordinates_.random_motion(m, draw) * size;
      }
    });
  }

  Coordinates coordinates_;
  const Obstacles* obstacles_;
  std::vector<Boundary> walls_ = boundaries(coordinates_.physics);
  std::vector<Mover<typename Coordinates::Motion>> movers_;
  std::vector<const Region*> regions_;  ///< of each mover, unless no species has one
  std::vector<Chunk> chunks_;
  double margin_ = 0;          ///< how far the springs reach beyond contact, in radii
  bool wants_energy_ = false;  ///< only a test for a stall does, and it costs a division a spring
  Sums latest_;
  std::uint64_t draws_ = 1000;  ///< past those that scattered the bodies
};

}  // namespace rotorgas
