// A tile's opening: the contacts of the flights that its bodies bring into the window. In a thin
// gas that is nearly all the work.
//
// Most bodies are plain: residents that nothing from another tile can reach. They need no query or
// list of their own, and are swept against each other a group at a time. The rest are then shown
// one by one, and each searches all that is visible. Where ends are followed, all go that way.

#include <algorithm>
#include <span>

#include "engine/schedule/solver.hpp"

namespace rotorgas {

void Solver::open_tile() {
  const Region inner = tile_.first ? tile_.own : tile_.own.interior();
  const std::size_t plain = broadphase_.follows_ends() ? 0 : show_plain(inner);
  stats.searches += static_cast<std::int64_t>(plain);
  if (plain > 0) sweep(inner);
  for (std::size_t k = 0; k < shown_.size() && !failure; ++k) {
    fetch(broadphase_.proxies[shown_[std::min(k + 40, shown_.size() - 1)]].owner);
    add_first_query(shown_[k]);
  }
}

std::size_t Solver::show_plain(const Region& inner) {
  const bool needs_flight = narrowphase_.surrounded() || !tile_.alone;
  std::size_t left = 0;
  for (std::size_t k = 0; k < shown_.size(); ++k) {
    const std::uint32_t slot = shown_[k];
    const std::uint32_t soon =
        broadphase_.proxies[shown_[std::min(k + 16, shown_.size() - 1)]].owner;
    if (needs_flight) fetch(soon);
    const ProxyHalves proxy = ProxyHalves::load(broadphase_.proxies[slot]).toggled();
    const std::uint32_t body = proxy.rest[3];
    const Home& home = broadphase_.homes[body];
    bool plain = broadphase_.stays_home(proxy, home);
    if (!tile_.first) {
      const Cell slice = frame_.grid.slice_of(home.centre);
      plain = plain && inner.holds(slice) && !broadphase_.has_guests(slice);
    }
    if (!plain) {
      shown_[left++] = slot;
      continue;
    }
    history_.latest[body] = none;
    proxy.store(broadphase_.proxies[slot]);
    if (!needs_flight) continue;

    const Query query = opening_query(body);
    if (narrowphase_.surrounded()) narrowphase_.test_walls_and_bath(query);
    if (!tile_.alone) fastest_ = std::max(fastest_, frame_.squared_speed(*query.segment.motion));
  }
  const std::size_t plain = shown_.size() - left;
  shown_.resize(left);
  return plain;
}

void Solver::sweep(const Region& inner) {
  const Grid& grid = frame_.grid;
  const CellBox& extent = inner.extent;
  // The small torus is several cells long, so that few boxes overlap on it but not in truth.
  Cell repeats = grid.cells();
  for (std::uint32_t& count : repeats) count = std::max(count / 5, 1U);
  for_each_run(grid, broadphase_.starts(), extent, [&](std::uint32_t begin, std::uint32_t end) {
    box_proxies(filter_for(nullptr), repeats, broadphase_.swept(), {begin, end});
  });
  const auto column_at = [&](std::uint32_t x, std::uint32_t y) {
    return broadphase_.starts() + grid.slice_index({x, y, 0});
  };
  for (std::uint32_t x = extent[0].first; x < extent[0].first + extent[0].count; ++x) {
    for (std::uint32_t y = extent[1].first; y < extent[1].first + extent[1].count && !failure;
         ++y) {
      // Each pair of columns is taken once, when the later of the two has its turn.
      const std::uint32_t* own = column_at(x, y);
      std::array<const std::uint32_t*, 9> columns{own};
      std::size_t count = 1;
      for (std::uint32_t i = 0; i < std::min(grid.cells()[0], 3U); ++i) {
        for (std::uint32_t j = 0; j < std::min(grid.cells()[1], 3U); ++j) {
          const std::uint32_t near_x =
              wrapped(wrapped(x + i + grid.cells()[0] - 1, grid.cells()[0]), grid.cells()[0]);
          const std::uint32_t near_y =
              wrapped(wrapped(y + j + grid.cells()[1] - 1, grid.cells()[1]), grid.cells()[1]);
          const bool inside = inner.holds(0, {near_x, 1}) && inner.holds(1, {near_y, 1});
          if (inside && column_at(near_x, near_y) < own)
            columns[count++] = column_at(near_x, near_y);
        }
      }
      sweep_column({columns.data(), count}, extent[2]);
    }
  }
  test_swept();
}

void Solver::sweep_column(std::span<const std::uint32_t* const> columns, CellRange slices) {
  const Grid& grid = frame_.grid;
  const Filter filter = filter_for(nullptr);
  const Swept swept = broadphase_.swept();
  const auto slice_of = [&](std::uint32_t slot) {
    return static_cast<int>(grid.slice_of(swept.proxies[slot].place)[2]);
  };
  constexpr auto reach = static_cast<int>(Grid::slices_per_cell);
  const auto period = static_cast<int>(grid.slices_per_column());
  const auto bottom = static_cast<int>(slices.first);
  const auto top = static_cast<int>(slices.first + slices.count);
  const bool wraps = top - bottom == period;
  const std::uint32_t group_size = sweep_group_size();

  for (std::uint32_t first = columns[0][bottom]; first < columns[0][top]; first += group_size) {
    const EntryRun group{first, std::min(first + group_size, columns[0][top])};
    // Two residents can touch only if their homes are at most a cell apart along z.
    int low = slice_of(group.begin) - reach;
    int high = slice_of(group.end - 1) + reach + 1;
    if (!wraps || high - low >= period) {
      low = wraps ? bottom : std::max(low, bottom);
      high = wraps ? top : std::min(high, top);
    }
    std::array<EntryRun, 18> runs;
    std::size_t count = 0;
    std::size_t partners = group_size;
    const auto add_runs = [&](int from, int until) {
      for (const std::uint32_t* column : columns) {
        const EntryRun run{column[from], std::min(column[until], group.begin)};
        runs[count] = run;
        count += run.begin < run.end ? 1 : 0;
        partners += std::max(run.begin, run.end) - run.begin;
      }
    };
    add_runs(std::max(low, 0), std::min(high, period));
    if (low < 0) add_runs(low + period, period);
    if (high > period) add_runs(0, high - period);

    const std::size_t most = swept_count_ + partners * group_size;
    if (swept_.size() < most) swept_.resize(2 * most);
    stats.candidates += static_cast<std::int64_t>(partners * group_size);
    swept_count_ += sweep_group(filter, swept, group, {runs.data(), count}, &swept_[swept_count_]);
    if (swept_count_ >= batch_limit) test_swept();
    if (++batches_ % 256 == 0) check_effort();
  }
}

void Solver::test_swept() {
  std::array<std::uint32_t, batch_limit> owners{};
  std::array<std::uint32_t, batch_limit> end_masks{};
  for (std::size_t first = 0; first < swept_count_; first += batch_limit) {
    const std::size_t count = std::min(batch_limit, swept_count_ - first);
    for (std::uint32_t k = 0, queries = 0; k < count; ++k) {
      const SweptPair& pair = swept_[first + k];
      if (k == 0 || pair.first != swept_[first + k - 1].first)
        queries_[queries++] = opening_query(pair.first);
      owners[k] = pair.second;
      end_masks[k] = 16 * (queries - 1) + 0b1111;
    }
    const FilterHits hits{owners.data(), end_masks.data()};
    test(hits, count);  // the batch is empty, so it tries no walls
  }
  swept_count_ = 0;
}

}  // namespace rotorgas
