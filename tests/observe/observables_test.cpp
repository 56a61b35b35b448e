// The observables on made-up gases, whose answers are known without an engine.

#include <gtest/gtest.h>
#include <tbb/global_control.h>
#include <tbb/task_arena.h>

#include <bit>
#include <cmath>
#include <memory>
#include <numeric>

#include "numerics/random.hpp"
#include "observe/measurement.hpp"
#include "observe/recording.hpp"
#include "observe/stored_series.hpp"

namespace rotorgas {
namespace {

Config config_of(Box box, std::vector<Species> species, ObserveConfig observe = {}) {
  return {.physics = {.box = box, .species = std::move(species)},
          .time = 1e9,
          .equilibration = 0,
          .sample_interval = 1,
          .observe = std::move(observe)};
}

/// Bodies at independent places, which may overlap, with thermal velocities at temperature 1.
BodyList ideal_gas(const Physics& physics, std::uint64_t seed) {
  Random random(seed, 0, Purpose::test, 0);
  BodyList gas;
  for (std::uint32_t s = 0; s < physics.species.size(); ++s) {
    const Species& species = physics.species[s];
    for (std::size_t k = 0; k < species.count; ++k) {
      Body body{.velocity = random.normal_vector() / std::sqrt(species.mass()),
                .id = static_cast<std::uint32_t>(gas.list.size()),
                .species = s};
      for (std::size_t axis = 0; axis < 3; ++axis) {
        const double margin = physics.box.periodic[axis] ? 0 : 0.5;
        body.position[axis] = margin + random.uniform() * (physics.box.size[axis] - 2 * margin);
      }
      if (species.has_axis()) {
        body.axis = random.direction();
        body.angular_velocity =
            cross(body.axis, random.normal_vector()) / std::sqrt(species.inertia());
      }
      gas.list.push_back(body);
    }
  }
  return gas;
}

/// Makes every stop up to `time`, with the gas that `gas_at` gives for each one's time.
template <class GasAt>
void stop_until(Observables& observables, double time, Recording& recording, GasAt gas_at) {
  while (observables.next_stop() <= time) {
    recording.append(observables.stop(gas_at(observables.next_stop())));
  }
}

/// Adds the totals and all that is measured from them.
void finish(const Config& config, const Observables& observables, Recording& recording) {
  recording.replace(observables.totals());
  recording.replace(measured_arrays(measure(config, Blocks::read(recording), recording)));
}

/// Follows `gas_at(time)`, with samples at the times 0 to `last`.
template <class GasAt>
Recording record(const Config& config, int last, GasAt gas_at) {
  Observables observables(config, gas_at(0.0));
  Recording recording;
  for (int k = 0; k <= last; ++k) {
    stop_until(observables, k, recording, gas_at);
    recording.append(observables.sample(k, gas_at(k), k == last));
  }
  finish(config, observables, recording);
  return recording;
}

// The same bodies, as two species and as one of two sizes.
TEST(Observables, PoolTheSizesOfASpecies) {
  const Box box{{30, 31, 32}, {false, true, true}};
  const Config apart =
      config_of(box, {Species::rotor("a", 60), Species::rotor("b", 40, {1, 1}, {4, 4}, 2)},
                {{"profiles", 1}});
  Config pooled = config_of(box, {Species::rotor("a", 100)}, {{"profiles", 1}});
  std::vector<double> scales(100, 2.0);
  std::fill_n(scales.begin(), 60, 1.0);
  pooled.physics.species[0].sizes = std::make_shared<Sizes>(scales, false, 3);
  const auto gas_at = [&](double /*time*/) { return ideal_gas(apart.physics, 3); };
  const Recording two = record(apart, 2, gas_at);
  const Recording one = record(pooled, 2, [&](double time) {
    BodyList gas = gas_at(time);
    for (Body& body : gas.list) {
      body.scale = scales[body.id];
      body.species = 0;
    }
    return gas;
  });
  for (const char* name : {"energy", "temperature", "pressure_tensor", "contact_density"}) {
    const std::vector<double>& expected = two.reals(std::string("series/") + name);
    const std::vector<double>& found = one.reals(std::string("series/") + name);
    ASSERT_EQ(found.size(), expected.size());
    for (std::size_t k = 0; k < found.size(); ++k) {
      EXPECT_NEAR(found[k], expected[k], 1e-10 * std::abs(expected[k])) << name;
    }
  }
}

std::uint64_t bits_of(double number) { return std::bit_cast<std::uint64_t>(number); }

/// Events of every kind in order of time, in ties of three, between `start` and `end`.
std::vector<Impact> made_up_events(const BodyList& gas, double start, double end, int count) {
  Random random(bits_of(start), 1, Purpose::test, 0);
  std::vector<Impact> events;
  for (int k = 0; k < count; ++k) {
    const std::size_t a = random.bits() % (gas.list.size() - 1);
    const std::size_t b = a + 1 + random.bits() % (gas.list.size() - 1 - a);
    const auto kind = static_cast<Impact::Kind>(random.bits() % 3);
    events.push_back({.time = std::lerp(start, end, static_cast<double>(k - k % 3) / count),
                      .impulse = random.normal_vector() * std::exp(9 * random.normal()),
                      .separation = random.normal_vector(),
                      .energy_change = random.normal(),
                      .overlap = random.uniform(),
                      .body = {gas.list[a].id, gas.list[b].id},
                      .species = {gas.list[a].species, gas.list[b].species},
                      .kind = kind,
                      .face = static_cast<std::uint8_t>(random.bits() % 2),
                      .from_bath = kind == Impact::Kind::kick,
                      .guarded = k % 7 == 0});
  }
  return events;
}

/// Everything stored and saved, when the same history comes in `windows` between stops.
NamedArrays history(int threads, int windows, bool restart, double planned_time) {
  Config config = config_of(
      {{9, 10, 11}, {false, true, true}}, {Species::rotor("a/b", 70), Species::sphere("time", 50)},
      {{"pair_distribution", 1}, {"correlations", 1}, {"profiles", 1}, {"impact_log", 1}});
  config.physics.thermostat = Thermostat{};
  config.time = planned_time;
  config.equilibration = 1.5;
  Recording recording;
  const tbb::global_control allowed(tbb::global_control::max_allowed_parallelism, threads);
  tbb::task_arena(threads).execute([&] {
    BodyList gas = ideal_gas(config.physics, 0);
    auto observables = std::make_unique<Observables>(config, gas);
    NamedArrays saved;
    double now = 0;
    for (int samples = 0, step = 0; samples < 40; ++step) {
      gas = ideal_gas(config.physics, step);
      gas.batch = 1 + windows;
      if (restart) std::ranges::reverse(gas.list);
      recording.append(observables->next_stop() <= now ? observables->stop(gas)
                                                       : observables->sample(samples++, gas));
      const double before = std::exchange(now, std::fmin(observables->next_stop(), samples));
      if (now == before) continue;
      const bool crowded = samples % 19 == 2 && now == samples;
      const std::vector<Impact> events =
          made_up_events(ideal_gas(config.physics, 0), before, now, crowded ? 40000 : 100);
      for (int window = 0; window < windows; ++window) {
        const std::size_t end = events.size() * (window + 1) / windows;
        tbb::parallel_for(events.size() * window / windows, end, std::size_t{50}, [&](auto first) {
          observables->accept(
              std::span(events).subspan(first, std::min<std::size_t>(end - first, 50)));
        });
        if (observables->wants_drain()) recording.append(observables->drain());
        if (window != 1 || !restart) continue;
        observables->save(saved);
        Recording totals;
        totals.replace(observables->totals());
        observables = std::make_unique<Observables>(config, saved, Blocks::read(totals));
      }
    }
    saved = {};
    observables->save(saved);
    recording.replace(saved);
    finish(config, *observables, recording);
  });
  return recording.all;
}

/// Unlike ==, it takes NaN for equal to itself.
bool same(const Array& one, const Array& other) {
  if (one == other) return true;
  return one.shape == other.shape && std::holds_alternative<std::vector<double>>(one.values) &&
         std::ranges::equal(one.as<double>(), other.as<double>(), {}, bits_of, bits_of);
}

TEST(Observables, DoNotDependOnThreadsWindowsRestartsOrTheRunsLength) {
  const NamedArrays plain = history(1, 1, false, 50);
  ASSERT_GT(plain.at("impact_log/time").shape[0], 100000);
  EXPECT_TRUE(std::ranges::is_sorted(plain.at("impact_log/time").as<double>()));
  EXPECT_TRUE(plain.arrays.contains("series/a%2Fb/rotational_temperature"));
  EXPECT_TRUE(plain.arrays.contains("series/%74ime/translational_temperature"));
  for (const NamedArrays& other : {history(4, 7, false, 50), history(3, 4, true, 5000)}) {
    ASSERT_EQ(other.arrays.size(), plain.arrays.size());
    for (const auto& [path, array] : plain.arrays) EXPECT_TRUE(same(other.at(path), array)) << path;
  }
  for (const auto& [path, array] : plain.arrays) {
    EXPECT_TRUE(path.starts_with("observe/") || !array.description.empty()) << path;
  }
}

TEST(Observables, MeasureTwoSpheresAsByHand) {
  Config config = config_of({{10, 5, 4}, {true, true, false}}, {Species::sphere("s", 2, 0.5, 2)});
  config.physics.contact_duration = 1e-3;  // under the automatic guard, chatter has no rate
  BodyList gas;                            // drifting at 3 along x, which is not heat
  gas.list = {{.position = {1, 1, 1}, .velocity = {4, 0, 0}},
              {.position = {5, 1, 1}, .velocity = {2, 0, 0}, .id = 1}};
  Observables observables(config, gas);
  Recording recording;
  const auto same = [&](double) { return gas; };
  stop_until(observables, 0, recording, same);
  recording.append(observables.sample(0, gas));
  observables.accept(std::array{
      Impact{.impulse = {-4, 0, 0}, .separation = {-1, 0, 0}, .energy_change = -3, .body = {0, 1}},
      Impact{.impulse = {1, 0, -6}, .kind = Impact::Kind::wall, .face = 5, .guarded = true}});
  stop_until(observables, 2, recording, same);
  recording.append(observables.sample(2, gas, true));
  recording.replace(observables.totals());

  const Estimates estimates = measure(config, Blocks::read(recording), recording).estimates;
  const auto mean = [&](const char* path) { return estimates.at(path).mean; };
  EXPECT_DOUBLE_EQ(mean("species/s/translational_temperature"), 1);  // 4 over 6 - 2 terms
  EXPECT_DOUBLE_EQ(mean("compressibility"), 1 + 4.0 / (3 * 2 * 2));
  EXPECT_DOUBLE_EQ(mean("pressure_tensor/xx"), (4 + 1 + 4.0 / 2) / 200);
  EXPECT_DOUBLE_EQ(mean("wall_pressure/z_high"), 6.0 / (2 * 50));
  EXPECT_DOUBLE_EQ(mean("species/s/impact_rate"), 0.5);
  EXPECT_DOUBLE_EQ(mean("species/s/wall_impact_rate"), 0.25);
  EXPECT_EQ(recording.integers("series/guarded_impacts").back(), 1);
  EXPECT_DOUBLE_EQ(energy_drift(recording), 3.0 / 20);  // the bodies never lost it
}

TEST(Observables, LeaveSpinThatNoLawReachesOutOfTheTemperature) {
  Config config = config_of({{9, 9, 9}}, {Species::rotor("r", 1)});
  BodyList gas;
  gas.list = {{.position = {4, 4, 4}, .angular_velocity = {2, 0, 3}}};
  const auto temperature = [&] {
    const Recording recording = record(config, 0, [&](double) { return gas; });
    EXPECT_DOUBLE_EQ(recording.reals("series/energy")[0], (0.35 * 4 + 0.1 * 9) / 2);
    return recording.reals("series/r/rotational_temperature")[0];
  };
  EXPECT_DOUBLE_EQ(temperature(), 0.35 * 4 / 2);
  config.physics.walls[0].law.kind = LawKind::rough;
  EXPECT_DOUBLE_EQ(temperature(), (0.35 * 4 + 0.1 * 9) / 3);
}

TEST(Observables, FindAnOverlapThatNoImpactReported) {
  Config config =
      config_of({{10, 10, 10}, {true, false, false}},
                {Species::rotor("r", 1, {0.5, 0.25}, {0.5, 0.5}, 0.5), Species::sphere("s", 1, 2)});
  config.time = 1;
  const auto overlap = [&](Vec3 rotor, Vec3 sphere) {
    BodyList gas;
    gas.list = {{.position = rotor, .axis = {1, 0, 0}},
                {.position = sphere, .id = 1, .species = 1}};
    return deepest_overlap(record(config, 1, [&](double) { return gas; }));
  };
  EXPECT_EQ(overlap({1, 5, 5}, {5, 5, 5}), 0);
  EXPECT_NEAR(overlap({9, 5, 5}, {1.7, 5, 5}), 0.05 / 0.5, 1e-12);  // across the boundary
  EXPECT_NEAR(overlap({1, 5, 5}, {5, 8.1, 5}), 0.1 / 0.5, 1e-12);   // in a wall
}

TEST(Observables, HistogramsFollowAGasThatCoolsByTwentyDecades) {
  Config config = config_of({{9, 9, 9}}, {Species::sphere("s", 500)});
  config.physics.law.restitution = 0.5;
  const Recording recording = record(config, 1, [&](double time) {
    BodyList gas = ideal_gas(config.physics, 0);
    for (Body& body : gas.list) body.velocity = body.velocity * std::pow(1e-10, time);
    return gas;
  });
  const auto& edges = recording.reals("distributions/s/speed/edges");
  const auto& counts = recording.integers("distributions/s/speed/counts");
  const std::size_t bins = edges.size() - 1;
  double squares = 0;
  for (std::size_t bin = 0; bin < bins; ++bin) {
    squares += static_cast<double>(counts[bins + bin]) * edges[bin] * edges[bin + 1];
  }
  EXPECT_NEAR(squares / 2 / recording.reals("series/energy")[1], 1, 0.01);
}

/// Checks that a curve is flat at `value` from the point `first` on, by its own errors.
void expect_flat(const Recording& recording, const std::string& path, double value,
                 std::size_t first, std::size_t spare = 0) {
  const auto& means = recording.reals(path);
  const auto& errors = recording.reals(path + "_error");
  double pulls = 0;
  double squares = 0;
  for (std::size_t k = first; k < means.size() - spare; ++k) {
    pulls += (means[k] - value) / errors[k];
    squares += std::pow((means[k] - value) / errors[k], 2);
  }
  const auto points = static_cast<double>(means.size() - spare - first);
  EXPECT_NEAR(pulls / points, 0, 0.6) << path;
  // Without events, nothing says that the gas forgets, so its errors are wide; but not twofold.
  EXPECT_GT(squares / points, 0.25) << path;
  EXPECT_LT(squares / points, 1.7) << path;
}

TEST(Observables, AnIdealGasHasNoStructure) {
  const ObserveConfig structure{{"pair_distribution", 1}, {"profiles", 1}};
  Config config = config_of({{8, 9, 7}, {true, true, true}},
                            {Species::rotor("r", 80), Species::sphere("s", 40)}, structure);
  const auto gas_at = [&](double time) { return ideal_gas(config.physics, bits_of(time)); };
  const Recording periodic = record(config, 127, gas_at);
  expect_flat(periodic, "pair_distribution/centres", 1, 20);
  expect_flat(periodic, "pair_distribution/ends", 1, 20);

  config.physics.box.periodic = {};
  const Recording walled = record(config, 511, gas_at);
  expect_flat(walled, "profiles/y/r/density", 80.0 / (8 * 8 * 7), 5, 5);
  expect_flat(walled, "profiles/y/r/alignment", 0, 5, 5);
  expect_flat(walled, "profiles/y/r/rotational_temperature", 1, 5, 5);
  expect_flat(walled, "profiles/x/s/translational_temperature", 1, 5, 5);
}

TEST(Observables, AnIdealGasOfUnlikeBodiesHasNoStructureBetweenWalls) {
  for (const Box& box : {Box{{8, 9, 7}, {}}, Box{{12, 12, 2.2}, {true, true, false}}}) {
    const Config config = config_of(box, {Species::rotor("r", 40), Species::sphere("s", 40, 1)},
                                    {{"pair_distribution", 1}});
    const Recording recording = record(config, 255, [&](double time) {
      Random random(bits_of(time), 1, Purpose::test, 0);
      BodyList gas = ideal_gas(config.physics, bits_of(time));
      for (Body& body : gas.list) {
        const Species& species = config.physics.species[body.species];
        for (bool inside = false; !inside;) {
          body.axis = random.direction();
          inside = true;
          for (std::size_t axis = 0; axis < 3; ++axis) {
            const double place = body.position[axis] = random.uniform() * box.size[axis];
            const double margin =
                species.site(0).radius + std::abs(body.axis[axis]) * species.arm(0);
            inside &= box.periodic[axis] || std::min(place, box.size[axis] - place) > margin;
          }
        }
      }
      return gas;
    });
    expect_flat(recording, "pair_distribution/centres", 1, 20);
    expect_flat(recording, "pair_distribution/ends", 1, 20);
  }
}

TEST(Observables, CorrelationsOfRandomWalksAndSteadySpin) {
  const Config config =
      config_of({{5, 5, 5}, {true, true, true}}, {Species::rotor("r", 200)}, {{"correlations", 1}});
  BodyList gas = ideal_gas(config.physics, 0);
  Random random(2, 0, Purpose::test, 0);
  double before = 0;
  const Recording recording = record(config, 1000, [&](double time) {
    const double stride = std::sqrt(time - std::exchange(before, time));
    for (Body& body : gas.list) {
      if (stride > 0) body.velocity = random.normal_vector();
      body.axis = {std::cos(0.1 * time + body.id), std::sin(0.1 * time + body.id), 0};
      for (std::size_t axis = 0; axis < 3; ++axis) {
        const double place = body.position[axis] + stride * body.velocity[axis];
        body.image[axis] += static_cast<std::int64_t>(std::floor(place / 5));
        body.position[axis] = place - 5 * std::floor(place / 5);
      }
    }
    return gas;
  });
  const auto& lags = recording.reals("correlations/lag_time");
  ASSERT_GT(lags.back(), 250);
  for (std::size_t k = 0; k < lags.size(); ++k) {
    const double cosine = std::cos(0.1 * lags[k]);
    EXPECT_NEAR(recording.reals("correlations/r/orientation_p1")[k], cosine, 1e-9);
    EXPECT_NEAR(recording.reals("correlations/r/orientation_p2")[k], 1.5 * cosine * cosine - 0.5,
                1e-9);
  }
  EXPECT_NEAR(recording.reals("correlations/r/velocity")[0], 3, 0.03);
  EXPECT_NEAR(recording.reals("correlations/r/velocity")[1], 0, 0.03);
  const Estimate diffusion =
      measure(config, Blocks::read(recording), recording).estimates.at("species/r/diffusion");
  EXPECT_NEAR(diffusion.mean, 0.5, 4 * diffusion.error) << diffusion.reason;
  EXPECT_LT(diffusion.error, 0.025);
}

TEST(Observables, CountFreeFlightsBetweenABodysOwnEvents) {
  const Config config = config_of({{9, 9, 9}}, {Species::sphere("s", 3)}, {{"impact_log", 1}});
  BodyList gas = ideal_gas(config.physics, 0);
  Observables observables(config, gas);
  Recording recording;
  const auto same = [&](double) { return gas; };
  stop_until(observables, 0, recording, same);
  observables.accept(std::array{Impact{.time = 0.8, .body = {1, 2}},
                                Impact{.time = 0.6, .kind = Impact::Kind::wall, .face = 3},
                                Impact{.time = 0.1, .body = {0, 1}}});
  stop_until(observables, 1, recording, same);
  recording.append(observables.sample(1, gas, true));
  finish(config, observables, recording);
  EXPECT_EQ(recording.integers("impact_log/bodies"),
            (std::vector<std::int64_t>{0, 1, 0, -1, 1, 2}));
  const auto& edges = recording.reals("free_flight/s/edges");
  const auto& counts = recording.integers("free_flight/s/counts");
  EXPECT_EQ(std::accumulate(counts.begin(), counts.end(), std::int64_t{0}), 2);
  for (const double flight : {0.6 - 0.1, 0.8 - 0.1}) {
    EXPECT_EQ(counts[std::ranges::upper_bound(edges, flight) - edges.begin() - 1], 1);
  }
}

TEST(StoredSeries, ReadsAColumnOfALongSeriesInPieces) {
  constexpr std::size_t samples = 3000;
  constexpr std::size_t width = 1000;
  std::vector<double> numbers(samples * width);
  std::iota(numbers.begin(), numbers.end(), 0.0);
  Recording recording;
  recording.all.put("series/time", std::vector(numbers.begin(), numbers.begin() + samples));
  recording.all.put("series/wide", numbers, {samples, width});
  const Config config;
  const StoredSeries series(config, recording);
  for (const std::size_t index : {0, 999}) {
    const std::vector<double> column = series.column("wide", index, width);
    for (std::size_t k = 0; k < samples; ++k) ASSERT_EQ(column[k], k * width + index);
  }
}

}  // namespace
}  // namespace rotorgas
