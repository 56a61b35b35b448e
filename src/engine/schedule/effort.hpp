#pragma once

#include <cstdint>

#include "rotorgas/engine/engine.hpp"

namespace rotorgas {

/// What domains have done. Only `events` is independent of the tuning.
struct Effort {
  EventCounts events;
  std::int64_t hasty = 0;    ///< impacts that ended only very short flights
  std::int64_t flights = 0;  ///< that events ended, without those of bodies that chatter
  std::int64_t renewals = 0;
  std::int64_t rounds = 0;
  std::int64_t queries = 0;   ///< segments that searched the sieve
  std::int64_t passed = 0;    ///< pairs of balls that passed it
  std::int64_t searches = 0;  ///< exact ones
  std::int64_t undone = 0;
  std::int64_t letters = 0;
  std::int64_t cancelled = 0;

  Effort& operator+=(const Effort& other) {
    events.impacts += other.events.impacts;
    events.wall_impacts += other.events.wall_impacts;
    events.kicks += other.events.kicks;
    for (const auto count : {&Effort::hasty, &Effort::flights, &Effort::renewals, &Effort::rounds,
                             &Effort::queries, &Effort::passed, &Effort::searches, &Effort::undone,
                             &Effort::letters, &Effort::cancelled}) {
      this->*count += other.*count;
    }
    return *this;
  }
};

}  // namespace rotorgas
