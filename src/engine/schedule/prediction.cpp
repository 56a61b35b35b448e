// From new segments to the agenda. A segment is filtered once, and its candidates wait in the
// calendar until the first time at which they can meet. Only a pair that both still fly then is
// searched exactly, and most do not.

#include <algorithm>
#include <cassert>

#include "engine/schedule/domain.hpp"

namespace rotorgas {
namespace {

/// A segment is renewed in place only if what is left of it is under this share of what is final.
constexpr double most_overlap = 0.5;

}  // namespace

void Domain::plan_renewal(std::uint32_t index) {
  const std::uint32_t version = segments_.version(index);
  narrowphase_.found.push_back(
      {Contact::renewal_key(segments_[index].end), {index, index}, {version, version}});
}

// A renewal is an event like any other, if need be. But most segments that run out began long
// before what is final, and no other domain knows of them. Those simply begin again from what is
// final, in place, and so there is never anything to undo.
void Domain::renew(double final) {
  const HandleLayout layout = segments_.layout;
  standing_count_ = 0;
  index_->renewals.drain(slot_, [&](std::span<const std::uint32_t> handles) {
    standing_.ensure_size(standing_count_ + handles.size(), standing_count_);
    std::size_t count = standing_count_;
    for (const std::uint32_t handle : handles) {
      standing_[count].a = layout.index(handle);
      count +=
          ((segments_.version(layout.index(handle)) ^ handle) & layout.version_bits()) == 0 ? 1 : 0;
    }
    standing_count_ = count;
  });
  const std::span due(standing_.data(), standing_count_);
  if (segments_.cold()) {
    for (const Candidate each : due) {
      prefetch(&segments_[each.a].from);
      prefetch(segments_.homes(each.a));
    }
    for (const Candidate each : due) {
      prefetch(&segments_[each.a].motion);
      if (ball_maker_.turns) prefetch(&segments_[each.a].rotation);
      index_->sieve.fetch(segments_.homes(each.a));
    }
  }
  for (const Candidate each : due) {
    Segment& segment = segments_[each.a];
    // A handle may be stale though its version seems right, or be listed twice.
    if (!(segment.end > -never) || !narrowphase_.is_home_of(segment)) continue;
    const bool alone = plan_.partition.size() == 1 ||
                       (segment.holders == own_bit_ &&
                        plan_.may_touch(rules_.seen(segment.motion, final), final) == own_bit_);
    if (!alone || !(segment.end - final < most_overlap * (final - segment.from))) {
      plan_renewal(each.a);
      continue;
    }
    index_->sieve.remove(segments_.homes(each.a));
    segments_.renew(each.a);
    segment.from = final;
    segment.end = -never;
    segment.elders = {-never, -never};
    Request& request = requests_.emplace_back();
    request.index = each.a;
    request.version = segments_.version(each.a);
    request.retired = {none, none};
    request.since = final;
    request.late = true;
    ++effort_.renewals;
  }
  file_contacts();
}

void Domain::serve_requests() {
  // One that a later letter has cancelled, or has ended early enough, need not search.
  const auto is_void = [&](const Request& request) {
    return !segments_.exists(request.index, request.version) ||
           (request.kind == Request::Kind::revived && segments_[request.index].end < request.since);
  };
  if (!revived_.empty()) [[unlikely]] {
    requests_.insert(requests_.end(), revived_.begin(), revived_.end());
    revived_.clear();
    std::erase_if(requests_, is_void);
  } else if (!requests_.empty() && requests_[0].kind == Request::Kind::foreign) {
    std::erase_if(requests_, is_void);
  }
  for (std::span<const Request> rest = requests_; !rest.empty();) {
    const std::size_t count = std::min(rest.size(), QueryBatch::capacity);
    serve(rest.first(count));
    rest = rest.subspan(count);
  }
  requests_.clear();
  if (plan_.partition.size() > 1) post();
  entered_.clear();
  for (const std::uint32_t index : leaving_) segments_.remove(index);
  leaving_.clear();
}

inline bool Domain::place(const Request& request, std::size_t query) {
  Segment& segment = segments_[request.index];
  if (request.kind == Request::Kind::newborn) [[likely]] {
    segment.end = queries_.due[query];
    if (plan_.partition.size() > 1) {
      const auto row = [&](const auto& field) {
        return Vec3{field[0][query], field[1][query], field[2][query]};
      };
      segment.holders = plan_.partition.holders(row(queries_.centre), row(queries_.half));
      if ((segment.holders & own_bit_) == 0) {
        leaving_.push_back(request.index);
        return false;
      }
      if (segment.holders != own_bit_) segments_.list(request.index);
    }
  }
  if (!narrowphase_.is_home_of(segment)) return true;
  const std::int64_t ahead = plan_.bucket_of(segment.end) - bucket_;
  assert(ahead < static_cast<std::int64_t>(plan_.ring));
  if (ahead > 1) [[likely]] {
    renewal_slots_[query] = static_cast<std::uint32_t>(slot_ahead(ahead - 1));
  } else if (segments_.flies(request.index)) {
    plan_renewal(request.index);
  }
  if (narrowphase_.surrounded()) narrowphase_.search_surroundings(request.index, request.since);
  return true;
}

void Domain::serve(std::span<const Request> some) {
  queries_.size = some.size();
  for (std::size_t k = 0; k < some.size(); ++k) {
    const Segment& segment = segments_[some[k].index];
    queries_.segment[k] = &segment;
    queries_.from[k] = segment.from;
    queries_.since[k] = some[k].since;
    queries_.handle[k] = segments_.layout.handle(some[k].index, some[k].version);
  }
  ball_maker_.make(queries_, balls_, bucket_);
  const auto homes = [&](std::uint32_t index) {
    return index == none ? &no_homes_ : segments_.homes(index);
  };
  for (std::size_t k = 0; k < some.size(); ++k) {
    const Request& request = some[k];
    const std::uint32_t count = ball_maker_.counts[queries_.segment[k]->motion.species];
    renewal_slots_[k] = none;
    SieveTurn& turn = turns_[k];
    turn.retired = {homes(request.retired[0]), homes(request.retired[1])};
    turn.homes = segments_.homes(request.index);
    turn.first_ball = queries_.first_ball[k];
    turn.balls = place(request, k) ? count : 0;
    turn.sees_hidden = request.late;
    turn.shown = segments_.flies(request.index);
  }
  for (std::size_t k = 0; k < some.size(); ++k) {
    if (renewal_slots_[k] != none) index_->renewals.add(renewal_slots_[k], queries_.handle[k]);
  }
  effort_.queries += std::ssize(some);
  SieveHits& hits = index_->sieve.search(balls_, {turns_.data(), some.size()});
  if (!plan_.by_pieces && plan_.most_balls > 1) body_filter_.thin_out(hits, index_->sieve, bucket_);
  file_candidates(hits);
  if (fixed_search_) serve_scenery(some);
  file_contacts();
}

void Domain::serve_scenery(std::span<const Request> some) {
  fixed_search_->open(balls_);
  for (std::size_t k = 0; k < some.size(); ++k) {
    if (turns_[k].balls > 0 && narrowphase_.is_home_of(segments_[some[k].index]))
      fixed_search_->ask(some[k].index, queries_.first_ball[k]);
  }
  for (const auto& [candidate, time] : fixed_search_->filter(balls_)) {
    const std::int64_t ahead = std::max<std::int64_t>(plan_.bucket_of(time) - bucket_, 0);
    assert(ahead < static_cast<std::int64_t>(plan_.ring));
    index_->fixed_candidates.add(slot_ahead(ahead), candidate);
  }
}

void Domain::collect_scenery(bool all) {
  const std::uint32_t ignored = all ? 1 : 0;
  index_->fixed_candidates.drain(slot_, [&](std::span<const FixedCandidate> some) {
    for (const FixedCandidate& each : some) {
      if ((segments_.version(each.segment) | ignored) == ((each.version & ~1U) | ignored))
        standing_fixed_.push_back(each);
    }
  });
}

void Domain::file_candidates(const SieveHits& hits) {
  Calendar<Candidate, 32>& calendar = index_->candidates;
  const std::size_t slot = slot_;
  const std::size_t ring = plan_.ring;
  const std::uint32_t* own = hits.own.data();
  const std::uint32_t* other = hits.other.data();
  for (const std::uint32_t ahead : std::span(hits.bucket.data(), hits.size)) {
    assert(ahead < ring);
    calendar.add(std::min(slot + ahead, slot + ahead - ring), {*own++, *other++});
  }
}

void Domain::file_contacts() {
  std::vector<Contact>& found = narrowphase_.found;
  if (found.empty()) return;
  // In two passes and with no branch, since a contact is as likely as not to be due at once.
  contact_slots_.ensure_size(found.size());
  for (std::size_t k = 0; k < found.size(); ++k) {
    const std::int64_t ahead = plan_.bucket_of(found[k].key.time) - bucket_;
    contact_slots_[k] = slot_ahead(std::max<std::int64_t>(ahead, 0));
  }
  for (std::size_t k = 0; k < found.size(); ++k) index_->contacts.add(contact_slots_[k], found[k]);
  found.clear();
}

// These may meet before a segment was ended, so one that no longer flies still counts.
void Domain::collect_current() {
  const HandleLayout layout = segments_.layout;
  const auto begot = [&](std::uint32_t ended, std::uint32_t other) {
    if (segments_.flies(ended)) return false;
    const auto& born = journal_[segments_[ended].ended_by].born;
    return born[0] == other || born[1] == other;
  };
  index_->candidates.drain(slot_, [&](std::span<const Candidate> some) {
    standing_.ensure_size(standing_count_ + some.size(), standing_count_);
    for (const Candidate pair : some) {
      const std::uint32_t a = layout.index(pair.a);
      const std::uint32_t b = layout.index(pair.b);
      const std::uint32_t changes =
          ((segments_.version(a) ^ pair.a) | (segments_.version(b) ^ pair.b)) &
          layout.version_bits();
      if (changes != 0) {
        const Segment& first = segments_[a];
        const Segment& second = segments_[b];
        const bool overlap = std::max(first.from, second.from) < std::min(first.end, second.end);
        if (changes > 1 || !overlap || begot(a, b) || begot(b, a)) continue;
      }
      standing_[standing_count_++] = pair;
    }
  });
}

void Domain::take_current_contacts() {
  index_->contacts.drain(slot_, [&](std::span<const Contact> some) { agenda_.add(some); });
}

void Domain::take_contacts() {
  index_->contacts.drain(slot_, [&](std::span<const Contact> some) {
    for (const Contact& contact : some) {
      const auto [a, b] = contact.segment;
      agenda_.add_if(contact, ((segments_.version(a) ^ contact.version[0]) |
                               (segments_.version(b) ^ contact.version[1])) == 0);
    }
  });
}

void Domain::collect(bool advance) {
  const HandleLayout layout = segments_.layout;
  Index& index = *index_;
  standing_count_ = 0;
  collect_current();
  if (fixed_search_) collect_scenery(true);
  take_current_contacts();
  if (advance) {
    // Every segment that has ended did so before this bucket.
    ++bucket_;
    slot_ = slot_ahead(1);
    index.candidates.drain(slot_, [&](std::span<const Candidate> some) {
      standing_.ensure_size(standing_count_ + some.size(), standing_count_);
      std::size_t count = standing_count_;
      for (const Candidate pair : some) {
        const std::uint32_t changes = (segments_.version(layout.index(pair.a)) ^ pair.a) |
                                      (segments_.version(layout.index(pair.b)) ^ pair.b);
        standing_[count] = pair;
        count += (changes & layout.version_bits()) == 0 ? 1 : 0;
      }
      standing_count_ = count;
    });
    if (fixed_search_) collect_scenery(false);
    take_contacts();
    if (segments_.cold()) {
      index.candidates.fetch(slot_ahead(1));
      index.contacts.fetch(slot_ahead(1));
    }
  }
  narrowphase_.search({standing_.data(), standing_count_});
  if (fixed_search_) {
    narrowphase_.searches += std::ssize(standing_fixed_);
    fixed_search_->search(standing_fixed_, narrowphase_.found);
    standing_fixed_.clear();
  }
  file_contacts();
  take_current_contacts();
}

}  // namespace rotorgas
