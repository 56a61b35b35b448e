#pragma once

#include <array>
#include <cstdint>
#include <vector>

#include "collision/response/event_rules.hpp"
#include "numerics/exact_sum.hpp"

namespace rotorgas {

/// What the events of one epoch add up to, in any order, for a box that resizes.
struct BoxTally {
  /// `first` is the flight of the event's first body, before the event.
  void add(const EventRules& rules, const EventKey& key, const Motion& first,
           const Outcome& outcome);
  BoxTally& operator+=(const BoxTally& other);

  /// As numbers to store, and back.
  static constexpr std::size_t word_count = 5 * ExactSum::word_count + 1;
  std::vector<std::int64_t> words() const;
  static BoxTally from_words(std::span<const std::int64_t> words);

  /// The impulses times their levers: by axis if those are apart, and else all in the first.
  std::array<ExactSum, 3> virial;
  ExactSum work;    ///< of the moving images and walls, on the velocities that the flights have
  ExactSum gained;  ///< under the laws, baths aside
  std::int64_t flights = 0;
};

}  // namespace rotorgas
