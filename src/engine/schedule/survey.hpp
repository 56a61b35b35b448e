#pragma once

#include <vector>

#include "collision/response/event_rules.hpp"
#include "engine/schedule/plan.hpp"
#include "engine/state/population.hpp"

namespace rotorgas {

/// What a plan needs to know of the gas, from a sample of its bodies.
class Survey {
 public:
  /// Gives `grid`, which must have its lean and fall, the gas's drift.
  Survey(const EventRules& rules, const Population& bodies, double now, GridFrame& grid);

  /// The places of the sample on a grid, as shares of its periods.
  std::vector<Vec3> places(const GridFrame& grid) const;
  /// That of the bodies about a body, which a cluster or a sediment raises.
  double measure_density(GridFrame grid) const;

  double speed = 0;    ///< the mean, on the grid, or what a bath or drive will soon give
  double spin = 0;     ///< the mean angular rate of the bodies that turn
  double density = 0;  ///< for the owner to set, since it is slower to measure

 private:
  const EventRules& rules_;
  const Population& bodies_;
  double now_;
  std::vector<std::uint32_t> sample_;
};

/// The side of a cube that has this volume once it is cut to fit the box.
double side_within(const Box& box, double volume);

}  // namespace rotorgas
