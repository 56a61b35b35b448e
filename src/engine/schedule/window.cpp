// One window: sort, solve the tiles, solve what they deferred, and commit. A tile works on a
// history that later tiles may undo, and that history may even collapse. So failure among several
// tiles only abandons the window. It is tried again shorter, and at last as one tile, whose history
// is true.

#include <fmt/format.h>

#include <algorithm>
#include <chrono>
#include <cmath>
#include <mutex>

#include "engine/core.hpp"
#include "model/drives/drive.hpp"
#include "rotorgas/model/errors.hpp"

namespace rotorgas {
namespace {

constexpr double runaway_factor = 1e6;
/// With fewer, seams and the traffic between cores cost more than a thread gains.
constexpr std::size_t bodies_per_thread = 1000;

/// After so many failures a window is solved as one tile.
constexpr int most_tiled_failures = 2;
/// The least and the usual share of the planned window: after many failures, and on low memory.
constexpr double least_caution = 0x1p-10;
constexpr double low_memory_share = 0.3;
/// The share of the history that a window is meant to fill at most.
constexpr double history_share = 0.85;

/// Fills `impact` in place, since copying what was just written in small pieces is slow.
void describe(const Event& event, const SpinEnergies& spin, const EventRules& rules, double origin,
              Impact& impact) {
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
  impact.face = static_cast<std::uint8_t>(wall ? rules.face_of(key).index : 0);
  impact.from_bath = outcome.from_bath;
  impact.guarded = outcome.guarded;
  impact.velocity[0] = event.before[0].velocity;
  impact.velocity[1] = pair ? event.before[1].velocity : Vec3{};
  impact.spin_energy = spin.before;
  impact.spin_energy_change = {spin.after[0] - spin.before[0], spin.after[1] - spin.before[1]};
}

/// Takes the velocities of `impact` against the imposed flow, and adds a moving wall's work.
void describe_drives(const Event& event, const EventRules& rules, Impact& impact) {
  const double time = event.key.time;
  for (std::size_t side = 0; side < (event.key.has_two_bodies() ? 2 : 1); ++side) {
    impact.velocity[side] -= rules.frame().rest_velocity(event.before[side], time);
  }
  const bool wall = impact.kind == Impact::Kind::wall;
  impact.work = wall ? dot(impact.impulse, rules.face_of(event.key).velocity(time)) : 0;
}

RunError runaway_error(double time) {
  return RunError(fmt::format(
      "runaway heating at time {}: impacts have raised the energy a millionfold. The sticky law "
      "creates energy; the rough law has friction and never does",
      time));
}

RunError crushed_error(double time) {
  return RunError(fmt::format(
      "the gas is jammed at time {}: the shear or a moving wall squeezes bodies that cannot give "
      "way, and their energy has risen a millionfold. Lower the packing or the drive, or make "
      "the box several bodies wide",
      time));
}

/// Drives do not yield, so bodies that they wedge gain speed without bound in a finite time.
double crushing_impulse_squared(const Physics& physics, const Epoch& epoch) {
  if (physics.box.shear_rate == 0 && !physics.has_moving_wall()) return never;
  double heaviest = 0;
  for (const Species& kind : physics.species) heaviest = std::max(heaviest, kind.mass());
  const double bath = 3 * physics.hottest_bath().value_or(0);
  return runaway_factor * heaviest * (epoch.energy + driven_energy(physics) + bath);
}

}  // namespace

EngineCore::EngineCore(const Physics& physics, const Tuning& tuning)
    : rules(physics),
      population(physics.body_count()),
      history(rules, population),
      broadphase(rules, population),
      context{rules, population, history, broadphase, interruption},
      planner(rules, population, tuning),
      workers(tuning.tiles ? none : std::max<std::size_t>(population.size / bodies_per_thread, 1)),
      usual_capacity_(std::min(2 * population.size + 4096, population.size * 2 / 5 + 100000)),
      capacity_(usual_capacity_),
      stalls_(rules) {
  if (!tuning.tiles) workers.governor.emplace();
  workers.update_count();
  history.reset(capacity_);
}

void EngineCore::begin_epoch(double origin, bool carry) {
  EpochSurvey all;
  std::mutex merging;
  workers.split(population.size, [&](std::size_t begin, std::size_t end) {
    EpochSurvey part;
    for (std::size_t body = begin; body < end; ++body) {
      if (carry) carry_over(rules, epoch, population.state(body));
      part.add(rules, population.flight(body));
    }
    const std::scoped_lock lock(merging);
    all.merge(part);
  });
  rules.set_origin(origin);
  epoch = all.epoch(rules, origin);
  now = 0;
  gained = {};
}

bool EngineCore::step(double limit, const ImpactObserver& observer) {
  const WindowPlan& plan = planner.plan(workers, now);
  history.keep_spin_energies(observer != nullptr);
  const auto after = [&](double length) {
    // Equal windows up to the limit, rather than a stub at the end.
    const double count = std::ceil((limit - now) / length - 0.1);
    const double end = count > 1 ? now + std::min((limit - now) / count, length * 1.1) : limit;
    return std::max(std::isfinite(count) ? end : now + length, std::nextafter(now, never));
  };
  double end = after(std::min(plan.window * std::min(caution_, low_memory ? low_memory_share : 1),
                              filling_window_));
  interruption.begin_window();
  const auto began = std::chrono::steady_clock::now();
  tile_seconds_ = 0;
  WindowFailure fatal;
  for (int failures = 0; end > now;) {
    const WindowFailure failure = attempt(plan, end, failures >= most_tiled_failures || fatal);
    if (!failure) {
      commit(observer);
      if (failures == 0) caution_ = std::min(1.0, caution_ * 1.2);
      break;
    }
    abandon();
    ++abandoned[static_cast<std::size_t>(failure.kind)];
    if (failure.kind == WindowFailure::Kind::interrupted) return false;
    if (failure.kind == WindowFailure::Kind::guest_lists_full) {
      // Only memory was short: try the same window with longer lists.
      broadphase.widen_guest_lists();
    } else if (tiling.size() > 1) {
      // The failure may belong to a history that another tile would have undone. Try half the
      // window, and keep the next ones short for a while.
      ++failures;
      caution_ = std::max(caution_ / 2, least_caution);
      end = std::max(now + (end - now) / 2, std::nextafter(now, never));
    } else if (failure.kind != WindowFailure::Kind::history_full) {
      // One tile's jam or runaway is true. Commit all that comes before it, then throw.
      fatal = failure;
      end = failure.time;
    } else if (failure.time > now) {
      // End the window where the history filled up.
      failures = most_tiled_failures;
      end = failure.time;
    } else if (capacity_ < stalls_.most_events()) {
      // It filled up at the window's first instant: grow it, for that instant alone.
      failures = most_tiled_failures;
      capacity_ = std::min(std::max(4 * capacity_, std::size_t{1} << 20U), stalls_.most_events());
      end = std::nextafter(now, never);
    } else {
      // No history within reason holds the events of this one instant.
      fatal = {WindowFailure::Kind::jam, now};
      end = now;
    }
  }
  time = epoch.origin + now;
  if (workers.governed()) {
    const std::chrono::duration<double> took = std::chrono::steady_clock::now() - began;
    workers.note_window(tile_seconds_, took.count());
  }
  if (fatal.kind == WindowFailure::Kind::crushed) throw crushed_error(time);
  if (fatal.kind == WindowFailure::Kind::runaway) throw runaway_error(time);
  if (fatal || stalls_.stalled()) throw stalls_.error(epoch, time);
  return true;
}

void EngineCore::release_history() {
  history.release();
  keep_pages_ = false;
}

Solver& EngineCore::solver() {
  std::unique_ptr<Solver>& own = solvers_[solvers_.size() > 1 ? thread_index() : 0];
  if (!own) own = std::make_unique<Solver>(context);
  return *own;
}

WindowFailure EngineCore::attempt(const WindowPlan& plan, double end, bool one_tile) {
  const WindowFrame frame(plan.grid, rules.diameter(), now, end, &rules.frame(), plan.narrow);
  // A body that has wandered into another thread's part of space drags cache lines between them.
  if (population.size > 1000 && windows >= arranged_at_ + (workers.threads() > 1 ? 6 : 32)) {
    if (windows == 0) broadphase.build(frame, plan.end_proxies, workers);
    arrange_by_place();
  }
  broadphase.build(frame, plan.end_proxies, workers);
  tiling.lay_out(broadphase, one_tile ? Cuts{1, 1, 1} : plan.cuts);

  // A thread that writes the same pages of the history again finds them in its own cache.
  const std::size_t slots = workers.threads() > 1 ? tbb::this_task_arena::max_concurrency() : 1;
  keep_pages_ &= windows % 16 != 0 && solvers_.size() == slots;
  if (!keep_pages_) history.reset(capacity_ + slots * History::page_size);
  solvers_.resize(slots);
  for (const auto& each : solvers_) {
    if (each) each->begin_window(keep_pages_);
  }
  keep_pages_ = true;

  context.contact_duration = epoch.contact_duration;
  context.crushing = crushing_impulse_squared(rules.physics(), epoch);
  context.haste = stalls_.haste(epoch);
  if (rules.heats) {
    const double bath = rules.physics().hottest_bath().value_or(0);
    const double usual = std::max({starting_energy, 3 * bath * static_cast<double>(population.size),
                                   driven_energy(rules.physics())});
    context.energy_to_spare = runaway_factor * usual - (epoch.energy + gained.value());
  }
  tiling.for_each(workers, [&](const Tile& tile) {
    if (!workers.governed()) return solver().solve(tile);
    tile_seconds_ += seconds_for([&] { solver().solve(tile); });
  });

  std::vector<std::uint32_t> deferred;
  for (const auto& each : solvers_) {
    if (!each) continue;
    if (each->failure) return each->failure;
    deferred.insert(deferred.end(), each->deferred.begin(), each->deferred.end());
  }
  if (!deferred.empty()) {
    std::ranges::sort(deferred);
    deferred.erase(std::unique(deferred.begin(), deferred.end()), deferred.end());
    solver().stats.deferred += static_cast<std::int64_t>(deferred.size());
    solver().solve_deferred(deferred);
    if (solver().failure) return solver().failure;
  }

  // No tile sees all the gains, so only one tile can tell whether they pass the limit, and when.
  if (rules.heats && tiling.size() > 1) {
    double gains = 0;
    for (const auto& each : solvers_) gains += each ? each->gains : 0;
    if (gains > context.energy_to_spare) return {WindowFailure::Kind::runaway, now};
  }
  return {};
}

void EngineCore::abandon() {
  for (const auto& each : solvers_) {
    if (!each) continue;
    each->log.for_each(0, [&](const Event& event) {
      for (const std::uint32_t body : event.body) {
        while (body != none && history.latest[body] != none) history.step_back(body);
      }
    });
  }
  keep_pages_ = false;
}

void EngineCore::commit(const ImpactObserver& observer) {
  SolverStats spent;
  double recorded = 1;
  for (const auto& each : solvers_) {
    if (!each) continue;
    spent += each->stats;
    recorded += static_cast<double>(each->log.recorded());
  }
  // A few bodies that chatter shorten the windows only once they have more events than all the
  // rest.
  filling_window_ = (broadphase.frame().end - now) * history_share *
                    static_cast<double>(usual_capacity_) / recorded;
  now = broadphase.frame().end;
  counts.impacts += spent.events.impacts;
  counts.wall_impacts += spent.events.wall_impacts;
  counts.kicks += spent.events.kicks;
  stats += spent;
  ++windows;
  stalls_.note(epoch, now, spent.events.impacts + spent.events.wall_impacts, spent.hasty);
  planner.learn(broadphase, spent);
  if (!observer && !rules.heats) return;

  // Each solver's events are one share or, if it has many, several.
  constexpr std::size_t share = 4096;
  std::vector<std::pair<const Solver*, std::size_t>> shares;
  for (const auto& each : solvers_) {
    for (std::size_t first = 0; each && first < each->log.recorded(); first += share) {
      shares.emplace_back(each.get(), first);
    }
  }
  std::mutex merging;
  workers.each(shares.size(), [&](std::size_t k) {
    std::array<Impact, 64> batch;
    std::size_t count = 0;
    const auto flush = [&] {
      if (observer && count > 0) observer({batch.data(), count});
      if (rules.heats) {
        const std::scoped_lock lock(merging);
        for (std::size_t i = 0; i < count; ++i) gained.add(batch[i].energy_change);
      }
      count = 0;
    };
    const auto [owner, first] = shares[k];
    owner->log.for_each(
        first,
        [&](const Event& event) {
          describe(event, history.spin_energies(event), rules, epoch.origin, batch[count]);
          if (!rules.frame().plain()) describe_drives(event, rules, batch[count]);
          ++count;
          if (count == batch.size()) flush();
        },
        share);
    flush();
  });
}

void EngineCore::arrange_by_place() {
  const Buffer<std::uint32_t>& order = history.latest;  // free between windows
  workers.split(population.size, [&](std::size_t begin, std::size_t end) {
    for (std::size_t slot = begin; slot < end; ++slot)
      order[slot] = broadphase.proxies[slot].owner & ~Broadphase::outdated;
  });
  population.rearrange(order.data(), history.scratch(population.size * sizeof(Motion)), workers);
  arranged_at_ = windows;
}

}  // namespace rotorgas
