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
  };

  /// The tightest that has at most `most` balls.
  static Cover of(const Species& species, std::size_t most);

  std::vector<Ball> balls;
  bool is_exact = false;  ///< they are the body's own spheres, in order
  double arm = 0;         ///< how far their centres lie from the body's, at most
  double radius = 0;      ///< the largest
};

/// How many bodies of a species have flights that the engine schedules.
inline std::size_t flying_count(const Species& species) {
  return species.fixed ? 0 : species.count;
}

/// So many bodies of a species have a scale up to this, and above that of the bin before.
struct ScaleBin {
  double scale;
  double count;
};

/// Bins about a tenth wide, by rising scale; none if no body flies.
std::vector<ScaleBin> scale_bins(const Species& species);

}  // namespace rotorgas
