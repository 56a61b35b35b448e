// A round takes the contacts that are due, applies all that stand, and has the new segments search.
// Those that prove early are undone later, with only what followed from them.

#include <algorithm>
#include <cmath>

#include "engine/schedule/domain.hpp"

namespace rotorgas {
namespace {

/// An event may be this much deeper than what is final.
constexpr std::uint32_t most_depth_ahead = 2;
constexpr std::size_t fetch_ahead = 6;
/// A chain at one instant that is longer than this plus the count of bodies never ends.
constexpr std::size_t endless_depth = std::size_t{1} << 17U;

}  // namespace

bool Domain::stands(const Contact& contact) const {
  for (std::size_t side = 0; side < 2; ++side) {
    const std::uint32_t index = contact.segment[side];
    if (!segments_.exists(index, contact.version[side])) return false;
    if (!lasts_until(index, contact.key)) return false;
  }
  return true;
}

// A body runs only a few events ahead of what is final. Else one that chatters would clog the sieve
// with its ended segments, and a false history could grow without bound.
inline bool Domain::must_wait(const Contact& contact, const StepTerms& terms) const {
  const auto [a, b] = contact.segment;
  const Stamp final = terms.final;
  if (terms.cautious) [[unlikely]]
    return !segments_[a].starts_before(final) || !segments_[b].starts_before(final);
  if (std::max(segments_[a].elders[1], segments_[b].elders[1]) > final.time) return true;
  return contact.key.depth > most_depth_ahead &&
         (contact.key.time > final.time || contact.key.depth > final.depth + most_depth_ahead);
}

std::uint32_t Domain::enter(const EventKey& key, std::uint64_t name,
                            std::array<std::uint32_t, 2> old) {
  const std::uint32_t index = journal_.add(Stamp::of(key));
  Entry& entry = journal_[index];
  entry.key = key;
  entry.old = old;
  entry.born = {none, none};
  entry.counts = entry.undone = false;
  entry.name = name;
  entry.audience = own_bit_;
  for (std::size_t side = 0; side < 2; ++side) {
    if (old[side] == none) continue;
    Segment& segment = segments_[old[side]];
    segments_.end(old[side]);
    segment.ended_by = index;
    // A contact at the very time that it ends may still come first, by the rest of its key.
    entry.old_end[side] = segment.end;
    segment.end = std::min(segment.end, just_after(key.time));
  }
  latest_ = std::max(latest_, key.time);
  return index;
}

inline void Domain::begin_segments(std::uint32_t index, bool late) {
  Entry& entry = journal_[index];
  const double time = entry.key.time;
  for (std::size_t side = 0; side < 2 && entry.old[side] != none; ++side) {
    const std::uint32_t born = entry.born[side] = segments_.add();
    const Segment& old = segments_[entry.old[side]];
    Segment& segment = segments_[born];
    segment.motion = old.motion;
    segment.rotation = old.rotation;
    segment.extras = old.extras;
    segment.image = old.image;
    segment.from = time;
    segment.elders = {old.from, old.elders[0]};
    segment.holders = own_bit_;
    segment.name = entry.name + 1 + side;
    segment.depth = entry.key.depth + 1;
    Request& request = requests_.emplace_back();
    request.index = born;
    request.version = segments_.version(born);
    request.retired = side == 0 ? entry.old : std::array{none, none};
    request.since = time;
    request.kind = Request::Kind::newborn;
    request.late = late;
  }
}

[[gnu::flatten]] void Domain::run_round(const StepTerms& terms) {
  const std::span<const Contact> due = agenda_.take();
  if (due.empty()) return;
  segments_.reserve(2 * due.size());
  journal_.reserve(due.size());
  const double latest = latest_;
  const bool cold = segments_.cold();
  const auto fetch = [&](const Contact& soon) {
    for (const std::uint32_t index : soon.segment) segments_.fetch(index);
  };
  for (const Contact& soon : due.first(std::min(due.size(), cold ? fetch_ahead : 0))) fetch(soon);
  for (const Contact& contact : due) {
    if (cold) fetch(*std::min(&contact + fetch_ahead, &due.back()));
    const auto [a, b] = contact.segment;
    const bool fly = ((segments_.version(a) ^ contact.version[0]) |
                      (segments_.version(b) ^ contact.version[1])) == 0;
    if (!fly && !stands(contact)) continue;
    if (contact.key.time >= terms.end || must_wait(contact, terms)) [[unlikely]] {
      agenda_.add({&contact, 1});
      continue;
    }
    if (!fly) [[unlikely]] {
      // What this undoes is later than the contact, so none of it is of this round.
      for (const std::uint32_t index : contact.segment) {
        if (!segments_.flies(index)) undo(segments_[index].ended_by, true);
      }
    }
    const std::uint32_t index =
        enter(contact.key, ++serial_ << 8U | number_ << 2U, {a, contact.is_pair() ? b : none});
    journal_[index].counts = !contact.is_renewal();
    effort_.renewals += contact.is_renewal() ? 1 : 0;
    begin_segments(index, contact.key.time <= latest);
    entered_.push_back(index);
  }
  apply(terms);
}

[[gnu::noinline]] void Domain::apply(const StepTerms& terms) {
  for (const std::uint32_t index : entered_) {
    Entry& entry = journal_[index];
    if (!entry.counts) continue;
    const bool pair = entry.born[1] != none;
    Segment& a = segments_[entry.born[0]];
    Segment& b = segments_[entry.born[pair ? 1 : 0]];
    if (pair && entered_.size() > 2 &&
        smooth_.add({&entry.key, {&a, &b}, &entry.outcome, &entry.spin})) {
      continue;
    }
    const auto energies = [&]() -> std::array<double, 2> {
      if (!rules_.changes_spin) return {};
      return {rules_.spin_record(a), pair ? rules_.spin_record(b) : 0};
    };
    const BodyState second = b.state();
    entry.spin.before = energies();
    // Built in place: a copy would wait for each of its small stores.
    new (&entry.outcome) Outcome(
        rules_.apply(entry.key, a.state(), pair ? &second : nullptr, terms.contact_duration));
    entry.spin.after = energies();
    gains += std::max(entry.outcome.energy_change, 0.0);
  }
  smooth_.apply();

  for (const std::uint32_t index : entered_) {
    const Entry& entry = journal_[index];
    if (!entry.counts) continue;
    const double squared = dot(entry.outcome.impulse, entry.outcome.impulse);
    if (!(squared < terms.crushing) || entry.key.depth > endless_depth) [[unlikely]]
      suspect(index, squared, terms);
  }
}

void Domain::suspect(std::uint32_t index, double squared_impulse, const StepTerms& terms) {
  const Entry& entry = journal_[index];
  const auto note = [&](Fault::Kind kind) {
    faults_.emplace_back(index, Fault{Stamp::of(entry.key), kind});
  };
  const auto is_held = [&](std::uint32_t old) {
    return old == none || rules_.shape(segments_[old].motion).held;
  };
  const bool held = std::ranges::all_of(entry.old, is_held);
  if (!std::isfinite(squared_impulse) || (held && squared_impulse > terms.crushing)) {
    // Rods may have crossed in a false history, and then have no normal. They wait at rest, as does
    // an axle that would spin too fast for any search.
    for (const std::uint32_t born : entry.born) {
      if (born == none) continue;
      segments_[born].motion.velocity = {};
      segments_[born].rotation.set_momentum(rules_.shape(segments_[born].motion), {});
    }
    note(held ? Fault::Kind::blocked : Fault::Kind::undefined);
  } else if (squared_impulse > terms.crushing) {
    note(Fault::Kind::crushed);
  } else if (entry.key.depth > endless_depth + rules_.physics().moving_count()) {
    note(Fault::Kind::jam);
  }
}

[[gnu::noinline]] void Domain::undo(std::uint32_t index, bool tell) {
  Entry& entry = journal_[index];
  for (const std::uint32_t born : entry.born) {
    if (born == none) continue;
    if (!segments_.flies(born)) undo(segments_[born].ended_by, true);
    remove(born);
  }
  for (std::size_t side = 0; side < 2; ++side) {
    const std::uint32_t old = entry.old[side];
    if (old == none) continue;
    segments_.revive(old);
    segments_[old].end = entry.old_end[side];
    index_->sieve.show(segments_.homes(old));
    revived_.push_back(
        {old, segments_.version(old), {none, none}, entry.key.time, Request::Kind::revived, true});
  }
  if (tell) cancel(entry.key, entry.name, entry.audience);
  entry.old = entry.born = {none, none};
  entry.counts = false;
  entry.undone = true;
  std::erase_if(faults_, [&](const auto& each) { return each.first == index; });
  ++effort_.undone;
}

}  // namespace rotorgas
