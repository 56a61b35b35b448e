// Steps of all domains, and what becomes final after each. A domain may work on a history that
// another will undo, so only what is final is counted, observed, or taken for a fault of the gas.

#include <fmt/format.h>

#include <algorithm>
#include <chrono>
#include <utility>

#include "engine/core.hpp"
#include "model/drives/drive.hpp"
#include "rotorgas/model/errors.hpp"

namespace rotorgas {
namespace {

constexpr double runaway_factor = 1e6;
constexpr int longest_chase = 6;  ///< in steps
/// In seconds. Only large clusters make steps so slow that this counts.
constexpr double longest_stretch = 0.05;

RunError runaway_error(double time) {
  return RunError(fmt::format(
      "runaway heating at time {}: impacts have raised the energy a millionfold. The sticky law "
      "creates energy; the rough law has friction and never does",
      time));
}

RunError crushed_error(double time) {
  return RunError(fmt::format(
      "the gas is jammed at time {}: the shear, a moving wall, a turning fixed body or a "
      "compression squeezes bodies that cannot give way, and their energy has risen a millionfold. "
      "Lower the packing or the drive, or leave several bodies' room",
      time));
}

RunError blocked_error(double time) {
  return RunError(fmt::format(
      "the gas is jammed at time {}: a moving wall or a turning fixed body strikes a body on an "
      "axle where that cannot give way. Keep the axle out of its reach",
      time));
}

RunError undefined_error(double time) {
  return RunError(fmt::format(
      "an impact at time {} has no finite impulse: its bodies lie inside each other, or move too "
      "fast for a double to hold their energy",
      time));
}

/// Drives do not yield, so bodies that they wedge gain speed without bound in a finite time.
double crushing_impulse_squared(const Physics& physics, const Epoch& epoch) {
  if (physics.box.shear_rate == 0 && !physics.has_moving_wall() && !physics.box.resizes() &&
      physics.held.turning_speed == 0) {
    return never;
  }
  return (physics.box.growth != Vec3{} ? braking_factor : runaway_factor) *
         impulse_scale_squared(physics, epoch);
}

double seconds_since(std::chrono::steady_clock::time_point then) {
  return std::chrono::duration<double>(std::chrono::steady_clock::now() - then).count();
}

}  // namespace

void EngineCore::advance(double limit, const ImpactObserver& observer) {
  if (domains.empty() || outdated_ || now >= plan.until || planned_domains_ != wanted_domains()) {
    lay_out(limit);
  }
  StepTerms terms{.final = final_,
                  .end = std::min(limit, plan.until),
                  .observer = observer ? &observer : nullptr,
                  .origin = epoch.origin,
                  .contact_duration = epoch.contact_duration,
                  .haste = stalls_.haste(epoch),
                  .crushing = crushing_impulse_squared(rules.physics(), epoch)};
  // A stretch of steps is long enough that settling it costs little.
  const auto rounds =
      static_cast<int>(std::clamp<std::size_t>(size / domains.size() / 64, 48, 256));
  const int stretch = std::max(rounds / plan.rounds, 16);
  std::optional<Fault> fault;
  // The events of one instant cannot be parted, since a checkpoint does not hold their depths.
  do {
    const auto began = std::chrono::steady_clock::now();
    for (int k = 1; !fault && terms.final.time < terms.end; ++k) {
      fault = step(terms);
      if (k >= (terms.final.depth == 0 ? stretch : 4 * stretch)) break;
      if (k % 16 == 0 && seconds_since(began) > longest_stretch) break;
    }
    settle(terms);
    if (workers.governed()) {
      double work = 0;
      for (const auto& domain : domains) work += std::exchange(domain->seconds, 0);
      workers.note_stretch(work, seconds_since(began));
    }
  } while (terms.final.depth > 0 && !fault && !stalls_.stalled());

  std::exception_ptr thrown;
  for (const auto& domain : domains) {
    if (domain->thrown) thrown = std::exchange(domain->thrown, nullptr);
  }
  if (fault && fault->kind == Fault::Kind::crushed && course && course->brake(epoch, now))
    fault.reset();
  if (thrown) std::rethrow_exception(thrown);
  if (fault && fault->kind == Fault::Kind::crushed) throw crushed_error(time);
  if (fault && fault->kind == Fault::Kind::runaway) throw runaway_error(time);
  if (fault && fault->kind == Fault::Kind::blocked) throw blocked_error(time);
  if (fault && fault->kind == Fault::Kind::undefined) throw undefined_error(time);
  if (fault || stalls_.stalled()) throw stalls_.error(epoch, time);
}

std::optional<Fault> EngineCore::step(StepTerms& terms) {
  terms.parity = static_cast<std::size_t>(steps++ % 2);
  workers.each(domains.size(), [&](std::size_t k) {
    if (!workers.governed()) return domains[k]->step(domains, terms);
    const auto began = std::chrono::steady_clock::now();
    domains[k]->step(domains, terms);
    domains[k]->seconds += seconds_since(began);
  });
  Stamp open{terms.end, 0};
  Stamp cancelled;
  Fault first;
  for (const auto& domain : domains) {
    open = std::min(open, domain->open_from);
    cancelled = std::min(cancelled, domain->cancelled_from);
    if (domain->fault.stamp < first.stamp) first = domain->fault;
  }
  // A false chain of impacts can hop between domains for ever, one step ahead of its cancellation.
  // So if cancellations keep holding up what is final, all such chains stand still until they pass.
  chasing_steps_ = open < cancelled ? 0 : chasing_steps_ + 1;
  terms.cautious = chasing_steps_ >= longest_chase;
  std::optional<Fault> fault;
  if (first.stamp < open) fault = first;
  Stamp final = std::max(std::min(open, first.stamp), terms.final);
  if (rules.heats) {
    if (const std::optional<Fault> runaway = find_runaway(terms, final)) {
      fault = runaway;
      final = runaway->stamp;
    }
  }
  terms.final = final;
  return fault;
}

std::optional<Fault> EngineCore::find_runaway(const StepTerms& terms, Stamp final) {
  double gains = 0;
  for (const auto& domain : domains) gains += domain->gains;
  if (gains < spare_energy_) [[likely]]
    return std::nullopt;

  // That sum counts no losses, and events that were undone. So the books are made up exactly.
  std::vector<const Entry*> events;
  for (const auto& domain : domains) {
    domain->commit(terms);
    gained += std::exchange(domain->gained, {});
    domain->gains = 0;
    domain->for_each_event([&](const Entry& entry) {
      domain->gains += std::max(entry.outcome.energy_change, 0.0);
      if (Stamp::of(entry.key) < final) events.push_back(&entry);
    });
  }
  const Physics& physics = rules.physics();
  const double bath = 3 * physics.hottest_bath().value_or(0) * static_cast<double>(size);
  const double most = runaway_factor * std::max({starting_energy, bath, driven_energy(physics)});
  double spare = spare_energy_ = most - (epoch.energy + gained.value());
  std::ranges::sort(events, [](const Entry* a, const Entry* b) { return a->key < b->key; });
  for (const Entry* entry : events) {
    spare -= entry->outcome.energy_change;
    if (!(spare >= 0)) return Fault{Stamp::of(entry->key), Fault::Kind::runaway};
  }
  return std::nullopt;
}

void EngineCore::settle(const StepTerms& terms) {
  workers.each(domains.size(), [&](std::size_t k) {
    domains[k]->commit(terms);
    domains[k]->flush(terms);
  });
  Effort spent;
  std::int64_t busiest = 0;
  for (const auto& domain : domains) {
    const Effort own = domain->take_effort();
    busiest = std::max(busiest, own.queries);
    spent += own;
    if (rules.heats) gained += std::exchange(domain->gained, {});
    if (course) course->tally += std::exchange(domain->box_tally, {});
  }
  effort += spent;
  counts.impacts += spent.events.impacts;
  counts.wall_impacts += spent.events.wall_impacts;
  counts.kicks += spent.events.kicks;
  const double share = static_cast<double>(busiest) / static_cast<double>(spent.queries + 1);
  outdated_ = outdated_ || planner_.learn(spent, terms.final.time - now, share);
  final_ = terms.final;
  now = final_.time;
  time = epoch.origin + now;
  stalls_.note(epoch, now, spent.events.impacts + spent.events.wall_impacts, spent.hasty);
}

}  // namespace rotorgas
