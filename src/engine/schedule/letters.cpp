// What domains tell each other. A letter that is written in one step is read in the next.

#include <algorithm>
#include <bit>

#include "engine/schedule/domain.hpp"

namespace rotorgas {

void Domain::post() {
  for (const std::uint32_t index : entered_) {
    Entry& entry = journal_[index];
    const auto holders = [&](std::uint32_t segment) {
      return segment == none ? 0 : segments_[segment].holders;
    };
    const std::array old{holders(entry.old[0]), holders(entry.old[1])};
    const std::array born{holders(entry.born[0]), holders(entry.born[1])};
    entry.audience = old[0] | old[1] | born[0] | born[1];
    if (entry.audience == own_bit_) continue;
    sent_from_ = std::min(sent_from_, Stamp::of(entry.key));
    readers_[parity_] |= entry.audience & ~own_bit_;
    for (std::uint64_t rest = entry.audience & ~own_bit_; rest != 0; rest &= rest - 1) {
      const std::uint64_t reader = rest & (0 - rest);
      Mail& mail = mail_to(std::countr_zero(rest));
      Letter& letter = mail.letters.emplace_back(Letter{entry.key, entry.name, entry.audience});
      for (std::size_t side = 0; side < 2; ++side) {
        letter.ended[side] = (old[side] & reader) != 0 ? segments_[entry.old[side]].name : 0;
        letter.born[side] = (born[side] & reader) != 0;
        if (letter.born[side]) mail.segments.push_back(segments_[entry.born[side]]);
      }
      ++effort_.letters;
    }
    for (std::size_t side = 0; side < 2; ++side) {
      if ((born[side] & own_bit_) == 0) entry.born[side] = none;
    }
  }
}

void Domain::cancel(const EventKey& key, std::uint64_t name, std::uint64_t audience) {
  for (std::uint64_t rest = audience & ~own_bit_; rest != 0; rest &= rest - 1) {
    mail_to(std::countr_zero(rest)).letters.push_back({.key = key, .name = name, .cancels = true});
    readers_[parity_] |= audience & ~own_bit_;
    cancelled_from = std::min(cancelled_from, Stamp::of(key));
    ++effort_.cancelled;
  }
}

void Domain::read(const Mail& mail) {
  segments_.reserve(mail.segments.size());
  journal_.reserve(mail.letters.size());
  const Segment* next = mail.segments.data();
  for (const Letter& letter : mail.letters) {
    if (letter.cancels) [[unlikely]] {
      journal_.find([&](std::uint32_t index) {
        if (journal_[index].name != letter.name) return false;
        if (!journal_[index].undone) undo(index, false);
        return true;
      });
      continue;
    }
    const Segment* enclosed = next;
    next += int{letter.born[0]} + int{letter.born[1]};
    std::array old{none, none};
    bool beaten = false;
    for (std::size_t side = 0; side < 2; ++side) {
      if (letter.ended[side] == 0) continue;
      const std::uint32_t index = old[side] = segments_.find(letter.ended[side]);
      beaten |= index == none || !lasts_until(index, letter.key);
    }
    if (beaten) [[unlikely]] {
      cancel(letter.key, letter.name, letter.audience);
      continue;
    }
    for (const std::uint32_t index : old) {
      if (index == none) continue;
      if (!segments_.flies(index)) undo(segments_[index].ended_by, true);
      index_->sieve.hide(segments_.homes(index));
    }
    Entry& entry = journal_[enter(letter.key, letter.name, old)];
    entry.audience = letter.audience;
    for (std::size_t side = 0; side < 2; ++side) {
      if (!letter.born[side]) continue;
      const std::uint32_t born = entry.born[side] = segments_.add();
      segments_[born] = *enclosed++;
      if (segments_[born].holders != own_bit_) segments_.list(born);
      requests_.push_back({born,
                           segments_.version(born),
                           {none, none},
                           letter.key.time,
                           Request::Kind::foreign,
                           true});
    }
  }
}

}  // namespace rotorgas
