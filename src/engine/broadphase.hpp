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
#include <cstdint>
#include <optional>
#include <vector>

#include "engine/buffer.hpp"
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

/// A growing list of slots or bodies, with the slack that the filters need.
class CandidateList {
 public:
  void clear() { size_ = 0; }
  std::size_t size() const { return size_; }
  std::uint32_t* data() { return values_.data(); }

  /// Makes room for `more` values, and the slack after them.
  void reserve(std::size_t more) {
    if (size_ + more + slack > values_.size()) values_.resize(2 * (size_ + more + slack));
  }
  void resize(std::size_t size) { size_ = size; }
  void push(std::uint32_t value) { append(value, value + 1); }
  /// Adds `begin` to `end`, or nothing if `end` is the lower.
  void append(std::uint32_t begin, std::uint32_t end) {
    const std::uint32_t count = end > begin ? end - begin : 0;
    reserve(count);
    for (std::uint32_t k = 0; k < count; ++k) values_[size_ + k] = begin + k;
    size_ += count;
  }
  /// Fills the slack after the last value.
  void pad(std::uint32_t value) {
    for (std::size_t k = 0; k < filter_slack; ++k) values_[size_ + k] = value;
  }

 private:
  static constexpr std::size_t slack = 256;

  std::vector<std::uint32_t> values_ = std::vector<std::uint32_t>(2 * slack);
  std::size_t size_ = 0;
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

  /// If `proxy` is a resident of `home` from `from` on, the slices that hold all residents it could
  /// touch.
  std::optional<CellRange> resident_slices(const Proxy& proxy, const Home& home,
                                           std::uint32_t slice, float from) const;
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
  Buffer<Proxy> ends;     ///< two by body, if follows_ends()

 private:
  struct Guest {
    std::uint32_t body;
    std::uint32_t next;
  };

  void measure_cells();
  void sort(Crew& crew);

  const Dynamics& dynamics_;
  const Population& population_;
  WindowFrame frame_;
  bool follows_ends_ = false;
  Buffer<std::uint32_t> starts_;
  Buffer<std::uint32_t> first_guest_;  ///< by cell
  Buffer<Guest> guests_;

  Vec3 overhang_;                 ///< how far a resident may reach out of its home
  std::array<float, 3> leash_{};  ///< the same from the home's centre, in the proxies' unit
  float slices_per_unit_ = 0;
  float overhang_slices_ = 0;
  alignas(64) std::atomic<std::size_t> guest_count_ = 0;
};

inline std::optional<CellRange> Broadphase::resident_slices(const Proxy& proxy, const Home& home,
                                                            std::uint32_t slice, float from) const {
  float low = 0;
  float high = 0;
  bool inside = true;
  for (std::size_t k = 0; k < 3; ++k) {
    const auto steps = static_cast<std::int32_t>(proxy.place[k] - home.centre[k]);
    const float offset = static_cast<float>(steps) * frame_.step[k];
    const float first = offset + proxy.travel[k] * from;
    const float last = offset + proxy.travel[k] * 0.5F;
    low = std::min(first, last) - proxy.radius;
    high = std::max(first, last) + proxy.radius;
    inside &= std::max(-low, high) <= leash_[k];
  }
  if (!inside) return std::nullopt;
  const std::uint32_t slices = grid().slices_per_column();
  if (grid().cells()[2] < 3) return CellRange{0, slices};
  // Counted from 8 slices below the home, so that truncation rounds down.
  const auto bottom =
      static_cast<std::uint32_t>(low * slices_per_unit_ + (8.5F - overhang_slices_));
  const auto top = static_cast<std::uint32_t>(high * slices_per_unit_ + (8.5F + overhang_slices_));
  const std::uint32_t first = slice + bottom + (slice + bottom < 8 ? slices : 0) - 8;
  return CellRange{wrapped(first, slices), top - bottom + 1};
}

}  // namespace rotorgas
