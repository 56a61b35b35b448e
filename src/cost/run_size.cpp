#include "cost/run_size.hpp"

#include <algorithm>

#include "cost/exposure.hpp"
#include "model/drives/drive.hpp"
#include "model/freedom.hpp"
#include "model/heat.hpp"
#include "model/stages.hpp"
#include "observe/register.hpp"
#include "overlap/body_search.hpp"
#include "theory/crowding.hpp"
#include "theory/impact_rate.hpp"

namespace rotorgas {

double held_temperature(const Config& config) {
  const Physics& physics = config.physics;
  if (const auto bath = physics.hottest_bath()) return *bath;
  const InitialConfig& start = config.initial;
  if (!start.thermal()) return start.bodies.empty() ? 1 : temperature_of(physics, start.bodies);
  const Freedom freedom(physics);
  double heat = 0;
  for (std::size_t s = 0; s < physics.species.size(); ++s) {
    heat += freedom.translational[s] * start.temperature[s] +
            freedom.rotational[s] * start.rotational_temperature[s];
  }
  return heat / freedom.total;
}

double flight_time(const Config& config) {
  if (!config.stages.empty()) return flight_time(planned_stages(config).back());
  const Physics& physics = config.physics;
  if (physics.box.pressure && held_temperature(config) > 0) {
    const double held = held_temperature(config);
    return 1 / Pace(settled_gas(physics, config.initial.lattice, held), held).events();
  }
  const double mass = physics.species[commonest_species(physics)].mean_mass();
  const double speed = drive_speed(physics);
  double temperature = std::max(physics.hottest_bath().value_or(0), mass * speed * speed / 3);
  const ImpactRates rates(config);
  const double impacts = 2 * ExposedRates(physics, rates, config.initial.bodies).total() /
                         static_cast<double>(physics.moving_count());
  if (temperature == 0 && impacts == 0) {
    temperature = config.initial.thermal() ? std::ranges::max(config.initial.temperature) : 0;
    if (temperature == 0) temperature = 1;
  }
  return 1 / std::max(impacts, temperature > 0 ? Pace(physics, temperature).events() : 0);
}

double simulation_bytes(const Physics& physics) {
  const std::vector<PartTree> trees =
      has_bulky_bodies(physics) ? part_trees(physics) : std::vector<PartTree>{};
  double bytes = 2'000'000;
  for (std::size_t s = 0; s < physics.species.size(); ++s) {
    const Species& kind = physics.species[s];
    double each = kind.fixed ? 1100 : 700;
    if (kind.has_frame()) {
      // What the engine keeps of a cluster's spheres is bounded. A frame has a row for each one.
      each += std::min(100.0 * kind.ends(), 2500.0) + 24.0 * kind.ends();
    }
    if (trees.empty()) {
      each = std::max(each, 300.0 * kind.ends());  // a dense start lists each sphere's neighbours
    } else {
      each += BodySearch::bytes_per_body(trees[s]);
    }
    if (physics.has_sizes()) each += 180 + 40.0 * kind.ends();  // a shape of its own
    bytes += static_cast<double>(kind.count) * each;
  }
  return bytes;
}

double expected_time(const Config& config) {
  if (!config.stages.empty()) return expected_time(planned_stages(config).back());
  if (config.target.empty()) return config.time;
  const auto bodies = static_cast<double>(config.physics.moving_count());
  double flights = settling_flights;
  for (const auto& [path, error] : config.target) {
    const double noise = find_quantity(path).noise;
    flights = std::max(flights, (noise > 0 ? noise * noise : 1 / bodies) / (error * error));
  }
  const double time = config.equilibration.value_or(0) + flights * flight_time(config);
  return std::max(config.time, config.max_time > 0 ? std::min(time, config.max_time) : time);
}

double whole_time(const Config& config) {
  if (config.stages.empty()) return expected_time(config);
  double time = 0;
  for (const Config& stage : planned_stages(config)) time += expected_time(stage);
  return time;
}

}  // namespace rotorgas
