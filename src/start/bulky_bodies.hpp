#pragma once

#include <algorithm>
#include <span>
#include <tuple>

#include "model/boundary.hpp"
#include "overlap/body_search.hpp"
#include "start/coordinates.hpp"

namespace rotorgas {

/// The minimiser's coordinates for a gas with bulky bodies. They move as RigidBodies do, but a part
/// is placed in the world only when it is asked for, so those that touch nothing cost nothing. The
/// number of an end is `stride` times that of its mover, plus that of its part.
struct BulkyBodies : RigidMoves {
  struct Pair {
    std::size_t own;
    std::size_t other;
    Vec3 shift;
  };
  static constexpr std::size_t chunk = 64;
  static constexpr std::size_t stride = std::size_t{1} << 16U;

  /// Lists what is within `skin` radii of touching a mover, as EndNeighbours does.
  class Neighbours {
   public:
    Neighbours(const BulkyBodies& all, double skin)
        : all_(all), skin_(skin), search_(all.physics.box, all.trees, all.poses, all.scale) {}

    double list(std::size_t m, std::size_t first_end, std::vector<Pair>& pairs) const {
      std::vector<NearParts> found;
      const auto is_other = [m](std::uint32_t body) { return body != m; };
      search_.find_near(all_.poses[m], skin_, is_other, found);
      double finest = all_.shape(m).smallest_radius * all_.scale_of(m);
      for (const NearParts& near : found) {
        finest = std::min(finest, near.radius);
        pairs.push_back(
            {m * stride + near.own_part - first_end, near.body * stride + near.part, near.shift});
      }
      return finest;
    }

   private:
    const BulkyBodies& all_;
    double skin_;
    BodySearch search_;
  };

  explicit BulkyBodies(const Physics& gas) : physics(gas) {}

  const Physics& physics;
  std::vector<PartTree> trees = part_trees(physics);
  std::vector<Boundary> walls = boundaries(physics);
  std::vector<BodyPose> poses;
  std::vector<std::uint32_t> numbers;  ///< of the movers' bodies
  std::size_t pieces = 0;              ///< of all bodies, which is what they cost
  double scale = 1;                    ///< of all bodies

  void add(const Species& /*kind*/, const Body& body, std::uint32_t number) {
    poses.push_back(BodyPose::of(body));
    numbers.push_back(number);
    pieces += trees[body.species].pieces.size();
  }

  const Shape& shape(std::size_t m) const { return *physics.species[poses[m].species].shape; }
  const Shape::Part& part(std::size_t e) const { return shape(e / stride).parts[e % stride]; }
  double arm(std::size_t m) const { return shape(m).longest_arm * poses[m].scale; }
  double scale_of(std::size_t m) const { return scale * poses[m].scale; }

  void resize(double new_scale) { scale = new_scale; }
  std::size_t size() const { return poses.size(); }
  std::size_t end_count() const { return pieces; }
  std::size_t next_end() const { return size() * stride; }
  std::size_t mover_of(std::size_t e) const { return e / stride; }
  std::uint32_t body_of(std::size_t m) const { return numbers[m]; }
  auto ends_of(std::size_t m) const {
    return std::pair(m * stride, m * stride + shape(m).parts.size());
  }
  const Vec3& position(std::size_t m) const { return poses[m].position; }
  double reach(std::size_t e) const {
    return (part(e).radius + part(e).half_length) * scale_of(e / stride);
  }

  Vec3 centre(std::size_t e) const {
    const BodyPose& pose = poses[e / stride];
    return pose.position + pose.axes.to_world(part(e).centre * scale_of(e / stride));
  }

  Ends::Rod rod(std::size_t e) const {
    const double own = scale_of(e / stride);
    return {poses[e / stride].axes.z * (part(e).half_length * own), part(e).radius * own};
  }

  Vec3 apart(std::size_t e, const Pair& pair) const {
    return centre(pair.other) + pair.shift - centre(e);
  }

  void for_each_sphere(std::size_t m, auto&& each) const {
    const double own = scale_of(m);
    const double far = (shape(m).reach + shape(m).largest_radius) * own;
    const auto is_near = [&](const Boundary& wall) { return wall.distance(position(m)) < far; };
    if (std::ranges::none_of(walls, is_near)) return;
    for (const Site& site : shape(m).sites) {
      each(poses[m].axes.to_world(site.position * own), site.radius * own);
    }
  }

  void accelerate(std::size_t m, std::span<Mover<Motion>> movers) const {
    divide_by_mass(movers[m], arm(m), scale);
  }

  void advance(std::size_t m, const Motion& velocity, double step) {
    poses[m].position += velocity.along * step;
    turn(poses[m].axes, velocity, step, arm(m), scale);
  }

  Motion random_motion(std::size_t m, std::uint64_t draw) const {
    return draw_motion(physics, numbers[m], draw, arm(m));
  }

  void write_back(std::size_t m, std::vector<Body>& bodies) const {
    set_pose(physics, bodies[numbers[m]], poses[m].position, poses[m].axes);
  }
};

}  // namespace rotorgas
