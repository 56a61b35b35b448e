#include "observe/run_context.hpp"

#include <algorithm>
#include <utility>

#include "arrays/stored_name.hpp"
#include "model/drives/drive.hpp"
#include "model/stages.hpp"
#include "observe/declaration.hpp"
#include "observe/free_bodies.hpp"
#include "observe/statistics/tally.hpp"
#include "theory/crowding.hpp"

namespace rotorgas {
namespace {

// The span of the histograms, in units of the coldest and the hottest temperature at the start.
constexpr double rare_low_energy = 1e-4;
constexpr double rare_high_energy = 70;
// How much further a gas may cool, without a bath and with one, and heat before it is stopped.
constexpr double free_cooling = 1e-24;
constexpr double driven_cooling = 1e-8;
constexpr double sticky_heating = 1e6;

/// Whether something sets a gas turning that starts without rotation.
bool is_spun_up(const Physics& physics) {
  return is_turned_by_wall(physics) || turns_rigidly(physics) || physics.has_noise();
}

}  // namespace

bool may_swirl(const Config& config) {
  const Physics& physics = config.physics;
  if (!physics.box.round() || Freedom(physics).swirl_axes.empty()) return false;
  const InitialConfig& start = config.initial;
  if (is_spun_up(physics) || !start.thermal()) return true;
  if (free_count(physics) < 3) return true;
  return has_given_motion(config);
}

RunContext::RunContext(const Config& config)
    : physics(config.physics),
      own_box(config.initial.own_boxes),
      observe(config.observe),
      equilibration(config.equilibration),
      lattice(config.initial.lattice),
      regions(config.initial.regions),
      fate(fate_of(physics)),
      thermal_start(config.initial.thermal()),
      freedom(physics) {
  std::size_t first_body = 0;
  for (std::size_t s = 0; s < physics.species.size(); ++s) {
    const Species& species = physics.species[s];
    kinds.push_back({stored_name(species.name), species.held() ? 0 : species.mass(),
                     species.inertia(), species.axial_inertia(), physics.spin_freedom(s),
                     species.moments().x - species.moments().y, species.sizes.get(), first_body});
    first_body += species.count;
  }
  blocks.schedule = {physics, temperature, equilibration.value_or(0),
                     flag_key("profiles").value(observe) != 0};
  const std::array<bool, 3> flowing = flowing_axes(physics);
  const bool flows = std::ranges::count(flowing, true) > 0;
  if (!freedom.swirl_axes.empty()) swirl_.emplace(physics, freedom);
  const std::size_t bodies = free_count(physics);
  if (flows) flow_.emplace(physics, bodies, flowing);
  if (!has_mean_spin(physics)) return;
  const bool any_axis = flows && !physics.box.flat();
  spins_.emplace_back(physics, bodies, std::array{any_axis, any_axis, true});
  for (const Species& species : physics.species) {
    const bool has_own = !species.held() && species.count >= 16 && species.count < bodies;
    spin_field_.push_back(has_own ? spins_.size() : 0);
    if (has_own) spins_.emplace_back(physics, species.count, std::array{any_axis, any_axis, true});
  }
}

bool RunContext::drift_is_driven() const {
  for (std::size_t k = 0; k < 3; ++k) {
    if (freedom.conserved[k] && physics.box.gravity[k] != 0) return true;
  }
  return physics.box.shear_rate != 0 && freedom.conserved_axes > 0 &&
         (drift != Vec3{} || physics.has_noise());
}

std::array<double, 2> RunContext::terms(std::size_t species) const {
  if (!swirl_) return {freedom.translational[species], freedom.rotational[species]};
  const Species& kind = physics.species[species];
  const auto count = static_cast<double>(kind.count);
  const double moving =
      freedom.dimensions * count - freedom.conserved_axes * kind.total_mass() / freedom.mass;
  const auto left = [](double all, double taken) { return all - taken > 1e-9 ? all - taken : 0; };
  const auto [of_flight, of_spin] = swirl_->share(species);
  return {kind.held() ? 0 : left(moving, of_flight),
          left(count * kinds[species].spin_freedom, of_spin)};
}

std::array<double, 2> RunContext::swirl_factors(const Body& body) const {
  if (!swirl_) return {1, 1};
  const auto count = static_cast<double>(physics.species[body.species].count);
  const auto [of_flight, of_spin] = swirl_->share(body);
  const double moving =
      freedom.dimensions - freedom.conserved_axes * mass(body) / freedom.mass - of_flight;
  const double spinning = kinds[body.species].spin_freedom - of_spin;
  return {moving > 1e-9 ? freedom.translational[body.species] / count / moving : 0,
          spinning > 1e-9 ? freedom.rotational[body.species] / count / spinning : 0};
}

void RunContext::fit_swirl(const BodySource& gas) {
  SharedTally shared(swirl_->sum_count(), 0);
  gas.visit([&](std::span<const Body> bodies) {
    auto& sums = shared.local().sums;
    for (const Body& body : bodies) swirl_->add(physics.box, body, sums);
  });
  swirl_->fit(physics.box, shared.gather().sums);
}

void RunContext::learn_flow(std::span<const Body> bodies) {
  const double ratio = time > 0 ? std::exchange(learnt_at_, time) / time : 0;
  const double kept = (ratio * ratio * ratio) * (ratio * ratio * ratio);
  if (flow_) flow_->fade(kept);
  for (MeanField& field : spins_) field.fade(kept);
  for (const Body& body : bodies) {
    const double own_mass = mass(body);
    if (flow_)
      flow_->add(body.position, {own_mass, own_mass, own_mass},
                 (unswirled_velocity(body) - drift) * own_mass);
    if (spins_.empty()) continue;
    // The energy is a quadratic form, whose slope is the angular momentum.
    const Vec3 spin = unswirled_spin(body);
    const double size = norm(spin) > 0 ? norm(spin) : 1;
    Vec3 inertia;
    Vec3 momentum;
    for (std::size_t k = 0; k < 3; ++k) {
      Vec3 step;
      step[k] = size;
      inertia[k] = twice_free_spin_energy(body, step) / size / size;
      momentum[k] =
          (twice_free_spin_energy(body, spin + step) - twice_free_spin_energy(body, spin - step)) /
          (4 * size);
    }
    spins_[0].add(body.position, inertia, momentum);
    const std::size_t own = spin_field_[body.species];
    if (own > 0) spins_[own].add(body.position, inertia, momentum);
  }
  if (flow_) flow_->fit();
  for (MeanField& field : spins_) field.fit();
}

void RunContext::survey(const BodySource& start) {
  // The momentum, then twice the energies of translation and rotation of each species.
  SharedTally shared(3 + 2 * kinds.size(), 0);
  start.visit([&](std::span<const Body> bodies) {
    Tally& tally = shared.local();
    for (const Body& body : bodies) {
      if (physics.species[body.species].fixed) continue;
      const Vec3 momentum = body.velocity * mass(body);
      const Spin spin = twice_spin_energy(body, body.angular_velocity);
      const double moving = dot(momentum, body.velocity);
      for (std::size_t k = 0; k < 3; ++k) tally.sums[k].add(momentum[k]);
      tally.sums[3 + 2 * body.species].add(moving);
      tally.sums[4 + 2 * body.species].add(spin.across + spin.along);
      tally.peak = std::max(tally.peak, 0.5 * (moving + spin.across + spin.along));
    }
  });
  const Tally& tally = shared.gather();

  std::vector<double> temperatures = bath_temperatures(physics);
  double twice_energy = 0;
  for (std::size_t s = 0; s < kinds.size(); ++s) {
    if (physics.species[s].count == 0) continue;
    const double moving = tally.sums[3 + 2 * s].value();
    const double spinning = tally.sums[4 + 2 * s].value();
    twice_energy += moving + spinning;
    if (freedom.translational[s] > 0) temperatures.push_back(moving / freedom.translational[s]);
    if (freedom.rotational[s] > 0) temperatures.push_back(spinning / freedom.rotational[s]);
  }
  const double all_terms = std::max(freedom.total, 1.0);
  if (twice_energy > 0) temperatures.push_back(twice_energy / all_terms);
  temperatures.push_back(driven_energy(physics) /
                         static_cast<double>(std::max<std::size_t>(1, free_count(physics))));
  std::erase(temperatures, 0.0);
  if (temperatures.empty()) temperatures.push_back(1);  // nothing will ever move

  for (std::size_t k = 0; k < 3; ++k) {
    drift[k] = freedom.conserved[k] ? tally.sums[k].value() / freedom.mass : 0;
  }
  if (freedom.mass * dot(drift, drift) < 1e-24 * twice_energy) drift = {};  // round-off

  const auto [coldest, hottest] = std::ranges::minmax(temperatures);
  lowest_energy = rare_low_energy * std::max(coldest, 1e-12 * hottest);
  highest_energy = std::max(rare_high_energy * hottest, 1.5 * tally.peak);
  if (is_dissipative(physics)) {
    const bool fed = physics.hottest_bath() || drive_speed(physics) > 0;
    lowest_energy *= fed ? driven_cooling : free_cooling;
  }
  if (is_sticky(physics) || physics.driven()) highest_energy *= sticky_heating;

  const double typical_mass = common_mass(physics);
  const double speed = drive_speed(physics);
  const double drifting = freedom.mass * dot(drift, drift);
  temperature = std::max({(twice_energy - drifting) / all_terms, 1e-9 * drifting / all_terms,
                          physics.hottest_bath().value_or(0), typical_mass * speed * speed / 3});
  if (!(temperature > 0)) temperature = hottest;
  settled_box = settled_gas(physics, lattice, temperature).box;
  blocks.schedule = {physics, temperature, equilibration.value_or(0),
                     flag_key("profiles").value(observe) != 0};
  if (swirl_) {
    fit_swirl(start);
    const Vec3 rim = swirl_->angular_velocity() * physics.box.radius();
    const bool turns = freedom.mass * dot(rim, rim) > 1e-18 * twice_energy;
    swirls_ = turns || is_spun_up(physics) ? 1 : 0;
  }
  // One look at a few bodies would take their heat for flow.
  if (!learns_flow() || thermal_start || free_count(physics) < 16) return;
  std::vector<Body> bodies = start.bodies();
  std::erase_if(bodies, [&](const Body& body) { return kinds[body.species].held(); });
  learn_flow(bodies);
}

void RunContext::follow(double now, const BodySource& gas) {
  time = now;
  box_state = gas.box_state();
  if (box_state) physics.box.size = box_state->size;
  if (swirl_) fit_swirl(gas);
  if (!wanders()) return;
  SharedTally shared(6, 0);
  gas.visit([&](std::span<const Body> bodies) {
    auto& sums = shared.local().sums;
    for (const Body& body : bodies) {
      const Vec3 place = physics.box.unwrapped(body.position, body.image, now);
      for (std::size_t k = 0; k < 3; ++k) {
        sums[k].add(mass(body) * body.velocity[k]);
        sums[3 + k].add(mass(body) * place[k]);
      }
    }
  });
  const auto& sums = shared.gather().sums;
  for (std::size_t k = 0; k < 3; ++k) {
    if (!freedom.conserved[k]) continue;
    drift[k] = sums[k].value() / freedom.mass;
    centre[k] = sums[3 + k].value() / freedom.mass;
  }
}

void RunContext::serialize(Archive& archive) {
  archive.values("start", drift.x, drift.y, drift.z, lowest_energy, highest_energy);
  if (physics.box.pressure) {
    archive.values("settled_box", settled_box.size.x, settled_box.size.y, settled_box.size.z);
  }
  if (swirl_) archive.value("swirls", swirls_);
  if (!learns_flow()) return;
  archive.value("flow_time", learnt_at_);
  if (flow_) flow_->serialize(archive, "flow");
  for (std::size_t k = 0; k < spins_.size(); ++k) {
    spins_[k].serialize(archive, "mean_spin_" + std::to_string(k));
  }
}

}  // namespace rotorgas
