#include "engine/schedule/plan.hpp"

#include <algorithm>
#include <bit>
#include <cmath>

namespace rotorgas {

Vec3 GridFrame::share_of(const Motion& motion, double time) const {
  Vec3 place = motion.at(time) + fall * (0.5 * time * time) - drift * time + origin;
  place.x -= (lean + lean_rate * time) * place.y;
  for (std::size_t k = 0; k < 3; ++k) {
    const double share = place[k] / (period[k] * (1 + strain_rate[k] * time));
    place[k] = share - std::floor(share);
  }
  return place;
}

Vec3 GridFrame::velocity_of(const Motion& motion, double time) const {
  Vec3 velocity = motion.velocity + fall * time - drift;
  velocity.x -= (lean + lean_rate * time) * velocity.y + lean_rate * motion.at(time).y;
  return velocity - each_times(strain_rate, motion.at(time));
}

Partition::Partition(std::size_t count, std::vector<Vec3> sample, Vec3 period, double thinnest) {
  if (count <= 1) return;
  // A cut costs in proportion to the bodies near it, so axes are judged by the gas's own extent.
  std::array<std::vector<double>, 3> sorted;
  Vec3 extent;
  for (std::size_t k = 0; k < 3; ++k) {
    for (const Vec3& place : sample) sorted[k].push_back(place[k]);
    std::ranges::sort(sorted[k]);
    extent[k] = period[k] * 2 * (sorted[k][sample.size() * 3 / 4] - sorted[k][sample.size() / 4]);
  }
  std::array<std::size_t, 3> best{1, 1, 1};
  double least = never;
  count = std::min(count, most_domains);
  for (std::size_t x = 1; x <= count; ++x) {
    for (std::size_t y = 1; x * y <= count; ++y) {
      const std::array cuts{x, y, count / (x * y)};
      double cost = 1;
      for (std::size_t k = 0; k < 3; ++k) {
        const auto slabs = static_cast<double>(cuts[k]);
        cost *= cuts[k] == 1 ? 1 : extent[k] > 0 ? 1 / slabs + thinnest / extent[k] : never;
      }
      // The wish comes first, since it may be the user's.
      if (x * y * cuts[2] < count) cost *= 1e3;
      if (cost >= least) continue;
      least = cost;
      best = cuts;
    }
  }
  size_ = best[0] * best[1] * best[2];
  for (std::size_t k = 0, stride = 1; k < 3; stride *= best[k++]) {
    for (std::size_t slab = 0; best[k] > 1 && slab < best[k]; ++slab) {
      const auto cut = [&](std::size_t number) {
        return number == 0         ? 0
               : number == best[k] ? 1
                                   : sorted[k][sample.size() * number / best[k]];
      };
      std::uint64_t domains = 0;
      for (std::size_t domain = 0; domain < size_; ++domain) {
        if (domain / stride % best[k] == slab) domains |= std::uint64_t{1} << domain;
      }
      slabs_[k].push_back({cut(slab), cut(slab + 1), domains});
    }
  }
}

std::array<double, 2> Partition::range(std::size_t domain, std::size_t axis) const {
  for (const Slab& slab : slabs_[axis]) {
    if ((slab.domains >> domain & 1U) != 0) return {slab.begin, slab.end};
  }
  return {0, 1};
}

std::uint64_t Partition::holders(Vec3 centre, Vec3 half) const {
  std::uint64_t all = ~std::uint64_t{0} >> (64 - size_);
  for (std::size_t k = 0; k < 3; ++k) {
    if (slabs_[k].empty()) continue;
    std::uint64_t touched = 0;
    for (const Slab& slab : slabs_[k]) {
      const double apart = std::abs(centre[k] - (slab.begin + slab.end) / 2);
      const bool misses = std::min(apart, 1 - apart) > half[k] + (slab.end - slab.begin) / 2;
      touched |= slab.domains & (static_cast<std::uint64_t>(misses) - 1);
    }
    all &= touched;
  }
  return all;
}

std::uint64_t Plan::may_touch(const Motion& motion, double time) const {
  // Its middle is within a skin of its start, and its balls sweep no further than that from there.
  const double near = 1.001 * (grid.stretch * reaches[motion.species] + 2 * (grid.swell + skin));
  Vec3 half;
  for (std::size_t k = 0; k < 3; ++k) half[k] = near / grid.period[k] + 0x1p-18;
  return partition.holders(grid.share_of(motion, time), half);
}

std::vector<SieveLevel> Plan::levels_of(std::size_t domain, std::size_t bodies) const {
  std::vector<SieveLevel> own = levels;
  for (SieveLevel& level : own) {
    for (std::size_t k = 0; k < 3; ++k) {
      SieveLevel::Axis& axis = level.axes[k];
      const auto [low, high] = partition.range(domain, k);
      const double beyond =
          std::min(2 * (grid.stretch * reach + grid.swell + skin) / grid.period[k], 1.0);
      const auto first = static_cast<std::int32_t>(std::floor((low - beyond) * axis.cells - 0.5));
      const auto last = static_cast<std::int32_t>(std::floor((high + beyond) * axis.cells + 0.5));
      axis.count = std::min(last - first + 1, axis.cells);
      axis.first = axis.count == axis.cells ? 0 : (first + axis.cells) % axis.cells;
    }
    // Memory follows the bodies, however vast the box.
    const auto stored = [&] {
      return 1.0 * level.axes[0].stored() * level.axes[1].stored() * level.axes[2].stored();
    };
    while (stored() > 64 + static_cast<double>(bodies) * mean_balls / 4) {
      SieveLevel::Axis& axis = *std::ranges::max_element(level.axes, {}, &SieveLevel::Axis::stored);
      axis.mask = static_cast<std::int32_t>(std::bit_floor(axis.stored() - 1U)) - 1;
    }
  }
  return own;
}

}  // namespace rotorgas
