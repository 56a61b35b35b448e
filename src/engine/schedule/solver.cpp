#include "engine/schedule/solver.hpp"

#include <algorithm>
#include <cassert>
#include <cmath>

namespace rotorgas {

SolverStats& SolverStats::operator+=(const SolverStats& other) {
  events.impacts += other.events.impacts;
  events.wall_impacts += other.events.wall_impacts;
  events.kicks += other.events.kicks;
  bodies_hit += other.bodies_hit;
  hasty += other.hasty;
  searches += other.searches;
  candidates += other.candidates;
  exact_tests += other.exact_tests;
  steps_back += other.steps_back;
  guests += other.guests;
  undone += other.undone;
  deferred += other.deferred;
  return *this;
}

Solver::Solver(const WindowContext& context)
    : log(context.history),
      context_(context),
      rules_(context.rules),
      population_(context.population),
      history_(context.history),
      broadphase_(context.broadphase),
      frame_(context.broadphase.frame()) {}

void Solver::begin_window(bool keep_pages) {
  log.clear(keep_pages);
  narrowphase_.begin_window();
  failure = {};
  stats = {};
  gains = 0;
  deferred.clear();
}

void Solver::enter(const Tile& tile, std::size_t bodies) {
  tile_ = tile;
  interior_ = tile.region.interior();
  sees_the_past_ = !tile.first;
  has_legs_ = false;
  bordering_.clear();
  now_ = floor_ = furthest_ = frame_.begin;
  // Running ahead applies events that a waiting search may undo, the more often the fewer bodies
  // there are. It is off under a law that heats: a runaway must be timed by true events alone.
  run_ahead_ = rules_.heats ? 0 : std::min(bodies / 64, queries_.size() - 2);
  gained_ = fastest_ = 0;
  queue_.reset(frame_.begin, frame_.end, bodies);
}

void Solver::solve(const Tile& tile) {
  if (failure) return;
  const Grid& grid = frame_.grid;
  const std::uint32_t* starts = broadphase_.starts();
  shown_.clear();
  for_each_run(grid, starts, tile.own.extent, [&](std::uint32_t begin, std::uint32_t end) {
    for (std::uint32_t slot = begin; slot < end; ++slot) shown_.push_back(slot);
  });
  enter(tile, shown_.size());
  if (!tile.alone) fetch_proxies();
  open_tile();
  const std::size_t first_event = log.recorded();
  drain();
  if (!tile.alone && !failure) leave(first_event);
}

void Solver::fetch_proxies() const {
  CellBox around = tile_.own.extent;
  for (std::size_t k = 0; k < 3; ++k) {
    const std::uint32_t period = tile_.own.period[k];
    const std::uint32_t cell = k == 2 ? Grid::slices_per_cell : 1;
    around[k] = {(around[k].first + period - cell) % period,
                 std::min(around[k].count + 2 * cell, period)};
  }
  for_each_run(frame_.grid, broadphase_.starts(), around,
               [&](std::uint32_t begin, std::uint32_t end) {
                 broadphase_.fetch_run({begin, end});
               });
}

void Solver::solve_deferred(std::span<const std::uint32_t> bodies) {
  const Region whole = Region::whole(frame_.grid);
  enter({whole, whole, whole, false, true}, 4 * bodies.size());
  for (const std::uint32_t body : bodies) {
    envelop(body);
    for (FlightSegment segment = history_.last_segment(body); !failure;
         segment = history_.segment_before(body, segment)) {
      add_repeat_query(body, segment);
      if (segment.start == none) break;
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
  for (search(); !failure;) {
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
    if (!stands(*contact)) continue;
    const Contact next = *contact;
    if (batch_size_ > 0 && must_wait(next)) [[unlikely]] {
      queue_.push([&](Contact& again) { again = next; });
      search();
    } else {
      commit(next);
    }
  }
  batch_size_ = unfollowed_count_ = 0;
}

inline bool Solver::must_wait(const Contact& contact) const {
  // A body runs ahead by one event at most. Else one that chatters would leave ever more flights
  // for the waiting queries to go over.
  const Motion& a = population_.motions[contact.body[0]];
  const Motion& b = population_.motions[contact.body[contact.body[1] != none ? 1 : 0]];
  return std::max(a.birth, b.birth) > floor_ ||
         (has_legs_ && (starts_leg(contact) || broadphase_.is_fast(a) || broadphase_.is_fast(b)));
}

void Solver::commit(const Contact& contact) {
  const bool tied = contact.key.time == now_;
  now_ = contact.key.time;
  furthest_ = std::max(furthest_, now_);
  if (contact.key.depth > (1U << 17U) + population_.size) {
    failure = {WindowFailure::Kind::jam, now_};
    return;
  }
  if (!log.reserve()) {
    failure = {WindowFailure::Kind::history_full, floor_};
    return;
  }
  const auto [a, b] = contact.body;
  assert(owns(a) && (b == none || owns(b)));
  rewound_.clear();
  const bool in_the_past = history_.latest[a] != contact.start[0] ||
                           (b != none && history_.latest[b] != contact.start[1]);
  if (in_the_past) search();  // while the flights of the batch still stand
  if (in_the_past && !rewind(contact)) {
    deferred.push_back(a);
    return;
  }
  if (starts_leg(contact)) [[unlikely]] {
    search_leg(a);
    resume_rewound();
    return search();
  }

  const std::uint32_t event = log.add();
  history_.fetch(event + 3);
  history_.apply(event, contact.key, contact.body, context_.contact_duration, frame_.end);
  count(contact.key, 1);
  stats.bodies_hit += (contact.start[0] == none) + (b != none && contact.start[1] == none);
  if (context_.haste > 0) {
    const auto& before = history_[event].before;
    stats.hasty +=
        now_ - std::min(before[0].birth, before[b != none ? 1 : 0].birth) < context_.haste;
  }
  gained_ += history_[event].outcome.energy_change;
  gains += std::max(history_[event].outcome.energy_change, 0.0);
  if (const Vec3 impulse = history_[event].outcome.impulse;
      dot(impulse, impulse) > context_.crushing) {
    failure = {WindowFailure::Kind::crushed, now_};
    return;
  }
  if (!(gained_ <= context_.energy_to_spare)) {
    failure = {WindowFailure::Kind::runaway, now_};
    return;
  }

  Probe* first = add_new_query(a);
  Probe* second = b != none ? add_new_query(b) : nullptr;
  if (first != nullptr && second != nullptr) share_pair(*first, *second, history_[event]);
  if (in_the_past) resume_rewound();
  if (in_the_past || tied || batch_size_ > run_ahead_) search();
}

void Solver::resume_rewound() {
  for (const std::uint32_t body : rewound_) {
    envelop(body, floor_);
    if (!tile_.alone) bordering_.push_back(body);
  }
  for (const std::uint32_t body : rewound_) add_repeat_query(body, history_.last_segment(body));
}

void Solver::share_pair(Probe& first, Probe& second, const Event& event) const {
  // The pair itself is left to the second search, and that need not try ends that have just parted,
  // unless they could meet through another periodic image.
  first.skip = event.body[1];
  if (!event.outcome.parted || frame_.narrow || std::isinf(first.body.radius + second.body.radius))
    return;
  const bool first_turns = rules_.shape(event.species[0]).turns;
  const bool second_turns = rules_.shape(event.species[1]).turns;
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
    ++stats.undone;
    for (const std::uint32_t body : history_[index].body) {
      const auto is_undone = [&](std::uint32_t event) {
        return event != none && history_[event].undone;
      };
      if (body == none || !is_undone(history_.latest[body])) continue;
      assert(owns(body));
      while (is_undone(history_.latest[body])) history_.step_back(body);
      stats.bodies_hit -= history_.latest[body] == none;
      if (body != contact.body[0] && body != contact.body[1]) rewound_.push_back(body);
    }
  }
  return true;
}

void Solver::count(const EventKey& key, int by) {
  EventCounts& events = stats.events;
  (key.has_two_bodies()         ? events.impacts
   : key.second == kick_partner ? events.kicks
                                : events.wall_impacts) += by;
}

void Solver::leave(std::size_t first_event) {
  // Proxies now hold only last flights, but later tiles search the whole window. Those that they
  // are likely to meet are renewed while they are in cache, the others if ever they are found.
  std::ranges::sort(bordering_);
  bordering_.erase(std::unique(bordering_.begin(), bordering_.end()), bordering_.end());
  const float travel = frame_.in_units(std::sqrt(fastest_) * (frame_.end - frame_.begin));
  log.for_each(first_event, [&](const Event& event) {
    for (const std::uint32_t body : event.body) {
      if (body == none || &history_[history_.latest[body]] != &event) continue;
      assert(owns(body));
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
