#pragma once

#include <array>
#include <cmath>
#include <cstdint>
#include <vector>

#include "engine/search/cover.hpp"
#include "engine/state/segment.hpp"
#include "spatial/sieve.hpp"

namespace rotorgas {

struct SceneryGrid;

/// The frame of the sieve and of the domains, in which the gas is about at rest and space is a
/// plain torus. It stands with the walls, drifts with the gas, leans with a shear, and keeps
/// its periods while the box resizes.
struct GridFrame {
  /// Of a centre of mass at `time`, as shares of the periods from 0 to 1.
  Vec3 share_of(const Motion& motion, double time) const;
  Vec3 velocity_of(const Motion& motion, double time) const;
  /// How much wider than a sphere its box is along an axis.
  double widening(std::size_t axis) const {
    return axis == 0 ? std::sqrt(1 + most_lean * most_lean) : 1;
  }

  Vec3 period;
  Vec3 origin;      ///< where the box's lowest corner lies
  Vec3 drift;       ///< along periodic axes
  Vec3 fall;        ///< gravity along the others; along all, if any body is held
  double lean = 0;  ///< x is taken less (lean + lean_rate * time) * y
  double lean_rate = 0;
  double most_lean = 0;  ///< while the plan lasts
  double stretch = 1;    ///< no distance is longer on the grid than this times the true one
  Vec3 strain_rate;      ///< a periodic coordinate is taken over 1 + strain_rate * time
  double strain = 0;     ///< the most that this adds to 1, while any segment of the plan lasts
  double swell = 0;      ///< the most that this adds to a body's reach
};

/// Space, cut into boxes by planes across each axis of the grid.
class Partition {
 public:
  static constexpr std::size_t most_domains = 64;

  Partition() = default;
  /// About `count` domains, of which none should be thinner than `thinnest`. They hold equal shares
  /// of the `sample`, whose places are shares of the periods.
  Partition(std::size_t count, std::vector<Vec3> sample, Vec3 period, double thinnest);

  std::size_t size() const { return size_; }
  /// Where a domain begins and ends along an axis, as shares of the period.
  std::array<double, 2> range(std::size_t domain, std::size_t axis) const;
  /// A bit for each domain that a box touches.
  std::uint64_t holders(Vec3 centre, Vec3 half) const;

 private:
  struct Slab {
    double begin;
    double end;
    std::uint64_t domains;
  };

  std::size_t size_ = 1;
  std::array<std::vector<Slab>, 3> slabs_;  ///< none along an axis that is not cut
};

/// All that the domains agree on for a stretch of an epoch. None of it changes the trajectory.
struct Plan {
  /// The bucket of the calendar that a time lies in.
  std::int64_t bucket_of(double time) const {
    return static_cast<std::int64_t>((time - begin) * per_width);
  }
  /// No later than any time of that bucket.
  double start_of(std::int64_t bucket) const {
    return (begin + static_cast<double>(bucket) * width) * (1 - 0x1p-48);
  }
  /// A bit for each domain that a segment which starts at `time` can touch, and perhaps more.
  std::uint64_t may_touch(const Motion& motion, double time) const;
  /// The grids of one domain's sieve, which has so many `bodies`.
  std::vector<SieveLevel> levels_of(std::size_t domain, std::size_t bodies) const;

  double begin = 0;
  double until = never;  ///< it must be replaced by then

  double skin = 0;            ///< no ball goes further along any axis in half of a segment
  double longest = 0;         ///< no segment lasts longer
  std::vector<Cover> covers;  ///< by species
  std::size_t most_balls = 1;
  double mean_balls = 1;
  double reach = 0;             ///< of the largest body
  std::vector<double> reaches;  ///< by species
  bool by_pieces = true;        ///< all covers are exact, so a candidate is one pair of spheres
  /// If not, but most are: the balls of the others have all of these bits in their handles. Then
  /// only a candidate that has such a ball stands for two whole bodies.
  std::uint32_t whole_mark = 0;
  bool roomy = false;  ///< two segments can meet only through their nearest image
  HandleLayout handles;

  const SceneryGrid* scenery = nullptr;  ///< if there are fixed bodies
  GridFrame grid;
  std::vector<SieveLevel> levels;
  std::vector<double> level_radii;  ///< of the largest ball in each
  FlightFilter filter;
  double unit_length = 1;  ///< of the filter
  double unit_speed = 1;

  double width = 0;  ///< of a bucket
  double per_width = 0;
  std::size_t ring = 0;  ///< how many buckets are kept
  int rounds = 1;        ///< in a step
  int behind = 1;        ///< the calendar waits when it is so many buckets past what is final
  Partition partition;
};

}  // namespace rotorgas
