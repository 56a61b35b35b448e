// A change of velocities from outside. It ends the epoch, whose length and collapse guard were
// chosen for the old ones.

#include <fmt/format.h>

#include <algorithm>
#include <cmath>

#include "engine/core.hpp"
#include "model/plane.hpp"
#include "rotorgas/model/errors.hpp"

namespace rotorgas {

void Engine::set_velocities(std::span<const Body> bodies) {
  EngineCore& core = *core_;
  std::vector<Body> present = this->bodies();
  if (bodies.size() != present.size()) {
    throw InputError(
        fmt::format("the gas has {} bodies, but {} are given", present.size(), bodies.size()));
  }
  std::vector<bool> changes(present.size());
  for (Body& body : present) {
    const Body& given = bodies[body.id];
    const Species& species = core.rules.physics().species[body.species];
    const Vec3 velocity = species.held() ? Vec3{} : given.velocity;
    changes[body.id] = velocity != body.velocity || given.angular_velocity != body.angular_velocity;
    if (species.fixed && changes[body.id]) {
      throw InputError(
          fmt::format("body {} is fixed, so its angular velocity cannot change", body.id));
    }
    body.velocity = velocity;
    body.angular_velocity = given.angular_velocity;
    if (leaves_plane(core.rules.box(), species, body)) {
      throw InputError(fmt::format("body {} {}", body.id, leaves_plane_note));
    }
    if (!std::isfinite(translational_energy(species, body) + rotational_energy(species, body))) {
      throw InputError(fmt::format("body {} would have an energy that is not finite", body.id));
    }
  }
  if (std::ranges::count(changes, true) == 0) return;

  core.end_epoch();
  core.workers.split(core.size, [&](std::size_t begin, std::size_t end) {
    for (std::size_t place = begin; place < end; ++place) {
      const BodyState state = core.population().state(place);
      if (!changes[state.motion.id]) continue;
      const BodyExtras history = state.extras;
      core.rules.start(present[state.motion.id], state);
      state.extras.last_impact = history.last_impact;
      state.extras.next_kick = history.next_kick;
      state.extras.draws = history.draws;
      state.extras.alarm = history.alarm;
    }
  });
  core.begin_epoch(core.time);
  // Energy that the caller gave is no runaway heating.
  core.starting_energy = std::max(core.starting_energy, core.epoch.energy);
}

}  // namespace rotorgas
