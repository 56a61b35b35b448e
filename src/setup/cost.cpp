// What a run will cost, and the default intervals that follow from it. The rates here are fixed
// figures for a typical core, never timings: a config must give the same output everywhere.

#include "rotorgas/setup/cost.hpp"

#include <algorithm>
#include <cmath>
#include <numbers>

#include "model/elementary.hpp"
#include "setup/reading.hpp"

namespace rotorgas {
namespace {

constexpr double seconds_per_sphere_impact = 1 / 1.5e6;
constexpr double seconds_per_rotor_impact = 1 / 0.5e6;

/// One species, as kinetic theory sees it.
struct Scatterer {
  double count;
  double radius;       ///< of a sphere that is as wide on average
  double mobility;     ///< the mean of n.K n at a contact
  double temperature;  ///< the highest that it starts at or is driven to
  double seconds;      ///< the cost of an impact between two of them
};

std::vector<Scatterer> scatterers(const Config& config) {
  const Physics& physics = config.physics;
  std::vector<double> energy(physics.species.size());
  for (const Body& body : config.initial.bodies) {
    const Species& kind = physics.species[body.species];
    energy[body.species] += translational_energy(kind, body) + rotational_energy(kind, body);
  }
  std::vector<Scatterer> all;
  for (std::size_t s = 0; s < physics.species.size(); ++s) {
    const Species& kind = physics.species[s];
    const auto count = static_cast<double>(kind.count);
    const auto [first, second] = kind.end_radius;
    const bool rotor = kind.shape == Shape::rotor;
    const int spins = physics.spin_freedom(s);
    double twice_energy = count > 0 ? 2 * energy[s] / count : 0;
    if (config.initial.thermal()) {
      twice_energy =
          3 * config.initial.temperature[s] + spins * config.initial.rotational_temperature[s];
    }
    const double width = (first + second) / 2 + std::min(kind.bond_length, first + second) / 4;
    all.push_back({count, std::max({first, second, width}), (rotor ? 1.4 : 1) / kind.mass(),
                   std::max(twice_energy / (3 + spins), physics.hottest_bath().value_or(0)),
                   rotor ? seconds_per_rotor_impact : seconds_per_sphere_impact});
  }
  return all;
}

/// How many events a run has, and the time that a core needs for them.
struct Work {
  double events = 0;
  double seconds = 0;
};

Work estimate_work(const Config& config) {
  const Physics& physics = config.physics;
  const std::vector<Scatterer> all = scatterers(config);
  const double empty = 1 - std::min(physics.packing_fraction(), 0.6);
  const double contact = (1 + empty) / (2 * empty * empty * empty);  // Carnahan and Starling
  const auto flux = [](double variance) { return std::sqrt(variance / (2 * std::numbers::pi)); };
  Work rate;
  double loss = 0;  // of the logarithm of the temperature, in unit time
  const auto bodies = static_cast<double>(physics.body_count());
  const auto add = [&](double events, double seconds, const Law& law) {
    rate.events += events;
    rate.seconds += events * seconds;
    if (law.kind == LawKind::sticky) return;
    const double beta = law.grips() ? law.tangential_restitution : 1;
    loss += events / bodies * ((1 - law.restitution * law.restitution) / 2 + (1 - beta * beta) / 4);
  };
  for (std::size_t s = 0; s < all.size(); ++s) {
    const Scatterer& a = all[s];
    for (std::size_t t = s; t < all.size(); ++t) {
      const Scatterer& b = all[t];
      const double pairs = s == t ? a.count * (a.count - 1) / 2 : a.count * b.count;
      const double area = 4 * std::numbers::pi * (a.radius + b.radius) * (a.radius + b.radius);
      const double speed = flux(a.temperature * a.mobility + b.temperature * b.mobility);
      add(pairs * contact * (area / physics.box.volume()) * speed, (a.seconds + b.seconds) / 2,
          physics.law_between(s, t));
    }
    const double pressure_factor = 1 + 4 * (1 - empty) * contact;
    for (std::size_t face = 0; face < face_names.size(); ++face) {
      if (!physics.has_wall(face)) continue;
      const double size = physics.box.size[face / 2];
      const double room = std::max(size - 2 * a.radius, size / 10);
      add(a.count * pressure_factor * flux(a.temperature * a.mobility) / room, a.seconds / 2,
          physics.walls[face].law);
    }
    if (physics.thermostat) add(a.count * physics.thermostat->rate, a.seconds / 2, {});
  }
  // By Haff's law the rate of a cooling gas falls as 1 / (1 + t / t0).
  double time = config.time;
  if (const double ages = loss * time / 2; ages > 1e-6 && ages < 1e300 && !physics.hottest_bath()) {
    time *= elementary::log(1 + ages) / ages;
  }
  return {rate.events * time, rate.seconds * time};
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
  double seconds = 1e-7 * bodies + 2e-5 * static_cast<double>(physics.species.size());
  if (!config.observe.pair_distribution) return seconds;
  // g(r) visits every pair of centres, and of ends, that is within a few diameters.
  double ends = 0;
  double range = 0;
  for (const Species& kind : physics.species) {
    const auto count = static_cast<double>(kind.count);
    ends += count * kind.ends();
    range += count / bodies * (2 * kind.reach() + 6 * kind.end_radius[0]);
  }
  const double near = std::min(4.2 * range * range * range / physics.box.volume(), 0.5);
  return seconds + 2.5e-8 * near * (bodies * bodies + (ends > bodies ? ends * ends : 0));
}

double seconds_per_frame(const Physics& physics) {
  return 1.5e-6 * static_cast<double>(physics.body_count()) + 1e-4;
}

}  // namespace

// Frames may take 1.5% of a long run, or 0.7 s of a short one.
double default_snapshot_interval(const Config& config) {
  const double budget = std::max(0.015 * estimate_work(config).seconds, 0.7);
  return config.time / round_count(std::min(budget / seconds_per_frame(config.physics), 100.0));
}

// Samples may take 2% of a long run. A short one still gets enough for error bars if 0.5 s buys
// them, but not in an ensemble, whose errors come from its replicas.
double default_sample_interval(const Config& config, Use use) {
  const Work work = estimate_work(config);
  const double each = seconds_per_sample(config);
  double least = use == Use::ensemble ? 20 : std::clamp(0.5 / each, 10.0, 200.0);
  double share = 0.02;
  if (config.observe.pair_distribution) {
    // Whoever asks for g(r) will pay more, but needs the other averages' error bars all the same.
    least = std::max(least, use == Use::ensemble ? 20.0 : 50.0);
    share = 0.5;
  }
  double count = std::max(least, std::min(share * work.seconds / each, 1000.0));
  if (config.observe.correlations) {
    // A correlation needs several samples within a mean free time.
    const double flights = 2 * work.events / static_cast<double>(config.physics.body_count());
    count = std::max(count, std::min({6 * flights, 1e5, (2 * work.seconds + 5) / each}));
  }
  return config.time / round_count(count);
}

Cost estimate_cost(const Config& config) {
  const Physics& physics = config.physics;
  const Work work = estimate_work(config);
  const auto rows = [&](double interval) {
    return interval > 0 ? std::ceil(config.time / interval * (1 - 1e-12)) + 1 : 1;
  };
  Cost cost{.impacts = work.events,
            .frames = rows(config.snapshot_interval),
            .samples = rows(config.sample_interval)};
  cost.seconds = work.seconds + cost.samples * seconds_per_sample(config) +
                 cost.frames * seconds_per_frame(physics);

  const auto bodies = static_cast<double>(physics.body_count());
  const auto kinds = static_cast<double>(physics.species.size());
  const double correlator = config.observe.correlations ? 2000 : 0;
  cost.memory = 2e6 + bodies * (700 + correlator);
  cost.disk = 1e5 + bodies * (200 + correlator / 2) +
              cost.samples * (300 + 1000 * kinds + 4 * kinds * kinds);
  for (const Species& kind : physics.species) {
    cost.disk += cost.frames * static_cast<double>(kind.count) * (kind.ends() == 2 ? 200 : 110);
  }
  if (config.observe.impact_log) cost.disk += 70 * work.events;
  return cost;
}

}  // namespace rotorgas
