// From bodies as they were read to the start of a config.

#include <fmt/core.h>

#include <algorithm>
#include <cmath>
#include <utility>

#include "config/earlier_replicas.hpp"
#include "config/held_bodies.hpp"
#include "config/reading.hpp"
#include "config/values.hpp"
#include "model/boundary.hpp"
#include "model/start_digest.hpp"
#include "observe/register.hpp"
#include "rotorgas/model/errors.hpp"
#include "rotorgas/start/start.hpp"

namespace rotorgas {
namespace {

/// Images count lengths of the box that the bodies were in, so in another they start again.
void change_box(GivenBodies& given, const Config& config, Diagnostics& diagnostics) {
  if (!given.box_size) return;
  const Box& box = config.physics.box;
  Vec3 own = *given.box_size;
  bool same = true;
  for (std::size_t k = 0; k < given.dimensions; ++k) {
    if (own[k] == 0) own[k] = box.size[k];  // the file leaves it open
    same = same && std::abs(own[k] - box.size[k]) <= given.box_precision * box.size[k];
  }
  if (same) return;
  for (Body& body : given.bodies) {
    body.image = {};
    for (std::size_t k = 0; k < given.dimensions; ++k) {
      double& x = body.position[k];
      if (box.periodic[k]) x -= own[k] * std::floor(x / own[k]);
      if (config.initial.fit) x *= box.size[k] / own[k];
    }
  }
  diagnostics.warn(
      {}, "",
      fmt::format("its box is {} and the config's is {}, so {}", value::Vector::text(own, config),
                  value::Vector::text(box.size, config),
                  config.initial.fit ? "places are scaled, and images reset to 0"
                                     : "images are reset to 0; places are kept, and initial.fit = "
                                       "true would scale them"));
}

bool stays_in_plane(const Config& config, std::size_t k) {
  const Physics& physics = config.physics;
  const std::vector<Body>& bodies = config.initial.bodies;
  if (physics.box.gravity[k] != 0 || (physics.box.sheared() && k == 0)) return false;
  for (const Boundary& wall : boundaries(physics)) {
    const bool drags = wall.law.grips() && (wall.temperature || wall.velocity[k] != 0);
    if (wall.normal[k] == 0 && drags) return false;
    const bool turns = wall.law.grips() && wall.angular_velocity != 0;
    if (wall.across[k] != 0 && (bodies[0].position[k] != wall.centre[k] || (turns && k < 2)))
      return false;
  }
  std::vector<bool> spin_matters(physics.species.size());
  for (std::size_t s = 0; s < spin_matters.size(); ++s) {
    spin_matters[s] = physics.spin_freedom(s) == 3;
  }
  return std::ranges::all_of(bodies, [&](const Body& body) {
    const Species& kind = physics.species[body.species];
    if (body.velocity[k] != 0) return false;
    for (int end = 0; end < kind.ends(); ++end) {
      const Vec3 offset = end_offset(kind, body, end);
      if (body.position[k] + offset[k] != bodies[0].position[k]) return false;
      if (cross(body.angular_velocity, offset)[k] != 0) return false;
    }
    Vec3 tipping = body.angular_velocity;
    tipping[k] = 0;
    return !spin_matters[body.species] || tipping == Vec3{};
  });
}

}  // namespace

void take_file_bodies(GivenBodies given, Config& config, std::vector<std::string>& warnings) {
  Diagnostics diagnostics(given.origin);
  // Files of a plane keep three components, and each body is checked for its z.
  if (config.physics.box.flat()) given.dimensions = 2;
  if (given.dimensions != vector_size(config)) {
    diagnostics.refuse({}, "",
                       fmt::format("it has {} dimensions, and the config's box has {}",
                                   given.dimensions, vector_size(config)));
  }
  warnings.insert(warnings.end(), given.warnings.begin(), given.warnings.end());
  change_box(given, config, diagnostics);
  const auto moves = [](const Body& body) { return body.velocity != Vec3{}; };
  if (given.from_simulation && !config.initial.thermal() &&
      std::ranges::none_of(given.bodies, moves)) {
    diagnostics.warn({}, "",
                     "all its bodies are at rest; initial.redraw_velocities = true heats them");
  }
  const bool rounded = given.place_precision > 0 && !config.initial.fit;
  take_checked_bodies(std::move(given), diagnostics, config);
  warnings.insert(warnings.end(), diagnostics.warnings().begin(), diagnostics.warnings().end());
  diagnostics.raise();
  if (!rounded) return;
  // Bodies that touched may overlap by what the format has rounded away.
  std::vector<Body>& bodies = config.initial.bodies;
  Physics alone = config.physics;
  for (const std::size_t s : config.initial.placed) alone.species[s].count = 0;
  alone.held.fixed_volume = 0;  // it is not known yet
  bodies = initial_bodies({alone, {.bodies = std::move(bodies), .fit = true}});
}

void adopt_bodies(GivenBodies given, const Section& initial, Config& config) {
  InitialConfig& start = config.initial;
  if (!start.from) return take_checked_bodies(std::move(given), initial.diagnostics(), config);
  std::uint64_t digest = 0;
  try {
    take_file_bodies(std::move(given), config, config.warnings);
    digest = digest_of(config);
    if (start.from_replica > 0 && !start.from_point.empty()) {
      EarlierReplicas earlier(start);
      const std::string note = earlier.box_note(start.from_replica);
      if (!note.empty() && !start.own_boxes) initial.warn("from", note);
      earlier.load_bodies(config);
    }
  } catch (const InputError& error) {
    return initial.error("from", error.what());
  }
  if (initial.has("from_digest") && start.from_digest != digest) {
    initial.error("from_digest",
                  "initial.from holds other bodies now; remove this key to use them");
  }
  start.from_digest = digest;
}

void note_given_temperatures(const Section& top, Config& config) {
  InitialConfig& start = config.initial;
  if (start.placed.empty() || start.redraw_velocities) return;
  const Physics& physics = config.physics;
  std::vector<std::array<double, 2>> energies(physics.species.size());
  for (Body body : start.bodies) {
    body.velocity -= physics.box.flow(body.position);
    energies[body.species][0] += translational_energy(physics.species[body.species], body);
    energies[body.species][1] += rotational_energy(physics.species[body.species], body);
  }
  for (std::size_t s = 0; s < energies.size(); ++s) {
    const Species& kind = physics.species[s];
    if (kind.fixed || kind.count == 0 || is_placed(start, s)) continue;
    const Section table = top.section("species", {}).section(kind.name, {});
    const auto note = [&](const char* key, double energy, int freedom, double& temperature) {
      double own = freedom > 0 ? 2 * energy / (freedom * static_cast<double>(kind.count)) : 0;
      own = own < quantity_or_zero.least ? 0 : std::min(own, quantity_or_zero.most);
      if (std::exchange(temperature, own) != own && table.has(key))
        table.warn(key, "has no effect on given bodies, unless initial.redraw_velocities = true");
    };
    const int moves = kind.held() ? 0 : static_cast<int>(physics.box.dimensions);
    note("temperature", energies[s][0], moves, start.temperature[s]);
    note("rotational_temperature", energies[s][1], physics.spin_freedom(s),
         start.rotational_temperature[s]);
  }
  lend_temperatures(config);
}

void note_plane(const Section& initial, Config& config) {
  InitialConfig& start = config.initial;
  // Two bodies are a scene, and no gas.
  const bool possible = start.bodies.size() > 2 && !start.thermal() && !config.physics.thermostat &&
                        vector_size(config) == 3;
  start.planar = false;
  for (std::size_t k = 0; k < 3 && possible && !start.planar; ++k) {
    start.planar = stays_in_plane(config, k);
  }
  if (start.planar) initial.diagnostics().warn({}, "", planar_note);
}

}  // namespace rotorgas
