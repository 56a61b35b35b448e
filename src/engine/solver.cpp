#include "engine/solver.hpp"

#include <algorithm>
#include <cmath>

namespace rotorgas {

Effort& Effort::operator+=(const Effort& other) {
  events.impacts += other.events.impacts;
  events.wall_impacts += other.events.wall_impacts;
  events.kicks += other.events.kicks;
  bodies_hit += other.bodies_hit;
  searches += other.searches;
  candidates += other.candidates;
  exact_tests += other.exact_tests;
  guests += other.guests;
  undone += other.undone;
  put_off += other.put_off;
  return *this;
}

Solver::Solver(const Stage& stage)
    : stage_(stage),
      dynamics_(stage.dynamics),
      population_(stage.population),
      history_(stage.history),
      broadphase_(stage.broadphase),
      frame_(stage.broadphase.frame()),
      surrounded_(dynamics_.physics().thermostat.has_value()) {
  for (std::size_t k = 0; k < 3; ++k) {
    surrounded_ |= !dynamics_.box().periodic[k];
    inverse_period_[k] = dynamics_.box().periodic[k] ? 1 / dynamics_.box().size[k] : 0;
  }
}

void Solver::begin_window(bool keep_pages) {
  if (!keep_pages) pages_.clear();
  recorded_ = 0;
  trouble = {};
  effort = {};
  gains = 0;
  put_off.clear();
}

void Solver::enter(const Tile& tile, std::size_t bodies) {
  tile_ = tile;
  interior_ = tile.region.interior();
  sees_the_past_ = !tile.first;
  now_ = floor_ = furthest_ = frame_.begin;
  // Where few bodies share the events, too many would have to be undone. And the time of a runaway
  // is only certain if every event is.
  run_ahead_ = dynamics_.heats() ? 0 : std::min(bodies / 64, seekers_.size() - 2);
  gained_ = fastest_ = 0;
  queue_.reset(frame_.begin, frame_.end, bodies);
}

void Solver::solve(const Tile& tile) {
  if (trouble) return;
  const Grid& grid = frame_.grid;
  const std::uint32_t* starts = broadphase_.starts();
  shown_.clear();
  for_each_run(grid, starts, tile.own.span, [&](std::uint32_t begin, std::uint32_t end) {
    for (std::uint32_t slot = begin; slot < end; ++slot) shown_.push_back(slot);
  });
  enter(tile, shown_.size());
  if (!tile.alone) fetch_proxies();

  // Slots are shown in rising order, so a body need not list the higher ones of its own tile.
  const Region sheltered = tile.own.interior();
  for (std::size_t k = 0; k < shown_.size(); ++k) {
    fetch(broadphase_.proxies[shown_[std::min(k + 40, shown_.size() - 1)]].owner);
    const std::uint32_t slot = shown_[k];
    if (k > 0 && slot != shown_[k - 1] + 1) search();
    enlist_first(slot,
                 tile.first || sheltered.holds(grid.slice_of(broadphase_.proxies[slot].place)));
  }
  const std::size_t first_event = recorded_;
  drain();
  if (!tile.alone && !trouble) leave(first_event);
}

void Solver::fetch_proxies() const {
  Span around = tile_.own.span;
  for (std::size_t k = 0; k < 3; ++k) {
    const std::uint32_t period = tile_.own.period[k];
    const std::uint32_t cell = k == 2 ? Grid::slices_per_cell : 1;
    around[k] = {(around[k].first + period - cell) % period,
                 std::min(around[k].count + 2 * cell, period)};
  }
  for_each_run(frame_.grid, broadphase_.starts(), around,
               [&](std::uint32_t begin, std::uint32_t end) {
                 for (std::uint32_t slot = begin; slot < end + 1; slot += 2)
                   prefetch(&broadphase_.proxies[slot]);
               });
}

inline void Solver::fetch(std::uint32_t body) const {
  prefetch(&population_.motions[body]);
  prefetch(&broadphase_.homes[body]);
  prefetch(&history_.latest[body]);
  if (!dynamics_.uses_spin_or_memo()) return;
  prefetch(&population_.rotations[body]);
  prefetch(&population_.memos[body]);
}

void Solver::settle(std::span<const std::uint32_t> bodies) {
  const Region whole = Region::whole(frame_.grid);
  enter({whole, whole, whole, false, true}, 4 * bodies.size());
  for (const std::uint32_t body : bodies) {
    envelop(body);
    for (Leg leg = history_.last_leg(body);; leg = history_.leg_before(body, leg)) {
      enlist_again(body, leg);
      if (leg.start == none) break;
    }
  }
  drain();
}

void Solver::drain() {
  const auto stands = [&](const Contact& contact) {
    const auto [a, b] = contact.body;
    const bool pair = b != none;
    const bool a_flies = history_.latest[a] == contact.start[0];
    const bool b_flies = history_.latest[pair ? b : a] == contact.start[pair ? 1 : 0];
    if (!sees_the_past_ && contact.key.time > furthest_) return (a_flies & b_flies) != 0;
    return (a_flies || history_.start_at(a, contact.key) == contact.start[0]) &&
           (b_flies || !pair || history_.start_at(b, contact.key) == contact.start[1]);
  };
  for (search(); !trouble;) {
    const Contact* contact = queue_.pop(stands);
    if (contact == nullptr) {
      if (batch_size_ == 0) break;
      search();
      continue;
    }
    for (const std::uint32_t body : queue_.bodies_soon()) {
      if (body != none) fetch(body);
    }
    if (batch_size_ == 0) floor_ = contact->key.time;
    if (stands(*contact)) commit(Contact(*contact));
  }
  batch_size_ = 0;
}

void Solver::commit(const Contact& contact) {
  const bool tied = contact.key.time == now_;
  now_ = contact.key.time;
  furthest_ = std::max(furthest_, now_);
  if (contact.key.depth > (1U << 17U) + population_.size) {
    trouble = {Trouble::Kind::jam, now_};
    return;
  }
  if (recorded_ == pages_.size() * History::page_size) {
    const auto page = history_.take_page();
    if (!page) {
      trouble = {Trouble::Kind::history_full, now_};
      return;
    }
    pages_.push_back(*page);
  }
  const auto [a, b] = contact.body;
  rewound_.clear();
  const bool in_the_past = history_.latest[a] != contact.start[0] ||
                           (b != none && history_.latest[b] != contact.start[1]);
  if (in_the_past) search();  // while the flights of the batch still stand
  if (in_the_past && !rewind(contact)) {
    put_off.push_back(a);
    return;
  }

  const auto event = static_cast<std::uint32_t>(pages_[recorded_ / History::page_size] +
                                                recorded_ % History::page_size);
  ++recorded_;
  history_.fetch(event + 3);
  history_.apply(event, contact.key, contact.body, stage_.contact_duration, frame_.end);
  count(contact.key, 1);
  effort.bodies_hit += (contact.start[0] == none) + (b != none && contact.start[1] == none);
  gained_ += history_[event].outcome.energy_change;
  gains += std::max(history_[event].outcome.energy_change, 0.0);
  if (!(gained_ <= stage_.energy_to_spare)) {
    trouble = {Trouble::Kind::runaway, now_};
    return;
  }

  for (const std::uint32_t body : rewound_) envelop(body);
  Probe& probe = enlist_new(a);
  if (b != none) share_pair(probe, enlist_new(b), history_[event]);
  for (const std::uint32_t body : rewound_) enlist_again(body, history_.last_leg(body));
  if (in_the_past || tied || batch_size_ > run_ahead_) search();
}

void Solver::share_pair(Probe& first, Probe& second, const Event& event) const {
  // The pair itself is left to the second search, and that need not try ends that have just parted,
  // unless they could meet through another periodic image.
  first.skip = event.body[1];
  if (!event.outcome.parted || std::isinf(first.body.radius + second.body.radius)) return;
  const bool first_turns = dynamics_.form(event.species[0]).rotor;
  const bool second_turns = dynamics_.form(event.species[1]).rotor;
  if ((first_turns || second_turns) && !broadphase_.follows_ends()) return;
  second.skip = event.body[0];
  const std::uint32_t own = second_turns ? 0b0101U << (event.key.ends / 2) : 0b1111U;
  const std::uint32_t other = first_turns ? 0b0011U << (event.key.ends % 2 * 2) : 0b1111U;
  second.skipped_ends = own & other;
}

bool Solver::rewind(const Contact& contact) {
  // The cone of consequences is marked first, so that nothing is undone unless all of it can be.
  cone_.clear();
  const auto mark_after = [&](std::uint32_t body, const EventKey& key) {
    if (body == none) return true;
    for (std::uint32_t index = history_.latest[body]; index != none;) {
      Event& event = history_[index];
      if (!(key < event.key)) break;
      const std::size_t side = event.side_of(body);
      if (event.body[1] != none && !owns(event.body[1 - side])) return false;
      if (!event.undone) cone_.push_back(index);
      event.undone = true;
      index = event.previous[side];
    }
    return true;
  };
  bool owned = mark_after(contact.body[0], contact.key) && mark_after(contact.body[1], contact.key);
  for (std::size_t k = 0; owned && k < cone_.size(); ++k) {  // NOLINT(modernize-loop-convert)
    const Event& event = history_[cone_[k]];
    owned = mark_after(event.body[0], event.key) && mark_after(event.body[1], event.key);
  }
  if (!owned) {
    for (const std::uint32_t index : cone_) history_[index].undone = false;
    return false;
  }

  for (const std::uint32_t index : cone_) {
    count(history_[index].key, -1);
    ++effort.undone;
    for (const std::uint32_t body : history_[index].body) {
      const auto is_undone = [&](std::uint32_t event) {
        return event != none && history_[event].undone;
      };
      if (body == none || !is_undone(history_.latest[body])) continue;
      while (is_undone(history_.latest[body])) history_.step_back(body);
      effort.bodies_hit -= history_.latest[body] == none;
      if (body != contact.body[0] && body != contact.body[1]) rewound_.push_back(body);
    }
  }
  return true;
}

void Solver::count(const EventKey& key, int by) {
  EventCounts& events = effort.events;
  (key.has_two_bodies()         ? events.impacts
   : key.second == kick_partner ? events.kicks
                                : events.wall_impacts) += by;
}

void Solver::leave(std::size_t first_event) {
  // Proxies now hold only last flights, but later tiles search the whole window. Those that they
  // are likely to meet are renewed while they are in cache, the others if ever they are found.
  bordering_.clear();
  const float travel = frame_.in_units(std::sqrt(fastest_) * (frame_.end - frame_.begin));
  for_each_event(first_event, [&](const Event& event) {
    for (const std::uint32_t body : event.body) {
      if (body == none || &history_[history_.latest[body]] != &event) continue;
      const Cell home = broadphase_.home_slice(body);
      const std::uint32_t slot = broadphase_.homes[body].slot;
      if (tile_.unseen.holds(home)) {
        const float share = frame_.moment(event.key.time) + 0.501F;  // rounded up
        broadphase_.outdate(slot, share, share * travel);
      } else if (tile_.own.holds(home)) {
        bordering_.push_back(body);
      } else {
        broadphase_.outdate(slot, 1, HUGE_VALF);
      }
    }
  });
  for (std::size_t k = 0; k < bordering_.size(); ++k) {
    const std::uint32_t soon = bordering_[std::min(k + 4, bordering_.size() - 1)];
    fetch(soon);
    history_.fetch(history_.latest[soon]);
    envelop(bordering_[k]);
  }
}

}  // namespace rotorgas
