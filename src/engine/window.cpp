// One window: sort, solve the tiles, settle what they put off, and commit. A tile works on a
// history that later tiles may undo, and that history may even collapse. So trouble among several
// tiles only abandons the window. It is tried again shorter, and at last as one tile, whose history
// is true.

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <mutex>

#include "engine/core.hpp"
#include "rotorgas/model/errors.hpp"

namespace rotorgas {
namespace {

constexpr double runaway_factor = 1e6;
/// With fewer, seams and the traffic between cores cost more than a thread gains.
constexpr std::size_t bodies_per_thread = 1000;

/// Fills `impact` in place, since copying what was just written in small pieces is slow.
void describe(const Event& event, double origin, Impact& impact) {
  const EventKey& key = event.key;
  const Outcome& outcome = event.outcome;
  const bool pair = key.has_two_bodies();
  const bool wall = !pair && key.second != kick_partner;
  impact.time = origin + key.time;
  impact.impulse = outcome.impulse;
  impact.separation = outcome.separation;
  impact.energy_change = outcome.energy_change;
  impact.overlap = outcome.overlap;
  impact.body = {key.first, pair ? key.second : 0};
  impact.species = {event.species[0], event.species[1]};
  impact.depth = key.depth;
  impact.kind = pair ? Impact::Kind::bodies : wall ? Impact::Kind::wall : Impact::Kind::kick;
  impact.face = static_cast<std::uint8_t>(wall ? key.second - wall_partner : 0);
  impact.from_bath = outcome.from_bath;
  impact.guarded = outcome.guarded;
}

RunError failure(Trouble::Kind kind, double time) {
  if (kind == Trouble::Kind::runaway) {
    return RunError(fmt::format(
        "runaway heating at time {}: impacts have raised the energy a millionfold. The sticky law "
        "creates energy; the rough law has friction and never does",
        time));
  }
  return RunError(fmt::format(
      "the gas is jammed at time {}: impacts follow each other without end at one instant. Bodies "
      "are wedged, or collapse inelastically with impact.contact_duration too small",
      time));
}

}  // namespace

Engine::Core::Core(const Physics& physics, const Tuning& tuning)
    : dynamics(physics),
      population(physics.body_count()),
      history(dynamics, population),
      broadphase(dynamics, population),
      stage{dynamics, population, history, broadphase},
      planner(dynamics, population, tuning),
      crew(tuning.tiles ? none : std::max<std::size_t>(population.size / bodies_per_thread, 1)),
      capacity_(std::min(2 * population.size + 4096, population.size / 2 + 100000)) {
  crew.muster();
  history.reset(capacity_);
}

void Engine::Core::begin_epoch(double origin, bool carry) {
  EpochSurvey all;
  std::mutex merging;
  crew.split(population.size, [&](std::size_t begin, std::size_t end) {
    EpochSurvey part;
    for (std::size_t body = begin; body < end; ++body) {
      if (carry) carry_over(dynamics, epoch, population.state(body));
      part.add(dynamics, population.flight(body));
    }
    const std::scoped_lock lock(merging);
    all.merge(part);
  });
  epoch = all.epoch(dynamics, origin);
  now = 0;
  gained = {};
}

void Engine::Core::step(double limit, const ImpactObserver& observer) {
  const WindowPlan& plan = planner.plan(crew);
  const auto after = [&](double length) {
    // Equal windows up to the limit, rather than a stub at the end.
    const double count = std::ceil((limit - now) / length - 0.1);
    const double end = count > 1 ? now + std::min((limit - now) / count, length * 1.1) : limit;
    return std::max(std::isfinite(count) ? end : now + length, std::nextafter(now, never));
  };
  double end = after(plan.window * std::min(caution_, frugal ? 0.3 : 1));
  Trouble fatal;
  for (int failures = 0; end > now;) {
    const Trouble trouble = attempt(plan, end, failures >= 2 || fatal);
    if (!trouble) {
      commit(observer);
      if (failures == 0) caution_ = std::min(1.0, caution_ * 1.2);
      break;
    }
    abandon();
    if (trouble.kind == Trouble::Kind::guest_lists_full) {
      broadphase.widen_guest_lists();
    } else if (tiling.size() > 1) {
      ++failures;
      caution_ = std::max(caution_ / 2, 0x1p-10);
      end = std::max(now + (end - now) / 2, std::nextafter(now, never));
    } else if (trouble.kind != Trouble::Kind::history_full) {
      fatal = trouble;
      end = trouble.time;
    } else if (trouble.time > now && capacity_ > 65536) {
      failures = 2;
      end = trouble.time;
    } else if (capacity_ < 64 * population.size + (1U << 20U)) {
      capacity_ *= 4;
    } else {
      fatal = {Trouble::Kind::jam, now};
      end = now;
    }
  }
  time = epoch.origin + now;
  if (fatal) throw failure(fatal.kind, time);
}

void Engine::Core::vacate() {
  history.vacate();
  keep_pages_ = false;
}

Solver& Engine::Core::solver() {
  const bool threaded = solvers_.size() > 1;
  const int thread = threaded ? std::max(0, tbb::this_task_arena::current_thread_index()) : 0;
  std::unique_ptr<Solver>& own = solvers_[thread];
  if (!own) own = std::make_unique<Solver>(stage);
  return *own;
}

Trouble Engine::Core::attempt(const WindowPlan& plan, double end, bool one_tile) {
  const WindowFrame frame(plan.grid, dynamics.diameter(), now, end);
  // A body that has wandered into another thread's part of space drags cache lines between them.
  if (population.size > 1000 && windows >= arranged_at_ + (crew.threads() > 1 ? 6 : 32)) {
    if (windows == 0) broadphase.build(frame, plan.end_proxies, crew);
    arrange_by_place();
  }
  broadphase.build(frame, plan.end_proxies, crew);
  tiling.lay_out(broadphase, one_tile ? Cuts{1, 1, 1} : plan.cuts);

  // A thread that writes the same pages of the history again finds them in its own cache.
  const std::size_t slots = crew.threads() > 1 ? tbb::this_task_arena::max_concurrency() : 1;
  keep_pages_ &= windows % 16 != 0 && solvers_.size() == slots;
  if (!keep_pages_) history.reset(capacity_ + slots * History::page_size);
  solvers_.resize(slots);
  for (const auto& each : solvers_) {
    if (each) each->begin_window(keep_pages_);
  }
  keep_pages_ = true;

  stage.contact_duration = epoch.contact_duration;
  if (dynamics.heats()) {
    const double bath = dynamics.physics().hottest_bath().value_or(0);
    const double usual = std::max(starting_energy, 3 * bath * static_cast<double>(population.size));
    stage.energy_to_spare = runaway_factor * usual - (epoch.energy + gained.value());
  }
  tiling.for_each(crew, [&](const Tile& tile) { solver().solve(tile); });

  std::vector<std::uint32_t> put_off;
  for (const auto& each : solvers_) {
    if (!each) continue;
    if (each->trouble) return each->trouble;
    put_off.insert(put_off.end(), each->put_off.begin(), each->put_off.end());
  }
  if (!put_off.empty()) {
    std::ranges::sort(put_off);
    put_off.erase(std::unique(put_off.begin(), put_off.end()), put_off.end());
    solver().effort.put_off += static_cast<std::int64_t>(put_off.size());
    solver().settle(put_off);
    if (solver().trouble) return solver().trouble;
  }

  // No tile sees all the gains, so only one tile can tell whether they pass the limit, and when.
  if (dynamics.heats() && tiling.size() > 1) {
    double gains = 0;
    for (const auto& each : solvers_) gains += each ? each->gains : 0;
    if (gains > stage.energy_to_spare) return {Trouble::Kind::runaway, now};
  }
  return {};
}

void Engine::Core::abandon() {
  for (const auto& each : solvers_) {
    if (!each) continue;
    each->for_each_event(0, [&](const Event& event) {
      for (const std::uint32_t body : event.body) {
        while (body != none && history.latest[body] != none) history.step_back(body);
      }
    });
  }
  keep_pages_ = false;
}

void Engine::Core::commit(const ImpactObserver& observer) {
  Effort spent;
  for (const auto& each : solvers_) {
    if (each) spent += each->effort;
  }
  now = broadphase.frame().end;
  counts.impacts += spent.events.impacts;
  counts.wall_impacts += spent.events.wall_impacts;
  counts.kicks += spent.events.kicks;
  effort += spent;
  ++windows;
  planner.learn(broadphase, spent);
  if (!observer && !dynamics.heats()) return;

  // Each solver's events are one share or, if it has many, several.
  constexpr std::size_t share = 4096;
  std::vector<std::pair<const Solver*, std::size_t>> shares;
  for (const auto& each : solvers_) {
    for (std::size_t first = 0; each && first < each->recorded(); first += share) {
      shares.emplace_back(each.get(), first);
    }
  }
  std::mutex merging;
  crew.each(shares.size(), [&](std::size_t k) {
    std::array<Impact, 64> batch;
    std::size_t count = 0;
    const auto flush = [&] {
      if (observer && count > 0) observer({batch.data(), count});
      if (dynamics.heats()) {
        const std::scoped_lock lock(merging);
        for (std::size_t i = 0; i < count; ++i) gained.add(batch[i].energy_change);
      }
      count = 0;
    };
    const auto [owner, first] = shares[k];
    owner->for_each_event(
        first,
        [&](const Event& event) {
          describe(event, epoch.origin, batch[count++]);
          if (count == batch.size()) flush();
        },
        share);
    flush();
  });
}

void Engine::Core::arrange_by_place() {
  const Buffer<std::uint32_t>& order = history.latest;  // free between windows
  crew.split(population.size, [&](std::size_t begin, std::size_t end) {
    for (std::size_t slot = begin; slot < end; ++slot)
      order[slot] = broadphase.proxies[slot].owner & ~Broadphase::outdated;
  });
  population.rearrange(order.data(), history.scratch(), crew);
  arranged_at_ = windows;
}

}  // namespace rotorgas
