// What a run will cost, and the default intervals that follow from that. The rates here are fixed
// figures for a typical core, never timings: a config must give the same output everywhere.

#include "rotorgas/cost/cost.hpp"

#include <algorithm>
#include <cmath>

#include "cost/run_size.hpp"
#include "model/boundary.hpp"
#include "model/drives/drive.hpp"
#include "model/fate.hpp"
#include "numerics/elementary.hpp"
#include "observe/register.hpp"
#include "theory/impact_rate.hpp"

namespace rotorgas {
namespace {

constexpr double seconds_per_sphere_impact = 1 / 2.2e6;
constexpr double seconds_per_rotor_impact = 1 / 1.25e6;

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
};

/// For a gas that stays uniform, and that only baths can heat.
Work uniform_work(const Config& config) {
  const Physics& physics = config.physics;
  const ImpactRates rates(config);
  const std::vector<Boundary> walls = boundaries(physics);
  const bool flat = physics.box.flat();
  Work rate;
  double loss = 0;  // of the logarithm of the temperature, in unit time
  const auto bodies = static_cast<double>(physics.body_count());
  const auto add = [&](double events, double seconds, const Law& law) {
    rate.events += events;
    rate.seconds += events * seconds;
    if (law.kind == LawKind::sticky) return;
    const double beta = law.grips() ? law.tangential_restitution : 1;
    loss += (flat ? 1.5 : 1) * events / bodies *
            ((1 - law.restitution * law.restitution) / 2 + (1 - beta * beta) / 4);
  };
  const double pressure_factor = 1 + (flat ? 2 : 4) * physics.packing_fraction() * rates.crowding;
  for (std::size_t s = 0; s < physics.species.size(); ++s) {
    const Species& kind = physics.species[s];
    const auto count = static_cast<double>(kind.count);
    const double seconds = seconds_per_impact(kind);
    for (std::size_t t = s; t < physics.species.size(); ++t) {
      add(rates.between(s, t, physics.pairs(s, t)),
          (seconds + seconds_per_impact(physics.species[t])) / 2, physics.law_between(s, t));
    }
    for (const Boundary& wall : walls) {
      const double room = std::max({wall.depth - 2 * rates.scatterers[s].radius,
                                    wall.depth / 2 - kind.largest_radius(), 1e-9 * wall.depth});
      add(count * pressure_factor * rates.flux(s) / room, seconds / 2, wall.law);
    }
    if (physics.thermostat) add(count * physics.thermostat->rate, seconds / 2, {});
  }
  // By Haff's law the rate of a cooling gas falls as 1 / (1 + t / t0).
  double time = config.time;
  if (const double ages = loss * time / 2; ages > 1e-6 && ages < 1e300 && !physics.hottest_bath()) {
    time *= elementary::log(1 + ages) / ages;
  }
  return {rate.events * time, rate.seconds * time};
}

Work estimate_work(const Config& config) {
  const Physics& physics = config.physics;
  Work work = uniform_work(config);
  if (!physics.driven() && !physics.box.has_gravity()) return work;
  Config warm{.physics = physics, .time = 1};
  warm.physics.thermostat.reset();
  warm.physics.walls = {};
  warm.initial.temperature.assign(physics.species.size(), 1);
  warm.initial.rotational_temperature = warm.initial.temperature;
  const Work unit = uniform_work(warm);
  const ImpactRates rates(warm);
  work.events = driven_events(config, rates.total() / rates.crowding);
  work.seconds =
      work.events * (unit.events > 0 ? unit.seconds / unit.events : seconds_per_sphere_impact);
  return work;
}

/// Why the count of impacts may be off by more than a small factor; empty if it should not be.
std::string doubt_of(const Config& config) {
  const Physics& physics = config.physics;
  if (has_free_flow(physics) || (physics.box.has_gravity() && is_dissipative(physics))) {
    return "it depends on how the gas settles or flows";
  }
  if (is_sticky(physics)) return "the sticky law makes bodies chatter, and can heat the gas";
  const Species* first = nullptr;
  bool equal_spheres = true;
  for (std::size_t s = 0; s < physics.species.size(); ++s) {
    const Species& kind = physics.species[s];
    if (kind.count == 0) continue;
    if (first == nullptr) first = &kind;
    equal_spheres &= !kind.has_axis() && kind.reach() == first->reach();
    for (const Law& law : physics.laws_met_by(s)) {
      if (law.restitution < 0.5 || (!law.elastic() && law.grips() && kind.has_axis())) {
        return "bodies may chatter or cluster under these losses";
      }
    }
  }
  const Lattice lattice = config.initial.lattice;
  const bool close_packed = lattice != Lattice::sc && lattice != Lattice::bcc &&
                            lattice != Lattice::square &&
                            (lattice != Lattice::none || !config.initial.bodies.empty()) &&
                            std::ranges::count(physics.box.periodic, false) == 0;
  if (physics.packing_fraction() > (physics.box.flat() ? 0.78 : 0.61) &&
      !(equal_spheres && close_packed)) {
    return "at this density it depends on how near the bodies are to a jam";
  }
  return {};
}

/// The bytes that a sample adds for one species. Histograms of few bodies compress well.
double disk_per_sample(const Physics& physics, std::size_t s) {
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
  const bool is_random = config.initial.bodies.empty() && !config.initial.from &&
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
  return config.time / round_count(std::min(budget / seconds_per_frame(config.physics), 100.0));
}

// Samples may take 2% of a long run. A short one still gets enough to plot if 0.5 s buys them, but
// not in an ensemble.
double default_sample_interval(const Config& config, bool in_ensemble) {
  const double each = seconds_per_sample(config);
  const double least = in_ensemble ? 20 : std::clamp(0.5 / each, 10.0, 200.0);
  const double count = std::min(0.02 * estimate_work(config).seconds / each, 1000.0);
  return config.time / round_count(std::max(least, count));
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
  const auto rows = [&](double interval) {
    return interval > 0 ? std::ceil(config.time / interval * (1 - 1e-12)) + 1 : 1;
  };
  Cost cost{.impacts = work.events,
            .frames = rows(config.snapshot_interval),
            .samples = rows(config.sample_interval),
            .doubt = doubt_of(config)};
  const auto bodies = static_cast<double>(physics.body_count());
  const auto kinds = static_cast<double>(physics.species.size());
  cost.closing = 3e-3 * (1 + kinds) + observing.seconds_at_end + seconds_per_frame(physics);
  cost.seconds = start_seconds(config) + work.seconds + work.events * observing.seconds_per_event +
                 cost.samples * seconds_per_sample(config) +
                 (cost.frames - 1) * seconds_per_frame(physics) + cost.closing;

  // Each of a species' datasets has a chunk of rows in the making.
  const double chunks = 3e5 + std::min(1e4 * cost.samples, 8e5);
  cost.memory = program_bytes + simulation_bytes(physics) + bodies * observing.memory_per_body +
                kinds * chunks;
  cost.disk = 6.5e4 + observing.bytes_of_sums + 16000 * kinds +
              bodies * (170 + observing.disk_per_body) +
              cost.samples * (200 + observing.disk_per_sample);
  for (std::size_t s = 0; s < physics.species.size(); ++s) {
    const Species& kind = physics.species[s];
    const int own_bytes = kind.has_frame() ? 164 : kind.has_axis() ? 132 : 76;
    const int frame_bytes = own_bytes + 34 * kind.ends();
    cost.disk += cost.frames * static_cast<double>(kind.count) * frame_bytes +
                 cost.samples * disk_per_sample(physics, s);
  }
  cost.disk += observing.disk_per_event * work.events;
  return cost;
}

}  // namespace rotorgas
