// Where the flights are kept: in one population while an epoch or a plan is made, and else in the
// domains.

#include "engine/core.hpp"

#include <algorithm>
#include <mutex>
#include <utility>

namespace rotorgas {
namespace {

/// With fewer, letters and the traffic between cores cost more than a thread gains.
constexpr std::size_t bodies_per_thread = 1000;
/// Domains of so many bodies lose little by sharing a thread, and take long to lay out anew.
constexpr std::size_t lasting_domain = 30000;

/// Shows the states that `source(add)` adds, a batch at a time.
void in_batches(const StateVisitor& visitor, auto&& source) {
  Unset<BodyState, EngineCore::visit_batch> batch;
  std::size_t count = 0;
  source([&](const BodyState& state) {
    std::construct_at(&batch.values[count], state);
    if (++count == EngineCore::visit_batch) visitor({batch.values, std::exchange(count, 0)});
  });
  if (count > 0) visitor({batch.values, count});
}

}  // namespace

EngineCore::EngineCore(const Physics& physics, const Tuning& tuning)
    : size(physics.moving_count()),
      rules(physics),
      workers(tuning.tiles ? none : std::max<std::size_t>(size / bodies_per_thread, 1)),
      population_(size),
      given_domains_(tuning.tiles),
      planner_(rules, tuning),
      stalls_(rules) {
  if (!tuning.tiles) workers.governor.emplace();
  workers.update_count();
}

void EngineCore::end_epoch() {
  const Population& bodies = population();
  epoch.length = now;
  if (course) course->close(rules, now, each_body());
  workers.split(size, [&](std::size_t begin, std::size_t end) {
    for (std::size_t body = begin; body < end; ++body) carry_over(rules, epoch, bodies.state(body));
  });
  rules.carry_scenery(now);
  if (course) rules.set_box(rules.frame().size_at(now), {});
}

void EngineCore::begin_epoch(double origin) {
  const Population& bodies = population();
  if (course) course->hold_temperature(rules, each_body());
  EpochSurvey all;
  std::mutex merging;
  workers.split(size, [&](std::size_t begin, std::size_t end) {
    EpochSurvey part;
    for (std::size_t body = begin; body < end; ++body) part.add(rules, bodies.flight(body));
    const std::scoped_lock lock(merging);
    all.merge(part);
  });
  rules.set_origin(origin);
  epoch = all.epoch(rules, origin);
  if (course) course->open(rules, epoch, each_body());
  now = 0;
  gained = {};
}

Population& EngineCore::population() {
  if (population_) return *population_;
  for (const auto& domain : domains) domain->close();
  Population bodies(size);
  visit([&](std::span<const BodyState> states) {
    for (const auto& [motion, rotation, extras, image] : states) {
      const std::uint32_t place = rules.scenery().place_of(motion.id, motion.species);
      bodies.motions[place] = motion;
      bodies.rotations[place] = rotation;
      bodies.extras[place] = extras;
      bodies.images[place] = image;
    }
  });
  domains.clear();
  return population_.emplace(std::move(bodies));
}

void EngineCore::visit(const StateVisitor& visitor) {
  if (population_) {
    const Population& bodies = *population_;
    return workers.split(size, [&](std::size_t begin, std::size_t end) {
      in_batches(visitor, [&](auto&& add) {
        for (std::size_t id = begin; id < end; ++id) add(bodies.state(id));
      });
    });
  }
  workers.each(domains.size(), [&](std::size_t k) {
    in_batches(visitor, [&](auto&& add) {
      domains[k]->for_each_body(final_, [&](Segment& segment) { add(segment.state()); });
    });
  });
}

void EngineCore::visit_all(const StateVisitor& visitor) {
  visit(visitor);
  if (rules.scenery().bodies.empty()) return;
  workers.split(rules.scenery().bodies.size(), [&](std::size_t begin, std::size_t end) {
    in_batches(visitor, [&](auto&& add) {
      for (std::size_t k = begin; k < end; ++k)
        add(rules.fixed_state(static_cast<std::uint32_t>(k)));
    });
  });
}

std::size_t EngineCore::wanted_domains() const {
  if (given_domains_) return static_cast<std::size_t>(*given_domains_);
  return size >= lasting_domain * workers.available() ? workers.available() : workers.threads();
}

void EngineCore::lay_out(double limit) {
  const Population& bodies = population();
  planned_domains_ = wanted_domains();
  // An epoch without end has no motion, and needs a plan only for as long as it is asked to run.
  const double last = epoch.length < never ? epoch.length : 2 * limit;
  plan = planner_.plan(bodies, now, last, course ? course->free_length() : last, planned_domains_);
  if (!rules.scenery().bodies.empty())
    plan.scenery = scenery_grid_ ? &*scenery_grid_ : &scenery_grid_.emplace(rules);
  std::vector<std::unique_ptr<Domain>> fresh(plan.partition.size());
  workers.each(fresh.size(),
               [&](std::size_t k) { fresh[k] = std::make_unique<Domain>(rules, plan, k, bodies); });
  domains = std::move(fresh);
  population_.reset();
  final_ = {now, 0};
  workers.each(domains.size(), [&](std::size_t k) { domains[k]->open(); });
  for (const auto& domain : domains) effort += domain->take_effort();
  spare_energy_ = 0;
  outdated_ = false;
}

}  // namespace rotorgas
