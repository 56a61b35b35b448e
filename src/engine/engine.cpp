#include "rotorgas/engine/engine.hpp"

#include <fmt/format.h>

#include <atomic>
#include <bit>
#include <cmath>

#include "engine/core.hpp"
#include "rotorgas/model/errors.hpp"

namespace rotorgas {
namespace {

const Physics& checked(const Physics& physics, const Tuning& tuning) {
  const std::size_t bodies = physics.body_count();
  if (bodies == 0 || bodies > (1U << 30U)) {
    throw InputError(fmt::format("the engine takes 1 to 2^30 bodies, not {}", bodies));
  }
  if (physics.species.size() > 4096) throw InputError("the engine takes at most 4096 species");
  const auto positive = [](double value) { return value > 0 && std::isfinite(value); };
  if (!positive(tuning.window.value_or(1)) || !positive(tuning.cell.value_or(1)) ||
      tuning.tiles.value_or(1) < 1) {
    throw InputError("the window, the cell width and the count of tiles must be positive");
  }
  for (const Species& species : physics.species) {
    if (species.count == 0) continue;
    if (!positive(species.mass()) || !positive(species.inertia()) ||
        !positive(physics.diameter())) {
      throw InputError(fmt::format("species {} needs positive radii and masses", species.name));
    }
    const double length =
        std::max(species.bond_length + species.end_radius[0] + species.end_radius[1],
                 2 * std::max(species.end_radius[0], species.end_radius[1]));
    for (std::size_t k = 0; k < 3; ++k) {
      if (!positive(physics.box.size[k])) throw InputError("the box needs a positive size");
      if (physics.box.periodic[k] && physics.box.size[k] <= length) {
        throw InputError(
            fmt::format("a body of species {} could touch its own periodic image", species.name));
      }
    }
  }
  for (std::size_t s = 0; s < physics.species.size(); ++s) {
    const Species& species = physics.species[s];
    if (species.count > 0 && !species.solid && physics.spin_freedom(s) == 3) {
      throw InputError(
          fmt::format("species {} has point ends, which cannot take friction", species.name));
    }
  }
  return physics;
}

/// The finaliser of SplitMix64.
std::uint64_t scramble(std::uint64_t x) {
  x = (x ^ (x >> 30U)) * 0xbf58476d1ce4e5b9;
  x = (x ^ (x >> 27U)) * 0x94d049bb133111eb;
  return x ^ (x >> 31U);
}

std::uint64_t digest(const Body& body) {
  std::uint64_t hash = scramble(body.id + 1);
  for (std::size_t k = 0; k < 3; ++k) {
    hash = scramble(hash + static_cast<std::uint64_t>(body.image[k]));
    for (const Vec3& vector :
         {body.position, body.velocity, body.angular_velocity, body.axis, body.roll_axis}) {
      hash = scramble(hash + std::bit_cast<std::uint64_t>(vector[k]));
    }
  }
  return hash;
}

}  // namespace

Engine::Engine(const Physics& physics, std::span<const Body> bodies, const Tuning& tuning)
    : core_(std::make_unique<Core>(checked(physics, tuning), tuning)) {
  core_->population.start(core_->dynamics, bodies, core_->crew);
  core_->begin_epoch(0, false);
  core_->starting_energy = core_->epoch.energy;
}

Engine::Engine(const Physics& physics, const NamedArrays& saved, const Tuning& tuning)
    : core_(std::make_unique<Core>(checked(physics, tuning), tuning)) {
  Core& core = *core_;
  core.population.restore(core.dynamics, saved, core.crew);
  const auto& clock = saved.get<double>("engine/clock", 7);
  core.time = clock[0];
  core.now = clock[1];
  core.epoch = {clock[2], clock[3], clock[4], clock[5]};
  core.starting_energy = clock[6];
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
  Core& core = *core_;
  core.crew.muster();
  core.population.save(saved, core.crew);
  const Epoch& epoch = core.epoch;
  saved.put("engine/clock",
            std::vector{core.time, core.now, epoch.origin, epoch.length, epoch.contact_duration,
                        epoch.energy, core.starting_energy},
            {},
            "Time; time in the epoch; the epoch's origin, length, contact duration and starting "
            "energy; the energy at time 0");
  saved.put("engine/counts",
            std::vector{core.counts.impacts, core.counts.wall_impacts, core.counts.kicks}, {},
            "Impacts between bodies, impacts on walls, and kicks");
  saved.put("engine/gained", core.gained.words(), {},
            "Energy gained in the epoch under a law that can heat, as an exact sum");
}

bool Engine::advance_to(double time, const ImpactObserver& observer,
                        const std::function<bool()>& pause) {
  Core& core = *core_;
  if (!(time >= core.time) || !std::isfinite(time)) {
    throw InputError(fmt::format("cannot advance from time {} to {}", core.time, time));
  }
  core.crew.muster();
  const auto remains = [&] { return core.now < time - core.epoch.origin; };
  while (remains()) {
    // An epoch ends only when the run goes on past it, so a pause at its end changes nothing.
    if (core.now == core.epoch.length) {
      core.begin_epoch(core.epoch.origin + core.epoch.length, true);
      continue;
    }
    core.step(std::min(time - core.epoch.origin, core.epoch.length), observer);
    core.time = std::min(core.time, time);
    if (remains() && pause && pause()) return false;
  }
  core.time = time;
  return true;
}

double Engine::time() const { return core_->time; }

EventCounts Engine::counts() const { return core_->counts; }

std::size_t Engine::body_count() const { return core_->population.size; }

void Engine::visit(const Visitor& visitor) const {
  Core& core = *core_;
  core.crew.muster();
  core.crew.split(core.population.size, [&](std::size_t begin, std::size_t end) {
    std::array<Body, 128> batch;
    for (std::size_t first = begin; first < end; first += batch.size()) {
      const std::size_t count = std::min(batch.size(), end - first);
      for (std::size_t k = 0; k < count; ++k) {
        const BodyState state = core.population.state(first + k);
        batch[k] = evaluate(core.dynamics.form(state.motion.species), core.dynamics.box(), state,
                            core.now);
      }
      visitor({batch.data(), count});
    }
  });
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

std::size_t Engine::memory_estimate(const Physics& physics) {
  return physics.body_count() * (Dynamics(physics).uses_spin_or_memo() ? 600 : 480) + (1U << 20U);
}

}  // namespace rotorgas
