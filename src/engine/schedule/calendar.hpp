#pragma once

#include <cstdint>
#include <span>
#include <vector>

#include "spatial/buffer.hpp"

namespace rotorgas {

/// A ring of buckets. Each is a chain of pages, so that none can fill up, and memory follows the
/// count of items.
template <class Item, std::uint32_t page>
class Calendar {
 public:
  explicit Calendar(std::size_t buckets) : heads_(buckets), tails_(buckets) {
    items_.ensure_size(buckets * page);
    for (std::size_t k = 0; k < buckets; ++k) heads_[k] = tails_[k] = fresh_page();
  }

  void add(std::size_t bucket, const Item& item) {
    std::uint32_t at = tails_[bucket];
    items_[at] = item;
    if (++at % page == 0) [[unlikely]] {
      const std::uint32_t fresh = fresh_page();
      at = next_[at / page - 1] = fresh;
    }
    tails_[bucket] = at;
  }

  /// Empties a bucket, and shows its items to `each` a page at a time. That must add none.
  template <class Each>
  void drain(std::size_t bucket, Each&& each) {
    const std::uint32_t tail = tails_[bucket];
    std::uint32_t first = heads_[bucket];
    for (; first / page != tail / page; first = next_[first / page]) {
      each(std::span<const Item>(&items_[first], page));
      spare_.push_back(first);
    }
    each(std::span<const Item>(&items_[first], tail - first));
    heads_[bucket] = tails_[bucket] = first;
  }

  /// Shows a bucket's items likewise, and keeps them.
  template <class Each>
  void peek(std::size_t bucket, Each&& each) const {
    const std::uint32_t tail = tails_[bucket];
    std::uint32_t first = heads_[bucket];
    for (; first / page != tail / page; first = next_[first / page]) {
      each(std::span<const Item>(&items_[first], page));
    }
    each(std::span<const Item>(&items_[first], tail - first));
  }

  /// Starts to bring a bucket into cache.
  void fetch(std::size_t bucket) const {
    peek(bucket, [](std::span<const Item> items) {
      for (std::size_t k = 0; k < items.size_bytes(); k += 64) {
        prefetch(reinterpret_cast<const char*>(items.data()) + k);
      }
    });
  }

 private:
  [[gnu::noinline]] std::uint32_t fresh_page() {
    if (!spare_.empty()) {
      const std::uint32_t first = spare_.back();
      spare_.pop_back();
      return first;
    }
    const std::size_t first = next_.size() * page;
    next_.push_back(0);
    items_.ensure_size(first + page, first);
    return static_cast<std::uint32_t>(first);
  }

  Buffer<Item> items_;
  std::vector<std::uint32_t> heads_, tails_;  ///< by bucket, as places in `items_`
  std::vector<std::uint32_t> next_;           ///< by page
  std::vector<std::uint32_t> spare_;
};

}  // namespace rotorgas
