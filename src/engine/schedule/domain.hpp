#pragma once

// One box of space, with a calendar and a sieve of its own. Domains share nothing but their
// letters.
//
// A segment is held by every domain that it touches, so no body has an owner and none migrates. Of
// the domains that hold two segments, one searches the pair, applies its impact, and writes to all
// others that hold a segment which this ends or begins.
//
// Events may be applied in any order. An ended segment stays until its event is final, and a *late*
// search sees those too. If two events end one segment, the later is undone with all that followed
// from it, and the segments that come back search again. Whoever undoes or refuses an event cancels
// it everywhere; if it was true, it is found again. After each step a domain reports the earliest
// stamp that it has left open, and all before the least of those is final.

#include <array>
#include <cstdint>
#include <exception>
#include <memory>
#include <optional>
#include <span>
#include <vector>

#include "collision/resizing/box_tally.hpp"
#include "collision/response/smooth_lanes.hpp"
#include "engine/schedule/agenda.hpp"
#include "engine/schedule/calendar.hpp"
#include "engine/schedule/effort.hpp"
#include "engine/schedule/plan.hpp"
#include "engine/search/ball_maker.hpp"
#include "engine/search/body_filter.hpp"
#include "engine/search/fixed_search.hpp"
#include "engine/search/narrowphase.hpp"
#include "engine/state/journal.hpp"
#include "engine/state/population.hpp"
#include "numerics/exact_sum.hpp"

namespace rotorgas {

/// An event past which the gas cannot go on, if it proves true.
struct Fault {
  enum class Kind { jam, crushed, runaway, blocked, undefined };

  Stamp stamp;
  Kind kind = Kind::jam;
};

/// What a step is given.
struct StepTerms {
  Stamp final;     ///< all before this is final
  double end = 0;  ///< no event is applied from this time on
  const ImpactObserver* observer = nullptr;
  double origin = 0;  ///< of the epoch
  double contact_duration = 0;
  double haste = 0;         ///< an event is hasty if all its flights were shorter than this
  double crushing = never;  ///< the square of an impulse that only crushed bodies reach
  bool cautious = false;    ///< only segments whose starts are final may have events
  std::size_t parity = 0;   ///< of the step's number
};

class alignas(128) Domain {
 public:
  using All = std::span<const std::unique_ptr<Domain>>;

  /// Copies the bodies that may touch it.
  Domain(const EventRules& rules, const Plan& plan, std::size_t number, const Population& bodies);
  /// Has them search. This takes more memory, so the population may go first.
  void open();

  /// Commits, reads the letters of the last step, and runs some rounds. It never waits.
  void step(All all, const StepTerms& terms);
  /// Counts the events that are final, keeps them for the observer, and frees what they ended.
  void commit(const StepTerms& terms);
  /// Shows the observer those that it has not yet seen.
  void flush(const StepTerms& terms);

  /// Calls `each(entry)` for its own events that are not yet committed.
  template <class Each>
  void for_each_event(Each&& each) const {
    journal_.find([&](std::uint32_t index) {
      const Entry& entry = journal_[index];
      if (entry.counts) each(entry);
      return false;
    });
  }
  /// Calls `each(segment)` for those that hold their body's state
  /// at `final`, which must be committed. No other domain shows the same body.
  template <class Each>
  void for_each_body(Stamp final, Each&& each) const {
    // Those in use are first picked out without a branch, since many of a small gas's are not.
    std::array<std::uint32_t, 32> in_use;
    for (std::uint32_t index = 0, used = segments_.used(); index < used;) {
      std::size_t count = 0;
      for (const auto end = std::min<std::size_t>(index + in_use.size(), used); index < end;
           ++index) {
        if (segments_.cold()) segments_.fetch(std::min(index + 32, used - 1));
        in_use[count] = index;
        count += segments_[index].end > -never ? 1 : 0;
      }
      for (const std::uint32_t chosen : std::span(in_use.data(), count)) {
        Segment& segment = segments_[chosen];
        if (segment.starts_before(final) && narrowphase_.is_home_of(segment)) each(segment);
      }
    }
  }
  /// Gives back all memory but the segments', after which only for_each_body() may be called.
  void close();
  /// What it has done since the last call.
  Effort take_effort();

  /// What the last step left open, and the first fault that stands.
  alignas(128) Stamp open_from;
  Stamp cancelled_from;  ///< the earliest event that it cancelled
  Fault fault;
  /// What the observer threw. The owner throws it on, once the gas is in order again.
  std::exception_ptr thrown;
  double seconds = 0;  ///< for the owner to time it by
  // Only under a law that heats:
  double gains = 0;    ///< the energy of all its events that added some, undone ones too
  ExactSum gained;     ///< by those that it has committed
  BoxTally box_tally;  ///< of those too, if the box resizes

 private:
  /// A segment that waits to search.
  struct Request {
    enum class Kind : std::uint8_t { newborn, foreign, revived };

    std::uint32_t index;
    std::uint32_t version;
    std::array<std::uint32_t, 2> retired;  ///< these are hidden first
    double since;
    Kind kind;
    bool late;
  };
  /// An event or its cancellation, as one other domain needs to know it.
  struct Letter {
    EventKey key;
    std::uint64_t name;
    std::uint64_t audience;
    std::array<std::uint64_t, 2> ended;  ///< names of segments; 0 if the reader does not hold one
    std::array<bool, 2> born;            ///< a segment is enclosed
    bool cancels;
  };
  struct alignas(128) Mail {
    std::vector<Letter> letters;
    std::vector<Segment> segments;
  };
  /// All that only stepping needs.
  struct Index {
    Index(const Plan& plan, std::size_t number, std::size_t bodies);

    Sieve sieve;
    Calendar<Candidate, 32> candidates;
    Calendar<FixedCandidate, 16> fixed_candidates;
    Calendar<Contact, 8> contacts;
    Calendar<std::uint32_t, 32> renewals;  ///< handles, by the bucket before their ends
  };

  // rounds.cpp: applying and undoing events.
  void run_round(const StepTerms& terms);
  /// Whether a segment flies, or was ended only after `key`.
  bool lasts_until(std::uint32_t index, const EventKey& key) const {
    return segments_.flies(index) || key < journal_[segments_[index].ended_by].key;
  }
  /// Whether the contact comes before the events that have ended its segments.
  bool stands(const Contact& contact) const;
  bool must_wait(const Contact& contact, const StepTerms& terms) const;
  /// Ends the segments of an event. One that it does not have, or that is not held, is `none`.
  std::uint32_t enter(const EventKey& key, std::uint64_t name, std::array<std::uint32_t, 2> old);
  void begin_segments(std::uint32_t index, bool late);
  void apply(const StepTerms& terms);
  /// Notes an event as a fault, if it is one.
  void suspect(std::uint32_t index, double squared_impulse, const StepTerms& terms);
  /// Undoes an event and all that followed from it. `tell` is false if the others know.
  void undo(std::uint32_t index, bool tell);
  void remove(std::uint32_t index) {
    if (segments_[index].holders != own_bit_) [[unlikely]]
      segments_.unlist(index);
    index_->sieve.remove(segments_.homes(index));
    segments_.remove(index);
  }

  // letters.cpp
  /// Tells the other holders of this round's events.
  void post();
  void cancel(const EventKey& key, std::uint64_t name, std::uint64_t audience);
  void read(const Mail& mail);
  Mail& mail_to(std::size_t reader) { return mail_[2 * reader + parity_]; }

  // prediction.cpp: from segments to candidates, and from those to the agenda.
  /// Takes the segments that run out in the next bucket.
  void renew(double final);
  void plan_renewal(std::uint32_t index);
  void serve_requests();
  void serve(std::span<const Request> some);
  /// Gives a segment its end and holders, if it is new. Returns whether this domain holds it.
  bool place(const Request& request, std::size_t query);
  void file_candidates(const SieveHits& hits);
  /// Has the segments that it is the home of look at the fixed bodies.
  void serve_scenery(std::span<const Request> some);
  /// Searches the current bucket's candidates among those: all, or those that still fly.
  void collect_scenery(bool all);
  /// Moves on by a bucket if `advance`, and searches the candidates that are due.
  void collect(bool advance);
  void collect_current();
  void file_contacts();
  /// Moves those of the current bucket to the agenda: all, or those whose segments still fly.
  void take_current_contacts();
  void take_contacts();
  std::size_t slot_ahead(std::int64_t buckets) const {
    const std::size_t slot = slot_ + static_cast<std::size_t>(buckets);
    return std::min(slot, slot - plan_.ring);
  }

  alignas(128) const EventRules& rules_;
  const Plan& plan_;
  const std::size_t number_;
  const std::uint64_t own_bit_;
  std::vector<std::uint32_t> members_;  ///< only while it is constructed
  SegmentPool segments_;
  std::unique_ptr<Index> index_;
  Journal journal_;
  Agenda agenda_;
  BallMaker ball_maker_;
  BodyFilter body_filter_;
  Narrowphase narrowphase_;
  std::optional<FixedSearch> fixed_search_;
  Effort effort_;

  std::int64_t bucket_ = 0;  ///< the last that has been collected
  std::size_t slot_ = 0;     ///< its place in the ring
  double latest_ = -never;   ///< no segment has been ended after this
  std::uint64_t serial_ = 0;
  std::vector<std::pair<std::uint32_t, Fault>> faults_;  ///< with their entries

  std::vector<Request> requests_;
  std::vector<Request> revived_;
  std::vector<std::uint32_t> entered_;  ///< in this round
  std::vector<std::uint32_t> leaving_;  ///< born here, and held only elsewhere
  SmoothImpacts smooth_;
  QueryBatch queries_;
  BallBatch balls_;
  std::array<SieveTurn, QueryBatch::capacity> turns_;
  std::uint32_t no_homes_ = 0;
  std::array<std::uint32_t, QueryBatch::capacity> renewal_slots_;
  Buffer<std::size_t> contact_slots_;
  Buffer<Candidate> standing_;
  std::size_t standing_count_ = 0;
  std::vector<FixedCandidate> standing_fixed_;
  std::vector<Impact> unseen_;
  std::size_t unseen_count_ = 0;

  Stamp sent_from_;  ///< the earliest letter of this step
  std::size_t parity_ = 0;
  /// Other domains read these: by reader and parity, and the readers that have any.
  alignas(128) std::vector<Mail> mail_;
  alignas(128) std::array<std::uint64_t, 2> readers_{};
};

}  // namespace rotorgas
