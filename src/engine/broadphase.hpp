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

#include "engine/buffer.hpp"
#include "engine/candidate_list.hpp"
#include "engine/history.hpp"
#include "engine/population.hpp"
#include "engine/window_frame.hpp"

namespace rotorgas {

struct Home {
  GridPoint centre;
  std::uint32_t slot;
};

/// Cells along x and y, and slices along z.
using Span = std::array<CellRange, 3>;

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

  Broadphase(const Dynamics& dynamics, const Population& population);

  /// Sorts all bodies for a new window, with their proxies hidden.
  void build(const WindowFrame& window, bool with_ends, Crew& crew);

  const WindowFrame& frame() const { return frame_; }
  const Grid& grid() const { return frame_.grid; }
  bool follows_ends() const { return follows_ends_; }
  /// The first slot of each slice.
  const std::uint32_t* starts() const { return starts_.data(); }
  Cell home_slice(std::uint32_t body) const { return grid().slice_of(homes[body].centre); }

  /// Lets searches see the proxies of `probe`, with radii larger by `widening`.
  void publish(const Probe& probe, float widening = 0) const {
    const auto body = ProxyHalves::load(probe.body);
    body.with_radius((follows_ends_ ? probe.swept_radius : body.radius()) + widening)
        .store(proxies[probe.entry]);
    for (std::size_t k = 0; k < 2 && follows_ends_; ++k) {
      const auto end = ProxyHalves::load(probe.ends[k]);
      end.with_radius(end.radius() + widening).store(ends[2 * probe.entry + k]);
    }
  }
  /// Makes every search near the body in `slot` find it, marked as outdated. Until the `share` of
  /// the window at which its last flight began, it went at most `path`, which may be infinite.
  void outdate(std::uint32_t slot, float share, float path) const {
    const auto mark = [](Proxy& proxy, float radius) {
      proxy.radius = radius;
      proxy.owner |= outdated;
    };
    Proxy& whole = proxies[slot];
    if (follows_ends_) {
      mark(whole, frame_.finite_if_near(whole.radius + path, 0));
      mark(ends[2 * slot], std::numeric_limits<float>::infinity());
      mark(ends[2 * slot + 1], std::numeric_limits<float>::infinity());
    } else {
      const float travel = length(ProxyHalves::load(whole).travel());
      mark(whole, frame_.finite_if_near(whole.radius + path + share * travel, travel));
    }
  }

  /// The surroundings of `probe`, whose `home` lies in `slice`.
  Surroundings surroundings(const Probe& probe, const Home& home, std::uint32_t slice) const;
  /// Adds to `list` the slots below `limit` in the surroundings of `home`.
  void list_residents(Cell home, const Surroundings& near, std::uint32_t limit,
                      CandidateList& list) const;

  /// Where the residents live that a flight could touch from `from` on.
  Span guest_span(const Form& form, const Motion& motion, double from) const;
  /// Signs the guest lists of `span`. Returns false if they are full; see widen_guest_lists().
  bool sign(std::uint32_t body, const Span& span);
  void widen_guest_lists() { guests_.make_room(4 * guests_.size()); }

  void fetch_guests(Cell slice) const {
    prefetch(&first_guest_[grid().slice_index(slice) / Grid::slices_per_cell]);
  }
  /// Calls `each(body)` for the guests of the cell that holds `slice`.
  template <class Each>
  void for_each_guest(Cell slice, Each&& each) const {
    const std::uint32_t cell = grid().slice_index(slice) / Grid::slices_per_cell;
    for (std::uint32_t k = first_guest_[cell]; k != none; k = guests_[k].next)
      each(guests_[k].body);
  }

  /// Calls `each(slice)` with one slice of every cell that `span` touches.
  template <class Each>
  void for_each_cell(const Span& span, Each&& each) const {
    constexpr std::uint32_t per_cell = Grid::slices_per_cell;
    const auto& cells = grid().cells();
    const std::uint32_t first = span[2].first / per_cell;
    const std::uint32_t count =
        std::min((span[2].first + span[2].count - 1) / per_cell - first + 1, cells[2]);
    for (std::uint32_t i = 0; i < span[0].count; ++i) {
      for (std::uint32_t j = 0; j < span[1].count; ++j) {
        for (std::uint32_t k = 0; k < count; ++k) {
          each(Cell{wrapped(span[0].first + i, cells[0]), wrapped(span[1].first + j, cells[1]),
                    wrapped(first + k, cells[2]) * per_cell});
        }
      }
    }
  }

  Buffer<Home> homes;     ///< by body
  Buffer<Proxy> proxies;  ///< by slot
  Buffer<Proxy> ends;     ///< two by slot, if follows_ends()

 private:
  struct Guest {
    std::uint32_t body;
    std::uint32_t next;
  };

  void measure_cells();
  void list_in_narrow_grid(Cell home, CellRange slices, std::uint32_t limit,
                           CandidateList& list) const;
  // The three passes of a counting sort.
  void find_homes(Crew& crew);
  void accumulate_counts(Crew& crew);
  void place_proxies(Crew& crew);

  const Dynamics& dynamics_;
  const Population& population_;
  WindowFrame frame_;
  bool follows_ends_ = false;
  Buffer<std::uint32_t> counts_;  ///< by slice; all zero between sorts
  Buffer<std::uint32_t> starts_;
  Buffer<std::uint32_t> first_guest_;  ///< by cell
  Buffer<Guest> guests_;

  Vec3 overhang_;    ///< how far a resident may reach out of its home
  Floats leash_{};   ///< the same from the home's centre, in the proxies' unit
  Words roaming_{};  ///< all ones along an axis without a leash
  float slices_per_unit_ = 0;
  float overhang_slices_ = 0;
  alignas(64) std::atomic<std::size_t> guest_count_ = 0;
};

inline Surroundings Broadphase::surroundings(const Probe& probe, const Home& home,
                                             std::uint32_t slice) const {
  const auto proxy = ProxyHalves::load(probe.body);
  const auto steps = std::bit_cast<SignedWords>(proxy.place - std::bit_cast<Words>(home));
  const Floats offset = __builtin_convertvector(steps, Floats) * frame_.step;
  const Floats travel = proxy.travel();
  const Floats first = offset + travel * probe.from;
  const Floats last = offset + travel * 0.5F;
  const Floats low = (first < last ? first : last) - proxy.radius();
  const Floats high = (first > last ? first : last) + proxy.radius();
  const auto strays =
      std::bit_cast<std::array<std::uint64_t, 2>>((-low > leash_) | (high > leash_));
  if ((strays[0] | strays[1]) != 0) return {{0, 0}, Words{}, Words{}};
  const std::uint32_t slices = grid().slices_per_column();
  // A neighbour's residents come no further than the middle of the home.
  const Words below = std::bit_cast<Words>(low < 0) | roaming_;
  const Words above = std::bit_cast<Words>(high > 0) | roaming_;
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

inline void Broadphase::list_residents(Cell home, const Surroundings& near, std::uint32_t limit,
                                       CandidateList& list) const {
  const CellRange slices = near.slices;
  const Cell cells = grid().cells();
  if (cells[0] < 3 || cells[1] < 3) return list_in_narrow_grid(home, slices, limit, list);
  const std::uint32_t per_column = grid().slices_per_column();
  const auto around = [&](std::size_t k, std::uint32_t stride) {
    return std::array{(std::min(home[k] - 1, cells[k] - 1)) * stride, home[k] * stride,
                      std::min(home[k] + 1, home[k] + 1 - cells[k]) * stride};
  };
  const std::array xs = around(0, cells[1] * per_column);
  const std::array ys = around(1, per_column);
  // Away from the grid's edges, the last four columns have only higher slots than the home's.
  const bool half = limit != none && xs[2] != 0 && ys[2] != 0;

  const std::array x_limits{limit & near.below[0], limit, limit & near.above[0]};
  const std::array y_masks{near.below[1], none, near.above[1]};

  // No branch depends on the bodies: each column writes a fixed stretch of slots, and the list then
  // grows by as many as are real.
  const std::uint32_t stretch = follows_ends_ ? 12 : 8;  // rotors have more neighbours
  std::uint32_t bottom = slices.first;
  std::uint32_t top = std::min(slices.first + slices.count, per_column);
  std::uint32_t* out = list.end();
  for (;;) {
    const std::uint32_t* bottoms = starts() + bottom;
    const std::uint32_t* tops = starts() + top;
#pragma GCC unroll 9
    for (std::size_t k = 0; k < 9; ++k) {
      if (k == 5 && half) break;
      const std::size_t column = xs[k / 3] + ys[k % 3];
      const std::uint32_t begin = bottoms[column];
      std::uint32_t count = std::min(tops[column], x_limits[k / 3] & y_masks[k % 3]) - begin;
      count &= ~static_cast<std::uint32_t>(static_cast<std::int32_t>(count) >> 31U);
      const Words slots = Words{0, 1, 2, 3} + begin;
      const auto write = [&](std::uint32_t first) {
        const Words four = slots + first;
        std::memcpy(out + first, &four, sizeof four);
      };
      write(0);
      write(4);
      if (stretch > 8) write(8);
      if (count > stretch) [[unlikely]] {
        list.set_end(out);
        list.reserve(count);
        out = list.end();
        for (std::uint32_t first = 8; first < count; first += 4) write(first);
      }
      out += count;
    }
    if (top != per_column || slices.first + slices.count <= per_column) break;
    bottom = 0;
    top = slices.first + slices.count - per_column;
  }
  list.set_end(out);
}

}  // namespace rotorgas
