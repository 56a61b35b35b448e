#pragma once

#include <cstdint>
#include <cstring>
#include <vector>

#include "spatial/proxy.hpp"

namespace rotorgas {

/// Builds the SlotBlocks that the filters read.
class CandidateList {
 public:
  /// The most entries that may be written at end() without calling reserve().
  static constexpr std::size_t slack = 256;

  void clear() { size_ = start_ = 0; }
  std::size_t size() const { return size_; }
  std::uint32_t* end() { return entries_.data() + size_; }
  void set_end(const std::uint32_t* end) { size_ = end - entries_.data(); }

  /// Allocates `more` entries, and the slack after them.
  void reserve(std::size_t more) {
    if (size_ + more + slack <= capacity_) [[likely]]
      return;
    capacity_ = 2 * (size_ + more + slack);
    entries_.resize(capacity_);
    probes_.resize(capacity_ / block_size + 16);
  }
  /// Adds `first` to `last`, or nothing if `last` is the lower.
  void append(std::uint32_t first, std::uint32_t last) {
    const std::uint32_t count = last > first ? last - first : 0;
    reserve(count);
    for (std::uint32_t k = 0; k < count; ++k) entries_[size_ + k] = first + k;
    size_ += count;
  }

  /// Empties the list of the probe in hand.
  void drop() { size_ = start_; }
  /// Ends the list of `probe`, whose own entry is `own`.
  void close(std::uint8_t probe, std::uint32_t own) {
    reserve(0);
    std::uint32_t* padding = end();
    for (std::size_t k = 0; k < block_size; ++k) padding[k] = own;
    const std::size_t blocks = (size_ - start_ + block_size - 1) / block_size;
    std::uint8_t* marks = &probes_[start_ / block_size];
    start_ = size_ = start_ + blocks * block_size;
    std::memset(marks, probe, 16);
    if (blocks > 16) [[unlikely]]
      std::memset(marks, probe, blocks);
  }

  SlotBlocks blocks() { return {entries_.data(), probes_.data(), size_ / block_size}; }

 private:
  std::vector<std::uint32_t> entries_;
  std::vector<std::uint8_t> probes_;
  std::size_t capacity_ = 0;
  std::size_t start_ = 0;
  std::size_t size_ = 0;
};

}  // namespace rotorgas
