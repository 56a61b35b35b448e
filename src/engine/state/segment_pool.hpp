#pragma once

#include <cassert>
#include <cstdint>

#include "engine/state/segment.hpp"
#include "spatial/buffer.hpp"
#include "spatial/sieve.hpp"

namespace rotorgas {

/// The segments of one domain. A segment *flies* until an event ends it, and *exists* until that
/// event is final.
class SegmentPool {
 public:
  /// With room for `count` at first.
  SegmentPool(std::size_t count, std::size_t most_balls, HandleLayout handles);

  /// Makes room for `count` more, which may move them all.
  void reserve(std::size_t count) {
    if (spare_count_ + (capacity_ - used_) < count) [[unlikely]]
      resize(capacity_ + capacity_ / 4 + count);
  }
  std::uint32_t add() {
    if (spare_count_ == 0) [[unlikely]] {
      assert(used_ < capacity_ && "reserve() was not called");
      versions_[used_] = 1;
      homes(used_)[0] = 0;
      spare_[spare_count_++] = used_++;
    }
    const std::uint32_t index = spare_[--spare_count_];
    ++versions_[index];
    return index;
  }
  void remove(std::uint32_t index) {
    versions_[index] = (versions_[index] | 1U) + 2;
    segments_[index].end = -never;
    spare_[spare_count_++] = index;
  }
  /// Makes all that was predicted of a flying segment stale.
  void renew(std::uint32_t index) { versions_[index] += 2; }
  void end(std::uint32_t index) { versions_[index] |= 1U; }
  void revive(std::uint32_t index) { versions_[index] &= ~1U; }

  Segment& operator[](std::uint32_t index) const { return segments_[index]; }
  Homes homes(std::uint32_t index) const { return &homes_[index * homes_stride_]; }
  /// Odd unless the segment flies.
  const std::uint32_t& version(std::uint32_t index) const { return versions_[index]; }
  bool flies(std::uint32_t index) const { return versions_[index] % 2 == 0; }
  bool exists(std::uint32_t index, std::uint32_t version) const {
    return (versions_[index] | 1U) == (version | 1U);
  }
  /// No segment has this index or a higher one.
  std::uint32_t used() const { return used_; }
  /// Whether they are so many that it pays to bring one into cache ahead of its use.
  bool cold() const { return used_ > 512; }
  void fetch(std::uint32_t index) const {
    fetch_flight(index);
    prefetch(&segments_[index].extras);
    prefetch(homes(index));
  }
  void fetch_flight(std::uint32_t index) const {
    prefetch(&segments_[index].motion);
    prefetch(&segments_[index].rotation);
    prefetch(&segments_[index].from);
  }

  /// Only segments that another domain holds too are listed by name.
  void list(std::uint32_t index) {
    std::uint32_t& first = chain(segments_[index].name);
    next_[index] = first;
    first = index;
  }
  void unlist(std::uint32_t index) {
    std::uint32_t* link = &chain(segments_[index].name);
    while (*link != index) link = &next_[*link];
    *link = next_[index];
  }
  std::uint32_t find(std::uint64_t name) const {
    std::uint32_t index = chain(name);
    while (index != none && segments_[index].name != name) index = next_[index];
    return index;
  }

  const HandleLayout layout;

 private:
  void resize(std::size_t capacity);
  std::uint32_t& chain(std::uint64_t name) const {
    return chains_[name * 0x9e3779b97f4a7c15U >> 32U & (chains_.size() - 1)];
  }

  std::size_t homes_stride_;
  std::size_t capacity_ = 0;
  std::uint32_t used_ = 0;
  std::size_t spare_count_ = 0;
  Buffer<Segment> segments_;
  Buffer<std::uint32_t> versions_, homes_, spare_, next_, chains_;
};

}  // namespace rotorgas
