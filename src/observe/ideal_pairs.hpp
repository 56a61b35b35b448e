#pragma once

#include <optional>
#include <vector>

#include "rotorgas/model/physics.hpp"

namespace rotorgas {

/// Points of an ideal gas, such as the centres of one species, that share the room they may be in.
struct IdealPoints {
  double count = 0;
  Vec3 room;  ///< the width on each axis of a uniform spread like theirs, about the box's middle
};

/// One end of each body of a species, or else their centres of mass.
IdealPoints ideal_points(const Box& box, const Species& species, std::optional<int> end = {});

/// The chance that a point of `a` and one of `b` are nearer than `r`, which is at most half of any
/// periodic axis.
double ideal_share(const Box& box, const IdealPoints& a, const IdealPoints& b, double r);
/// The same for any two different points among `all`, at each of `distances`.
std::vector<double> ideal_shares(const Box& box, std::vector<IdealPoints> all,
                                 const std::vector<double>& distances);

}  // namespace rotorgas
