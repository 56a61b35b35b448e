#include "engine/state/history.hpp"

#include <algorithm>

namespace rotorgas {

void History::reset(std::size_t capacity) {
  capacity_ = std::min<std::size_t>(capacity, none - 1);
  events_.ensure_size(capacity_);
  if (rules_.uses_spin_or_extras) {
    rotations_.ensure_size(capacity_);
    extras_.ensure_size(capacity_);
  }
  if (keeps_spin_energies_) spin_energies_.ensure_size(capacity_);
  taken_ = 0;
}

void History::keep_spin_energies(bool observed) {
  keeps_spin_energies_ = observed && rules_.changes_spin;
  if (keeps_spin_energies_) spin_energies_.ensure_size(capacity_);
}

void History::release() {
  events_.release();
  rotations_.release();
  extras_.release();
  spin_energies_.release();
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
    if (!rules_.uses_spin_or_extras) continue;
    rotations_[event][side] = population_.rotations[body];
    extras_[event][side] = population_.extras[body];
  }
  const bool pair = bodies[1] != none;
  const BodyState second = population_.state(bodies[pair ? 1 : 0]);
  // Built in place: a copy would wait for each of its small stores.
  new (&record.outcome) Outcome(rules_.apply(key, population_.state(bodies[0]),
                                             pair ? &second : nullptr, contact_duration, horizon));
  if (!keeps_spin_energies_) return;
  SpinEnergies& energies = spin_energies_[event] = {};
  for (std::size_t side = 0; side < 2 && bodies[side] != none; ++side) {
    energies.before[side] = rules_.spin_energy({record.before[side], rotations_[event][side]});
    energies.after[side] = rules_.spin_energy(population_.flight(bodies[side]));
  }
}

void History::step_back(std::uint32_t body) {
  const std::uint32_t event = latest[body];
  const Event& record = events_[event];
  const std::size_t side = record.side_of(body);
  latest[body] = record.previous[side];
  population_.motions[body] = record.before[side];
  Vec3 reached = record.before[side].at(record.key.time);
  wrap(rules_.box(), reached, population_.images[body], -1);
  if (!rules_.uses_spin_or_extras) return;
  population_.rotations[body] = rotations_[event][side];
  population_.extras[body] = extras_[event][side];
}

}  // namespace rotorgas
