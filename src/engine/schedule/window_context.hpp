#pragma once

// What a window gives its solvers, and what they give back.

#include <cstdint>

#include "engine/schedule/interruption.hpp"
#include "engine/search/broadphase.hpp"
#include "engine/state/history.hpp"
#include "rotorgas/engine/engine.hpp"

namespace rotorgas {

/// What all the solvers of a window share.
struct WindowContext {
  const EventRules& rules;
  Population& population;
  History& history;
  Broadphase& broadphase;
  Interruption& interruption;
  double contact_duration = 0;
  double haste = 0;                ///< an event is hasty if all its flights were shorter than this
  double energy_to_spare = never;  ///< a gain beyond this is runaway heating
  double crushing = never;         ///< the square of an impulse that only crushed bodies reach
};

/// Why a solver gave up. Only with one tile is that a fact about the true history.
struct WindowFailure {
  enum class Kind {
    absent,
    interrupted,
    guest_lists_full,
    history_full,
    tangled,  ///< searches keep going over long histories that another tile has left
    jam,
    crushed,  ///< a drive squeezes wedged bodies, which rattle ever faster
    runaway
  };
  static constexpr std::size_t kind_count = static_cast<std::size_t>(Kind::runaway) + 1;

  Kind kind = Kind::absent;
  double time = never;

  explicit operator bool() const { return kind != Kind::absent; }
};

/// What solvers did in a window. Only `events` is independent of the tuning.
struct SolverStats {
  EventCounts events;
  std::int64_t bodies_hit = 0;
  std::int64_t hasty = 0;
  std::int64_t searches = 0;
  std::int64_t candidates = 0;
  std::int64_t exact_tests = 0;
  std::int64_t steps_back = 0;  ///< from a segment to the one before it
  std::int64_t guests = 0;
  std::int64_t undone = 0;
  std::int64_t deferred = 0;

  SolverStats& operator+=(const SolverStats& other);
};

}  // namespace rotorgas
