#include "engine/schedule/agenda.hpp"

#include <algorithm>
#include <array>
#include <utility>

namespace rotorgas {

std::span<const Contact> Agenda::take() {
  if (backlog_.empty() && count_ <= most_taken) [[likely]] {
    sort_fresh();
    return {taken_.data(), std::exchange(count_, 0)};
  }
  const auto later = [](const Contact& a, const Contact& b) { return b.key < a.key; };
  for (const Contact& contact : fresh()) {
    backlog_.push_back(contact);
    std::ranges::push_heap(backlog_, later);
  }
  count_ = 0;
  taken_.clear();
  for (; !backlog_.empty() && taken_.size() < most_taken; backlog_.pop_back()) {
    std::ranges::pop_heap(backlog_, later);
    taken_.push_back(backlog_.back());
  }
  return taken_;
}

// A comparison of times is a coin toss to the processor. So contacts are ranked by counting, on
// short words that hold a rough time and their place, and only then by their keys.
void Agenda::sort_fresh() {
  const std::size_t count = count_;
  if (count == 0) return;
  if (taken_.size() < count) taken_.resize(count);
  double first = never;
  double last = 0;
  for (const Contact& contact : fresh()) {
    first = std::min(first, contact.key.time);
    last = std::max(last, contact.key.time);
  }
  using Shorts = std::int16_t __attribute__((vector_size(16)));
  constexpr std::size_t width = 8;
  std::array<Shorts, most_taken / width> rough;
  std::array<Shorts, most_taken / width> ranks;
  rough[(count - 1) / width] = Shorts{};
  const double scale = std::min(32000 / (last - first), 1e300);
  for (std::size_t k = 0; k < count; ++k) {
    rough[k / width][k % width] = static_cast<std::int16_t>((fresh_[k].key.time - first) * scale);
  }
  for (std::size_t j = 0; j * width < count; ++j) ranks[j] = -(rough[0][0] < rough[j]);
  for (std::size_t k = 1; k < count; ++k) {
    const Shorts own = Shorts{} + rough[k / width][k % width];
    for (std::size_t j = 0; j * width < count; ++j) ranks[j] -= own < rough[j];
  }
  std::array<std::uint8_t, most_taken> ties{};
  for (std::size_t k = 0; k < count; ++k) {
    const auto rank = static_cast<std::size_t>(ranks[k / width][k % width]);
    std::size_t at = rank + ties[rank]++;
    for (; at > rank && fresh_[k].key < taken_[at - 1].key; --at) taken_[at] = taken_[at - 1];
    taken_[at] = fresh_[k];
  }
}

Stamp Agenda::earliest() const {
  Stamp first = backlog_.empty() ? Stamp{} : Stamp::of(backlog_[0].key);
  for (const Contact& contact : fresh()) first = std::min(first, Stamp::of(contact.key));
  return first;
}

}  // namespace rotorgas
