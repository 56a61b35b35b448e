#pragma once

#include <algorithm>
#include <array>
#include <cstdint>
#include <vector>

#include "collision/event_key.hpp"
#include "engine/history.hpp"

namespace rotorgas {

/// An event that will happen unless one of its flights ends first.
struct Contact {
  EventKey key;
  std::array<std::uint32_t, 2> body;
  std::array<std::uint32_t, 2> start;  ///< names each flight by the event that began it
  std::uint32_t next;                  ///< in its bucket
};

/// Contacts in order of their keys. All lie in one window, so they go into buckets of time at a
/// constant cost, and only those of the current bucket are ever compared.
class ContactQueue {
 public:
  /// Empties the queue, and prepares for about `expected` contacts from `begin` to `end`.
  void reset(double begin, double end, std::size_t expected) {
    contacts_.clear();
    due_.clear();
    buckets_.assign(expected / 2 + 1, none);
    begin_ = begin;
    length_ = end - begin;
    opened_ = 0;
    free_ = none;
  }

  void push(const Contact& contact) {
    std::uint32_t index = free_;
    if (index == none) {
      index = static_cast<std::uint32_t>(contacts_.size());
      contacts_.push_back(contact);
    } else {
      free_ = contacts_[index].next;
      contacts_[index] = contact;
    }
    const double share = (contact.key.time - begin_) / length_;
    const auto last = static_cast<std::int64_t>(buckets_.size()) - 1;
    const auto bucket =
        std::min(static_cast<std::int64_t>(share * static_cast<double>(last + 1)), last);
    if (bucket < opened_) return make_due(index);
    contacts_[index].next = buckets_[bucket];
    buckets_[bucket] = index;
  }

  /// Moves the earliest contact to `earliest`, unless there is none. `soon(contact)` is called for
  /// most contacts a little before their turn.
  template <class Soon>
  bool pop(Contact& earliest, Soon&& soon) {
    while (due_.size() < 2 && opened_ < static_cast<std::int64_t>(buckets_.size())) {
      for (std::uint32_t index = buckets_[opened_++]; index != none;
           index = contacts_[index].next) {
        soon(contacts_[index]);
        make_due(index);
      }
    }
    if (due_.empty()) return false;
    std::pop_heap(due_.begin(), due_.end(), Later{contacts_.data()});
    const std::uint32_t index = due_.back().index;
    due_.pop_back();
    earliest = contacts_[index];
    contacts_[index].next = free_;
    free_ = index;
    return true;
  }

 private:
  struct Due {
    double time;
    std::uint32_t index;
  };

  struct Later {
    const Contact* contacts;

    bool operator()(const Due& a, const Due& b) const {
      if (a.time != b.time) [[likely]]
        return a.time > b.time;
      return contacts[b.index].key < contacts[a.index].key;
    }
  };

  void make_due(std::uint32_t index) {
    due_.push_back({contacts_[index].key.time, index});
    std::push_heap(due_.begin(), due_.end(), Later{contacts_.data()});
  }

  std::vector<Contact> contacts_;
  std::vector<std::uint32_t> buckets_;  ///< the head of each one's list
  std::vector<Due> due_;                ///< a heap of what the opened buckets held
  double begin_ = 0;
  double length_ = 1;
  std::int64_t opened_ = 0;
  std::uint32_t free_ = none;
};

}  // namespace rotorgas
