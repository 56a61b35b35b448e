#pragma once

// The spatial hash of one window. Each body gets a home, the slice of the grid that holds it in the
// middle of the window, and a slot among the proxies, sorted by home. Neither changes until the
// next window, however often the body is hit, so there are no cell-crossing events.
//
// A flight that keeps within half a cell of its home is a resident. Two residents can only touch if
// their homes are neighbours. Any other flight, of a fast or a large body, is a guest: it signs the
// guest list of every cell whose residents it could touch.

#include <array>
#include <atomic>
#include <bit>
#include <cstdint>
#include <cstring>
#include <limits>
#include <utility>

#include "engine/search/candidate_list.hpp"
#include "engine/search/run_list.hpp"
#include "engine/search/window_frame.hpp"
#include "engine/state/buffer.hpp"
#include "engine/state/history.hpp"
#include "engine/state/population.hpp"

namespace rotorgas {

struct Home {
  GridPoint centre;
  std::uint32_t slot;
};

/// Cells along x and y, and slices along z.
using CellBox = std::array<CellRange, 3>;

/// Where the residents live that one resident could touch.
struct Surroundings {
  CellRange slices;  ///< none, if the flight is no resident
  Words below;       ///< along x and y: all ones if the column on that side counts
  Words above;
};

class Broadphase {
 public:
  /// In Proxy::owner: the proxy holds only the last flight, and must be renewed before use.
  static constexpr std::uint32_t outdated = 0x80000000;

  Broadphase(const EventRules& rules, const Population& population);

  /// Sorts all bodies for a new window, with their proxies hidden.
  void build(const WindowFrame& window, bool with_ends, Workers& workers);

  const WindowFrame& frame() const { return frame_; }
  const Grid& grid() const { return frame_.grid; }
  bool follows_ends() const { return follows_ends_; }
  Swept swept() const { return {proxies.data(), boxes_.data()}; }
  const SweptSpheres& spheres() const { return spheres_; }
  /// The first slot of each slice.
  const std::uint32_t* starts() const { return starts_.data(); }
  Cell home_slice(std::uint32_t body) const { return grid().slice_of(homes[body].centre); }

  /// Lets searches see the proxies of `probe`, with radii larger by `widening`.
  void publish(const Probe& probe, float widening = 0) const {
    const auto body = ProxyHalves::load(probe.body);
    if (!follows_ends_)
      return body.with_radius(body.radius() + widening).store(proxies[probe.entry]);
    for (std::size_t k = 0; k < 3; ++k) spheres_.place[k][probe.entry] = probe.body.place[k];
    spheres_.radius[probe.entry] = probe.swept_radius + widening;
    for (std::size_t k = 0; k < 2; ++k) {
      const auto end = ProxyHalves::load(probe.ends[k]);
      end.with_radius(end.radius() + widening).store(ends[2 * probe.entry + k]);
    }
  }
  /// Marks the proxies in `slot` as outdated, and widens them so that a search finds the body
  /// wherever it was in the window. Its last flight began a `share` of the way through the window,
  /// and before that it travelled at most `path`, which may be infinite.
  void outdate(std::uint32_t slot, float share, float path) const {
    const auto mark = [](Proxy& proxy, float radius) {
      proxy.radius = radius;
      proxy.owner |= outdated;
    };
    if (follows_ends_) {
      spheres_.radius[slot] = frame_.finite_if_near(spheres_.radius[slot] + path, 0);
      mark(ends[2 * slot], std::numeric_limits<float>::infinity());
      mark(ends[2 * slot + 1], std::numeric_limits<float>::infinity());
    } else {
      Proxy& whole = proxies[slot];
      const float travel = length(ProxyHalves::load(whole).travel());
      mark(whole, frame_.finite_if_near(whole.radius + path + share * travel, travel));
    }
  }

  /// The surroundings of `probe`, whose `home` lies in `slice`.
  Surroundings surroundings(const Probe& probe, const Home& home, std::uint32_t slice) const;
  /// Whether `proxy` is a resident all through the window, and not fast.
  bool stays_home(ProxyHalves proxy, const Home& home) const {
    const Floats reach =
        absolute(offset_of(proxy, home)) + absolute(proxy.travel()) * 0.5F + proxy.radius();
    const auto strays = std::bit_cast<std::array<std::uint64_t, 2>>(reach > plain_limit_);
    return (strays[0] | strays[1]) == 0;
  }
  /// Adds to `list` the slots in the surroundings of `home`. Columns that start after the slice
  /// `limit` may be left out.
  template <class List>
  void list_residents(Cell home, const Surroundings& near, std::uint32_t limit, List& list) const;

  /// Whether a flight crosses so many cells in the window that it searches leg by leg.
  bool is_fast(const Motion& motion) const {
    return frame_.squared_speed(motion) > fast_speed_ * fast_speed_;
  }
  double leg_length() const { return leg_length_; }

  /// Where the residents live that a flight could touch between two times.
  CellBox guest_cells(const BodyShape& shape, const Motion& motion, double from,
                      double until) const;
  /// Signs the guest lists of `extent`. Returns false if they are full; see widen_guest_lists().
  bool sign(std::uint32_t body, const CellBox& extent);
  void widen_guest_lists() { guests_.ensure_size(4 * guests_.size()); }

  /// Starts to bring what the first filter reads into cache.
  void fetch_run(EntryRun run) const {
    for (std::uint32_t slot = run.begin; slot <= run.end; slot += follows_ends_ ? 16 : 2) {
      if (follows_ends_) {
        for (const std::uint32_t* place : spheres_.place) prefetch(place + slot);
        prefetch(spheres_.radius + slot);
      } else {
        prefetch(&proxies[slot]);
      }
    }
  }
  void fetch_guests(Cell slice) const {
    prefetch(&first_guest_[grid().slice_index(slice) / Grid::slices_per_cell]);
  }
  bool has_guests(Cell slice) const {
    return first_guest_[grid().slice_index(slice) / Grid::slices_per_cell] != none;
  }
  /// Calls `each(body)` for the guests of the cell that holds `slice`.
  template <class Each>
  void for_each_guest(Cell slice, Each&& each) const {
    const std::uint32_t cell = grid().slice_index(slice) / Grid::slices_per_cell;
    for (std::uint32_t k = first_guest_[cell]; k != none; k = guests_[k].next)
      each(guests_[k].body);
  }

  /// Calls `each(slice)` with one slice of every cell that `extent` touches.
  template <class Each>
  void for_each_cell(const CellBox& extent, Each&& each) const {
    constexpr std::uint32_t per_cell = Grid::slices_per_cell;
    const auto& cells = grid().cells();
    const std::uint32_t first = extent[2].first / per_cell;
    const std::uint32_t count =
        std::min((extent[2].first + extent[2].count - 1) / per_cell - first + 1, cells[2]);
    for (std::uint32_t i = 0; i < extent[0].count; ++i) {
      for (std::uint32_t j = 0; j < extent[1].count; ++j) {
        for (std::uint32_t k = 0; k < count; ++k) {
          each(Cell{wrapped(extent[0].first + i, cells[0]), wrapped(extent[1].first + j, cells[1]),
                    wrapped(first + k, cells[2]) * per_cell});
        }
      }
    }
  }

  Buffer<Home> homes;     ///< by body
  Buffer<Proxy> proxies;  ///< by slot; if follows_ends(), they stay as the window began
  Buffer<Proxy> ends;     ///< two by slot, if follows_ends()

 private:
  struct Guest {
    std::uint32_t body;
    std::uint32_t next;
  };

  void measure_cells();
  /// Nine columns: the index of the first slice of each, and all ones if it counts.
  struct Columns {
    std::array<std::uint32_t, 3> xs, ys, x_masks, y_masks;

    std::size_t first_slice(std::size_t k) const { return xs[k / 3] + ys[k % 3]; }
    std::uint32_t mask(std::size_t k) const { return x_masks[k / 3] & y_masks[k % 3]; }
  };
  /// Each lists the slices from `bottom` up to `top`: of all nine or, with a `step` of 3, of the
  /// middle ones along y.
  template <std::size_t step>
  void list_columns(const Columns& columns, std::uint32_t bottom, std::uint32_t top,
                    std::uint32_t limit, CandidateList& list) const;
  template <std::size_t step>
  void list_columns(const Columns& columns, std::uint32_t bottom, std::uint32_t top,
                    std::uint32_t limit, RunList& list) const;
  /// From the centre of `home` to the place of `proxy`.
  Floats offset_of(ProxyHalves proxy, const Home& home) const {
    const auto steps = std::bit_cast<SignedWords>(proxy.place - std::bit_cast<Words>(home));
    return __builtin_convertvector(steps, Floats) * frame_.step;
  }
  // The three passes of a counting sort.
  void find_homes(Workers& workers);
  void accumulate_counts(Workers& workers);
  void place_proxies(Workers& workers);

  const EventRules& rules_;
  const Population& population_;
  WindowFrame frame_;
  bool follows_ends_ = false;
  Buffer<std::uint32_t> counts_;  ///< by slice; all zero between sorts
  Buffer<std::uint32_t> starts_;
  Buffer<std::uint32_t> first_guest_;  ///< by cell
  Buffer<Guest> guests_;
  Buffer<SweptBox> boxes_;  ///< by slot, unless ends are followed
  Buffer<std::uint32_t> sphere_places_;
  Buffer<float> sphere_radii_;
  SweptSpheres spheres_{};  ///< by slot, if ends are followed

  double fast_speed_ = never;
  double leg_length_ = 0;
  Vec3 overhang_;              ///< how far a resident may reach out of its home
  Floats resident_limit_{};    ///< its furthest reach from the home's centre, in proxy units
  Floats plain_limit_{};       ///< the same, and finite along every axis
  Words unbounded_{};          ///< all ones along an axis so short that residents have no limit
  std::uint32_t stretch_ = 8;  ///< the most slots that a search usually lists from one column
  float slices_per_unit_ = 0;
  float overhang_slices_ = 0;
  alignas(64) std::atomic<std::size_t> guest_count_ = 0;
};

inline Surroundings Broadphase::surroundings(const Probe& probe, const Home& home,
                                             std::uint32_t slice) const {
  const auto proxy = ProxyHalves::load(probe.body);
  const Floats offset = offset_of(proxy, home);
  const Floats travel = proxy.travel();
  const Floats first = offset + travel * probe.from;
  const Floats last = offset + travel * 0.5F;
  const Floats low = (first < last ? first : last) - proxy.radius();
  const Floats high = (first > last ? first : last) + proxy.radius();
  const auto strays = std::bit_cast<std::array<std::uint64_t, 2>>((-low > resident_limit_) |
                                                                  (high > resident_limit_));
  if ((strays[0] | strays[1]) != 0) return {{0, 0}, Words{}, Words{}};
  const std::uint32_t slices = grid().slices_per_column();
  // A neighbour's residents come no further than the middle of the home.
  const Words below = std::bit_cast<Words>(low < 0) | unbounded_;
  const Words above = std::bit_cast<Words>(high > 0) | unbounded_;
  if (grid().cells()[2] < 3) return {{0, slices}, below, above};
  // Counted from 8 slices below the home, so that truncation rounds down.
  const auto bottom =
      static_cast<std::uint32_t>(low[2] * slices_per_unit_ + (8.5F - overhang_slices_));
  const auto top =
      static_cast<std::uint32_t>(high[2] * slices_per_unit_ + (8.5F + overhang_slices_));
  const std::uint32_t lowest = slice + bottom - 8;
  return {{std::min(std::min(lowest, lowest + slices), lowest - slices), top - bottom + 1},
          below,
          above};
}

template <class List>
[[gnu::always_inline]] inline void Broadphase::list_residents(Cell home, const Surroundings& near,
                                                              std::uint32_t limit,
                                                              List& list) const {
  const CellRange slices = near.slices;
  const Cell cells = grid().cells();
  if (cells[0] < 3 || cells[1] < 3) {
    const auto all_around = [&](std::size_t k) {
      return CellRange{(home[k] + cells[k] - 1) % cells[k], std::min(cells[k], 3U)};
    };
    return for_each_run(grid(), starts(), {all_around(0), all_around(1), slices},
                        [&](std::uint32_t begin, std::uint32_t end) { list.append(begin, end); });
  }
  const std::uint32_t per_column = grid().slices_per_column();
  const auto around = [&](std::size_t k, std::uint32_t stride) {
    return std::array{(std::min(home[k] - 1, cells[k] - 1)) * stride, home[k] * stride,
                      std::min(home[k] + 1, home[k] + 1 - cells[k]) * stride};
  };
  Columns columns{around(0, cells[1] * per_column),
                  around(1, per_column),
                  {near.below[0], none, near.above[0]},
                  {near.below[1], none, near.above[1]}};
  // In a plane or a thin slab whole columns count, and three along y make one run.
  if (cells[2] < 3 && home[1] > 0 && home[1] + 1 < cells[1]) {
    const std::uint32_t below = near.below[1] & per_column;
    columns.ys[1] -= below;
    return list_columns<3>(columns, 0, below + per_column + (near.above[1] & per_column), limit,
                           list);
  }
  for (std::uint32_t bottom = slices.first, top = bottom + slices.count;; top -= per_column) {
    list_columns<1>(columns, std::exchange(bottom, 0), std::min(top, per_column), limit, list);
    if (top <= per_column) break;
  }
}

template <std::size_t step>
[[gnu::always_inline]] inline void Broadphase::list_columns(const Columns& columns,
                                                            std::uint32_t bottom, std::uint32_t top,
                                                            std::uint32_t /*limit*/,
                                                            CandidateList& list) const {
  // No branch depends on the bodies: each column writes a fixed stretch of slots, and the list then
  // grows by as many as are real.
  const std::uint32_t stretch = stretch_;
  const std::uint32_t* bottoms = starts() + bottom;
  const std::uint32_t* tops = starts() + top;
  list.reserve(0);
  std::uint32_t* out = list.end();
#pragma GCC unroll 9
  for (std::size_t k = step / 2; k < 9; k += step) {
    const std::uint32_t begin = bottoms[columns.first_slice(k)];
    const std::uint32_t count = (tops[columns.first_slice(k)] - begin) & columns.mask(k);
    const Words slots = Words{0, 1, 2, 3} + begin;
    const auto write = [&](std::uint32_t first) {
      const Words four = slots + first;
      std::memcpy(out + first, &four, sizeof four);
    };
    write(0);
    write(4);
    if (stretch > 8) write(8);
    if (stretch > 12) write(12);
    if (count > stretch) [[unlikely]] {
      list.set_end(out);
      list.reserve(count);
      out = list.end();
      for (std::uint32_t first = 8; first < count; first += 4) write(first);
    }
    out += count;
  }
  list.set_end(out);
}

template <std::size_t step>
[[gnu::always_inline]] inline void Broadphase::list_columns(const Columns& columns,
                                                            std::uint32_t bottom, std::uint32_t top,
                                                            std::uint32_t limit,
                                                            RunList& list) const {
  const std::uint32_t* bottoms = starts() + bottom;
  const std::uint32_t* tops = starts() + top;
  EntryRun* runs = list.room_for(9);
  std::size_t count = 0;
  std::uint32_t entries = 0;
#pragma GCC unroll 9
  for (std::size_t k = step / 2; k < 9; k += step) {
    if (columns.first_slice(k) > limit) continue;
    const std::uint32_t begin = bottoms[columns.first_slice(k)];
    const std::uint32_t end = tops[columns.first_slice(k)];
    runs[count] = {begin, end};
    count += columns.mask(k) % 2;
    entries += end - begin;
  }
  list.add(count, entries);
}

}  // namespace rotorgas
