#include "cost/run_size.hpp"

#include <algorithm>

#include "model/drives/drive.hpp"
#include "observe/register.hpp"
#include "overlap/body_search.hpp"
#include "theory/impact_rate.hpp"

namespace rotorgas {

double flight_time(const Config& config) {
  const Physics& physics = config.physics;
  const double mass = std::ranges::max(physics.species, {}, &Species::count).mass();
  const double speed = drive_speed(physics);
  double temperature = std::max(physics.hottest_bath().value_or(0), mass * speed * speed / 3);
  const double impacts =
      2 * ImpactRates(config).total() / static_cast<double>(physics.body_count());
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
    double each = 700;
    if (kind.has_frame()) {
      // What the engine keeps of a cluster's spheres is bounded. A frame has a row for each one.
      each += std::min(100.0 * kind.ends(), 2500.0) + 24.0 * kind.ends();
    }
    if (trees.empty()) {
      each = std::max(each, 300.0 * kind.ends());  // a dense start lists each sphere's neighbours
    } else {
      each += BodySearch::bytes_per_body(trees[s]);
    }
    bytes += static_cast<double>(kind.count) * each;
  }
  return bytes;
}

double expected_time(const Config& config) {
  if (config.target.empty()) return config.time;
  const auto bodies = static_cast<double>(config.physics.body_count());
  double flights = settling_flights;
  for (const auto& [path, error] : config.target) {
    const double noise = find_quantity(path).noise;
    flights = std::max(flights, (noise > 0 ? noise * noise : 1 / bodies) / (error * error));
  }
  const double time = config.equilibration.value_or(0) + flights * flight_time(config);
  return std::max(config.time, config.max_time > 0 ? std::min(time, config.max_time) : time);
}

}  // namespace rotorgas
