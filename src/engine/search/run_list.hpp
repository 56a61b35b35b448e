#pragma once

#include <cstdint>
#include <vector>

#include "spatial/proxy.hpp"

namespace rotorgas {

/// Builds the ProbeRuns that the sieve reads.
class RunList {
 public:
  void clear() {
    stops_.clear();
    size_ = entries_ = 0;
  }
  /// How many entries the runs hold, at most.
  std::size_t size() const { return entries_; }

  /// Room for `more` runs, of which add() then takes some.
  EntryRun* room_for(std::size_t more) {
    if (size_ + more > capacity_) [[unlikely]]
      runs_.resize(capacity_ = 2 * (size_ + more));
    return &runs_[size_];
  }
  void add(std::size_t runs, std::size_t entries) {
    size_ += runs;
    entries_ += entries;
  }
  void append(std::uint32_t first, std::uint32_t last) {
    *room_for(1) = {first, last};
    add(first < last ? 1 : 0, last - first);
  }
  /// Empties the list of the probe in hand.
  void drop() { size_ = stops_.empty() ? 0 : stops_.back(); }
  /// Ends it.
  void close(std::uint8_t /*probe*/, std::uint32_t /*own*/) {
    stops_.push_back(static_cast<std::uint32_t>(size_));
  }

  ProbeRuns runs() const { return {runs_.data(), stops_.data(), stops_.size()}; }

 private:
  std::vector<EntryRun> runs_;
  std::vector<std::uint32_t> stops_;
  std::size_t capacity_ = 0;
  std::size_t size_ = 0;
  std::size_t entries_ = 0;
};

}  // namespace rotorgas
