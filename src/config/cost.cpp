// What a run will cost, and the default intervals that follow from it. The rates here are fixed
// figures for a typical core, never timings: a config must give the same output everywhere.

#include "rotorgas/config/cost.hpp"

#include <algorithm>
#include <cmath>
#include <numbers>

#include "config/driven_cost.hpp"
#include "config/reading.hpp"
#include "config/run_length.hpp"
#include "model/drive.hpp"
#include "model/memory_figure.hpp"
#include "model/rules.hpp"
#include "numerics/elementary.hpp"
#include "observe/pace.hpp"
#include "observe/register.hpp"
#include "theory/fluid.hpp"

namespace rotorgas {
namespace {

constexpr double seconds_per_sphere_impact = 1 / 1.5e6;
constexpr double seconds_per_rotor_impact = 1 / 0.5e6;

// Packing fractions of equal spheres: a crystal holds from the first, a fluid turns glassy at the
// second and jams at the third, and nothing is closer than the last.
constexpr double melting_packing = 0.51;
constexpr double glassy_packing = 0.56;
constexpr double jammed_packing = 0.645;
constexpr double closest_packing = std::numbers::pi / (3 * std::numbers::sqrt2);

/// The n.K n that gives a body's mean speed at a contact. That speed goes as the root of n.K n, so
/// a light end, which whirls about a heavy one, can outweigh all else.
double mean_mobility(const Species& kind) {
  if (kind.shape != Shape::rotor) {
    // A normal is taken to meet each sphere alike, and a capsule anywhere along its length.
    const Vec3 moments = kind.moments();
    double turning = 0;
    for (const Site& site : kind.sites()) {
      for (std::size_t k = 0; k < 3; ++k) {
        const double lever =
            dot(site.position, site.position) - site.position[k] * site.position[k];
        if (moments[k] > 0) turning += lever / (3 * moments[k] * kind.ends());
      }
    }
    return 1 / kind.mass() + turning * (kind.shape == Shape::capsule ? 0.6 : 1);
  }
  constexpr int steps = 16;
  double roots = 0;
  double areas = 0;
  for (int end = 0; end < 2; ++end) {
    // What the other end leaves exposed, to a partner as wide as the larger.
    const double partner = std::ranges::max(kind.end_radius);
    const double own = kind.end_radius[end] + partner;
    const double other = kind.end_radius[1 - end] + partner;
    const double bond = kind.bond_length;
    const double low =
        std::clamp((other * other - own * own - bond * bond) / (2 * own * bond), -1.0, 1.0);
    const double turning = kind.arm(end) * kind.arm(end) / kind.inertia();
    for (int k = 0; k < steps; ++k) {
      const double cosine = low + (1 - low) * (k + 0.5) / steps;
      roots += own * own * (1 - low) * std::sqrt(1 / kind.mass() + turning * (1 - cosine * cosine));
      areas += own * own * (1 - low);
    }
  }
  return (roots / areas) * (roots / areas);
}

/// Whether the bodies start as a crystal that holds. Given ones do if no fluid could be so dense.
bool is_crystal(const Config& config) {
  const double packing = config.physics.packing_fraction();
  if (config.initial.lattice != Lattice::none) return packing > melting_packing;
  return packing > (config.initial.bodies.empty() ? jammed_packing : 0.6);
}

/// (Z - 1)/2y of equal discs. Past the fluid, Z stays level until the free area takes over.
double plane_crowding(double packing) {
  constexpr double densest_fluid = 0.68;
  constexpr double closest = std::numbers::pi / (2 * std::numbers::sqrt3);
  const double y = std::max(packing, 1e-6);
  double z = hard_disc_compressibility(std::min(y, densest_fluid));
  if (y > densest_fluid) z = std::max(z, 2 / std::max(closest / y - 1, 1e-7) + 1.9);
  return (z - 1) / (2 * y);
}

/// The factor by which crowding raises the rate of impacts: (Z - 1)/4y, as for equal spheres.
double crowding(const Config& config) {
  const double packing = config.physics.packing_fraction();
  if (config.physics.box.flat()) return plane_crowding(packing);
  if (is_crystal(config) && packing < closest_packing * (1 + 1e-9)) {
    const double loose = std::min(packing, closest_packing * (1 - 1e-7));
    return (crystal_compressibility(loose) - 1) / (4 * packing);
  }
  const double empty = 1 - std::min(packing, glassy_packing);
  const double fluid = (1 + empty) / (2 * empty * empty * empty);  // Carnahan and Starling
  // Beyond, the rate grows as the free volume shrinks. Other shapes and mixtures jam later.
  const double free = std::max(jammed_packing - packing, 0.01);
  return fluid * std::max(1.0, (jammed_packing - glassy_packing) / free);
}

/// One species, as kinetic theory sees it.
struct Scatterer {
  double count;
  double radius;       ///< of a sphere that is as wide on average
  double thickness;    ///< of the narrowest slit that it fits
  double mobility;     ///< the mean of n.K n at a contact
  double temperature;  ///< the highest that it starts at or is driven to
  double seconds;      ///< the cost of an impact between two of them
};

double seconds_per_impact(const Species& kind) {
  if (!kind.has_axis()) return seconds_per_sphere_impact;
  if (kind.shape == Shape::rotor) return seconds_per_rotor_impact;
  const double size = std::max(kind.ends(), 3) / 3.0 + kind.reach() / kind.largest_radius() / 4;
  return seconds_per_rotor_impact * (size + (kind.is_top() ? 2 : 0));
}

/// The radius of spheres that meet as often as these bodies. Two convex bodies of area S and mean
/// radius R touch on a surface of 2 S + 8 pi R^2; a cluster is taken for the capsule of its length
/// and its volume.
double collision_radius(const Species& kind) {
  using std::numbers::pi;
  const double length = rules::body_length(kind);
  if (kind.flat) {  // there the perimeters add up
    const double r = (length - std::sqrt(length * length - (4 - pi) * kind.volume())) / (4 - pi);
    return r + (length - 2 * r) / pi;
  }
  double r = length / 2;
  for (int step = 0; step < 20; ++step) r = std::sqrt(kind.volume() / (pi * (length - 2 * r / 3)));
  const double mean_radius = length / 4 + r / 2;
  return std::sqrt(r * length / 4 + mean_radius * mean_radius / 2);
}

std::vector<Scatterer> scatterers(const Config& config) {
  const Physics& physics = config.physics;
  std::vector<double> energy(physics.species.size());
  for (Body body : config.initial.bodies) {
    const Species& kind = physics.species[body.species];
    body.velocity -= physics.box.flow(body.position);
    energy[body.species] += translational_energy(kind, body) + rotational_energy(kind, body);
  }
  const auto axes = static_cast<double>(physics.box.dimensions);
  std::vector<Scatterer> all;
  for (std::size_t s = 0; s < physics.species.size(); ++s) {
    const Species& kind = physics.species[s];
    const auto count = static_cast<double>(kind.count);
    const auto [first, second] = kind.end_radius;
    const int spins = physics.spin_freedom(s);
    double twice_energy = count > 0 ? 2 * energy[s] / count : 0;
    if (config.initial.thermal()) {
      twice_energy =
          axes * config.initial.temperature[s] + spins * config.initial.rotational_temperature[s];
    }
    double width = (first + second) / 2 + std::min(kind.bond_length, first + second) / 4;
    if (kind.shape == Shape::cluster || kind.shape == Shape::capsule)
      width = collision_radius(kind);
    all.push_back({count, std::max({first, second, width}), 2 * std::max(first, second),
                   mean_mobility(kind),
                   std::max(twice_energy / (axes + spins), physics.hottest_bath().value_or(0)),
                   seconds_per_impact(kind)});
  }
  return all;
}

/// How many events a run has, and the time that a core needs for them.
struct Work {
  double events = 0;
  double seconds = 0;
  double starting_rate = 0;  ///< of impacts between bodies
};

/// For a gas that stays uniform, and that only baths can heat.
Work uniform_work(const Config& config) {
  const Physics& physics = config.physics;
  const std::vector<Scatterer> all = scatterers(config);
  const double contact = crowding(config);
  const bool flat = physics.box.flat();
  const auto flux = [](double variance) { return std::sqrt(variance / (2 * std::numbers::pi)); };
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
  for (std::size_t s = 0; s < all.size(); ++s) {
    const Scatterer& a = all[s];
    for (std::size_t t = s; t < all.size(); ++t) {
      const Scatterer& b = all[t];
      const double pairs = s == t ? a.count * (a.count - 1) / 2 : a.count * b.count;
      const double apart = a.radius + b.radius;
      const double area =
          flat ? 2 * std::numbers::pi * apart : 4 * std::numbers::pi * apart * apart;
      const double speed = flux(a.temperature * a.mobility + b.temperature * b.mobility);
      const double impacts = pairs * contact * (area / physics.box.volume()) * speed;
      add(impacts, (a.seconds + b.seconds) / 2, physics.law_between(s, t));
      rate.starting_rate += impacts;
    }
    const double pressure_factor = 1 + (flat ? 2 : 4) * physics.packing_fraction() * contact;
    for (std::size_t face = 0; face < face_names.size(); ++face) {
      if (!physics.has_wall(face)) continue;
      const double size = physics.box.size[face / 2];
      const double room = std::max({size - 2 * a.radius, (size - a.thickness) / 2, 1e-9 * size});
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
  return {rate.events * time, rate.seconds * time, rate.starting_rate};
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
  work.events = driven_events(config, unit.starting_rate / crowding(warm));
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
    equal_spheres &= kind.shape == Shape::sphere && kind.end_radius == first->end_radius;
    for (const Law& law : physics.laws_met_by(s)) {
      if (law.restitution < 0.5 || (!law.elastic() && law.grips() && kind.shape != Shape::sphere)) {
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
  return 1.5e-6 * static_cast<double>(physics.body_count()) + 1e-4;
}

}  // namespace

// Frames may take 1.5% of a long run, or 0.7 s of a short one.
double default_snapshot_interval(const Config& config) {
  const double budget = std::max(0.015 * estimate_work(config).seconds, 0.7);
  return config.time / round_count(std::min(budget / seconds_per_frame(config.physics), 100.0));
}

// Samples may take 2% of a long run. A short one still gets enough to plot if 0.5 s buys them, but
// not in an ensemble.
double default_sample_interval(const Config& config, Use use) {
  const double each = seconds_per_sample(config);
  const double least = use == Use::ensemble ? 20 : std::clamp(0.5 / each, 10.0, 200.0);
  const double count = std::min(0.02 * estimate_work(config).seconds / each, 1000.0);
  return config.time / round_count(std::max(least, count));
}

double starting_impact_rate(const Config& config) { return estimate_work(config).starting_rate; }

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
  cost.seconds = work.seconds + work.events * observing.seconds_per_event +
                 cost.samples * seconds_per_sample(config) +
                 cost.frames * seconds_per_frame(physics);

  const auto bodies = static_cast<double>(physics.body_count());
  const auto kinds = static_cast<double>(physics.species.size());
  cost.memory = static_cast<double>(simulation_bytes(physics.body_count())) +
                bodies * observing.memory_per_body;
  cost.disk = 6.5e4 + 16000 * kinds + bodies * (170 + observing.disk_per_body) +
              cost.samples * (200 + observing.disk_per_sample);
  for (std::size_t s = 0; s < physics.species.size(); ++s) {
    const Species& kind = physics.species[s];
    const int own_bytes = kind.shape == Shape::cluster ? 164 : kind.has_axis() ? 132 : 76;
    const int frame_bytes = own_bytes + 34 * kind.ends();
    cost.disk += cost.frames * static_cast<double>(kind.count) * frame_bytes +
                 cost.samples * disk_per_sample(physics, s);
  }
  cost.disk += observing.disk_per_event * work.events;
  return cost;
}

}  // namespace rotorgas
