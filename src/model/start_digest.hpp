#pragma once

#include <bit>

#include "numerics/digest.hpp"
#include "rotorgas/model/config.hpp"

namespace rotorgas {

/// The `from_digest` of a start from these bodies.
inline std::uint64_t digest_of(const std::vector<Body>& bodies) {
  Digest digest;
  for (const Body& body : bodies) {
    digest.add(body.species);
    for (const Vec3 v : {body.position, body.velocity, body.angular_velocity, body.axis}) {
      for (std::size_t k = 0; k < 3; ++k) digest.add(std::bit_cast<std::uint64_t>(v[k] + 0.0));
    }
    if (body.orientation == Body{}.orientation) continue;
    for (const double part : body.orientation) digest.add(std::bit_cast<std::uint64_t>(part + 0.0));
  }
  return digest.value();
}

/// What a start from a simulation adds to its stream, by exclusive or, so that a chain of runs
/// never replays the random numbers of an earlier leg.
inline std::uint64_t start_key(const InitialConfig& start) {
  return start.from_digest ^ (static_cast<std::uint64_t>(start.from_replica) << 32U);
}

}  // namespace rotorgas
