#pragma once

#include <cstddef>
#include <vector>

#include "rotorgas/model/species.hpp"

namespace rotorgas {

/// Balls whose union holds a body, in its own frame.
struct Cover {
  struct Ball {
    Vec3 place;
    double radius;
    std::size_t level = 0;  ///< of the sieve
  };

  /// The tightest that has at most `most` balls.
  static Cover of(const Species& species, std::size_t most);

  std::vector<Ball> balls;
  bool is_exact = false;  ///< they are the body's own spheres, in order
  double arm = 0;         ///< how far their centres lie from the body's, at most
  double radius = 0;      ///< the largest
};

}  // namespace rotorgas
