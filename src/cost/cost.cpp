// What a run will cost, and the default intervals that follow from that. The rates here are fixed
// figures for a typical core, never timings: a config must give the same output everywhere.

#include "rotorgas/cost/cost.hpp"

#include <algorithm>
#include <cmath>
#include <optional>

#include "cost/exposure.hpp"
#include "cost/run_size.hpp"
#include "model/boundary.hpp"
#include "model/drives/drive.hpp"
#include "model/fate.hpp"
#include "model/resizing.hpp"
#include "model/stages.hpp"
#include "numerics/elementary.hpp"
#include "observe/register.hpp"
#include "theory/crowding.hpp"
#include "theory/impact_rate.hpp"

namespace rotorgas {
namespace {

constexpr double seconds_per_sphere_impact = 1 / 2.2e6;
constexpr double seconds_per_rotor_impact = 1 / 1.25e6;
/// What sizes, and a box that resizes, each multiply the time of an impact by.
constexpr double surcharge = 1.2;

double seconds_per_impact(const Species& kind) {
  if (!kind.has_axis()) return seconds_per_sphere_impact;
  if (!kind.shape->is_compound()) return seconds_per_rotor_impact;
  const double size = std::max(kind.ends(), 3) / 3.0 + kind.reach() / kind.largest_radius() / 4;
  return seconds_per_rotor_impact * (size + (kind.is_top() ? 4 : 0));
}

/// How many events a run has, and the time that a core needs for them.
struct Work {
  double events = 0;
  double seconds = 0;

  void add(const Work& more, double times = 1) {
    events += times * more.events;
    seconds += times * more.seconds;
  }
};

/// For a gas that stays uniform, and that only baths can heat. With a `crowding`, it is one whose
/// box resizes, as that passes this size and holds its temperature. The `given` bodies say where
/// the fixed ones are.
Work uniform_work(const Config& config, const std::vector<Body>& given,
                  std::optional<double> crowding = {}) {
  const Physics& physics = config.physics;
  ImpactRates rates(config);
  rates.crowding = crowding.value_or(rates.crowding);
  const ExposedRates exposed(physics, rates, given);
  const std::vector<Boundary> walls = boundaries(physics);
  const bool flat = physics.box.flat();
  Work rate;
  double loss = 0;  // of the logarithm of the temperature, in unit time
  const auto bodies = static_cast<double>(physics.moving_count());
  const auto add = [&](double events, double seconds, const Law& law, double speed) {
    rate.events += events;
    rate.seconds += events * seconds;
    if (law.kind == LawKind::sticky) return;
    const double beta = law.grips() ? law.tangential_restitution : 1;
    const double e = rough_restitution(law, speed);
    loss += (flat ? 1.5 : 1) * events / bodies * ((1 - e * e) / 2 + (1 - beta * beta) / 4);
  };
  const double pressure_factor = 1 + (flat ? 2 : 4) * physics.packing_fraction() * rates.crowding;
  for (std::size_t s = 0; s < physics.species.size(); ++s) {
    const Species& kind = physics.species[s];
    const auto count = static_cast<double>(kind.count);
    const double seconds = seconds_per_impact(kind);
    const double speed = rates.closing_speed(s);
    for (std::size_t t = s; t < physics.species.size(); ++t) {
      add(exposed.between(s, t), (seconds + seconds_per_impact(physics.species[t])) / 2,
          physics.law_between(s, t), kind.fixed ? rates.closing_speed(t) : speed);
    }
    for (const Boundary& wall : walls) {
      if (kind.held()) break;
      const double room = std::max({wall.depth - 2 * rates.scatterers[s].radius,
                                    wall.depth / 2 - kind.largest_radius(), 1e-9 * wall.depth});
      add(count * pressure_factor * rates.flux(s) * faces_of(wall) / room, seconds / 2, wall.law,
          speed);
    }
    if (physics.thermostat && physics.is_kicked(s))
      add(count * physics.thermostat->rate, seconds / 2, {}, speed);
  }
  if (physics.has_sizes()) rate.seconds *= surcharge;
  // By Haff's law the rate of a cooling gas falls as 1 / (1 + t / t0). That of a viscoelastic one
  // falls as the power 5/6 of the like.
  double time = config.time;
  const bool cools = !physics.hottest_bath() && !crowding;
  if (const double ages = loss * time / 2; ages > 1e-6 && ages < 1e300 && cools) {
    time *= loses_less_when_cold(physics)
                ? 5 * (elementary::exp(elementary::log(1 + 1.2 * ages) / 6) - 1) / ages
                : elementary::log(1 + ages) / ages;
  }
  return {rate.events * time, rate.seconds * time};
}

/// A gas whose box resizes, held for a unit of time at one packing fraction.
Config held_at(const Config& config, double packing) {
  Config held{.physics = at_packing(config.physics, packing), .time = 1};
  held.initial.temperature.assign(held.physics.species.size(), held_temperature(config));
  held.initial.rotational_temperature = held.initial.temperature;
  return held;
}

// The steps are even in the logarithm of y / (jam - y), so they follow both a thin gas and the
// divergence at a jam.
Work compression_work(const Config& config, const Compression& compression) {
  constexpr int steps = 24;
  const Physics& physics = config.physics;
  const Crowding crowding(physics, config.initial.lattice);
  const auto odds = [&](double y) { return elementary::log(y / (crowding.jam - y)); };
  const double start = physics.packing_fraction();
  const double end = compression.packing_fraction.value_or(std::max(
      crowding.packing_at_compressibility(compression.compressibility.value_or(2)), start));
  const double step = (odds(end) - odds(start)) / steps;
  const double speed =
      static_cast<double>(physics.box.dimensions) * strain_rate(physics, held_temperature(config));
  Work work;
  for (int k = 0; k < steps && speed > 0; ++k) {
    const double y = crowding.jam / (1 + elementary::exp(-odds(start) - (k + 0.5) * step));
    work.add(uniform_work(held_at(config, y), {}, crowding.factor(y)),
             std::abs(step) * (1 - y / crowding.jam) / speed);
  }
  return work;
}

/// For a box of one size.
Work fixed_work(const Config& config, const std::vector<Body>& given) {
  const Physics& physics = config.physics;
  Work work = uniform_work(config, given);
  if (!physics.driven() && !physics.box.has_gravity()) return work;
  Config warm{.physics = physics, .time = 1};
  warm.physics.thermostat.reset();
  warm.physics.walls = {};
  warm.initial.temperature.assign(physics.species.size(), 1);
  warm.initial.rotational_temperature = warm.initial.temperature;
  const Work unit = uniform_work(warm, given);
  const ImpactRates rates(warm);
  const ExposedRates exposed(physics, rates, given);
  work.events =
      driven_events(config, {exposed.total() / rates.crowding, exposed.stirred() / rates.crowding});
  work.seconds =
      work.events * (unit.events > 0 ? unit.seconds / unit.events : seconds_per_sphere_impact);
  return work;
}

Work pressure_work(const Config& config) {
  const Crowding crowding(config.physics, config.initial.lattice);
  const double packing = crowding.packing_under_pressure(held_temperature(config));
  Config held = held_at(config, packing);
  held.time = config.time;
  return held.physics.driven() ? fixed_work(held, {})
                               : uniform_work(held, {}, crowding.factor(packing));
}

Work estimate_work(const Config& config, const std::vector<Body>& given) {
  Work work;
  if (!config.stages.empty()) {
    for (const Config& stage : planned_stages(config)) work.add(estimate_work(stage, given));
    return work;
  }
  const Box& box = config.physics.box;
  if (!box.resizes() || !(held_temperature(config) > 0)) return fixed_work(config, given);
  work = box.compression ? compression_work(config, *box.compression) : pressure_work(config);
  work.seconds *= surcharge;
  return work;
}

Work estimate_work(const Config& config) { return estimate_work(config, config.initial.bodies); }

/// The length of the run, with all its stages, if a target adds nothing.
double planned_time(const Config& config) {
  if (config.stages.empty()) return config.time;
  double time = 0;
  for (const Config& stage : planned_stages(config)) time += stage.time;
  return time;
}

/// Why the count of impacts may be off by more than a small factor; empty if it should not be.
std::string doubt_of(const Config& config) {
  if (!config.stages.empty()) {
    for (const Config& stage : planned_stages(config)) {
      if (std::string doubt = doubt_of(stage); !doubt.empty()) return doubt;
    }
    return {};
  }
  const Physics& physics = config.physics;
  if (physics.box.pressure && physics.has_noise()) {
    return "it depends on the temperature and the density that the gas finds";
  }
  if (has_free_flow(physics) || physics.held.turning_speed > 0 ||
      (physics.box.has_gravity() && is_dissipative(physics))) {
    return "it depends on how the gas settles or flows";
  }
  if (is_sticky(physics)) return "the sticky law makes bodies chatter, and can heat the gas";
  const Species* first = nullptr;
  bool equal_spheres = true;
  for (std::size_t s = 0; s < physics.species.size(); ++s) {
    const Species& kind = physics.species[s];
    if (kind.count == 0 || kind.fixed) continue;
    if (first == nullptr) first = &kind;
    equal_spheres &= !kind.has_axis() && !kind.sizes && kind.reach() == first->reach();
    for (const Law& law : physics.laws_met_by(s)) {
      if (law.restitution < 0.5 || (!law.elastic() && law.grips() && kind.has_axis())) {
        return "bodies may chatter or cluster under these losses";
      }
    }
  }
  const Lattice lattice = config.initial.lattice;
  const bool close_packed =
      lattice != Lattice::sc && lattice != Lattice::bcc && lattice != Lattice::square &&
      (lattice != Lattice::none || !config.initial.bodies.empty()) &&
      std::ranges::count(physics.box.periodic, false) == 0 && !physics.has_held_bodies();
  // A pressure sets the rate whatever the density, and a jam takes as long wherever it lies.
  const auto& compression = physics.box.compression;
  const double densest =
      compression ? compression->packing_fraction.value_or(0) : physics.packing_fraction();
  if (densest > (physics.box.flat() ? 0.78 : 0.61) && !physics.box.pressure &&
      !(equal_spheres && close_packed)) {
    return "at this density it depends on how near the bodies are to a jam";
  }
  return {};
}

/// The bytes that a sample adds for one species. Histograms of few bodies compress well.
double disk_per_sample(const Physics& physics, std::size_t s) {
  if (physics.species[s].fixed) return 48;
  const double doublings = std::ilogb(static_cast<double>(physics.species[s].count) + 1);
  return 24 + doublings * (physics.spin_freedom(s) > 0 ? 22 : 13);
}

/// The largest of 1, 2, 5, 10, 20, ... that is at most `count`, or 1.
double round_count(double count) {
  double decade = 1;
  while (10 * decade <= count) decade *= 10;
  return decade * (count >= 5 * decade ? 5 : count >= 2 * decade ? 2 : 1);
}

double seconds_per_sample(const Config& config) {
  const Physics& physics = config.physics;
  const auto bodies = static_cast<double>(physics.body_count());
  return 1e-7 * bodies + 2e-5 * static_cast<double>(physics.species.size()) +
         observe_cost(config).seconds_per_sample;
}

double seconds_per_frame(const Physics& physics) {
  double bodies = 0;  // a large cluster counts as several
  for (const Species& kind : physics.species) {
    bodies += static_cast<double>(kind.count) * std::max(1.0, kind.ends() / 8.0);
  }
  return 1.5e-6 * bodies + 1e-4;
}

/// Placing the bodies, and predicting their first contacts.
double start_seconds(const Config& config) {
  const Physics& physics = config.physics;
  const bool is_random =
      (!config.initial.placed.empty() || (config.initial.bodies.empty() && !config.initial.from)) &&
      config.initial.lattice == Lattice::none;
  const double density = static_cast<double>(physics.body_count()) / physics.box.volume();
  const double packing = physics.packing_fraction();
  const double jam = physics.box.flat() ? 0.88 : 0.68;
  const double crowding = packing < 0.16 ? 0 : packing / std::max(jam - packing, 0.02);
  double seconds = 5e-5;
  for (const Species& kind : physics.species) {
    double each = 1e-6 * (1 + kind.ends());
    if (is_random) {
      // A long body is tried more often, the more others are within its excluded volume.
      const double length = kind.reach() / kind.largest_radius();
      const double crossed = 4 * density * kind.reach() * kind.reach() *
                             (physics.box.flat() ? 1 : 3 * kind.largest_radius());
      each += 3e-7 * length * (1 + crossed * std::sqrt(crossed)) +
              4e-6 * std::min(kind.ends(), 8) * crowding;
    }
    seconds += static_cast<double>(kind.count) * each;
  }
  return seconds;
}

}  // namespace

// Frames may take 1.5% of a long run, or 0.7 s of a short one.
double default_snapshot_interval(const Config& config) {
  const double budget = std::max(0.015 * estimate_work(config).seconds, 0.7);
  return planned_time(config) /
         round_count(std::min(budget / seconds_per_frame(config.physics), 100.0));
}

// Samples may take 2% of a long run. A short one still gets enough to plot if 0.5 s buys them, but
// not in an ensemble.
double default_sample_interval(const Config& config, bool in_ensemble) {
  const double each = seconds_per_sample(config);
  const double least = in_ensemble ? 20 : std::clamp(0.5 / each, 10.0, 200.0);
  const double count = std::min(0.02 * estimate_work(config).seconds / each, 1000.0);
  return planned_time(config) / round_count(std::max(least, count));
}

Cost estimate_cost(const Config& config) {
  if (!config.target.empty()) {
    Config expected = config;
    expected.time = expected_time(config);
    expected.target.clear();
    Cost cost = estimate_cost(expected);
    if (cost.doubt.empty()) cost.doubt = "the target decides the length";
    return cost;
  }
  const Physics& physics = config.physics;
  const Work work = estimate_work(config);
  const ObserveCost observing = observe_cost(config);
  const auto rows = [time = planned_time(config)](double interval) {
    return interval > 0 ? std::ceil(time / interval * (1 - 1e-12)) + 1 : 1;
  };
  Cost cost{.impacts = work.events,
            .frames = rows(config.snapshot_interval),
            .samples = rows(config.sample_interval),
            .doubt = doubt_of(config)};
  const auto bodies = static_cast<double>(physics.body_count());
  const auto kinds = static_cast<double>(physics.species.size());
  // Each stage has its own sums and results, and its own copy of the samples.
  const auto stages = static_cast<double>(std::max<std::size_t>(config.stages.size(), 1));
  const double stored_samples = cost.samples * (config.stages.empty() ? 1 : 2);
  cost.closing =
      stages * (3e-3 * (1 + kinds) + observing.seconds_at_end) + seconds_per_frame(physics);
  cost.seconds = start_seconds(config) + work.seconds + work.events * observing.seconds_per_event +
                 cost.samples * seconds_per_sample(config) +
                 (cost.frames - 1) * seconds_per_frame(physics) + cost.closing;

  // Each of a species' datasets has a chunk of rows in the making.
  const double chunks = 3e5 + std::min(1e4 * cost.samples, 8e5);
  cost.memory = program_bytes + simulation_bytes(physics) + bodies * observing.memory_per_body +
                kinds * chunks;
  cost.disk = stages * (6.5e4 + observing.bytes_of_sums + 16000 * kinds) +
              bodies * ((physics.has_sizes() ? 186 : 170) + observing.disk_per_body) +
              stored_samples * (200 + observing.disk_per_sample);
  for (std::size_t s = 0; s < physics.species.size(); ++s) {
    const Species& kind = physics.species[s];
    const int own_bytes = kind.has_frame() ? 164 : kind.has_axis() ? 132 : 76;
    const int frame_bytes = own_bytes + 34 * kind.ends();
    cost.disk += cost.frames * static_cast<double>(kind.count) * frame_bytes +
                 stored_samples * disk_per_sample(physics, s);
  }
  cost.disk += observing.disk_per_event * work.events;
  return cost;
}

}  // namespace rotorgas
