#include "observe/run_context.hpp"

#include <algorithm>

#include "model/drive.hpp"
#include "model/stored_name.hpp"
#include "observe/statistics/tally.hpp"

namespace rotorgas {
namespace {

// The span of the histograms, in units of the coldest and the hottest temperature at the start.
constexpr double rare_low_energy = 1e-4;
constexpr double rare_high_energy = 70;
// How much further a gas may cool, without a bath and with one, and heat before it is stopped.
constexpr double free_cooling = 1e-24;
constexpr double driven_cooling = 1e-8;
constexpr double sticky_heating = 1e6;

}  // namespace

bool is_dissipative(const Physics& physics) {
  return !std::ranges::all_of(athermal_laws(physics), &Law::elastic);
}

bool is_sticky(const Physics& physics) {
  return std::ranges::any_of(athermal_laws(physics), [](const Law& law) {
    return law.kind == LawKind::sticky && law.grips();
  });
}

RunContext::RunContext(const Config& config)
    : physics(config.physics),
      observe(config.observe),
      sample_interval(config.sample_interval),
      equilibration(config.equilibration),
      freedom(physics) {
  for (std::size_t s = 0; s < physics.species.size(); ++s) {
    const Species& species = physics.species[s];
    kinds.push_back({stored_name(species.name), species.mass(), species.inertia(),
                     species.axial_inertia(), physics.spin_freedom(s),
                     species.moments().x - species.moments().y});
  }
}

void RunContext::survey(const BodySource& start) {
  // The momentum, then twice the energies of translation and rotation of each species.
  SharedTally shared(3 + 2 * kinds.size(), 0);
  start.visit([&](std::span<const Body> bodies) {
    Tally& tally = shared.local();
    for (const Body& body : bodies) {
      const Vec3 momentum = body.velocity * kinds[body.species].mass;
      const Spin spin = twice_spin_energy(body);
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
    temperatures.push_back(moving / freedom.translational[s]);
    if (freedom.rotational[s] > 0) temperatures.push_back(spinning / freedom.rotational[s]);
  }
  if (twice_energy > 0) temperatures.push_back(twice_energy / freedom.total);
  temperatures.push_back(driven_energy(physics) / static_cast<double>(physics.body_count()));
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
}

void RunContext::follow(double now, const BodySource& gas) {
  time = now;
  earlier_drift = drift;
  if (!wanders()) return;
  SharedTally shared(6, 0);
  gas.visit([&](std::span<const Body> bodies) {
    auto& sums = shared.local().sums;
    for (const Body& body : bodies) {
      const Vec3 place = physics.box.unwrapped(body.position, body.image, now);
      for (std::size_t k = 0; k < 3; ++k) {
        sums[k].add(kinds[body.species].mass * body.velocity[k]);
        sums[3 + k].add(kinds[body.species].mass * place[k]);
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
  std::vector<double> start{drift.x, drift.y, drift.z, lowest_energy, highest_energy};
  archive.fixed("start", start);
  drift = {start[0], start[1], start[2]};
  lowest_energy = start[3];
  highest_energy = start[4];
}

}  // namespace rotorgas
