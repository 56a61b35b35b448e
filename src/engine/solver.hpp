#pragma once

// Solving a tile. Its bodies are shown to the broadphase one by one, each searching those already
// visible. Then contacts are taken in the order of their keys, and each new flight searches again.
//
// Bodies of neighbours that were solved earlier have lived through the whole window as if this tile
// were empty. A search sees every flight that they had. When a contact with one of those comes up,
// the body is rewound: its later events are undone, and so are all their consequences. Each flight
// that this lengthens searches again. So at every moment the history is right up to the contact in
// hand, and when none is left it is the serial one, whatever the tiles were.
//
// The same rewinding lets a solver run a few events ahead of its searches, which are far faster in
// batches. Seldom does one of them find a contact that should have come in between.
//
// Now and then a search or a rewind would leave the tile's region. The body is then put off. Once
// all tiles are done, one solver that owns all of space searches for the bodies that were put off.

#include <cstdint>
#include <vector>

#include "collision/contact.hpp"
#include "engine/broadphase.hpp"
#include "engine/contact_queue.hpp"
#include "engine/history.hpp"
#include "engine/tiling.hpp"
#include "rotorgas/engine/engine.hpp"

namespace rotorgas {

/// What all the solvers of a window share.
struct Stage {
  const Dynamics& dynamics;
  Population& population;
  History& history;
  Broadphase& broadphase;
  double contact_duration = 0;
  double energy_to_spare = never;  ///< a gain beyond this is runaway heating
};

/// Why a solver gave up. Only with one tile is that a fact about the true history.
struct Trouble {
  enum class Kind { absent, guest_lists_full, history_full, jam, runaway };

  Kind kind = Kind::absent;
  double time = never;

  explicit operator bool() const { return kind != Kind::absent; }
};

/// What solvers did in a window. Only `events` is independent of the tuning.
struct Effort {
  EventCounts events;
  std::int64_t bodies_hit = 0;
  std::int64_t searches = 0;
  std::int64_t candidates = 0;
  std::int64_t exact_tests = 0;
  std::int64_t guests = 0;
  std::int64_t undone = 0;
  std::int64_t put_off = 0;

  Effort& operator+=(const Effort& other);
};

/// One thread's tools, and the events that it has recorded in this window.
class alignas(128) Solver {
 public:
  explicit Solver(const Stage& stage);

  /// Forgets the last window. With `keep_pages`, records into the same pages of the history again.
  void begin_window(bool keep_pages);
  void solve(const Tile& tile);
  /// Searches for the bodies that tiles have put off, and solves what that finds.
  void settle(std::span<const std::uint32_t> bodies);

  std::size_t recorded() const { return recorded_; }
  /// Calls `each(event)` for those that nobody undid of `count` recorded events, from `first` on.
  template <class Each>
  void for_each_event(std::size_t first, Each&& each, std::size_t count = none) const {
    const auto event_at = [&](std::size_t k) -> const Event& {
      return history_[pages_[k / History::page_size] + k % History::page_size];
    };
    const std::size_t end = std::min(recorded_, first + count);
    for (std::size_t k = first; k < end; ++k) {
      const Event& soon = event_at(std::min(k + 12, end - 1));
      prefetch(&soon.key);
      prefetch(&soon.outcome);
      if (!event_at(k).undone) each(event_at(k));
    }
  }

  Trouble trouble;
  Effort effort;
  double gains = 0;  ///< the energy of those events that added some, undone ones too
  std::vector<std::uint32_t> put_off;

 private:
  static constexpr std::size_t batch_limit = 40;

  /// A flight in search of contacts, and the part of the window that it searches.
  struct Seeker {
    std::uint32_t body;
    bool first;       ///< it is being shown, in a batch of consecutive slots
    bool only_lower;  ///< bodies in higher slots will find it themselves
    Leg leg;
    const Form* form;
    double from;
    double horizon;
  };

  /// A flight that a seeker may touch, moved by a number of boxes.
  struct Partner {
    std::uint32_t body;
    Leg leg;
    Vec3 boxes;
  };

  // solver.cpp: the order of work.
  void enter(const Tile& tile, std::size_t bodies);
  /// Asks for what the tile, or a body, will need to be brought into cache.
  void fetch_proxies() const;
  void fetch(std::uint32_t body) const;
  void drain();
  void commit(const Contact& contact);
  void share_pair(Probe& first, Probe& second, const Event& event) const;
  bool rewind(const Contact& contact);
  void count(const EventKey& key, int by);
  void leave(std::size_t first_event);

  // search.cpp: flights join a batch, and search() finds the contacts of them all.
  Probe& enlist(std::uint32_t body, Leg leg, double from, const Proxy* hidden);
  /// Shows the body in `slot` to others, with the flight that it brings into the window.
  void enlist_first(std::uint32_t slot, bool only_lower);
  /// For a flight that has just been born.
  Probe& enlist_new(std::uint32_t body);
  /// For a flight that the body's proxies already hold.
  void enlist_again(std::uint32_t body, const Leg& leg);
  void search();
  bool list_candidates(const Seeker& seeker, std::uint32_t slot, const Cell& slice,
                       const Surroundings& near);
  bool list_for_guest(const Seeker& seeker);
  /// Envelops the owners that are marked as outdated, and takes the marks off.
  void renew(std::span<std::uint32_t> owners);

  // narrowphase.cpp: `ends` has a bit for each pair of ends to try, as in Meetings.
  void test(const Meetings& met, std::size_t count);
  /// Whether the leg before `leg` lasted into the seeker's time.
  static bool reaches_back(const Seeker& seeker, const Leg& leg);
  void test_chain(const Seeker& seeker, std::uint32_t other, std::uint32_t ends);
  void test_legs(const Seeker& seeker, std::uint32_t other, const Leg& leg, std::uint32_t ends,
                 double horizon);
  void test_images(const Seeker& seeker, std::uint32_t other, const Leg& leg, std::uint32_t ends,
                   double horizon, Vec3 lowest, Vec3 highest);
  void test_image(const Seeker& seeker, std::uint32_t other, const Leg& leg, std::uint32_t ends,
                  double horizon, Vec3 boxes);
  void test_end_pairs();
  void test_walls_and_bath(const Seeker& seeker);
  void offer_pair(double time, const Seeker& seeker, const Partner& partner, std::uint32_t ends);
  std::uint32_t depth_after(const Leg& leg, double time) const;

  /// The first time that is too late for a contact of `leg`. One at the very time that it ends may
  /// still come first, by the rest of its key.
  double horizon_of(const Leg& leg) const {
    if (leg.end == none) return frame_.end;
    return std::bit_cast<double>(std::bit_cast<std::int64_t>(std::abs(history_[leg.end].key.time)) +
                                 1);
  }

  // envelope.cpp
  /// Makes the body's proxies hold every flight that it has had in this window.
  void envelop(std::uint32_t body);

  bool owns(std::uint32_t body) const { return tile_.region.holds(broadphase_.home_slice(body)); }

  const Stage& stage_;
  const Dynamics& dynamics_;
  Population& population_;
  History& history_;
  Broadphase& broadphase_;
  const WindowFrame& frame_;
  bool surrounded_;      ///< there are walls or a thermostat
  Vec3 inverse_period_;  ///< 0 along an axis with walls

  Tile tile_{};
  Region interior_{};           ///< of the region
  bool sees_the_past_ = false;  ///< some visible bodies may have events later than the one in hand
  double now_ = 0;              ///< the time of the event in hand
  double floor_ = 0;            ///< no event will come before this
  double furthest_ = 0;         ///< the time of the latest event so far
  std::size_t run_ahead_ = 0;   ///< how many new flights may wait for their search
  double gained_ = 0;
  double fastest_ = 0;  ///< the greatest squared speed of the tile's flights
  ContactQueue queue_;
  std::array<Seeker, batch_limit> seekers_{};
  std::array<Probe, batch_limit> probes_{};
  std::size_t batch_size_ = 0;
  CandidateList slots_;
  CandidateList sifted_;
  std::vector<std::uint32_t> owners_;
  std::vector<std::uint32_t> notes_;
  std::vector<EndPair> end_pairs_;
  std::vector<std::pair<const Seeker*, Partner>> pending_;  ///< by group of end pairs
  std::vector<double> times_;
  std::vector<std::uint32_t> shown_;  ///< the slots of the tile
  std::vector<Corner> corners_;
  Probe envelope_{};
  std::vector<std::uint32_t> bordering_;
  std::vector<std::uint32_t> cone_;
  std::vector<std::uint32_t> rewound_;
  std::vector<std::uint32_t> pages_;
  std::size_t recorded_ = 0;
};

}  // namespace rotorgas
