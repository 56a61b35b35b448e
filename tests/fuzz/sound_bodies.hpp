#pragma once

#include <cmath>
#include <cstdlib>

#include "config/given_bodies.hpp"
#include "rotorgas/model/errors.hpp"

namespace rotorgas {

/// Aborts unless `read` is refused, or gives bodies with finite energies in a box periodic along x.
template <class Read>
void require_sound_bodies(const Physics& physics, bool fit, Read&& read) {
  try {
    Diagnostics diagnostics("file");
    const auto bodies = checked_bodies(read(), physics, diagnostics, fit);
    diagnostics.raise();
    for (const Body& body : bodies) {
      const Species& kind = physics.species.at(body.species);
      const double energy = translational_energy(kind, body) + rotational_energy(kind, body);
      const double x = body.position.x;
      if (!std::isfinite(energy) || !(x >= 0 && x < physics.box.size.x)) std::abort();
    }
  } catch (const InputError&) {
  }
}

}  // namespace rotorgas
