#include "engine/broadphase.hpp"

#include <algorithm>
#include <limits>
#include <numeric>
#include <span>
#include <vector>

namespace rotorgas {

Broadphase::Broadphase(const Dynamics& dynamics, const Population& population)
    : homes(population.size),
      proxies(population.size),
      dynamics_(dynamics),
      population_(population),
      guests_(4 * population.size + 1024) {}

void Broadphase::build(const WindowFrame& window, bool with_ends, Crew& crew) {
  frame_ = window;
  follows_ends_ = with_ends;
  if (with_ends) ends.make_room(2 * population_.size);
  measure_cells();
  if (counts_.size() < grid().slice_count()) {
    counts_.make_room(grid().slice_count());
    crew.split(counts_.size(), [&](std::size_t begin, std::size_t end) {
      std::fill(&counts_[begin], &counts_[end], 0);
    });
  }
  starts_.make_room(grid().slice_count() + 1);
  first_guest_.make_room(grid().cell_count());
  guest_count_ = 0;
  find_homes(crew);
  accumulate_counts(crew);
  place_proxies(crew);
}

void Broadphase::measure_cells() {
  const double unit = dynamics_.diameter();
  leash_[3] = std::numeric_limits<float>::infinity();
  for (std::size_t k = 0; k < 3; ++k) {
    const double width = grid().cell_width(k);
    const double home = k == 2 ? width / Grid::slices_per_cell : width;
    // Along an axis of so few cells, every search covers them all and a resident may roam.
    const bool roams = grid().cells()[k] < (k == 2 ? 3 : 4);
    const double rounding = width * 0x1p-12 + grid().period(k) * 0x1p-30;
    roaming_[k] = roams ? none : 0;
    overhang_[k] = roams ? never : width / 2;
    leash_[k] = roams ? std::numeric_limits<float>::infinity()
                      : static_cast<float>((home / 2 + width / 2 - 2 * rounding) / unit);
    slices_per_unit_ = static_cast<float>(unit / home);
    overhang_slices_ = static_cast<float>((width / 2 - rounding) / home);
  }
}

void Broadphase::find_homes(Crew& crew) {
  const Grid space = grid();
  const double middle = frame_.middle;
  const bool shared = crew.share_count(population_.size) > 1 && !crew.rehearsal;
  const std::array<double, 3> size{0x1p32 / space.cells()[0], 0x1p32 / space.cells()[1],
                                   0x1p32 / space.slices_per_column()};
  // The order within a slice depends on the race between threads, and no result depends on it.
  crew.split(population_.size, [&](std::size_t begin, std::size_t end) {
    // An atomic addition waits for all that comes before it, so they get a loop of their own.
    constexpr std::size_t stretch = 128;
    for (std::size_t first = begin; first < end; first += stretch) {
      const std::span<Home> some(&homes[first], std::min(stretch, end - first));
      const Motion* motion = &population_.motions[first];
      for (Home& home : some) {
        const Cell slice = space.slice_of(space.point(motion++->at(middle)));
        for (std::size_t k = 0; k < 3; ++k) {
          home.centre[k] = static_cast<std::uint32_t>((slice[k] + 0.5) * size[k]);
        }
        home.slot = space.slice_index(slice);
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

void Broadphase::accumulate_counts(Crew& crew) {
  // As many shares as of the bodies, so that each thread keeps to its own part of space.
  const std::size_t shares = crew.share_count(population_.size);
  const auto cell = [&](std::size_t share) { return grid().cell_count() * share / shares; };
  const auto slice = [&](std::size_t share) { return cell(share) * Grid::slices_per_cell; };
  std::vector<std::uint32_t> totals(shares);
  if (shares > 1) {
    crew.each(shares, [&](std::size_t k) {
      totals[k] = std::reduce(&counts_[slice(k)], &counts_[slice(k + 1)], 0U);
    });
    std::exclusive_scan(totals.begin(), totals.end(), totals.begin(), 0U);
  }
  crew.each(shares, [&](std::size_t k) {
    std::exclusive_scan(&counts_[slice(k)], &counts_[slice(k + 1)], &starts_[slice(k)], totals[k]);
    std::fill(&counts_[slice(k)], &counts_[slice(k + 1)], 0);
    std::fill(&first_guest_[cell(k)], &first_guest_[cell(k + 1)], none);
  });
  starts_[slice(shares)] = static_cast<std::uint32_t>(population_.size);
}

void Broadphase::place_proxies(Crew& crew) {
  const Grid space = grid();
  crew.split(population_.size, [&](std::size_t begin, std::size_t end) {
    const WindowFrame window = frame_;
    for (auto body = static_cast<std::uint32_t>(begin); body < end; ++body) {
      const Motion& motion = population_.motions[body];
      Home& home = homes[body];
      home.slot += starts_[space.slice_index(space.slice_of(home.centre))];
      window.proxy(dynamics_.form(motion.species), motion, body)
          .toggled()
          .store(proxies[home.slot]);
    }
  });
}

void Broadphase::list_in_narrow_grid(Cell home, CellRange slices, std::uint32_t limit,
                                     CandidateList& list) const {
  const auto around = [&](std::size_t k) {
    const std::uint32_t cells = grid().cells()[k];
    return CellRange{(home[k] + cells - 1) % cells, std::min(cells, 3U)};
  };
  for_each_run(
      grid(), starts(), {around(0), around(1), slices},
      [&](std::uint32_t begin, std::uint32_t end) { list.append(begin, std::min(end, limit)); });
}

Span Broadphase::guest_span(const Form& form, const Motion& motion, double from) const {
  const Vec3 first = motion.at(from);
  const Vec3 last = motion.at(frame_.end);
  Span span;
  for (std::size_t k = 0; k < 3; ++k) {
    const double reach = form.reach * (1 + 0x1p-14) + overhang_[k];
    span[k] =
        grid().range(k, std::min(first[k], last[k]) - reach, std::max(first[k], last[k]) + reach);
  }
  return span;
}

bool Broadphase::sign(std::uint32_t body, const Span& span) {
  std::size_t unsigned_lists = 0;
  const auto is_signed = [&](Cell slice) {
    bool found = false;
    for_each_guest(slice, [&](std::uint32_t guest) { found |= guest == body; });
    return found;
  };
  for_each_cell(span, [&](Cell slice) { unsigned_lists += is_signed(slice) ? 0 : 1; });
  if (unsigned_lists == 0) return true;
  std::size_t entry = guest_count_.fetch_add(unsigned_lists, std::memory_order_relaxed);
  if (entry + unsigned_lists > std::min<std::size_t>(guests_.size(), none)) return false;
  for_each_cell(span, [&](Cell slice) {
    if (is_signed(slice)) return;
    std::uint32_t& first = first_guest_[grid().slice_index(slice) / Grid::slices_per_cell];
    guests_[entry] = {body, first};
    first = static_cast<std::uint32_t>(entry++);
  });
  return true;
}

}  // namespace rotorgas
