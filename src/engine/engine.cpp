#include "rotorgas/engine/engine.hpp"

#include <fmt/format.h>

#include <atomic>
#include <bit>
#include <cmath>
#include <utility>

#include "collision/bodies_at.hpp"
#include "engine/core.hpp"
#include "numerics/digest.hpp"
#include "rotorgas/model/errors.hpp"
#include "rotorgas/model/validate.hpp"

namespace rotorgas {
namespace {

const Physics& checked(const Physics& physics, const Tuning& tuning) {
  validate(physics);
  const auto positive = [](double value) { return value > 0 && std::isfinite(value); };
  if (!positive(tuning.window.value_or(1)) || !positive(tuning.skin.value_or(1)) ||
      tuning.tiles.value_or(1) < 1 || tuning.balls.value_or(1) < 1) {
    throw InputError("every setting of the tuning must be positive");
  }
  return physics;
}

/// The numbers of the stored array "engine/clock", in its order.
std::array<double*, 7> clock_of(EngineCore& core) {
  Epoch& epoch = core.epoch;
  return {&core.time,
          &core.now,
          &epoch.origin,
          &epoch.length,
          &epoch.contact_duration,
          &epoch.energy,
          &core.starting_energy};
}

std::uint64_t digest(const Body& body) {
  std::uint64_t hash = split_mix(body.id + 1);
  for (std::size_t k = 0; k < 3; ++k) {
    hash = split_mix(hash + static_cast<std::uint64_t>(body.image[k]));
    for (const Vec3& vector :
         {body.position, body.velocity, body.angular_velocity, body.axis, body.roll_axis}) {
      hash = split_mix(hash + std::bit_cast<std::uint64_t>(vector[k]));
    }
  }
  return hash;
}

}  // namespace

Engine::Engine(const Physics& physics, std::span<const Body> bodies, const Tuning& tuning)
    : core_(std::make_unique<EngineCore>(checked(physics, tuning), tuning)) {
  core_->population().start(core_->rules, bodies, core_->workers);
  if (physics.box.resizes()) core_->course.emplace(core_->rules, core_->each_body());
  core_->begin_epoch(0);
  core_->starting_energy = core_->epoch.energy;
}

Engine::Engine(const Physics& physics, const NamedArrays& saved, const Tuning& tuning)
    : core_(std::make_unique<EngineCore>(checked(physics, tuning), tuning)) {
  EngineCore& core = *core_;
  core.population().restore(core.rules, saved, core.workers);
  const auto slots = clock_of(core);
  const auto& clock = saved.get<double>("engine/clock", slots.size());
  for (std::size_t k = 0; k < slots.size(); ++k) *slots[k] = clock[k];
  if (physics.box.resizes()) {
    core.course.emplace(core.rules, saved.get<double>("engine/box", BoxCourse::number_count));
    core.course->tally =
        BoxTally::from_words(saved.get<std::int64_t>("engine/box_tally", BoxTally::word_count));
  }
  core.rules.set_origin(core.epoch.origin);
  if (!(core.now >= 0 && core.now <= core.epoch.length && core.epoch.length > 0)) {
    throw InputError("the stored clock of the engine is damaged");
  }
  const auto& counts = saved.get<std::int64_t>("engine/counts", 3);
  core.counts = {counts[0], counts[1], counts[2]};
  core.gained =
      ExactSum::from_words(saved.get<std::int64_t>("engine/gained", ExactSum::word_count));
}

Engine::Engine(Engine&&) noexcept = default;
Engine& Engine::operator=(Engine&&) noexcept = default;
Engine::~Engine() = default;

void Engine::save(NamedArrays& saved) const {
  EngineCore& core = *core_;
  core.workers.update_count();
  save_flights(saved, body_count(), [&](const StateVisitor& visitor) { core.visit_all(visitor); });
  std::vector<double> clock;
  for (const double* slot : clock_of(core)) clock.push_back(*slot);
  saved.put("engine/clock", std::move(clock), {},
            "Time; time in the epoch; the epoch's origin, length, contact duration and starting "
            "energy; the energy at time 0");
  saved.put("engine/counts",
            std::vector{core.counts.impacts, core.counts.wall_impacts, core.counts.kicks}, {},
            "Impacts between bodies, impacts on walls, and kicks");
  saved.put("engine/gained", core.gained.words(), {},
            "Energy gained in the epoch under a law that can heat, as an exact sum");
  if (!core.course) return;
  saved.put("engine/box", core.course->numbers(), {}, "The course of the box that resizes");
  saved.put("engine/box_tally", core.course->tally.words(), {},
            "The epoch's flights; and its virial, work and gain of energy, as exact sums");
}

bool Engine::advance_to(double time, const ImpactObserver& observer,
                        const std::function<bool()>& pause) {
  EngineCore& core = *core_;
  if (!(time >= core.time) || !std::isfinite(time)) {
    throw InputError(fmt::format("cannot advance from time {} to {}", core.time, time));
  }
  core.workers.update_count();
  const auto remains = [&] { return core.now < core.epoch.within(time); };
  const auto next_epoch = [&] {
    core.end_epoch();
    core.begin_epoch(core.epoch.origin + core.epoch.length);
  };
  while (remains()) {
    // An epoch ends only when the run goes on past it, so a pause at its end changes nothing.
    if (core.now == core.epoch.length) {
      next_epoch();
      continue;
    }
    if (core.course) core.course->require_room(core.rules, core.time);
    const double planned = core.epoch.length;
    core.advance(std::min(core.epoch.within(time), planned), observer);
    core.time = std::min(core.time, time);
    // But a box that resizes turns at once, so that its next turn is always known.
    if (core.course && core.now == core.epoch.length) {
      const bool was_early = core.now < planned;
      next_epoch();
      if (was_early && pause && remains()) return false;
    }
    if (remains() && pause && pause()) return false;
  }
  core.time = time;
  return true;
}

double Engine::time() const { return core_->time; }

EventCounts Engine::counts() const { return core_->counts; }

std::size_t Engine::body_count() const { return core_->rules.physics().body_count(); }

void Engine::visit(const Visitor& visitor) const {
  EngineCore& core = *core_;
  core.workers.update_count();
  core.visit_all([&](std::span<const BodyState> states) {
    Unset<Body, EngineCore::visit_batch> batch;
    bodies_at(core.rules, states, core.now, batch.values);
    visitor({batch.values, states.size()});
  });
}

std::optional<BoxState> Engine::box_state() const {
  if (!core_->course) return std::nullopt;
  return core_->course->state(core_->epoch, core_->now);
}

BoxEnergy Engine::box_energy() const {
  EngineCore& core = *core_;
  return core.course ? core.course->energy(core.rules, core.now, core.each_body()) : BoxEnergy{};
}

std::uint64_t Engine::state_hash() const {
  std::atomic<std::uint64_t> sum = 0;
  visit([&](std::span<const Body> bodies) {
    std::uint64_t part = 0;
    for (const Body& body : bodies) part += digest(body);
    sum += part;
  });
  return sum;
}

void Engine::release_memory() { core_->population(); }

}  // namespace rotorgas
