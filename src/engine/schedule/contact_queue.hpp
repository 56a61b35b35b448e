#pragma once

#include <algorithm>
#include <array>
#include <cstdint>
#include <vector>

#include "collision/event_key.hpp"
#include "engine/state/history.hpp"

namespace rotorgas {

/// An event that will happen unless one of its flights ends first.
struct alignas(64) Contact {
  EventKey key;
  std::array<std::uint32_t, 2> body;
  std::array<std::uint32_t, 2> start;  ///< names each flight by the event that began it
  std::uint32_t tick;                  ///< the time, as a 32-bit share of the window
};

/// Contacts in order of their keys. All lie in one window, so they go into buckets of time at a
/// constant cost. A bucket is sorted by tick when its turn comes, without branches. Whatever that
/// cannot order (equal ticks, late arrivals, crowded buckets) goes through a heap of whole keys.
class ContactQueue {
 public:
  /// Empties the queue, and prepares for about `expected` contacts from `begin` to `end`.
  void reset(double begin, double end, std::size_t expected) {
    count_ = 0;
    heap_.clear();
    spare_.clear();
    buckets_.assign(expected / 12 + 1, none);
    begin_ = begin;
    length_ = end - begin;
    opened_ = 0;
    sorted_count_ = 0;
  }

  /// Adds a contact, whose key, bodies and starts `fill` sets.
  template <class Fill>
  [[gnu::always_inline]] void push(Fill&& fill) {
    std::uint32_t index = count_;
    if (spare_.empty()) [[likely]] {
      ++count_;
    } else {
      index = spare_.back();
      spare_.pop_back();
    }
    if (index == next_.size()) {
      contacts_.resize(2 * index + 64);
      next_.resize(contacts_.size());
    }
    Contact& contact = contacts_[index];
    fill(contact);
    contact.tick = static_cast<std::uint32_t>((contact.key.time - begin_) / length_ * 0xffffffff);
    const std::size_t bucket = (std::uint64_t{contact.tick} * buckets_.size()) >> 32U;
    if (bucket < opened_) return push_to_heap(index);
    next_[index] = buckets_[bucket];
    buckets_[bucket] = index;
  }

  /// Takes the earliest contact, which stays valid until the next push; null if there is none.
  /// `stands(contact)` is asked of most contacts a little before their turn, and may drop them.
  template <class Stands>
  const Contact* pop(Stands&& stands) {
    while (sorted_count_ == 0 && heap_.empty()) {
      if (opened_ == buckets_.size()) return nullptr;
      open_bucket(stands);
    }
    if (heap_.empty() && (sorted_count_ == 1 || tick_at(1) != tick_at(2))) [[likely]] {
      return &contacts_[static_cast<std::uint32_t>(sorted_[--sorted_count_])];
    }
    const std::uint32_t tick = heap_.empty() ? tick_at(1) : contacts_[heap_.front()].tick;
    if (sorted_count_ > 1 && tick_at(1) < std::min(tick, tick_at(2))) {
      return &contacts_[static_cast<std::uint32_t>(sorted_[--sorted_count_])];
    }
    while (sorted_count_ > 0 && tick_at(1) <= tick) {
      push_to_heap(static_cast<std::uint32_t>(sorted_[--sorted_count_]));
    }
    std::pop_heap(heap_.begin(), heap_.end(), Later{contacts_.data()});
    const std::uint32_t index = heap_.back();
    heap_.pop_back();
    if (count_ > 4096 + 64 * buckets_.size()) spare_.push_back(index);
    return &contacts_[index];
  }

  /// The bodies of a contact that will probably come soon, or none.
  std::array<std::uint32_t, 2> bodies_soon() const {
    if (sorted_count_ == 0) return {none, none};
    return contacts_[static_cast<std::uint32_t>(sorted_[sorted_count_ - 1])].body;
  }

 private:
  struct Later {
    const Contact* contacts;

    bool operator()(std::uint32_t a, std::uint32_t b) const {
      return contacts[b].key < contacts[a].key;
    }
  };

  /// The tick of the `place`th earliest sorted contact.
  std::uint32_t tick_at(std::size_t place) const { return sorted_[sorted_count_ - place] >> 32U; }

  void push_to_heap(std::uint32_t index) {
    heap_.push_back(index);
    std::push_heap(heap_.begin(), heap_.end(), Later{contacts_.data()});
  }

  template <class Stands>
  void open_bucket(Stands&& stands) {
    std::size_t count = 0;
    for (std::uint32_t index = buckets_[opened_++]; index != none; index = next_[index]) {
      if (count == sorted_.size()) [[unlikely]] {
        push_to_heap(index);
        continue;
      }
      sorted_[count] = std::uint64_t{contacts_[index].tick} << 32U | index;
      count += stands(contacts_[index]) ? 1 : 0;
    }
    for (std::size_t k = 1; k < count; ++k) {
      std::uint64_t carried = sorted_[k];
      for (std::size_t i = 0; i < k; ++i) {
        const std::uint64_t other = sorted_[i];
        const std::uint64_t exchange = (other ^ carried) & -std::uint64_t{other < carried};
        sorted_[i] = other ^ exchange;
        carried ^= exchange;
      }
      sorted_[k] = carried;
    }
    sorted_count_ = count;
  }

  std::vector<Contact> contacts_;
  std::vector<std::uint32_t> next_;  ///< in each contact's bucket; apart, so that it stays in cache
  std::uint32_t count_ = 0;
  std::vector<std::uint32_t> buckets_;      ///< the head of each one's list
  std::array<std::uint64_t, 32> sorted_{};  ///< tick and index, the earliest last
  std::size_t sorted_count_ = 0;
  std::vector<std::uint32_t> heap_;
  std::vector<std::uint32_t> spare_;  ///< contacts to use again, once there are unusually many
  double begin_ = 0;
  double length_ = 1;
  std::size_t opened_ = 0;
};

}  // namespace rotorgas
