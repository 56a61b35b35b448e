#include "observe/transport/currents.hpp"

#include <tbb/enumerable_thread_specific.h>

#include <algorithm>
#include <bit>
#include <cmath>
#include <map>

#include "numerics/elementary.hpp"
#include "observe/statistics/tally.hpp"
#include "observe/stress.hpp"
#include "theory/impact_rate.hpp"

namespace rotorgas {
namespace {

/// A step's totals: the changes of the state, then those of the sums over bodies.
using StepTotals = std::vector<std::uint64_t>;
using TotalsByStep = std::map<std::int64_t, StepTotals>;

/// The nearest integer to a value below 2^51 in size. Sums of these wrap rather than overflow.
inline std::uint64_t count_of(double value) {
  return std::bit_cast<std::uint64_t>(value + elementary::rounding_shift) -
         std::bit_cast<std::uint64_t>(elementary::rounding_shift);
}

}  // namespace

struct Currents::Waiting {
  explicit Waiting(std::size_t sums) : start(sums, 0) {}

  SharedTally start;  ///< laid out as a state, with the sums over bodies for the integrals
  tbb::enumerable_thread_specific<TotalsByStep> of_threads;
};

Currents::Currents(const RunContext& context)
    : context_(context), state_(spin + context.kinds.size()) {
  waiting_ = std::make_unique<Waiting>(state_.size());
}

Currents::~Currents() = default;

double Currents::speed() const {
  return std::sqrt(temperature_ * static_cast<double>(context_.physics.body_count()) /
                   context_.freedom.mass);
}

// A body's energy is resolved to 2^-36 of the highest that is likely, and may be 2^14 times that.
Currents::Units Currents::units() const {
  const double energy = 0x1p-36 * context_.highest_energy;
  const double current = energy * speed() * std::sqrt(context_.highest_energy / temperature_);
  return {energy, energy * step_ * lever_, current, current * step_ * lever_};
}

void Currents::look(std::span<const Body> bodies) {
  std::vector<ExactSum>& sums = waiting_->start.local().sums;
  for (const Body& body : bodies) {
    const Vec3 velocity = body.velocity - context_.drift;
    const auto terms = outer(velocity * context_.mass(body), velocity);
    const double spinning = 0.5 * context_.twice_thermal_spin_energy(body);
    const double energy = 0.5 * context_.twice_thermal_energy(body) + spinning;
    for (std::size_t k = 0; k < terms.size(); ++k) sums[stress + k].add(terms[k]);
    for (std::size_t k = 0; k < 3; ++k) sums[heat + k].add(energy * velocity[k]);
    sums[spin + body.species].add(spinning);
  }
}

void Currents::begin() {
  const std::vector<double> sums = waiting_->start.take_sums();
  const double trace = sums[0] + sums[1] + sums[2];
  double twice_energy = trace;
  for (std::size_t k = spin; k < sums.size(); ++k) twice_energy += 2 * sums[k];
  // What is left of a gas that only drifts is round-off.
  const Freedom& freedom = context_.freedom;
  if (!(twice_energy > 1e-24 * freedom.mass * dot(context_.drift, context_.drift))) return;

  temperature_ = twice_energy / freedom.total;
  step_ = elementary::power_of_two_below(0.35 / Pace(context_.physics, temperature_).impacts);
  for (const Species& kind : context_.physics.species) {
    if (kind.count == 0) continue;
    const double scale = kind.greatest_scale();
    const double slowness = std::sqrt(kind.mass() * kind.mass_factor(scale) / temperature_);
    lever_ = std::max(lever_, kind.reach() * scale * slowness / step_);
  }
  for (std::size_t k = 0; k < sums.size(); ++k) {
    const double value = (sums[k] - (k < 3 ? trace / 3 : 0)) / temperature_;
    (k < spin ? flowing_ : state_)[k] = k >= heat && k < spin ? value / speed() : value;
  }
}

void Currents::accept(std::span<const Impact> impacts) {
  if (!begun()) return;
  TotalsByStep& steps = waiting_->of_threads.local();
  const Units unit = units();
  const Units per{1 / unit.energy, 1 / unit.stress, 1 / unit.current, 1 / unit.heat};
  const std::size_t width = state_.size();
  const double per_step = 1 / step_;
  std::int64_t current_step = -1;
  std::uint64_t* totals = nullptr;
  for (const Impact& impact : impacts) {
    const auto index = std::max(settled_, static_cast<std::int64_t>(impact.time * per_step));
    if (totals == nullptr || index != current_step) {
      current_step = index;
      totals = steps.try_emplace(index, width + spin).first->second.data();
    }
    const double rest = static_cast<double>(index + 1) * step_ - impact.time;

    Vec3 current_change;
    double passed = 0;  // to body 0
    for (const std::size_t side : {1, 0}) {
      const Vec3 impulse = side == 0 ? impact.impulse : -impact.impulse;
      const Vec3 before = impact.velocity[side] - context_.drift;
      const Vec3 change = impulse * context_.inverse_mass(impact, side);
      const double energy =
          0.5 * context_.mass(impact, side) * dot(before, before) + impact.spin_energy[side];
      passed = dot(impulse, before + change * 0.5) + impact.spin_energy_change[side];
      current_change += change * energy + (before + change) * passed;
      totals[spin + impact.species[side]] += count_of(impact.spin_energy_change[side] * per.energy);
    }
    const Vec3 carried = current_change * rest + impact.separation * passed;
    for (std::size_t k = 0; k < 3; ++k) {
      totals[heat + k] += count_of(carried[k] * per.heat);
      totals[width + heat + k] += count_of(current_change[k] * per.current);
    }

    const Vec3 velocities = velocity_sum(impact, context_);
    const auto kinetic = outer(impact.impulse * per.energy, velocities);
    const auto moment = outer(impact.impulse * per.stress, velocities * rest + impact.separation);
    for (std::size_t k = 0; k < kinetic.size(); ++k) {
      totals[stress + k] += count_of(moment[k]);
      totals[width + stress + k] += count_of(kinetic[k]);
    }
  }
}

void Currents::settle(double time, const Taker& take) {
  if (!begun()) return;
  const Units unit = units();
  const double energy = unit.energy / temperature_;
  const double current = unit.current / (temperature_ * speed());
  const std::size_t width = state_.size();
  StepTotals totals(width + spin);
  const auto value = [&](std::size_t k) {
    return static_cast<double>(static_cast<std::int64_t>(totals[k]));
  };
  while (static_cast<double>(settled_ + 1) * step_ <= time) {
    std::ranges::fill(totals, 0);
    for (TotalsByStep& steps : waiting_->of_threads) {
      if (steps.empty() || steps.begin()->first != settled_) continue;
      std::ranges::transform(totals, steps.begin()->second, totals.begin(), std::plus{});
      steps.erase(steps.begin());
    }
    for (std::size_t k = 0; k < spin; ++k) {
      const double scale = k < heat ? energy : current;
      state_[k] += flowing_[k] + value(k) * (scale * lever_);
      flowing_[k] += value(width + k) * scale;
    }
    for (std::size_t k = spin; k < width; ++k) state_[k] += value(k) * energy;
    take(++settled_, state_);
  }
}

double Currents::latest() const {
  std::int64_t index = settled_;
  for (const TotalsByStep& steps : waiting_->of_threads) {
    if (!steps.empty()) index = std::max(index, steps.rbegin()->first);
  }
  return static_cast<double>(index) * step_;
}

std::size_t Currents::waiting_steps() const {
  std::size_t most = 0;
  for (const TotalsByStep& steps : waiting_->of_threads) most = std::max(most, steps.size());
  return most;
}

// Only the step after the settled ones may be waiting.
void Currents::serialize(Archive& archive) {
  archive.value("transport_temperature", temperature_);
  archive.value("transport_step", step_);
  archive.value("transport_lever", lever_);
  archive.value("transport_settled", settled_);
  archive.fixed("transport_flowing", flowing_);
  archive.fixed("transport_state", state_);
  StepTotals totals(state_.size() + spin);
  for (const TotalsByStep& steps : waiting_->of_threads) {
    if (steps.empty()) continue;
    std::ranges::transform(totals, steps.at(settled_), totals.begin(), std::plus{});
  }
  std::vector<std::int64_t> words(totals.begin(), totals.end());
  archive.fixed("transport_waiting", words);
  if (archive.restores()) waiting_->of_threads.local()[settled_].assign(words.begin(), words.end());
}

}  // namespace rotorgas
