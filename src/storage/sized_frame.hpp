#pragma once

#include <vector>

#include "rotorgas/model/errors.hpp"
#include "rotorgas/storage/stored_run.hpp"

namespace rotorgas {

/// A frame's bodies, with the scales that their species give them. A run stores those only once it
/// is finished.
inline std::vector<Body> sized_frame(const StoredRun& run, const Physics& physics,
                                     std::size_t frame) {
  std::vector<Body> bodies = run.read_frame(frame);
  if (bodies.size() != physics.body_count())
    throw InputError("the run's frames contradict its config");
  auto body = bodies.begin();
  for (const Species& kind : physics.species) {
    for (std::size_t k = 0; k < kind.count; ++k) (body++)->scale = kind.scale(k);
  }
  return bodies;
}

}  // namespace rotorgas
