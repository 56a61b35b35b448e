// A turn's bookkeeping. box_drives.cpp chooses the box's next speeds.

#include "collision/resizing/box_course.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <bit>
#include <mutex>
#include <utility>

#include "model/resizing.hpp"
#include "model/rules.hpp"
#include "rotorgas/model/errors.hpp"

namespace rotorgas {
namespace {

/// With fewer flights in an epoch, its turn would cost as much as they do.
constexpr double fewest_flights = 3000;
constexpr double compression_flights = 16;  ///< of each body
constexpr double crushed_compressibility = 1e4;

/// The sums of what `add(state, sums)` adds for each body.
template <std::size_t Count>
std::array<double, Count> sum_over(const BoxCourse::EachBody& each, const auto& add) {
  std::array<ExactSum, Count> all;
  std::mutex merging;
  each([&](std::span<const BodyState> states) {
    std::array<ExactSum, Count> part;
    for (const BodyState& state : states) add(state, part);
    const std::scoped_lock lock(merging);
    for (std::size_t k = 0; k < Count; ++k) all[k] += part[k];
  });
  std::array<double, Count> values{};
  std::ranges::transform(all, values.begin(), &ExactSum::value);
  return values;
}

/// The kinetic energy that a flight has, less that against the box's expansion.
double flow_energy(const EventRules& rules, const Motion& motion, double time) {
  const Vec3 flow = rules.frame().strain_at(motion, time);
  const Vec3 velocity = motion.velocity + rules.frame().falling(time);
  return dot(flow, velocity - flow * 0.5) / rules.shape(motion).inverse_mass;
}

}  // namespace

const std::size_t BoxCourse::number_count = sizeof(State) / sizeof(double);

BoxCourse::BoxCourse(const EventRules& rules, const EachBody& each) : freedom_(rules.physics()) {
  const Physics& physics = rules.physics();
  state_.size = state_.first_size = physics.box.size;
  state_.first_volume = physics.box.volume();
  state_.temperature =
      thermostat_temperature(physics).value_or(measure_heat(rules, each).temperature);
  if (!(state_.temperature > 0)) {
    throw InputError("a box that resizes needs a temperature, and this gas is at rest");
  }
  // The gas may be all but jammed already, so the first epochs feel their way.
  const double mass = physics.total_mass() / static_cast<double>(physics.body_count());
  state_.pace =
      elementary::power_of_two_below(rules.diameter() * std::sqrt(mass / state_.temperature));
  state_.wanted_length = 0x1p-30 * state_.pace;
  if (!physics.box.compression) return;
  const auto& packing = physics.box.compression->packing_fraction;
  const double strain = packing ? strain_to(physics, *packing) : -never;
  // Replicas whose temperatures differ only by rounding then keep one clock.
  const double unit = 0x1p-32 * elementary::power_of_two_below(state_.temperature);
  const double rounded = unit * elementary::nearest_integer(state_.temperature / unit);
  state_.strain_rate = std::copysign(strain_rate(physics, rounded), strain);
  state_.duration = strain / state_.strain_rate;
  if (state_.duration == 0) set_phase(Phase::arrived);
}

BoxCourse::BoxCourse(EventRules& rules, std::span<const double> numbers)
    : freedom_(rules.physics()) {
  std::array<double, sizeof(State) / sizeof(double)> values{};
  std::ranges::copy(numbers, values.begin());
  state_ = std::bit_cast<State>(values);
  rules.set_box(state_.size, state_.growth);
}

std::vector<double> BoxCourse::numbers() const {
  const auto values = std::bit_cast<std::array<double, sizeof(State) / sizeof(double)>>(state_);
  return {values.begin(), values.end()};
}

BoxCourse::Heat BoxCourse::measure_heat(const EventRules& rules, const EachBody& each) const {
  // The momentum, twice the kinetic energy along each axis, and the energy of rotation.
  const auto sums = sum_over<7>(each, [&](const BodyState& state, auto& part) {
    const Vec3 velocity = state.motion.velocity;
    const Vec3 momentum = velocity / rules.shape(state.motion).inverse_mass;
    for (std::size_t k = 0; k < 3; ++k) {
      part[k].add(momentum[k]);
      part[3 + k].add(momentum[k] * velocity[k]);
    }
    if (rules.changes_spin) part[6].add(rules.spin_energy(state.flight()));
  });
  Heat heat;
  for (std::size_t k = 0; k < 3; ++k) {
    heat.drift[k] = freedom_.conserved[k] ? sums[k] / freedom_.mass : 0;
    heat.kinetic[k] = sums[3 + k] - sums[k] * heat.drift[k];
  }
  const double moving = heat.kinetic.x + heat.kinetic.y + heat.kinetic.z;
  heat.temperature = (moving + 2 * sums[6]) / freedom_.total;
  const auto terms = static_cast<double>(freedom_.dimensions * rules.physics().body_count());
  for (std::size_t k = 0; k < 3; ++k) {
    if (freedom_.conserved[k]) heat.kinetic[k] += moving / (terms - freedom_.conserved_axes);
  }
  return heat;
}

// Simpson's rule, which is exact for the volume, a cubic in time.
std::array<double, 2> BoxCourse::volume_integrals(double lapse) const {
  std::array<double, 2> sums{};
  for (const auto& [share, weight] : {std::pair{0.0, 1.0}, {0.5, 4.0}, {1.0, 1.0}}) {
    const double volume = Box{state_.size + state_.growth * (share * lapse)}.volume();
    const double excess = volume - state_.first_volume;
    sums[0] += weight * lapse / 6 * volume;
    sums[1] += weight * lapse / 6 * excess * excess;
  }
  return sums;
}

BoxEnergy BoxCourse::energy(const EventRules& rules, double now, const EachBody& each) const {
  const auto [flow] = sum_over<1>(each, [&](const BodyState& state, auto& part) {
    part[0].add(flow_energy(rules, state.motion, now));
  });
  return {state_.work + (tally.work.value() - flow), state_.heat};
}

void BoxCourse::close(const EventRules& rules, double now, const EachBody& each) {
  const Box& box = rules.box();
  const auto bodies = static_cast<double>(rules.physics().body_count());
  const auto [volumes, squares] = volume_integrals(now);
  state_.work = energy(rules, now, each).work;
  state_.volume_integral += volumes;
  state_.square_integral += squares;
  state_.size = rules.frame().size_at(now);
  state_.growth = {};
  const BoxTally sums = std::exchange(tally, {});
  past_ = {};
  if (!(now > 0)) return;
  const double wanted = box.compression ? std::max(compression_flights * bodies, fewest_flights)
                                        : box.pressure_flights * bodies;
  past_ = {.length = now,
           .flights = static_cast<double>(sums.flights) / wanted,
           .volume = volumes / now,
           .gained = 2 * sums.gained.value() / (freedom_.total * state_.temperature)};
  for (std::size_t k = 0; k < 3; ++k) past_.load[k] = sums.virial[k].value() / now;
}

bool BoxCourse::holds_temperature(const Physics& physics) const {
  return physics.box.compression ? phase() != Phase::arrived : !physics.thermostat;
}

void BoxCourse::hold_temperature(const EventRules& rules, const EachBody& each) {
  const Heat heat = measure_heat(rules, each);
  const bool holds = holds_temperature(rules.physics()) && heat.temperature > 0;
  if (past_.length > 0) {
    const Vec3 kinetic = (state_.opening_kinetic + heat.kinetic) * 0.5;
    const double ideal = kinetic.x + kinetic.y + kinetic.z;
    const double virial = past_.load.x + past_.load.y + past_.load.z;
    state_.compressibility = ideal > 0 ? 1 + virial / ideal : 1;
    // The heat that the scaling is about to undo would act on the piston as a friction.
    const double mean = (state_.opening_temperature + heat.temperature) / 2;
    past_.load = (past_.load + kinetic) * (holds ? state_.temperature / mean : 1);
  }
  const double ratio = holds ? state_.temperature / heat.temperature : 1;
  state_.opening_temperature = heat.temperature * ratio;
  state_.opening_kinetic = heat.kinetic * ratio;
  if (!holds) return;
  const double factor = std::sqrt(ratio);
  state_.heat += sum_over<1>(each, [&](const BodyState& state, auto& part) {
    const BodyShape& shape = rules.shape(state.motion);
    const int freedom = rules.spin_freedom(state.motion.species);
    const Vec3 momentum = state.rotation.momentum;
    const Vec3 axis = state.rotation.axis;
    const Vec3 frozen = freedom == 2 ? axis * dot(momentum, axis) : Vec3{};
    const double before = kinetic_energy(shape, state.flight());
    state.motion.velocity = heat.drift + (state.motion.velocity - heat.drift) * factor;
    if (freedom > 0) state.rotation.set_momentum(shape, frozen + (momentum - frozen) * factor);
    part[0].add(kinetic_energy(shape, state.flight()) - before);
  })[0];
}

void BoxCourse::open(EventRules& rules, Epoch& epoch, const EachBody& each) {
  const Physics& physics = rules.physics();
  state_.free_length = epoch.length;
  state_.at_landmark = 0;
  if (phase() == Phase::wedged) {
    const bool wanted = physics.box.compression.value_or(Compression{}).compressibility.has_value();
    state_.compressibility = std::max(state_.compressibility, greatest_compressibility);
    set_phase(wanted ? Phase::arrived : Phase::jammed);
  }
  if (physics.box.compression) judge_compression(*physics.box.compression);
  // A thermostat cannot warm a jammed gas again.
  if (physics.box.pressure && rules.inelastic && past_.flights >= 1 &&
      state_.compressibility > crushed_compressibility) {
    set_phase(Phase::jammed);
  }
  if (phase() >= Phase::arrived) return;
  Box next = physics.box;
  next.size = physics.box.compression ? compress(physics, epoch) : follow_pressure(physics, epoch);
  for (const Species& kind : physics.species) {
    if (kind.count > 0 && rules::too_short_axis(kind, next)) return set_phase(Phase::too_small);
  }
  state_.growth = (next.size - state_.size) / epoch.length;
  rules.set_box(state_.size, state_.growth);
  rules.set_origin(epoch.origin);
  state_.work += sum_over<1>(each, [&](const BodyState& state, auto& part) {
    state.motion.velocity += rules.frame().strain_at(state.motion, 0);
    part[0].add(flow_energy(rules, state.motion, 0));
  })[0];
}

bool BoxCourse::brake(Epoch& epoch, double now) {
  if (state_.growth == Vec3{}) return false;
  epoch.length = now;
  state_.wanted_length = now / 512;
  // In so short a time the box has not moved, so bodies touch all the way across it.
  set_phase(now > 0x1p-44 * state_.pace ? Phase::moving : Phase::wedged);
  return true;
}

BoxState BoxCourse::state(const Epoch& epoch, double now) const {
  const auto [volumes, squares] = volume_integrals(now);
  return {.size = state_.size + state_.growth * now,
          .volume_integral = state_.volume_integral + volumes,
          .square_integral = state_.square_integral + squares,
          .compressibility = state_.compressibility,
          .next_turn = epoch.origin + epoch.length,
          .at_landmark = now == 0 && state_.at_landmark != 0,
          .arrived = phase() == Phase::arrived};
}

void BoxCourse::require_room(const EventRules& rules, double time) const {
  const Physics& physics = rules.physics();
  if (phase() == Phase::jammed && physics.box.pressure) {
    throw RunError(fmt::format(
        "the gas has jammed at a packing fraction of {:.4f}, at time {}: its impacts lose more "
        "than the thermostat gives, so it cannot bear the pressure. Raise thermostat.rate, or "
        "lower box.pressure",
        physics.packing_fraction(), time));
  }
  if (phase() == Phase::jammed) {
    throw RunError(fmt::format(
        "the gas has jammed at a packing fraction of {:.4f}, at time {}, and can be compressed no "
        "further. Ask for a lower packing_fraction, or for a jam with compressibility = 1e5",
        physics.packing_fraction(), time));
  }
  if (phase() != Phase::too_small) return;
  const Vec3 size = physics.box.size;
  throw RunError(
      fmt::format("at time {} the box has shrunk to {:.3g} by {:.3g}{}, and a body could touch its "
                  "own image. {}",
                  time, size.x, size.y, physics.box.flat() ? "" : fmt::format(" by {:.3g}", size.z),
                  physics.box.axes_apart
                      ? R"(A fluid cannot keep the box's shape: use pressure_axes = "together")"
                      : "Use more bodies"));
}

}  // namespace rotorgas
