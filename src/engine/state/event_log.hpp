#pragma once

#include <algorithm>
#include <cstdint>
#include <vector>

#include "engine/state/history.hpp"

namespace rotorgas {

/// The pages of the history in which one thread records its events.
class EventLog {
 public:
  explicit EventLog(History& history) : history_(history) {}

  /// With `keep_pages`, it goes on to record into the same pages again.
  void clear(bool keep_pages) {
    if (!keep_pages) pages_.clear();
    recorded_ = 0;
  }

  /// Makes room for one more event. Returns false if the history is full.
  bool reserve() {
    if (recorded_ < pages_.size() * History::page_size) return true;
    const auto page = history_.take_page();
    if (page) pages_.push_back(*page);
    return page.has_value();
  }
  /// Takes that room, and returns its index in the history.
  std::uint32_t add() { return index_of(recorded_++); }

  std::size_t recorded() const { return recorded_; }
  /// Calls `each(event)` for those that nobody undid of `count` recorded events, from `first` on.
  template <class Each>
  void for_each(std::size_t first, Each&& each, std::size_t count = none) const {
    const std::size_t end = std::min(recorded_, first + count);
    for (std::size_t k = first; k < end; ++k) {
      const Event& soon = history_[index_of(std::min(k + 12, end - 1))];
      prefetch(&soon.key);
      prefetch(&soon.outcome);
      if (const Event& event = history_[index_of(k)]; !event.undone) each(event);
    }
  }

 private:
  std::uint32_t index_of(std::size_t k) const {
    return static_cast<std::uint32_t>(pages_[k / History::page_size] + k % History::page_size);
  }

  History& history_;
  std::vector<std::uint32_t> pages_;
  std::size_t recorded_ = 0;
};

}  // namespace rotorgas
