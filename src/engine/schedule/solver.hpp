#pragma once

// Solving a tile. Its bodies are shown to the broadphase, and search each other and those already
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
// Now and then a search or a rewind would leave the tile's region. The body is then deferred. Once
// all tiles are done, one solver that owns all of space searches for the bodies that were deferred.

#include <cassert>
#include <cstdint>
#include <vector>

#include "engine/schedule/tiling.hpp"
#include "engine/search/envelope.hpp"
#include "engine/search/narrowphase.hpp"
#include "engine/state/event_log.hpp"

namespace rotorgas {

/// One thread's tools, and the events that it has recorded in this window.
class alignas(128) Solver {
 public:
  explicit Solver(const WindowContext& context);

  /// Forgets the last window. With `keep_pages`, records into the same pages of the history again.
  void begin_window(bool keep_pages);
  void solve(const Tile& tile);
  /// Searches for the bodies that tiles have deferred, and solves what that finds.
  void solve_deferred(std::span<const std::uint32_t> bodies);

  EventLog log;
  WindowFailure failure;
  SolverStats stats;
  double gains = 0;  ///< the energy of those events that added some, undone ones too
  std::vector<std::uint32_t> deferred;

 private:
  static constexpr std::size_t batch_limit = 40;

  // solver.cpp: the order of work.
  void enter(const Tile& tile, std::size_t bodies);
  /// Asks for what the tile, or a body, will need to be brought into cache.
  void fetch_proxies() const;
  void fetch(std::uint32_t body) const {
    prefetch(&population_.motions[body]);
    prefetch(&broadphase_.homes[body]);
    prefetch(&history_.latest[body]);
    if (!rules_.uses_spin_or_extras) return;
    prefetch(&population_.rotations[body]);
    prefetch(&population_.extras[body]);
  }
  void drain();
  /// Whether the waiting queries must search before `contact` is taken.
  bool must_wait(const Contact& contact) const;
  void commit(const Contact& contact);
  /// Lets the bodies that a rewind has given back their old flights search again.
  void resume_rewound();
  void share_pair(Probe& first, Probe& second, const Event& event) const;
  bool rewind(const Contact& contact);
  void count(const EventKey& key, int by);
  void leave(std::size_t first_event);

  // opening.cpp
  /// Shows the bodies in `shown_`, and has them search.
  void open_tile();
  /// Shows those that are plain, takes them out of `shown_`, and returns their count.
  std::size_t show_plain(const Region& inner);
  void sweep(const Region& inner);
  /// Sweeps the first of `columns`, each given by the starts of its slices, against them all.
  void sweep_column(std::span<const std::uint32_t* const> columns, CellRange slices);
  void test_swept();
  Query opening_query(std::uint32_t body) const {
    const FlightSegment segment = history_.last_segment(body);
    return {body, false, segment, &rules_.shape(segment.motion->species), frame_.begin, frame_.end};
  }

  // search.cpp: flights join a batch, and search() finds the contacts of them all.
  Probe& add_query(std::uint32_t body, FlightSegment segment, double from, const Proxy* hidden);
  /// Shows the body in `slot` to others, with the flight that it brings into the window.
  void add_first_query(std::uint32_t slot);
  /// For a flight that has just been born. Returns null if it is fast, and so goes leg by leg.
  Probe* add_new_query(std::uint32_t body);
  /// For a flight that the body's proxies already hold.
  void add_repeat_query(std::uint32_t body, const FlightSegment& segment);
  /// Lets others see the probe that was added last, from the next search on.
  void publish_last(float widening);
  /// Follows the ends of the probes that wait for it, and publishes those that should be.
  void follow_ends();
  Filter filter_for(const Probe* probes) const {
    return {probes,
            {frame_.step[0], frame_.step[1], frame_.step[2]},
            frame_.narrow,
            rules_.has_like_radii ? frame_.upright : Lean{}};
  }
  void search();
  /// Fails the window if it is called off or tangled.
  void check_effort();
  /// Lists the candidates of the whole batch, in a CandidateList or a RunList.
  template <class List>
  void list_batch(List& list);
  /// Each returns false if the search would leave the region.
  template <class List>
  bool list_candidates(const Query& query, const Cell& slice, const Surroundings& near, List& list);
  template <class List>
  bool list_for_guest(const Query& query, List& list);
  /// Envelops the owners that are marked as outdated, and takes the marks off.
  void renew(std::span<std::uint32_t> owners);
  void envelop(std::uint32_t body, double since = -never) {
    assert(owns(body));
    envelope_.publish(body, since);
  }
  /// Queues the contacts of the hits, and those of the batch with walls and baths.
  void test(const FilterHits& hits, std::size_t count);

  // legs.cpp
  /// Whether `contact` only marks the start of a leg. It sorts before all others of its depth.
  static bool starts_leg(const Contact& contact) { return contact.key.second == 0; }
  /// Has a fast flight search from `time` on, when that time comes.
  void queue_leg(std::uint32_t body, const FlightSegment& segment, double time);
  void search_leg(std::uint32_t body);

  /// A solver may read or write the flights, events and proxies only of bodies that it owns.
  bool owns(std::uint32_t body) const {
    return tile_.alone || tile_.region.holds(broadphase_.home_slice(body));
  }

  const WindowContext& context_;
  const EventRules& rules_;
  Population& population_;
  History& history_;
  Broadphase& broadphase_;
  const WindowFrame& frame_;

  Tile tile_{};
  Region interior_{};           ///< the cells of the tile's region whose neighbours are in it too
  bool sees_the_past_ = false;  ///< some visible bodies may have events later than the one in hand
  bool has_legs_ = false;
  std::uint32_t batches_ = 0;
  double now_ = 0;             ///< the time of the event in hand
  double floor_ = 0;           ///< no event will come before this
  double furthest_ = 0;        ///< the time of the latest event so far
  std::size_t run_ahead_ = 0;  ///< how many new flights may wait for their search
  double gained_ = 0;
  double fastest_ = 0;  ///< the greatest squared speed of the tile's flights
  ContactQueue queue_;
  Narrowphase narrowphase_{context_, queue_, stats};
  Envelope envelope_{context_, stats};
  std::array<Query, batch_limit> queries_{};
  std::array<Probe, batch_limit> probes_{};
  std::size_t batch_size_ = 0;
  std::array<EndsToFollow, batch_limit> unfollowed_{};
  std::size_t unfollowed_count_ = 0;
  CandidateList slots_;
  RunList runs_;
  std::vector<std::uint32_t> guest_slots_;
  std::vector<std::uint32_t> owners_;
  std::vector<std::uint32_t> end_masks_;
  std::vector<SweptPair> swept_;
  std::size_t swept_count_ = 0;
  std::vector<std::uint32_t> shown_;      ///< the slots of the tile
  std::vector<std::uint32_t> bordering_;  ///< bodies that need whole envelopes when the tile ends
  std::vector<std::uint32_t> cone_;
  std::vector<std::uint32_t> rewound_;
};

}  // namespace rotorgas
