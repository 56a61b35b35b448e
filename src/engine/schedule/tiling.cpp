#include "engine/schedule/tiling.hpp"

#include <tbb/parallel_for_each.h>

#include <algorithm>
#include <atomic>
#include <cassert>
#include <cmath>
#include <numeric>
#include <thread>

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
  double deferred = 0;
  for (std::size_t k = 0; k < 3; ++k) {
    if (cuts[k] == 1) continue;
    const double width = static_cast<double>(grid.cells()[k]) / cuts[k];
    work += (0.6 + 0.05 * static_cast<double>(k)) / width;  // cuts along z shorten runs most
    // What spreads across half a tile is left to one thread.
    const double margin = cut_axes(cuts) == 1 ? width - 0.5 : width / 2;
    deferred += 3 * std::exp(-1.6 * margin) / cut_axes(cuts);
  }
  work += 0.1 * std::max(0.0, std::log2(static_cast<double>(bodies) / tiles / 5000));
  const double at_once = tiles / (1 << cut_axes(cuts));
  const auto cores = static_cast<double>(threads);
  // With many cores some tile always takes longer than the rest, and its neighbours wait for it.
  const double rounds = std::max(at_once > 3 * cores ? 0 : std::ceil(at_once / cores),
                                 at_once / cores + std::min(0.25 * std::log2(cores) - 0.25, 1.25));
  return work * (threads == 1 ? 1 : rounds / at_once) + deferred;
}

/// How many bodies have their homes in the first `cells` along an axis.
std::uint64_t bodies_below(const Broadphase& broadphase, std::size_t axis, std::uint32_t cells) {
  const Grid& grid = broadphase.grid();
  // They make one run of slots in each block of the axes before it.
  const std::size_t block = axis == 0   ? grid.slice_count()
                            : axis == 1 ? grid.slice_count() / grid.cells()[0]
                                        : grid.slices_per_column();
  const std::size_t run = block / grid.cells()[axis] * cells;
  std::uint64_t count = 0;
  for (std::size_t first = 0; first < grid.slice_count(); first += block) {
    count += broadphase.starts()[first + run] - broadphase.starts()[first];
  }
  return count;
}

}  // namespace

Region Region::whole(const Grid& grid) {
  const std::array period{grid.cells()[0], grid.cells()[1], grid.slices_per_column()};
  return {{CellRange{0, period[0]}, CellRange{0, period[1]}, CellRange{0, period[2]}}, period};
}

bool Region::overlaps(const Region& other) const {
  for (std::size_t k = 0; k < 3; ++k) {
    if (!holds(k, {other.extent[k].first, 1}) && !other.holds(k, {extent[k].first, 1}))
      return false;
  }
  return true;
}

Region Region::interior() const {
  Region inner = *this;
  for (std::size_t k = 0; k < 3; ++k) {
    if (extent[k].count == period[k]) continue;
    const std::uint32_t cell = k == 2 ? Grid::slices_per_cell : 1;
    inner.extent[k] = {wrapped(extent[k].first + cell, period[k]),
                       std::max(extent[k].count, 2 * cell) - 2 * cell};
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
  const std::uint64_t bodies = broadphase.starts()[grid.slice_count()];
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
      // By bisection, the first edge with its share of the bodies below the middle of its cell.
      std::uint32_t edge = lowest;
      for (std::uint32_t last = highest; edge < last;) {
        const std::uint32_t middle = (edge + last) / 2;
        if (bodies_below(broadphase, k, middle) + bodies_below(broadphase, k, middle + 1) <
            2 * bodies * i / cuts[k]) {
          edge = middle + 1;
        } else {
          last = middle;
        }
      }
      edges[i] = edge;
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
    made.own.extent[k] = {first, own};
    made.region.extent[k] = {(first + whole_.period[k] - behind) % whole_.period[k],
                             behind + own + ahead};
  }
  made.unseen = made.own.interior();
  for (std::size_t k = 0; k < 3; ++k) {
    if (place[k] % 2 == 1) made.unseen.extent[k] = made.own.extent[k];
  }
  return made;
}

std::vector<Tile> Tiling::tiles() const {
  std::vector<Tile> all(size());
  for (std::size_t index = 0; index < size(); ++index) all[index] = tile(index);
  return all;
}

void Tiling::assert_regions_apart(std::span<const Tile> all) const {
  // Tiles that are not neighbours are two or more apart along some axis. A region holds its own
  // tile, so one that stops short of the next but one reaches none beyond it.
  for (std::size_t index = 0; index < all.size(); ++index) {
    assert(all[index].region.holds(all[index].own.extent));
    for (std::size_t k = 0; k < 3; ++k) {
      if (cuts_[k] < 4) continue;
      Cell other = place_of(index);
      other[k] = wrapped(other[k] + 2, cuts_[k]);
      assert(!all[index].region.overlaps(all[index_of(other)].region) && "regions overlap");
    }
  }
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
        each(index_of(other), colour(other));
      }
    }
  }
}

void Tiling::for_each(Workers& workers, const std::function<void(const Tile&)>& solve) const {
#ifndef NDEBUG
  assert_regions_apart(tiles());
#endif
  if (cut_axes(cuts_) == 1 && size() <= 2 * workers.threads()) {
    // Slab and strip k go to the thread that sorted that part of space, and has it in cache.
    for (std::size_t strip = 0; strip < 2; ++strip) {
      workers.each(size() / 2, [&](std::size_t k) { solve(tile(2 * k + strip)); });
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

  if (workers.threads() > 1 && size() > 2 && !workers.simulated) {
#ifdef ROTORGAS_PLAIN_THREADS
    // Taken in order of colour, no tile waits for a later one. Only the counters order the threads.
    std::vector<std::size_t> order(size());
    std::iota(order.begin(), order.end(), 0);
    std::ranges::stable_sort(order, {}, [&](std::size_t index) { return colour(place_of(index)); });
    on_plain_threads(size(), [&](std::size_t k) {
      const int awaited = earlier_neighbours[colour(place_of(order[k]))];
      while (done_around[order[k]].load(std::memory_order_acquire) < awaited) {
        std::this_thread::yield();
      }
      solve(tile(order[k]));
      release(order[k], [](std::size_t) {});
    });
#else
    tbb::this_task_arena::isolate([&] {
      tbb::parallel_for_each(ready, [&](std::size_t index, tbb::feeder<std::size_t>& feeder) {
        solve(tile(index));
        release(index, [&](std::size_t other) { feeder.add(other); });
      });
    });
#endif
    return;
  }

  std::vector<double> start(workers.simulated ? size() : 0);
  double span = 0;
  while (!ready.empty()) {
    const std::size_t index = ready.back();
    ready.pop_back();
    const auto task = [&] {
      solve(tile(index));
      release(index, [&](std::size_t other) { ready.push_back(other); });
    };
    if (!workers.simulated) {
      task();
      continue;
    }
    const double seconds = seconds_for(task);
    const double finish = start[index] + seconds;
    for_each_neighbour(index, [&](std::size_t neighbour, std::uint32_t) {
      start[neighbour] = std::max(start[neighbour], finish);
    });
    workers.simulated->work += seconds;
    span = std::max(span, finish);
  }
  if (workers.simulated) workers.simulated->span += span;
}

}  // namespace rotorgas
