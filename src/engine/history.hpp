#pragma once

#include <array>
#include <atomic>
#include <cstdint>
#include <optional>

#include "collision/dynamics.hpp"
#include "engine/buffer.hpp"
#include "engine/population.hpp"

namespace rotorgas {

/// No event, body or list entry.
inline constexpr std::uint32_t none = 0xffffffff;

/// An event of this window, with all it takes to undo it.
struct alignas(64) Event {
  EventKey key;
  std::array<std::uint32_t, 2> body;      ///< the second is `none` for a wall or a kick
  std::array<std::uint32_t, 2> previous;  ///< each body's event before this one
  std::array<std::uint16_t, 2> species;
  bool undone;
  Outcome outcome;
  std::array<Motion, 2> before;

  std::size_t side_of(std::uint32_t member) const { return member == body[0] ? 0 : 1; }
};

static_assert(sizeof(Event) == 256);

/// One of the flights that a body has had in this window.
struct Leg {
  const Motion* motion;
  const Rotation* rotation;
  std::uint32_t start;  ///< the event that began it, or `none` if it was under way
  std::uint32_t end;    ///< the event that ended it, or `none` if it goes on

  Flight flight() const { return {*motion, *rotation}; }
};

/// The events of one window. A body's events form a chain back from its latest, and each holds the
/// flight that it ended. Threads take pages of events, so that they seldom share anything.
class History {
 public:
  static constexpr std::uint32_t page_size = 128;

  History(const Dynamics& dynamics, Population& population)
      : latest(population.size), dynamics_(dynamics), population_(population) {}

  /// Takes back all pages, and makes room for `capacity` events.
  void reset(std::size_t capacity);
  /// Gives the events' memory back to the system, between windows.
  void vacate();
  /// The memory of the events, which is free between windows.
  std::byte* scratch() const { return reinterpret_cast<std::byte*>(events_.data()); }
  /// The first event of a fresh page, unless all are taken.
  std::optional<std::uint32_t> take_page();

  Event& operator[](std::uint32_t event) const { return events_[event]; }

  Leg last_leg(std::uint32_t body) const {
    return {&population_.motions[body], &population_.rotations[body], latest[body], none};
  }
  /// The leg that ended where `leg` starts.
  Leg leg_before(std::uint32_t body, const Leg& leg) const {
    const Event& event = events_[leg.start];
    const std::size_t side = event.side_of(body);
    const Rotation* rotation =
        dynamics_.uses_spin_or_memo() ? &rotations_[leg.start][side] : leg.rotation;
    return {&event.before[side], rotation, event.previous[side], leg.start};
  }
  const Memo& memo_of(std::uint32_t body, const Leg& leg) const {
    if (leg.end == none) return population_.memos[body];
    return memos_[leg.end][events_[leg.end].side_of(body)];
  }
  /// The event that began the flight which `body` has when `key` comes, or had until then.
  std::uint32_t start_at(std::uint32_t body, const EventKey& key) const {
    std::uint32_t event = latest[body];
    if (population_.motions[body].birth < key.time) return event;
    while (event != none && key < events_[event].key) {
      event = events_[event].previous[events_[event].side_of(body)];
    }
    return event;
  }

  /// Starts to bring an event into cache. It may lie past the last.
  void fetch(std::size_t event) const {
    event = std::min(event, capacity_ - 1);
    const auto lines = [](const auto& record) {
      for (std::size_t k = 0; k < sizeof record; k += 64)
        prefetch(reinterpret_cast<const char*>(&record) + k);
    };
    lines(events_[event]);
    if (!dynamics_.uses_spin_or_memo()) return;
    lines(rotations_[event]);
    lines(memos_[event]);
  }

  /// Applies `key` to the last flights of `bodies`, and records that as `event`.
  void apply(std::uint32_t event, const EventKey& key, std::array<std::uint32_t, 2> bodies,
             double contact_duration, double horizon);
  /// Gives `body` back the flight that it had before its latest event.
  void step_back(std::uint32_t body);

  /// Each body's latest event in this window.
  Buffer<std::uint32_t> latest;

 private:
  const Dynamics& dynamics_;
  Population& population_;
  Buffer<Event> events_;
  // The rest of the state before each event, kept apart since smooth spheres never touch it.
  Buffer<std::array<Rotation, 2>> rotations_;
  Buffer<std::array<Memo, 2>> memos_;
  std::size_t capacity_ = 0;
  alignas(64) std::atomic<std::size_t> taken_ = 0;
};

}  // namespace rotorgas
