#pragma once

#include <bit>

#include "numerics/digest.hpp"
#include "rotorgas/model/config.hpp"

namespace rotorgas {

/// The quaternion that gives a given body its axes, as it was written if it has not turned since.
inline Quaternion written_orientation(const Config& config, std::size_t i) {
  const InitialConfig& start = config.initial;
  Body body = start.bodies[i];
  const Species& kind = config.physics.species[body.species];
  if (!kind.has_frame()) return {1, 0, 0, 0};
  if (i >= start.orientations.size()) return orientation_of(kind, body);
  set_orientation(kind, body, start.orientations[i]);
  return body == start.bodies[i] ? start.orientations[i] : orientation_of(kind, start.bodies[i]);
}

/// The `from_digest` of a start from the config's bodies.
inline std::uint64_t digest_of(const Config& config) {
  Digest digest;
  for (std::size_t i = 0; i < config.initial.bodies.size(); ++i) {
    const Body& body = config.initial.bodies[i];
    digest.add(body.species);
    for (const Vec3 v : {body.position, body.velocity, body.angular_velocity, body.axis}) {
      for (std::size_t k = 0; k < 3; ++k) digest.add(std::bit_cast<std::uint64_t>(v[k] + 0.0));
    }
    const Quaternion turn = written_orientation(config, i);
    if (turn == Quaternion{1, 0, 0, 0}) continue;
    for (const double part : turn) digest.add(std::bit_cast<std::uint64_t>(part + 0.0));
  }
  return digest.value();
}

/// What a start from a simulation adds to its stream, by exclusive or, so that a chain of runs
/// never replays the random numbers of an earlier leg.
inline std::uint64_t start_key(const InitialConfig& start) {
  return start.from_digest ^ (static_cast<std::uint64_t>(start.from_replica) << 32U);
}

}  // namespace rotorgas
