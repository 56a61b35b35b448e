#pragma once

#include <algorithm>
#include <array>
#include <bit>
#include <compare>
#include <cstdint>

#include "collision/event_key.hpp"
#include "model/flight/flight.hpp"

namespace rotorgas {

/// No segment, event or list entry.
inline constexpr std::uint32_t none = 0xffffffff;

/// The next double after one that is not negative.
inline double just_after(double time) {
  return std::bit_cast<double>(std::bit_cast<std::int64_t>(time + 0.0) + 1);
}

/// The leading part of an event's key. An effect always has a later stamp than its cause.
struct Stamp {
  double time = never;
  std::uint32_t depth = 0;

  static Stamp of(const EventKey& key) { return {key.time, key.depth}; }
  friend bool operator<(Stamp a, Stamp b) {
    if (a.time == b.time) [[unlikely]]
      return a.depth < b.depth;
    return a.time < b.time;
  }
};

/// A stretch of one body's flight, from an event or a renewal to the next. It has all of the body's
/// state, so a domain needs nothing else of it.
struct Segment : HeldState {
  double from;
  double end;  ///< the first time that is too late for a contact
  /// The `from` of the body's two segments before, latest first; -never where that is final.
  std::array<double, 2> elders;
  std::uint64_t holders;   ///< a bit for each domain that it touches
  std::uint64_t name;      ///< by which other domains know it
  std::uint32_t depth;     ///< of a contact at the very time of the flight's birth
  std::uint32_t ended_by;  ///< an entry of its domain's journal

  std::uint32_t depth_at(double time) const { return time == motion.birth ? depth : 0; }
  /// Whether the event that began it, if any did, comes before `stamp`.
  bool starts_before(Stamp stamp) const {
    return elders[0] == -never || Stamp{from, std::max(depth_at(from), 1U) - 1} < stamp;
  }
};

static_assert(sizeof(Segment) == 256);

/// A handle is one word that names a ball: its segment, its number, and the low bits of the
/// segment's version. Those tell most stale handles, and one that slips through only costs a
/// search.
struct HandleLayout {
  std::uint32_t ball_shift = 2;
  std::uint32_t index_shift = 2;

  std::uint32_t version_bits() const { return (1U << ball_shift) - 1; }
  std::uint32_t owner_bits() const { return ~0U << index_shift; }
  std::uint32_t ball_bits() const { return ~(owner_bits() | version_bits()); }
  std::uint32_t index(std::uint32_t handle) const { return handle >> index_shift; }
  std::uint32_t ball(std::uint32_t handle) const { return (handle & ~owner_bits()) >> ball_shift; }
  std::uint32_t handle(std::uint32_t segment, std::uint32_t version) const {
    return segment << index_shift | (version & version_bits());
  }
};

/// Two balls that may meet, by their handles.
struct Candidate {
  std::uint32_t a;
  std::uint32_t b;
};

/// A predicted event. One of a single segment names it twice.
struct Contact {
  EventKey key;
  std::array<std::uint32_t, 2> segment;  ///< in the order of the key's bodies
  std::array<std::uint32_t, 2> version;

  /// A renewal sorts before all else at its time.
  static EventKey renewal_key(double time) { return {time, 0, 0, 0, 0, {}}; }
  bool is_renewal() const { return key.second == 0; }
  bool is_pair() const { return segment[0] != segment[1]; }
};

}  // namespace rotorgas
