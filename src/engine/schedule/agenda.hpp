#pragma once

#include <cstdint>
#include <span>
#include <vector>

#include "engine/state/segment.hpp"
#include "spatial/buffer.hpp"

namespace rotorgas {

/// The contacts that are due, from which each round takes the earliest in the order of their keys.
class Agenda {
 public:
  static constexpr std::size_t most_taken = 160;

  void add(std::span<const Contact> contacts) {
    fresh_.ensure_size(count_ + contacts.size(), count_);
    for (const Contact& contact : contacts) fresh_[count_++] = contact;
  }
  void add_if(const Contact& contact, bool wanted) {
    fresh_.ensure_size(count_ + 1, count_);
    fresh_[count_] = contact;
    count_ += wanted ? 1 : 0;
  }
  /// The list lasts until the next call. A contact that has to wait is added again.
  std::span<const Contact> take();
  Stamp earliest() const;

 private:
  std::span<const Contact> fresh() const { return {fresh_.data(), count_}; }
  void sort_fresh();

  Buffer<Contact> fresh_;
  std::size_t count_ = 0;         ///< of those
  std::vector<Contact> backlog_;  ///< a heap, for when there are more than a round takes
  std::vector<Contact> taken_;
};

}  // namespace rotorgas
