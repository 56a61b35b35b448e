// The minimiser for gases with clusters or capsules. Each body adds up its own force and torque,
// and sums go by fixed chunks, so threads cannot change a bit.

#include <algorithm>
#include <cmath>

#include "model/axes.hpp"
#include "numerics/random.hpp"
#include "spatial/end_hash.hpp"
#include "spatial/segments.hpp"
#include "spatial/shares.hpp"
#include "start/minimiser.hpp"
#include "start/placement.hpp"

namespace rotorgas {
namespace {

class RigidRelaxation final : public Minimiser {
 public:
  RigidRelaxation(const Physics& physics, std::vector<Body>& bodies)
      : physics_(physics), bodies_(bodies) {
    for (const std::uint32_t i : spatial_order(physics, bodies)) {
      if (chunks_.empty() || movers_.size() - chunks_.back().begin >= 256) {
        chunks_.push_back({.begin = movers_.size()});
      }
      const Species& kind = physics.species[bodies[i].species];
      Mover mover{.kind = &kind, .body = i, .first_end = ends_.size()};
      mover.position = bodies[i].position;
      mover.axes = axes_of(kind, bodies[i]);
      for (const Site& site : kind.sites()) mover.arm = std::max(mover.arm, norm(site.position));
      ends_.add(kind, bodies[i], static_cast<std::uint32_t>(movers_.size()));
      mover.stop_end = ends_.size();
      movers_.push_back(mover);
      chunks_.back().end = movers_.size();
    }
    ends_.rods.resize(ends_.size());
    resize(1);
  }

  std::size_t end_count() const override { return ends_.size(); }

  /// Hollow or knobbly bodies that were dropped into each other may lock. Small ones that grow
  /// slowly never get there.
  bool untangle() override {
    for (int twentieths = 6; twentieths < 20; ++twentieths) {
      resize(twentieths / 20.0);
      if (!run(0.1, 0.5) && twentieths > 14) break;
    }
    resize(1);
    return true;
  }

  void write_back() override {
    for_each_mover([&](Chunk&, const Mover& mover) {
      Body& body = bodies_[mover.body];
      body.position = into_box(physics_.box, mover.position);
      if (mover.kind->has_axis()) set_axes(*mover.kind, body, mover.axes.z, mover.axes.x);
    });
  }

 private:
  /// A translation, and a turn times the body's arm.
  struct Twist {
    Vec3 along;
    Vec3 about;

    double times(const Twist& other) const {
      return dot(along, other.along) + dot(about, other.about);
    }
  };
  struct Mover {
    const Species* kind = nullptr;
    std::uint32_t body = 0;
    std::size_t first_end = 0;
    std::size_t stop_end = 0;
    std::size_t first_contact = 0;
    std::size_t stop_contact = 0;
    Vec3 position;
    Axes axes;
    Twist velocity;
    Twist force;  ///< over the mass
    double arm = 0;
    double mobility = 1;
    double finest = 0;  ///< the smallest radius of its own ends and their neighbours
  };
  struct Near {
    std::uint32_t own;
    std::uint32_t other;
    Vec3 shift;  ///< of the other's image
  };
  struct Chunk {
    std::size_t begin = 0;
    std::size_t end = 0;
    std::vector<Near> contacts;
    Sums sums;
  };

  template <class Step>
  void for_each_mover(Step&& step) {
    const std::size_t shares = std::min(chunks_.size(), share_count(4 * ends_.size()));
    for_each_share(chunks_.size(), shares, [&](std::size_t begin, std::size_t end) {
      for (Chunk& chunk : std::span(chunks_).subspan(begin, end - begin)) {
        for (std::size_t m = chunk.begin; m < chunk.end; ++m) step(chunk, movers_[m]);
      }
    });
  }

  void resize(double scale) {
    scale_ = scale;
    for_each_mover([&](Chunk&, const Mover& mover) { place_ends(mover); });
  }

  void place_ends(const Mover& mover) {
    const bool rod = mover.kind->shape == Shape::capsule;
    for (std::size_t e = mover.first_end; e < mover.stop_end; ++e) {
      const Site site = mover.kind->site(static_cast<int>(e - mover.first_end));
      const Vec3 offset = mover.axes.to_world(site.position * scale_);
      ends_.centres[e] = rod ? mover.position : mover.position + offset;
      ends_.radii[e] = (site.radius + (rod ? mover.arm : 0)) * scale_;
      ends_.rods[e] = {rod ? offset : Vec3{}, site.radius * scale_};
    }
  }

  void list_neighbours(double skin) override {
    const EndHash hash(physics_.box, ends_, skin);
    for (Chunk& chunk : chunks_) chunk.contacts.clear();
    for_each_mover([&](Chunk& chunk, Mover& mover) {
      mover.first_contact = chunk.contacts.size();
      mover.finest = mover.kind->smallest_radius() * scale_;
      for (auto e = static_cast<std::uint32_t>(mover.first_end); e < mover.stop_end; ++e) {
        hash.for_each_near(ends_.centres[e], ends_.radii[e], [&](std::uint32_t near, Vec3 apart) {
          if (ends_.owners[near] == ends_.owners[e]) return;
          const double smaller = std::min(ends_.rods[e].radius, ends_.rods[near].radius);
          if (Ends::overlap(ends_.rods[e], ends_.rods[near], apart) < -skin * smaller) return;
          mover.finest = std::min(mover.finest, smaller);
          chunk.contacts.push_back({e, near, apart - (ends_.centres[near] - ends_.centres[e])});
        });
      }
      mover.stop_contact = chunk.contacts.size();
      // A body with many springs needs more mass to stay stable.
      const auto springs = static_cast<double>(mover.stop_contact - mover.first_contact);
      mover.mobility = 10 / std::max(14.0, springs);
    });
  }

  void press_walls(const Mover& mover, Sums& sums, Twist& force) const {
    const Box& box = physics_.box;
    for (std::size_t k = 0; k < 3; ++k) {
      for (int end = 0; end < mover.kind->ends() && !box.periodic[k]; ++end) {
        const Site site = mover.kind->site(end);
        const Vec3 offset = mover.axes.to_world(site.position * scale_);
        const double radius = site.radius * scale_;
        const double place = mover.position[k] + offset[k];
        const double margin = std::min(margin_ * radius, (box.size[k] - 2 * radius) / 2);
        Vec3 push;
        push[k] = spring(place - radius, margin, radius, sums) -
                  spring(box.size[k] - place - radius, margin, radius, sums);
        force = {force.along + push, force.about + cross(offset, push)};
      }
    }
  }

  Sums add_forces() override {
    for (Chunk& chunk : chunks_) chunk.sums = {};
    for_each_mover([&](Chunk& chunk, Mover& mover) {
      Twist force;
      for (std::size_t n = mover.first_contact; n < mover.stop_contact; ++n) {
        const auto& [e, near, shift] = chunk.contacts[n];
        const Ends::Rod& own = ends_.rods[e];
        const Ends::Rod& other = ends_.rods[near];
        const Vec3 apart = ends_.centres[near] + shift - ends_.centres[e];
        NearestPoints points;
        if (own.half != Vec3{} || other.half != Vec3{}) {
          points = nearest_points(own.half, other.half, apart);
        }
        const Vec3 between = points.first - points.second - apart;
        const double smaller = std::min(own.radius, other.radius);
        const double distance = norm(between);
        const double size =
            spring(distance - (own.radius + other.radius), margin_ * smaller, smaller, chunk.sums);
        // Rods whose axes cross have no normal, and slide off each other by their centres.
        const Vec3 direction = distance > 1e-9 * smaller ? between : -apart;
        if (size == 0 || direction == Vec3{}) continue;
        const Vec3 push = direction * (size / norm(direction));
        force.along += push;
        force.about += cross(ends_.centres[e] + points.first - mover.position, push);
      }
      press_walls(mover, chunk.sums, force);
      const double turning = mover.arm > 0 ? mover.mobility / (mover.arm * scale_) : 0;
      mover.force = {force.along * mover.mobility, force.about * turning};
      chunk.sums.power += mover.force.times(mover.velocity) / mover.mobility;
      chunk.sums.speed += mover.velocity.times(mover.velocity);
      chunk.sums.force += mover.force.times(mover.force);
    });
    Sums total;
    for (const Chunk& chunk : chunks_) total.add_forces(chunk.sums);
    return total;
  }

  double move(double step, double kept_velocity, double kick) override {
    for_each_mover([&](Chunk& chunk, Mover& mover) {
      auto& [along, about] = mover.velocity;
      along = along * kept_velocity + mover.force.along * kick;
      about = about * kept_velocity + mover.force.about * kick;
      const double far = step * (norm(along) + norm(about)) / mover.finest;
      if (far > 0.5) mover.velocity = {along * (0.5 / far), about * (0.5 / far)};
      chunk.sums.moved += std::min(far * far, 0.25);
      mover.position += along * step;
      if (mover.arm > 0 && about != Vec3{}) {
        const Vec3 half = about * (step / (2 * mover.arm * scale_));
        const Axes turn = Axes::of(Quaternion{1, half.x, half.y, half.z});
        const Vec3 axis = normalized(turn.to_world(mover.axes.z));
        const Vec3 roll = turn.to_world(mover.axes.x);
        mover.axes = Axes::of(axis, normalized(roll - axis * dot(roll, axis)));
      }
      place_ends(mover);
    });
    double moved = 0;
    for (const Chunk& chunk : chunks_) moved += chunk.sums.moved;
    return std::sqrt(moved / static_cast<double>(movers_.size()));
  }

  void shake(double speed, std::uint64_t draw) override {
    for_each_mover([&](Chunk&, Mover& mover) {
      Random random(physics_, Purpose::placement, mover.body, draw);
      const double size = speed * mover.finest * std::sqrt(mover.mobility);
      auto& [along, about] = mover.velocity;
      along = random.normal_vector(physics_.box.flat()) * size;
      about = random.normal_vector() * (mover.arm > 0 ? size : 0);
      if (physics_.box.flat()) about.x = about.y = 0;
    });
  }

  void stop() override {
    for (Mover& mover : movers_) mover.velocity = {};
  }

  const Physics& physics_;
  std::vector<Body>& bodies_;
  std::vector<Mover> movers_;
  Ends ends_;  ///< whose owners are movers
  std::vector<Chunk> chunks_;
  double scale_ = 1;  ///< of all bodies
};

}  // namespace

std::unique_ptr<Minimiser> rigid_minimiser(const Physics& physics, std::vector<Body>& bodies) {
  return std::make_unique<RigidRelaxation>(physics, bodies);
}

}  // namespace rotorgas
