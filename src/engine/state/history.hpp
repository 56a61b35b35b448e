#pragma once

#include <array>
#include <atomic>
#include <bit>
#include <cassert>
#include <cmath>
#include <cstdint>
#include <optional>

#include "collision/response/event_rules.hpp"
#include "engine/state/buffer.hpp"
#include "engine/state/population.hpp"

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

/// The energies of rotation of an event's bodies, as Impact has them.
struct SpinEnergies {
  std::array<double, 2> before;
  std::array<double, 2> after;
};

/// One of the flights that a body has had in this window.
struct FlightSegment {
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

  History(const EventRules& rules, Population& population)
      : latest(population.size), rules_(rules), population_(population) {}

  /// Takes back all pages, and allocates `capacity` events.
  void reset(std::size_t capacity);
  /// Gives the events' memory back to the system, between windows.
  void release();
  /// Lends `bytes` of the events' memory, which is free between windows.
  std::byte* scratch([[maybe_unused]] std::size_t bytes) const {
    assert(bytes <= events_.size() * sizeof(Event) && "the history is too small to lend so much");
    return reinterpret_cast<std::byte*>(events_.data());
  }
  /// The first event of a fresh page, unless all are taken.
  std::optional<std::uint32_t> take_page();

  Event& operator[](std::uint32_t event) const { return events_[event]; }

  FlightSegment last_segment(std::uint32_t body) const {
    return {&population_.motions[body], &population_.rotations[body], latest[body], none};
  }
  /// The segment that ended where `segment` starts.
  FlightSegment segment_before(std::uint32_t body, const FlightSegment& segment) const {
    const Event& event = events_[segment.start];
    const std::size_t side = event.side_of(body);
    const Rotation* rotation =
        rules_.uses_spin_or_extras ? &rotations_[segment.start][side] : segment.rotation;
    return {&event.before[side], rotation, event.previous[side], segment.start};
  }
  const BodyExtras& extras_of(std::uint32_t body, const FlightSegment& segment) const {
    if (segment.end == none) return population_.extras[body];
    return extras_[segment.end][events_[segment.end].side_of(body)];
  }
  /// The depth of an event of `segment` at `time`.
  std::uint32_t depth_after(const FlightSegment& segment, double time) const {
    if (segment.motion->birth != time || segment.start == none) [[likely]]
      return 0;
    return events_[segment.start].key.depth + 1;
  }

  /// The first time that is too late for a contact of `segment`. One at the very time that it ends
  /// may still come first, by the rest of its key.
  double horizon_of(const FlightSegment& segment, double window_end) const {
    if (segment.end == none) return window_end;
    return std::bit_cast<double>(
        std::bit_cast<std::int64_t>(std::abs(events_[segment.end].key.time)) + 1);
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
    if (!rules_.uses_spin_or_extras) return;
    lines(rotations_[event]);
    lines(extras_[event]);
    if (keeps_spin_energies_) lines(spin_energies_[event]);
  }

  /// Says, before a window, whether anybody will ask for spin_energies().
  void keep_spin_energies(bool observed);
  SpinEnergies spin_energies(const Event& event) const {
    return keeps_spin_energies_ ? spin_energies_[&event - events_.data()] : SpinEnergies{};
  }

  /// Applies `key` to the last flights of `bodies`, and records that as `event`.
  void apply(std::uint32_t event, const EventKey& key, std::array<std::uint32_t, 2> bodies,
             double contact_duration, double horizon);
  /// Gives `body` back the flight that it had before its latest event.
  void step_back(std::uint32_t body);

  /// Each body's latest event in this window.
  Buffer<std::uint32_t> latest;

 private:
  const EventRules& rules_;
  Population& population_;
  Buffer<Event> events_;
  // The rest of the state before each event, kept apart since smooth spheres never touch it.
  Buffer<std::array<Rotation, 2>> rotations_;
  Buffer<std::array<BodyExtras, 2>> extras_;
  Buffer<SpinEnergies> spin_energies_;
  bool keeps_spin_energies_ = false;
  std::size_t capacity_ = 0;
  alignas(64) std::atomic<std::size_t> taken_ = 0;
};

}  // namespace rotorgas
