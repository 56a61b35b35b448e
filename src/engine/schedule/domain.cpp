// A domain's life: its start, its steps, and the commits between them.

#include "engine/schedule/domain.hpp"

#include <algorithm>
#include <cmath>
#include <utility>

#include "engine/state/describe.hpp"

namespace rotorgas {
namespace {

constexpr std::size_t observed_batch = 64;
/// A flight shorter than this share of the longest segment is taken for chatter.
constexpr double chatter_share = 0x1p-9;

std::vector<std::uint32_t> members_of(const EventRules& rules, const Plan& plan, std::uint64_t bit,
                                      const Population& bodies) {
  std::vector<std::uint32_t> members;
  members.reserve(bodies.size / plan.partition.size());
  for (std::uint32_t id = 0; id < bodies.size; ++id) {
    if (plan.partition.size() == 1 ||
        (plan.may_touch(rules.seen(bodies.motions[id], plan.begin), plan.begin) & bit) != 0) {
      members.push_back(id);
    }
  }
  return members;
}

}  // namespace

Domain::Index::Index(const Plan& plan, std::size_t number, std::size_t bodies)
    : sieve(plan.levels_of(number, bodies), plan.filter),
      candidates(plan.ring),
      fixed_candidates(plan.scenery != nullptr ? plan.ring : 0),
      contacts(plan.ring),
      renewals(plan.ring) {}

Domain::Domain(const EventRules& rules, const Plan& plan, std::size_t number,
               const Population& bodies)
    : rules_(rules),
      plan_(plan),
      number_(number),
      own_bit_(std::uint64_t{1} << number),
      members_(members_of(rules, plan, own_bit_, bodies)),
      segments_(members_.size() + members_.size() / 4 + 2 * Agenda::most_taken, plan.most_balls,
                plan.handles),
      ball_maker_(rules, plan),
      body_filter_(rules, plan, segments_),
      narrowphase_(rules, plan, segments_, own_bit_),
      smooth_(rules),
      mail_(2 * plan.partition.size()) {
  if (plan.scenery != nullptr) fixed_search_.emplace(rules, plan, *plan.scenery, segments_);
  for (const std::uint32_t id : members_) {
    Segment& segment = segments_[segments_.add()];
    segment.motion = bodies.motions[id];
    segment.rotation = bodies.rotations[id];
    segment.extras = bodies.extras[id];
    segment.image = bodies.images[id];
    segment.from = plan.begin;
    segment.end = never;
    segment.elders = {-never, -never};
    segment.holders = own_bit_;
    segment.name = std::uint64_t{id} << 8U | 3U;
    segment.depth = 0;
  }
  members_ = std::vector<std::uint32_t>();
}

void Domain::open() {
  index_ = std::make_unique<Index>(plan_, number_, segments_.used());
  for (std::uint32_t index = 0, count = segments_.used(); index < count; ++index) {
    requests_.push_back({index,
                         segments_.version(index),
                         {none, none},
                         plan_.begin,
                         Request::Kind::newborn,
                         false});
    if (requests_.size() == QueryBatch::capacity) serve_requests();
  }
  serve_requests();
  collect(false);
}

void Domain::close() { index_.reset(); }

void Domain::step(All all, const StepTerms& terms) {
  parity_ = terms.parity;
  sent_from_ = cancelled_from = {};
  for (std::uint64_t& rest = readers_[parity_]; rest != 0; rest &= rest - 1) {
    Mail& mail = mail_to(std::countr_zero(rest));
    mail.letters.clear();
    mail.segments.clear();
  }
  const auto for_each_inbox = [&](auto&& each) {
    for (const auto& other : all) {
      if ((other->readers_[1 - parity_] & own_bit_) != 0)
        each(other->mail_[2 * number_ + 1 - parity_]);
    }
  };
  for_each_inbox([](const Mail& mail) {
    for (const auto bytes :
         {std::as_bytes(std::span(mail.letters)), std::as_bytes(std::span(mail.segments))}) {
      for (std::size_t k = 0; k < bytes.size(); k += 64) prefetch(&bytes[k]);
    }
  });
  if (journal_.is_ripe()) commit(terms);
  if (all.size() > 1) {
    for_each_inbox([&](const Mail& mail) { read(mail); });
    serve_requests();
    collect(false);
  }
  // Every domain moves on by the same buckets, so no letter is from beyond its reader's.
  const std::int64_t last = plan_.bucket_of(terms.final.time) + plan_.behind;
  for (int round = 0; round < plan_.rounds; ++round) {
    const bool advance = bucket_ < last && plan_.start_of(bucket_ + 1) < terms.end;
    run_round(terms);
    if (advance) renew(terms.final.time);
    serve_requests();
    collect(advance);
  }
  effort_.rounds += plan_.rounds;
  open_from = std::min(
      {sent_from_, cancelled_from, agenda_.earliest(), Stamp{plan_.start_of(bucket_ + 1), 0}});
  fault = {};
  for (const auto& each : faults_) {
    if (each.second.stamp < fault.stamp) fault = each.second;
  }
}

void Domain::commit(const StepTerms& terms) {
  const bool observed = terms.observer != nullptr;
  if (observed && unseen_.empty()) unseen_.resize(observed_batch);
  const double chatter = plan_.longest * chatter_share;
  const std::span<const std::uint32_t> closed = journal_.close(terms.final);
  // The kinds of entry are first told apart without a branch.
  constexpr std::size_t stretch = 64;
  for (std::size_t first = 0; first < closed.size(); first += stretch) {
    std::array<std::uint32_t, stretch> events;
    std::array<std::uint32_t, 2 * stretch + 1> ended;
    std::size_t event_count = 0;
    std::size_t ended_count = 0;
    for (const std::uint32_t index :
         closed.subspan(first, std::min(stretch, closed.size() - first))) {
      const Entry& entry = journal_[index];
      events[event_count] = index;
      event_count += entry.counts ? 1 : 0;
      for (const std::uint32_t segment : entry.old) {
        ended[ended_count] = segment;
        ended_count += segment != none ? 1 : 0;
      }
    }
    std::int64_t pairs = 0;
    std::int64_t kicks = 0;
    std::int64_t hasty = 0;
    std::int64_t flights = 0;
    for (const std::uint32_t index : std::span(events.data(), event_count)) {
      const Entry& entry = journal_[index];
      const EventKey& key = entry.key;
      const bool pair = key.has_two_bodies();
      const Motion& a = segments_[entry.old[0]].motion;
      const Motion& b = segments_[entry.old[pair ? 1 : 0]].motion;
      pairs += int{key.second < wall_partner};
      kicks += int{key.second == kick_partner};
      hasty += int{key.time - std::min(a.birth, b.birth) < terms.haste};
      flights +=
          int{key.time - a.birth > chatter} + (int{pair} & int{key.time - b.birth > chatter});
      if (rules_.heats) gained.add(entry.outcome.energy_change);
      if (rules_.resizes) box_tally.add(rules_, key, a, entry.outcome);
      if (!observed) continue;
      describe(entry, segments_[entry.old[0]], segments_[entry.old[pair ? 1 : 0]], rules_,
               terms.origin, unseen_[unseen_count_++]);
      if (unseen_count_ == observed_batch) flush(terms);
    }
    effort_.events.impacts += pairs;
    effort_.events.kicks += kicks;
    effort_.events.wall_impacts += static_cast<std::int64_t>(event_count) - pairs - kicks;
    effort_.hasty += hasty;
    effort_.flights += flights;
    for (const std::uint32_t index : std::span(ended.data(), ended_count)) remove(index);
  }
}

void Domain::flush(const StepTerms& terms) {
  const std::size_t count = std::exchange(unseen_count_, 0);
  if (count == 0 || thrown) return;
  try {
    (*terms.observer)({unseen_.data(), count});
  } catch (...) {
    thrown = std::current_exception();
  }
}

Effort Domain::take_effort() {
  effort_.passed = std::exchange(index_->sieve.passed, 0);
  effort_.searches = std::exchange(narrowphase_.searches, 0);
  return std::exchange(effort_, {});
}

}  // namespace rotorgas
