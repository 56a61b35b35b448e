#include "engine/tiling.hpp"

#include <tbb/parallel_for_each.h>

#include <algorithm>
#include <atomic>
#include <cmath>

namespace rotorgas {
namespace {

std::uint32_t colour(Cell place) { return place[0] % 2 + place[1] % 2 * 2 + place[2] % 2 * 4; }

int cut_axes(Cuts cuts) {
  return static_cast<int>(std::ranges::count_if(cuts, [](auto count) { return count > 1; }));
}

/// The time that a window takes with these cuts, against that of one small tile.
double relative_time(const Grid& grid, Cuts cuts, std::size_t bodies, std::size_t threads) {
  const double tiles = static_cast<double>(cuts[0]) * cuts[1] * cuts[2];
  double work = 1 + 40 * tiles / static_cast<double>(bodies + 1);
  double unsettled = 0;
  for (std::size_t k = 0; k < 3; ++k) {
    if (cuts[k] == 1) continue;
    const double width = static_cast<double>(grid.cells()[k]) / cuts[k];
    work += (0.6 + 0.05 * static_cast<double>(k)) / width;  // cuts along z shorten runs most
    // What spreads across half a tile is left to one thread.
    const double margin = cut_axes(cuts) == 1 ? width - 0.5 : width / 2;
    unsettled += 3 * std::exp(-1.6 * margin) / cut_axes(cuts);
  }
  work += 0.1 * std::max(0.0, std::log2(static_cast<double>(bodies) / tiles / 5000));
  const double at_once = tiles / (1 << cut_axes(cuts));
  const auto cores = static_cast<double>(threads);
  // With many cores some tile always takes longer than the rest, and its neighbours wait for it.
  const double rounds = std::max(at_once > 3 * cores ? 0 : std::ceil(at_once / cores),
                                 at_once / cores + std::min(0.25 * std::log2(cores) - 0.25, 1.25));
  return work * (threads == 1 ? 1 : rounds / at_once) + unsettled;
}

}  // namespace

Region Region::whole(const Grid& grid) {
  const std::array period{grid.cells()[0], grid.cells()[1], grid.slices_per_column()};
  return {{CellRange{0, period[0]}, CellRange{0, period[1]}, CellRange{0, period[2]}}, period};
}

Region Region::interior() const {
  Region inner = *this;
  for (std::size_t k = 0; k < 3; ++k) {
    if (span[k].count == period[k]) continue;
    const std::uint32_t cell = k == 2 ? Grid::slices_per_cell : 1;
    inner.span[k] = {wrapped(span[k].first + cell, period[k]),
                     std::max(span[k].count, 2 * cell) - 2 * cell};
  }
  return inner;
}

Cuts choose_cuts(const Grid& grid, std::size_t bodies, std::size_t threads,
                 std::optional<int> tiles) {
  // Tiles are two cells wide or more, so that a resident's search stays within the region.
  const auto next = [](std::uint32_t count) {
    return count == 1 ? 2 : count + 2 * (1 + count / 16);
  };
  const auto fits = [&](std::size_t k, std::uint32_t count) {
    return count == 1 || 2 * count <= grid.cells()[k];
  };
  Cuts best{1, 1, 1};
  double least = never;
  const auto consider = [&](Cuts cuts) {
    double cost = relative_time(grid, cuts, bodies, threads);
    if (tiles) {
      cost += 1e3 * std::abs(std::log(static_cast<double>(cuts[0]) * cuts[1] * cuts[2] / *tiles));
    }
    if (cost >= least) return;
    least = cost;
    best = cuts;
  };
  for (std::uint32_t x = 1; fits(0, x); x = next(x)) {
    for (std::uint32_t y = 1; fits(1, y); y = next(y)) {
      for (std::uint32_t z = 1; fits(2, z); z = next(z)) consider({x, y, z});
    }
  }
  return best;
}

void Tiling::lay_out(const Broadphase& broadphase, Cuts cuts) {
  const Grid& grid = broadphase.grid();
  cuts_ = cuts;
  whole_ = Region::whole(grid);
  const std::uint32_t* starts = broadphase.starts();
  const std::uint64_t bodies = starts[grid.slice_count()];
  // With one axis cut, every other tile is a strip one cell wide. That leaves its neighbours the
  // widest halves for the consequences of its impacts to spread in.
  const std::uint32_t stride = cut_axes(cuts) == 1 ? 2 : 1;
  for (std::size_t k = 0; k < 3; ++k) {
    const std::uint32_t cells = grid.cells()[k];
    std::vector<std::uint32_t>& edges = edges_[k];
    edges.assign(cuts[k] + 1, 0);
    edges.back() = cells;
    for (std::uint32_t i = stride; i < cuts[k]; i += stride) {
      const std::uint32_t lowest = edges[i - stride] + 2 * stride;
      const std::uint32_t highest = cells - 2 * (cuts[k] - i);
      auto edge = static_cast<std::uint32_t>(std::uint64_t{cells} * i / cuts[k]);
      if (k == 0) {
        const auto below = [&](std::uint32_t x) { return starts[grid.slice_index({x, 0, 0})]; };
        edge = lowest;
        while (edge < highest && below(edge) / 2 + below(edge + 1) / 2 < bodies * i / cuts[k])
          ++edge;
      }
      edges[i] = std::clamp(edge, lowest, highest);
    }
    for (std::uint32_t i = 1; stride == 2 && i < cuts[k]; i += 2) edges[i] = edges[i + 1] - 1;
  }
}

Cell Tiling::place_of(std::size_t index) const {
  const auto number = static_cast<std::uint32_t>(index);
  return {number / (cuts_[1] * cuts_[2]), number / cuts_[2] % cuts_[1], number % cuts_[2]};
}

Tile Tiling::tile(std::size_t index) const {
  const Cell place = place_of(index);
  Tile made{whole_, whole_, whole_, colour(place) == 0, size() == 1};
  for (std::size_t k = 0; k < 3; ++k) {
    if (cuts_[k] == 1) continue;
    const auto width = [&](std::uint32_t i) {
      return edges_[k][i % cuts_[k] + 1] - edges_[k][i % cuts_[k]];
    };
    const std::uint32_t unit = k == 2 ? Grid::slices_per_cell : 1;
    const std::uint32_t first = edges_[k][place[k]] * unit;
    const std::uint32_t own = width(place[k]) * unit;
    const std::uint32_t behind = width(place[k] + cuts_[k] - 1) / 2 * unit;
    const std::uint32_t ahead = (width(place[k] + 1) + 1) / 2 * unit;
    made.own.span[k] = {first, own};
    made.region.span[k] = {(first + whole_.period[k] - behind) % whole_.period[k],
                           behind + own + ahead};
  }
  made.unseen = made.own.interior();
  for (std::size_t k = 0; k < 3; ++k) {
    if (place[k] % 2 == 1) made.unseen.span[k] = made.own.span[k];
  }
  return made;
}

template <class Each>
void Tiling::for_each_neighbour(std::size_t index, Each&& each) const {
  const Cell place = place_of(index);
  const auto reach = [&](std::size_t k) { return cuts_[k] > 1 ? 1 : 0; };
  const auto moved = [&](std::size_t k, int by) {
    return wrapped(by < 0 ? place[k] + cuts_[k] - 1 : place[k] + by, cuts_[k]);
  };
  for (int x = -reach(0); x <= reach(0); ++x) {
    for (int y = -reach(1); y <= reach(1); ++y) {
      for (int z = -reach(2); z <= reach(2); ++z) {
        const Cell other{moved(0, x), moved(1, y), moved(2, z)};
        if (other == place) continue;
        each((other[0] * cuts_[1] + other[1]) * cuts_[2] + other[2], colour(other));
      }
    }
  }
}

void Tiling::for_each(Crew& crew, const std::function<void(const Tile&)>& solve) const {
  if (cut_axes(cuts_) == 1 && size() <= 2 * crew.threads()) {
    // Slab and strip k go to the thread that sorted that part of space, and has it in cache.
    for (std::size_t strip = 0; strip < 2; ++strip) {
      crew.each(size() / 2, [&](std::size_t k) { solve(tile(2 * k + strip)); });
    }
    return;
  }

  // Those of the first colour are ready at once, and a tile that ends may ready others.
  std::vector<std::size_t> ready;
  std::array<int, 8> earlier_neighbours{};  // by colour
  for (std::size_t index = 0; index < size(); ++index) {
    const std::uint32_t own = colour(place_of(index));
    if (own == 0) ready.push_back(index);
    if (own == 0 || earlier_neighbours[own] > 0) continue;
    for_each_neighbour(index, [&](std::size_t, std::uint32_t other) {
      earlier_neighbours[own] += other < own ? 1 : 0;
    });
  }
  std::vector<std::atomic<int>> done_around(size());
  const auto release = [&](std::size_t index, auto&& feed) {
    const std::uint32_t own = colour(place_of(index));
    for_each_neighbour(index, [&](std::size_t neighbour, std::uint32_t other) {
      if (other < own) return;
      const int done = done_around[neighbour].fetch_add(1, std::memory_order_acq_rel) + 1;
      if (done == earlier_neighbours[other]) feed(neighbour);
    });
  };

  if (crew.threads() > 1 && size() > 2 && !crew.rehearsal) {
    tbb::this_task_arena::isolate([&] {
      tbb::parallel_for_each(ready, [&](std::size_t index, tbb::feeder<std::size_t>& feeder) {
        solve(tile(index));
        release(index, [&](std::size_t other) { feeder.add(other); });
      });
    });
    return;
  }

  std::vector<double> start(crew.rehearsal ? size() : 0);
  double span = 0;
  while (!ready.empty()) {
    const std::size_t index = ready.back();
    ready.pop_back();
    const auto task = [&] {
      solve(tile(index));
      release(index, [&](std::size_t other) { ready.push_back(other); });
    };
    if (!crew.rehearsal) {
      task();
      continue;
    }
    const double seconds = seconds_for(task);
    const double finish = start[index] + seconds;
    for_each_neighbour(index, [&](std::size_t neighbour, std::uint32_t) {
      start[neighbour] = std::max(start[neighbour], finish);
    });
    crew.rehearsal->work += seconds;
    span = std::max(span, finish);
  }
  if (crew.rehearsal) crew.rehearsal->span += span;
}

}  // namespace rotorgas
