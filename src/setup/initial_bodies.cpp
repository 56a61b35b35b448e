#include "rotorgas/model/errors.hpp"
#include "setup/placement.hpp"

namespace rotorgas {

std::vector<Body> initial_bodies(const Config& config) {
  const Physics& physics = config.physics;
  std::vector<Body> bodies = config.initial.bodies;
  if (bodies.empty()) {
    if (config.initial.from) throw InputError("a stored config lacks the bodies of initial.from");
    bodies = scatter_bodies(physics);
    // Beyond this, free places are too rare to be found by chance.
    const bool thin = physics.packing_fraction() < 0.16;
    if (!thin || !redraw_overlapping(physics, bodies)) relax_overlaps(physics, bodies);
  }
  if (config.initial.thermal()) draw_velocities(config, bodies);
  return bodies;
}

}  // namespace rotorgas
