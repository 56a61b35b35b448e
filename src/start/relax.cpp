// The minimiser for spheres and rotors. Each end adds up its own force, and sums go by fixed
// chunks, so threads cannot change a bit.

#include <algorithm>
#include <array>
#include <cmath>
#include <numeric>

#include "numerics/random.hpp"
#include "spatial/end_hash.hpp"
#include "spatial/shares.hpp"
#include "start/minimiser.hpp"
#include "start/placement.hpp"

namespace rotorgas {
namespace {

class Relaxation final : public Minimiser {
 public:
  Relaxation(const Physics& physics, std::vector<Body>& bodies)
      : physics_(physics), bodies_(bodies) {
    for (const std::uint32_t i : spatial_order(physics, bodies)) {
      if (chunks_.empty() || ends_.size() - chunks_.back().begin >= 1024) {
        chunks_.push_back({.begin = ends_.size()});
      }
      const Species& kind = physics.species[bodies[i].species];
      ends_.add(kind, bodies[i], i);
      if (kind.shape == Shape::rotor) bonds_.push_back(kind.bond_length);
      bonds_.push_back(0);
      chunks_.back().end = ends_.size();
    }
    velocities_.resize(ends_.size());
    forces_.resize(ends_.size());
    mobilities_.resize(ends_.size());
    finest_.resize(ends_.size());
    caught_.resize(ends_.size());
    Relaxation::wake_all();
  }

  std::size_t end_count() const override { return ends_.size(); }

  void write_back() override {
    for_each_chunk([&](Chunk& chunk) {
      for (std::size_t e = chunk.begin; e < chunk.end; e += bonds_[e] == 0 ? 1 : 2) {
        Body& body = bodies_[ends_.owners[e]];
        if (bonds_[e] > 0) body.axis = normalized(ends_.centres[e] - ends_.centres[e + 1]);
        body.position = ends_.centres[e] - body.axis * physics_.species[body.species].arm(0);
        body.position = into_box(physics_.box, body.position);
      }
    });
  }

 private:
  struct Neighbour {
    std::uint32_t end;
    std::uint32_t own : 11;            ///< counted from the chunk's first
    std::int32_t x : 7, y : 7, z : 7;  ///< the image
  };
  /// Whole bodies that one task looks after.
  struct Chunk {
    std::size_t begin = 0;
    std::size_t end = 0;
    std::vector<std::uint32_t> awake;  ///< the ends that move
    std::vector<Neighbour> neighbours;
    Sums sums;
  };

  template <class Step>
  void for_each_chunk(Step&& step) {
    const std::size_t shares = std::min(chunks_.size(), share_count(ends_.size()));
    for_each_share(chunks_.size(), shares, [&](std::size_t begin, std::size_t end) {
      for (std::size_t c = begin; c < end; ++c) step(chunks_[c]);
    });
  }

  void stop() override { std::ranges::fill(velocities_, Vec3{}); }

  void wake_all() override {
    for (Chunk& chunk : chunks_) {
      chunk.awake.resize(chunk.end - chunk.begin);
      std::iota(chunk.awake.begin(), chunk.awake.end(), chunk.begin);
    }
  }

  void focus() override {
    std::vector<std::uint8_t> wanted(bodies_.size());
    for_each_chunk([&](Chunk& chunk) {
      for (const std::size_t e : chunk.awake) wanted[ends_.owners[e]] |= caught_[e];
      for (const Neighbour pair : chunk.neighbours) {
        if (caught_[pair.end] != 0) wanted[ends_.owners[chunk.begin + pair.own]] = 1;
      }
      const auto rests = [&](std::size_t e) { return wanted[ends_.owners[e]] == 0; };
      std::erase_if(chunk.awake, rests);
      std::erase_if(chunk.neighbours,
                    [&](Neighbour pair) { return rests(chunk.begin + pair.own); });
    });
  }

  void shake(double speed, std::uint64_t draw) override {
    for_each_chunk([&](Chunk& chunk) {
      for (std::size_t e = chunk.begin; e < chunk.end; ++e) {
        const double scale = speed * ends_.radii[e] * finest_[e] * std::sqrt(mobilities_[e]);
        velocities_[e] =
            Random(physics_, Purpose::placement, e, draw).normal_vector(physics_.box.flat()) *
            scale;
      }
    });
  }

  void list_neighbours(double skin) override {
    const EndHash hash(physics_.box, ends_, skin);
    const Vec3 size = physics_.box.size;
    const Vec3 inverse{1 / size.x, 1 / size.y, 1 / size.z};
    for_each_chunk([&](Chunk& chunk) {
      chunk.neighbours.clear();
      for (const std::size_t e : chunk.awake) {
        const std::size_t before = chunk.neighbours.size();
        double finest = ends_.radii[e];
        hash.for_each_near(ends_.centres[e], ends_.radii[e], [&](std::uint32_t near, Vec3 apart) {
          if (ends_.owners[near] == ends_.owners[e]) return;
          finest = std::min(finest, ends_.radii[near]);
          const Vec3 shift = apart - (ends_.centres[near] - ends_.centres[e]);
          const auto turns = [&](std::size_t k) {
            return static_cast<std::int32_t>(elementary::nearest_integer(shift[k] * inverse[k]));
          };
          chunk.neighbours.push_back(
              {near, static_cast<std::uint32_t>(e - chunk.begin), turns(0), turns(1), turns(2)});
        });
        finest_[e] = 2 * finest < ends_.radii[e] ? static_cast<float>(finest / ends_.radii[e]) : 1;
        // A large end among small ones has many springs, and needs more mass to stay stable.
        mobilities_[e] = 16 / std::max(16.0, static_cast<double>(chunk.neighbours.size() - before));
      }
    });
  }

  double press(std::size_t e, double gap, double margin, double radius, Sums& sums) {
    caught_[e] |= overlaps(gap, margin) ? 1U : 0U;
    return spring(gap, margin, radius, sums);
  }

  /// Sets the forces of a chunk's springs. Those that are pressed are picked out first, in one loop
  /// with no branch to mispredict.
  void press_springs(Chunk& chunk) {
    struct Pressed {
      Vec3 apart;
      Neighbour pair;
    };
    std::array<Pressed, 256> pressed;
    const Vec3 size = physics_.box.size;
    const Vec3* centres = ends_.centres.data();
    const double* radii = ends_.radii.data();
    const double margin = margin_;
    Sums sums;
    for (const std::size_t e : chunk.awake) {
      forces_[e] = {};
      caught_[e] = 0;
    }
    for (std::span rest(chunk.neighbours); !rest.empty();) {
      const std::size_t some = std::min(pressed.size(), rest.size());
      std::size_t count = 0;
      for (const Neighbour pair : rest.first(some)) {
        const std::size_t e = chunk.begin + pair.own;
        Vec3 apart = centres[e] - centres[pair.end];
        if (pair.x != 0 || pair.y != 0 || pair.z != 0) [[unlikely]]
          apart -= Vec3{pair.x * size.x, pair.y * size.y, pair.z * size.z};
        const double range =
            radii[e] + radii[pair.end] + margin * std::min(radii[e], radii[pair.end]);
        pressed[count] = {apart, pair};
        count += dot(apart, apart) < range * range ? 1 : 0;
      }
      for (const auto& [apart, pair] : std::span(pressed.data(), count)) {
        const std::size_t e = chunk.begin + pair.own;
        const double smaller = std::min(radii[e], radii[pair.end]);
        const double distance = norm(apart);
        const double push =
            press(e, distance - (radii[e] + radii[pair.end]), margin * smaller, smaller, sums);
        if (distance > 0) forces_[e] += apart * (push / distance);
      }
      rest = rest.subspan(some);
    }
    chunk.sums = sums;
  }

  void press_walls(Chunk& chunk) {
    const Box& box = physics_.box;
    for (std::size_t k = 0; k < 3; ++k) {
      if (box.periodic[k]) continue;
      for (const std::size_t e : chunk.awake) {
        const double place = ends_.centres[e][k];
        const double radius = ends_.radii[e];
        const double margin = std::min(margin_ * radius, (box.size[k] - 2 * radius) / 2);
        forces_[e][k] += press(e, place - radius, margin, radius, chunk.sums) -
                         press(e, box.size[k] - place - radius, margin, radius, chunk.sums);
      }
    }
  }

  /// Takes from the vectors of a rotor's two ends whatever would stretch its bond.
  void keep_rigid(std::size_t e, std::vector<Vec3>& vectors) const {
    const Vec3 axis = (ends_.centres[e] - ends_.centres[e + 1]) / bonds_[e];
    const double stretch =
        dot(vectors[e] - vectors[e + 1], axis) / (mobilities_[e] + mobilities_[e + 1]);
    vectors[e] -= axis * (stretch * mobilities_[e]);
    vectors[e + 1] += axis * (stretch * mobilities_[e + 1]);
  }

  Sums add_forces() override {
    for_each_chunk([&](Chunk& chunk) {
      press_springs(chunk);
      press_walls(chunk);
      for (const std::size_t e : chunk.awake) forces_[e] = forces_[e] * mobilities_[e];
      for (const std::size_t e : chunk.awake) {
        if (bonds_[e] > 0) {
          keep_rigid(e, forces_);
          keep_rigid(e, velocities_);
        }
        chunk.sums.power += dot(forces_[e], velocities_[e]) / mobilities_[e];
        chunk.sums.speed += dot(velocities_[e], velocities_[e]);
        chunk.sums.force += dot(forces_[e], forces_[e]);
      }
    });
    Sums total;
    for (const Chunk& chunk : chunks_) total.add_forces(chunk.sums);
    return total;
  }

  double move(double step, double kept_velocity, double kick) override {
    for_each_chunk([&](Chunk& chunk) {
      for (const std::size_t e : chunk.awake) {
        Vec3& velocity = velocities_[e] = velocities_[e] * kept_velocity + forces_[e] * kick;
        const double far = step * norm(velocity) / (ends_.radii[e] * finest_[e]);
        if (finest_[e] < 1) chunk.sums.sweep = std::max(chunk.sums.sweep, std::min(far, 0.5));
        if (far > 0.5) velocity = velocity * (0.5 / far);
        ends_.centres[e] += velocity * step;
        chunk.sums.moved += std::min(far * far, 0.25);
      }
      for (const std::size_t e : chunk.awake) {
        if (bonds_[e] == 0) continue;
        const Vec3 middle = (ends_.centres[e] + ends_.centres[e + 1]) / 2;
        const Vec3 half = normalized(ends_.centres[e] - ends_.centres[e + 1]) * (bonds_[e] / 2);
        ends_.centres[e] = middle + half;
        ends_.centres[e + 1] = middle - half;
      }
    });
    double moved = 0;
    double sweep = 0;
    std::size_t awake = 0;
    for (const Chunk& chunk : chunks_) {
      awake += chunk.awake.size();
      moved += chunk.sums.moved;
      sweep = std::max(sweep, chunk.sums.sweep);
    }
    // One large end that outruns its list ploughs into many small ones, however rare it is.
    return std::max(std::sqrt(moved / static_cast<double>(awake)), sweep / 2);
  }

  const Physics& physics_;
  std::vector<Body>& bodies_;
  Ends ends_;
  std::vector<double> bonds_;  ///< the length to the next end, for the first end of a rotor
  std::vector<Vec3> velocities_;
  std::vector<Vec3> forces_;  ///< over the mass
  std::vector<double> mobilities_;
  /// The smallest neighbour's radius over the end's, if under half; else 1.
  std::vector<float> finest_;
  std::vector<std::uint8_t> caught_;  ///< whether an end overlaps
  std::vector<Chunk> chunks_;
};

}  // namespace

std::unique_ptr<Minimiser> end_minimiser(const Physics& physics, std::vector<Body>& bodies) {
  return std::make_unique<Relaxation>(physics, bodies);
}

}  // namespace rotorgas
