#include "engine/search/broadphase.hpp"

#include <algorithm>
#include <limits>
#include <numeric>
#include <span>
#include <vector>

namespace rotorgas {

Broadphase::Broadphase(const EventRules& rules, const Population& population)
    : homes(population.size),
      proxies(population.size),
      rules_(rules),
      population_(population),
      guests_(4 * population.size + 1024) {}

void Broadphase::build(const WindowFrame& window, bool with_ends, Workers& workers) {
  frame_ = window;
  follows_ends_ = with_ends;
  if (with_ends) {
    const std::size_t padded = population_.size + 2 * block_size;
    ends.ensure_size(2 * population_.size);
    sphere_places_.ensure_size(3 * padded);
    sphere_radii_.ensure_size(padded);
    spheres_ = {{sphere_places_.data(), &sphere_places_[padded], &sphere_places_[2 * padded]},
                sphere_radii_.data()};
  } else {
    boxes_.ensure_size(population_.size);
  }
  measure_cells();
  if (counts_.size() < grid().slice_count()) {
    counts_.ensure_size(grid().slice_count());
    workers.split(counts_.size(), [&](std::size_t begin, std::size_t end) {
      std::fill(&counts_[begin], &counts_[end], 0);
    });
  }
  starts_.ensure_size(grid().slice_count() + 1);
  first_guest_.ensure_size(grid().cell_count());
  guest_count_ = 0;
  find_homes(workers);
  accumulate_counts(workers);
  place_proxies(workers);
}

void Broadphase::measure_cells() {
  const double unit = rules_.diameter();
  const double depth = rules_.box().flat() ? 0 : grid().cell_width(2);
  leg_length_ = 1.5 * std::max({grid().cell_width(0), grid().cell_width(1), depth});
  fast_speed_ = 3 * leg_length_ / (frame_.end - frame_.begin);
  const std::size_t cells = grid().cell_count();
  stretch_ = population_.size > 4 * cells ? 16 : population_.size > 2 * cells ? 12 : 8;
  plain_limit_[3] = resident_limit_[3] = std::numeric_limits<float>::infinity();
  for (std::size_t k = 0; k < 3; ++k) {
    const double width = grid().cell_width(k);
    const double home = k == 2 ? width / Grid::slices_per_cell : width;
    // Along an axis of so few cells, every search covers them all and a resident may roam.
    const bool unbounded = grid().cells()[k] < (k == 2 ? 3 : 4);
    const double rounding = width * 0x1p-12 + grid().period(k) * 0x1p-30;
    unbounded_[k] = unbounded ? none : 0;
    overhang_[k] = unbounded ? never : width / 2;
    resident_limit_[k] = unbounded
                             ? std::numeric_limits<float>::infinity()
                             : static_cast<float>((home / 2 + width / 2 - 2 * rounding) / unit);
    plain_limit_[k] = std::min(resident_limit_[k], static_cast<float>(0.85 * leg_length_ / unit));
    slices_per_unit_ = static_cast<float>(unit / home);
    overhang_slices_ = static_cast<float>((width / 2 - rounding) / home);
  }
}

void Broadphase::find_homes(Workers& workers) {
  const Grid space = grid();
  const bool shared = workers.share_count(population_.size) > 1 && !workers.simulated;
  // The order within a slice depends on the race between threads, and no result depends on it.
  workers.split(population_.size, [&](std::size_t begin, std::size_t end) {
    // An atomic addition waits for all that comes before it, so they get a loop of their own.
    constexpr std::size_t stretch = 128;
    const WindowFrame window = frame_;
    for (std::size_t first = begin; first < end; first += stretch) {
      const std::span<Home> some(&homes[first], std::min(stretch, end - first));
      const Motion* motion = &population_.motions[first];
      for (Home& home : some) {
        home.centre = space.point(window.track(*motion++, 0).place);  // until it is placed
        home.slot = space.slice_index(space.slice_of(home.centre));
        prefetch(&counts_[home.slot]);
      }
      for (Home& home : some) {
        std::uint32_t& count = counts_[home.slot];
        home.slot =
            shared ? std::atomic_ref(count).fetch_add(1, std::memory_order_relaxed) : count++;
      }
    }
  });
}

void Broadphase::accumulate_counts(Workers& workers) {
  // As many shares as of the bodies, so that each thread keeps to its own part of space.
  const std::size_t shares = workers.share_count(population_.size);
  const auto cell = [&](std::size_t share) { return grid().cell_count() * share / shares; };
  const auto slice = [&](std::size_t share) { return cell(share) * Grid::slices_per_cell; };
  std::vector<std::uint32_t> totals(shares);
  if (shares > 1) {
    workers.each(shares, [&](std::size_t k) {
      totals[k] = std::reduce(&counts_[slice(k)], &counts_[slice(k + 1)], 0U);
    });
    std::exclusive_scan(totals.begin(), totals.end(), totals.begin(), 0U);
  }
  workers.each(shares, [&](std::size_t k) {
    std::exclusive_scan(&counts_[slice(k)], &counts_[slice(k + 1)], &starts_[slice(k)], totals[k]);
    std::fill(&counts_[slice(k)], &counts_[slice(k + 1)], 0);
    std::fill(&first_guest_[cell(k)], &first_guest_[cell(k + 1)], none);
  });
  starts_[slice(shares)] = static_cast<std::uint32_t>(population_.size);
}

void Broadphase::place_proxies(Workers& workers) {
  const Grid space = grid();
  const std::array<std::uint64_t, 3> half_size{(1ULL << 62U) / space.cells()[0],
                                               (1ULL << 62U) / space.cells()[1],
                                               (1ULL << 62U) / space.slices_per_column()};
  workers.split(population_.size, [&](std::size_t begin, std::size_t end) {
    if (follows_ends_) {
      std::fill(&sphere_radii_[begin], &sphere_radii_[end],
                std::numeric_limits<float>::quiet_NaN());
    }
    const WindowFrame window = frame_;
    for (auto body = static_cast<std::uint32_t>(begin); body < end; ++body) {
      const Motion& motion = population_.motions[body];
      Home& home = homes[body];
      const GridPoint point = home.centre;
      const Cell slice = space.slice_of(point);
      home.slot += starts_[space.slice_index(slice)];
#pragma GCC unroll 3
      for (std::size_t k = 0; k < 3; ++k) {
        home.centre[k] = static_cast<std::uint32_t>(((2 * slice[k] + 1) * half_size[k]) >> 31U);
      }
      const Track path = window.track(motion, rules_.shape(motion.species).reach);
      window.proxy(point, path, body).toggled().store(proxies[home.slot]);
    }
  });
}

CellBox Broadphase::guest_cells(const BodyShape& shape, const Motion& motion, double from,
                                double until) const {
  const Track path = frame_.track(motion, shape.reach);
  const Vec3 first = path.place + path.velocity * (from - frame_.middle);
  const Vec3 last = path.place + path.velocity * (until - frame_.middle);
  CellBox extent;
  for (std::size_t k = 0; k < 3; ++k) {
    const double reach = path.radius * (1 + 0x1p-14) + overhang_[k];
    extent[k] =
        grid().range(k, std::min(first[k], last[k]) - reach, std::max(first[k], last[k]) + reach);
  }
  return extent;
}

bool Broadphase::sign(std::uint32_t body, const CellBox& extent) {
  std::size_t unsigned_lists = 0;
  const auto is_signed = [&](Cell slice) {
    bool found = false;
    for_each_guest(slice, [&](std::uint32_t guest) { found |= guest == body; });
    return found;
  };
  for_each_cell(extent, [&](Cell slice) { unsigned_lists += is_signed(slice) ? 0 : 1; });
  if (unsigned_lists == 0) return true;
  std::size_t entry = guest_count_.fetch_add(unsigned_lists, std::memory_order_relaxed);
  if (entry + unsigned_lists > std::min<std::size_t>(guests_.size(), none)) return false;
  for_each_cell(extent, [&](Cell slice) {
    if (is_signed(slice)) return;
    std::uint32_t& first = first_guest_[grid().slice_index(slice) / Grid::slices_per_cell];
    guests_[entry] = {body, first};
    first = static_cast<std::uint32_t>(entry++);
  });
  return true;
}

}  // namespace rotorgas
