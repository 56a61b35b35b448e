#pragma once

// A body on an axle cannot get out of the way, so a vibrating wall or a turning fixed body that
// strikes it may jam the run. This says which bodies they can reach, at any angle and at any time.

#include <span>
#include <string>
#include <vector>

#include "model/boundary.hpp"
#include "rotorgas/model/config.hpp"
#include "spatial/end_hash.hpp"

namespace rotorgas {

/// Each wall that vibrates in any stage, at the innermost place that it ever has.
std::vector<Boundary> wall_strokes(const Config& config);

/// The first of those that a body on an axle can reach into; null if none.
const Boundary* stroke_in_reach(std::span<const Boundary> strokes, const Species& kind,
                                const Body& body);

/// Whether a body is on an axle that passes through all of its mass.
bool lacks_axle_inertia(const Species& kind, const Body& body);

/// Whether a body is fixed, and sweeps more room than it fills.
bool is_stirrer(const Species& kind, const Body& body);

/// The room that some bodies sweep. Each is on an axle, or a stirrer.
class Sweeps {
 public:
  /// `physics` must outlive it.
  Sweeps(const Physics& physics, std::vector<Body> bodies);

  const std::vector<Body>& bodies() const { return bodies_; }
  /// One whose sweep may meet that of `body`; null if none does. It errs towards a meeting.
  const Body* met_by(const Body& body) const;

 private:
  const Physics& physics_;
  std::vector<Body> bodies_;
  Ends balls_;
  EndHash hash_;
};

/// What can strike the first of `bodies` on an axle that is within reach of anything, in words.
/// Empty if there is none.
std::string struck_axle(const Config& config, std::span<const Body> bodies);

}  // namespace rotorgas
