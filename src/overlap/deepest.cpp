#include "overlap/deepest.hpp"

#include <algorithm>
#include <cmath>
#include <mutex>

#include "model/boundary.hpp"
#include "spatial/shares.hpp"

namespace rotorgas {

DeepestOverlap deepest_bulky_overlap(const Physics& physics, std::span<const BodyPose> poses,
                                     double time) {
  const std::vector<PartTree> trees = part_trees(physics);
  const BodySearch search(physics.box, trees, poses, 1, time);
  const std::vector<Boundary> walls = boundaries(physics, time);
  DeepestOverlap all;
  std::mutex turn;
  for_each_share(poses.size(), share_count(16 * poses.size()), [&](auto begin, auto end) {
    DeepestOverlap own;
    const auto note = [&](double depth, double radius) {
      own = {std::max(own.length, depth), std::max(own.radii, depth / radius)};
    };
    std::vector<NearParts> found;
    for (std::size_t i = begin; i < end; ++i) {
      const BodyPose& pose = poses[i];
      const Species& kind = physics.species[pose.species];
      if (kind.fixed) continue;
      const auto counts = [&](std::uint32_t other) {
        return other < i || physics.species[poses[other].species].fixed;
      };
      search.find_near(pose, 0, counts, found);
      for (const NearParts& near : found) note(-near.gap, near.radius);
      for (const Boundary& wall : walls) {
        if (wall.distance(pose.position) > kind.reach() * pose.scale) continue;
        for (const Site& site : kind.sites()) {
          const Vec3 centre = pose.position + pose.axes.to_world(site.position * pose.scale);
          const double radius = site.radius * pose.scale;
          note(radius - wall.distance(centre), radius);
        }
      }
    }
    const std::scoped_lock lock(turn);
    all = {std::max(all.length, own.length), std::max(all.radii, own.radii)};
  });
  return all;
}

}  // namespace rotorgas
