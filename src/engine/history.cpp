#include "engine/history.hpp"

#include <algorithm>

namespace rotorgas {

void History::reset(std::size_t capacity) {
  capacity_ = std::min<std::size_t>(capacity, none - 1);
  events_.make_room(capacity_);
  if (dynamics_.uses_spin_or_memo()) {
    rotations_.make_room(capacity_);
    memos_.make_room(capacity_);
  }
  taken_ = 0;
}

void History::vacate() {
  events_.vacate();
  rotations_.vacate();
  memos_.vacate();
}

std::optional<std::uint32_t> History::take_page() {
  const std::size_t first = taken_.fetch_add(page_size, std::memory_order_relaxed);
  if (first + page_size > capacity_) return std::nullopt;
  return static_cast<std::uint32_t>(first);
}

void History::apply(std::uint32_t event, const EventKey& key, std::array<std::uint32_t, 2> bodies,
                    double contact_duration, double horizon) {
  Event& record = events_[event];
  record.key = key;
  record.body = bodies;
  record.undone = false;
  record.species[1] = 0;
  for (std::size_t side = 0; side < 2 && bodies[side] != none; ++side) {
    const std::uint32_t body = bodies[side];
    record.previous[side] = latest[body];
    latest[body] = event;
    record.before[side] = population_.motions[body];
    record.species[side] = static_cast<std::uint16_t>(population_.motions[body].species);
    if (!dynamics_.uses_spin_or_memo()) continue;
    rotations_[event][side] = population_.rotations[body];
    memos_[event][side] = population_.memos[body];
  }
  const bool pair = bodies[1] != none;
  const BodyState second = population_.state(bodies[pair ? 1 : 0]);
  record.outcome = dynamics_.apply(key, population_.state(bodies[0]), pair ? &second : nullptr,
                                   contact_duration, horizon);
}

void History::step_back(std::uint32_t body) {
  const std::uint32_t event = latest[body];
  const Event& record = events_[event];
  const std::size_t side = record.side_of(body);
  latest[body] = record.previous[side];
  population_.motions[body] = record.before[side];
  Vec3 reached = record.before[side].at(record.key.time);
  wrap(dynamics_.box(), reached, population_.images[body], -1);
  if (!dynamics_.uses_spin_or_memo()) return;
  population_.rotations[body] = rotations_[event][side];
  population_.memos[body] = memos_[event][side];
}

}  // namespace rotorgas
