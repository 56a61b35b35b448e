#pragma once

#include <algorithm>
#include <array>
#include <cstdint>
#include <span>

#include "collision/response/event_rules.hpp"
#include "engine/state/segment.hpp"
#include "spatial/buffer.hpp"

namespace rotorgas {

/// An event or renewal that is not yet final, with all it takes to undo it.
struct alignas(64) Entry {
  EventKey key;
  /// The segments that it ended and began, or `none` where the domain holds none.
  std::array<std::uint32_t, 2> old, born;
  bool counts;  ///< it is an event, this domain applied it, and nobody has undone it
  bool undone;
  std::uint64_t name;      ///< that of a segment that it began is this plus 1 or 2
  std::uint64_t audience;  ///< the domains that know of it
  std::array<double, 2> old_end;
  SpinEnergies spin;
  Outcome outcome;
};

/// The entries of one domain, in no order.
class Journal {
 public:
  /// Makes room for `count` more, which may move them all.
  void reserve(std::size_t count) {
    entries_.ensure_size(used_ + count, used_);
    spare_.ensure_size(used_ + count, spare_count_);
    open_.ensure_size(used_ + count, open_count_);
  }
  std::uint32_t add(Stamp stamp) {
    const std::uint32_t index = spare_count_ > 0 ? spare_[--spare_count_] : used_++;
    open_[open_count_++] = {stamp.time, stamp.depth, index};
    return index;
  }
  /// Whether enough are new to pay for going over them all. Chatter adds only one in a round.
  bool is_ripe() const {
    return open_count_ > left_open_ + std::min<std::size_t>(left_open_ / 8, 6);
  }
  /// Takes out the entries before `final`. They can be read until the next add().
  std::span<const std::uint32_t> close(Stamp final) {
    const std::size_t first = spare_count_;
    std::size_t spare = first;
    std::size_t kept = 0;
    for (std::size_t k = 0, count = open_count_; k < count; ++k) {
      const Open item = open_[k];
      const std::size_t closes = Stamp{item.time, item.depth} < final ? 1 : 0;
      spare_[spare] = item.index;
      open_[kept] = item;
      spare += closes;
      kept += 1 - closes;
    }
    spare_count_ = spare;
    open_count_ = left_open_ = kept;
    return {spare_.data() + first, spare - first};
  }

  Entry& operator[](std::uint32_t index) const { return entries_[index]; }
  /// Calls `each(index)` for all that are open, the latest to be added first, until it returns
  /// true.
  template <class Each>
  void find(Each&& each) const {
    for (std::size_t k = open_count_; k > 0 && !each(open_[k - 1].index);) --k;
  }

 private:
  struct Open {
    double time;
    std::uint32_t depth;
    std::uint32_t index;
  };

  Buffer<Entry> entries_;
  Buffer<std::uint32_t> spare_;
  Buffer<Open> open_;
  std::uint32_t used_ = 0;
  std::size_t spare_count_ = 0;
  std::size_t open_count_ = 0;
  std::size_t left_open_ = 0;
};

}  // namespace rotorgas
