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

  /// Lets searches see these proxies of the body in `slot`.
  void publish(std::uint32_t slot, const Probe& probe) const {
    proxies[slot] = probe.body;
    if (!follows_ends_) return;
    proxies[slot].radius = probe.swept_radius;
    ends[2 * slot] = probe.ends[0];
    ends[2 * slot + 1] = probe.ends[1];
  }
  /// Makes every search near the body in `slot` find it, marked as outdated.
  void outdate(std::uint32_t slot) const {
    const auto mark = [](Proxy& proxy) {
      proxy.radius = std::numeric_limits<float>::infinity();
      proxy.owner |= outdated;
    };
    mark(proxies[slot]);
    if (!follows_ends_) return;
    mark(ends[2 * slot]);
    mark(ends[2 * slot + 1]);
  }

  /// If `probe` is a resident of `home`, which lies in `slice`, the slices that hold all residents
  /// that it could touch. If not, no slices.
  CellRange resident_slices(const Probe& probe, const Home& home, std::uint32_t slice) const;
  /// Adds to `list` the slots below `limit` in those slices of the columns around `home`.
  void list_residents(Cell home, CellRange slices, std::uint32_t limit, CandidateList& list) const;

  /// Where the residents live that a flight could touch from `from` on.
  Span guest_span(const Form& form, const Motion& motion, double from) const;
  /// Signs the guest lists of `span`. Returns false if they are full; see widen_guest_lists().
  bool sign(std::uint32_t body, const Span& span);
  void widen_guest_lists() { guests_.make_room(4 * guests_.size()); }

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
  void sort(Crew& crew);

  const Dynamics& dynamics_;
  const Population& population_;
  WindowFrame frame_;
  bool follows_ends_ = false;
  Buffer<std::uint32_t> starts_;
  Buffer<std::uint32_t> first_guest_;  ///< by cell
  Buffer<Guest> guests_;

  Vec3 overhang_;   ///< how far a resident may reach out of its home
  Floats leash_{};  ///< the same from the home's centre, in the proxies' unit
  float slices_per_unit_ = 0;
  float overhang_slices_ = 0;
  alignas(64) std::atomic<std::size_t> guest_count_ = 0;
};

inline CellRange Broadphase::resident_slices(const Probe& probe, const Home& home,
                                             std::uint32_t slice) const {
  const Proxy& proxy = probe.body;
  const auto steps = std::bit_cast<Integers>(place_of(proxy) - std::bit_cast<Words>(home));
  const Floats offset = __builtin_convertvector(steps, Floats) * frame_.step;
  const Floats travel = travel_of(proxy);
  const Floats first = offset + travel * probe.from;
  const Floats last = offset + travel * 0.5F;
  const Floats low = (first < last ? first : last) - proxy.radius;
  const Floats high = (first > last ? first : last) + proxy.radius;
  const auto strays =
      std::bit_cast<std::array<std::uint64_t, 2>>((-low > leash_) | (high > leash_));
  if ((strays[0] | strays[1]) != 0) return {};
  const std::uint32_t slices = grid().slices_per_column();
  if (grid().cells()[2] < 3) return {0, slices};
  // Counted from 8 slices below the home, so that truncation rounds down.
  const auto bottom =
      static_cast<std::uint32_t>(low[2] * slices_per_unit_ + (8.5F - overhang_slices_));
  const auto top =
      static_cast<std::uint32_t>(high[2] * slices_per_unit_ + (8.5F + overhang_slices_));
  const std::uint32_t lowest = slice + bottom - 8;
  return {std::min(std::min(lowest, lowest + slices), lowest - slices), top - bottom + 1};
}

inline void Broadphase::list_residents(Cell home, CellRange slices, std::uint32_t limit,
                                       CandidateList& list) const {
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

  // No branch depends on the bodies: each column writes a fixed stretch of slots, and the list then
  // grows by as many as are real.
  constexpr std::uint32_t stretch = 12;
  std::uint32_t bottom = slices.first;
  std::uint32_t top = std::min(slices.first + slices.count, per_column);
  std::uint32_t* out = list.end();
  for (;;) {
    const std::uint32_t* bottoms = starts() + bottom;
    const std::uint32_t* tops = starts() + top;
#pragma GCC unroll 9
    for (std::size_t k = 0; k < 9; ++k) {
      if (k == 5 && half) break;
      const std::uint32_t begin = bottoms[xs[k / 3] + ys[k % 3]];
      const std::uint32_t end = std::max(std::min(tops[xs[k / 3] + ys[k % 3]], limit), begin);
      if (end - begin > stretch) [[unlikely]] {
        list.set_end(out);
        list.append(begin, end);
        out = list.end();
        continue;
      }
      for (std::uint32_t i = 0; i < stretch; i += 4) {
        const Words slots = Words{i, i + 1, i + 2, i + 3} + begin;
        std::memcpy(out + i, &slots, sizeof slots);
      }
      out += end - begin;
    }
    if (top != per_column || slices.first + slices.count <= per_column) break;
    bottom = 0;
    top = slices.first + slices.count - per_column;
  }
  list.set_end(out);
}

}  // namespace rotorgas
