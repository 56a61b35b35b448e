#pragma once

// Two sets of coordinates that the minimiser can move; BulkyBodies is the third. It asks the same
// of all, and TiedEnds explains each question. Their constants and their order of arithmetic decide
// the bits of every dense start, so they cannot be made more alike without changing results.

#include <algorithm>
#include <span>
#include <tuple>

#include "model/axes.hpp"
#include "numerics/random.hpp"
#include "spatial/end_hash.hpp"
#include "start/placement.hpp"

namespace rotorgas {

/// What the minimiser moves as one: an end, or a whole body.
template <class Motion>
struct Mover {
  Motion velocity;
  Motion force;  ///< over the mass
  double mobility = 1;
  double radius = 0;    ///< the unit of its steps
  float finest = 1;     ///< the smallest neighbour's radius over that, if under half; else 1
  bool caught = false;  ///< whether it overlaps

  void clear() {
    force = {};
    caught = false;
  }
};

/// Lists what is within `skin` radii of touching a mover, for coordinates that hold all their ends.
template <class Coordinates>
class EndNeighbours {
 public:
  EndNeighbours(const Coordinates& all, double skin)
      : all_(all), skin_(skin), hash_(all.physics.box, all.ends, skin) {}

  /// Adds the pairs of mover `m`, with its ends counted from `first_end`. Returns the smallest
  /// radius of its own ends and their neighbours.
  double list(std::size_t m, std::size_t first_end, auto& pairs) const {
    const Ends& ends = all_.ends;
    double finest = HUGE_VAL;
    for (auto [e, stop] = all_.ends_of(m); e < stop; ++e) {
      finest = std::min(finest, all_.rod(e).radius);
      hash_.for_each_near(ends.centres[e], ends.radii[e], [&, e = e](auto other, Vec3 apart) {
        if (ends.owners[other] == ends.owners[e]) return;
        if (all_.are_clear(e, other, apart, skin_)) return;
        finest = std::min(finest, all_.rod(other).radius);
        const Vec3 shift = apart - (ends.centres[other] - ends.centres[e]);
        pairs.push_back(all_.pair(e - first_end, other, shift));
      });
    }
    return finest;
  }

 private:
  const Coordinates& all_;
  double skin_;
  EndHash hash_;
};

/// For spheres and rotors in an upright box, where it needs less time and memory than RigidBodies.
/// Each end is a mover, and those of a rotor are tied by its bond.
struct TiedEnds {
  using Motion = Vec3;
  using Neighbours = EndNeighbours<TiedEnds>;
  /// Two ends that are neighbours.
  struct Pair {
    std::uint32_t other;
    std::uint32_t own : 11;            ///< counted from the chunk's first
    std::int32_t x : 7, y : 7, z : 7;  ///< the other's image
  };
  static constexpr std::size_t chunk = 1024;  ///< the movers whose sums go together
  static constexpr std::size_t cost = 1;      ///< of an end, for sharing them among threads
  static constexpr double slack = 1;          ///< widens the first, rough test of a spring
  static constexpr bool may_rest = true;      ///< whether settled bodies are held still
  static double mobility(double springs) { return 16 / std::max(16.0, springs); }
  /// What a push does to a mover, at `lever` from its position.
  static Motion load(Vec3 /*lever*/, Vec3 push) { return push; }

  const Physics& physics;
  Ends ends{};                  ///< whose owners are bodies
  std::vector<double> bonds{};  ///< the length to the next end, for the first end of a rotor
  Vec3 box = physics.box.size;
  Vec3 inverse{1 / box.x, 1 / box.y, 1 / box.z};

  void add(const Species& kind, const Body& body, std::uint32_t number) {
    ends.add(kind, body, number);
    if (kind.has_axis()) bonds.push_back(kind.shape->hull.length * body.scale);
    bonds.push_back(0);
  }

  bool is_second(std::size_t e) const { return e > 0 && bonds[e - 1] > 0; }
  std::size_t size() const { return ends.size(); }
  std::size_t end_count() const { return ends.size(); }
  std::size_t next_end() const { return ends.size(); }  ///< the number that it will get
  const Vec3& centre(std::size_t e) const { return ends.centres[e]; }
  double reach(std::size_t e) const { return ends.radii[e]; }  ///< of the ball that holds it
  std::size_t mover_of(std::size_t e) const { return e; }
  std::uint32_t body_of(std::size_t e) const { return ends.owners[e]; }
  std::pair<std::size_t, std::size_t> ends_of(std::size_t e) const { return {e, e + 1}; }
  const Vec3& position(std::size_t e) const { return ends.centres[e]; }
  Ends::Rod rod(std::size_t e) const { return {{}, ends.radii[e]}; }
  /// Calls `each(lever, radius)` for the spheres that can meet a wall.
  void for_each_sphere(std::size_t e, auto&& each) const { each(Vec3{}, ends.radii[e]); }
  /// `finest` is the smallest radius of the mover's own ends and their neighbours.
  double step_unit(std::size_t e, double /*finest*/) const { return ends.radii[e]; }
  /// Whether two ends that EndHash finds near are further than `skin` radii apart after all.
  bool are_clear(std::size_t, std::size_t, Vec3 /*apart*/, double /*skin*/) const { return false; }

  /// `shift` takes the other end to its image.
  Pair pair(std::uint32_t own, std::uint32_t other, Vec3 shift) const {
    const auto turns = [&](std::size_t k) {
      return static_cast<std::int32_t>(elementary::nearest_integer(shift[k] * inverse[k]));
    };
    return {other, own, turns(0), turns(1), turns(2)};
  }

  Vec3 apart(std::size_t e, const Pair& pair) const {
    Vec3 between = ends.centres[pair.other] - ends.centres[e];
    if (pair.x != 0 || pair.y != 0 || pair.z != 0) [[unlikely]]
      between += Vec3{pair.x * box.x, pair.y * box.y, pair.z * box.z};
    return between;
  }

  /// Divides a force by the mass. A rotor's first end does so for both, and then takes from their
  /// forces and velocities whatever would stretch the bond.
  void accelerate(std::size_t e, std::span<Mover<Vec3>> movers) const {
    if (is_second(e)) return;
    Mover<Vec3>& first = movers[e];
    first.force = first.force * first.mobility;
    if (bonds[e] == 0) return;
    Mover<Vec3>& second = movers[e + 1];
    second.force = second.force * second.mobility;
    const Vec3 axis = (ends.centres[e] - ends.centres[e + 1]) / bonds[e];
    for (const auto part : {&Mover<Vec3>::force, &Mover<Vec3>::velocity}) {
      const double stretch =
          dot(first.*part - second.*part, axis) / (first.mobility + second.mobility);
      first.*part -= axis * (stretch * first.mobility);
      second.*part += axis * (stretch * second.mobility);
    }
  }

  /// Ends move in order, so a rotor's second gives the bond its length again.
  void advance(std::size_t e, Vec3 velocity, double step) {
    ends.centres[e] += velocity * step;
    if (!is_second(e)) return;
    const Vec3 middle = (ends.centres[e - 1] + ends.centres[e]) / 2;
    const Vec3 half = normalized(ends.centres[e - 1] - ends.centres[e]) * (bonds[e - 1] / 2);
    ends.centres[e - 1] = middle + half;
    ends.centres[e] = middle - half;
  }

  Vec3 random_motion(std::size_t e, std::uint64_t draw) const {
    return Random(physics, Purpose::placement, e, draw).normal_vector(physics.box.flat());
  }

  void write_back(std::size_t e, std::vector<Body>& bodies) const {
    if (is_second(e)) return;
    Body& body = bodies[ends.owners[e]];
    if (bonds[e] > 0) body.axis = normalized(ends.centres[e] - ends.centres[e + 1]);
    const double arm = physics.species[body.species].arm(0) * body.scale;
    body.position = into_box(physics.box, ends.centres[e] - body.axis * arm);
  }
};

/// How a mover that is a whole body moves. Its `arm` is that of its full size.
struct RigidMoves {
  /// A translation, and a turn times the body's arm.
  struct Motion {
    Vec3 along;
    Vec3 about;

    Motion operator*(double factor) const { return {along * factor, about * factor}; }
    Motion operator+(const Motion& b) const { return {along + b.along, about + b.about}; }
    Motion& operator+=(const Motion& b) { return *this = *this + b; }
    friend double norm(const Motion& a) { return norm(a.along) + norm(a.about); }
    friend double dot(const Motion& a, const Motion& b) {
      return dot(a.along, b.along) + dot(a.about, b.about);
    }
  };
  static constexpr std::size_t cost = 4;
  static constexpr double slack = 1 + 1e-9;  ///< so that round-off hides no spring
  static constexpr bool may_rest = false;
  static double mobility(double springs) { return 10 / std::max(14.0, springs); }
  static Motion load(Vec3 lever, Vec3 push) { return {push, cross(lever, push)}; }
  static double step_unit(std::size_t /*m*/, double finest) { return finest; }

  static void divide_by_mass(Mover<Motion>& mover, double arm, double scale) {
    const double turning = arm > 0 ? mover.mobility / (arm * scale) : 0;
    mover.force = {mover.force.along * mover.mobility, mover.force.about * turning};
  }

  static void turn(Axes& axes, const Motion& velocity, double step, double arm, double scale) {
    if (arm <= 0 || velocity.about == Vec3{}) return;
    const Vec3 half = velocity.about * (step / (2 * arm * scale));
    const Axes by = Axes::of(Quaternion{1, half.x, half.y, half.z});
    const Vec3 axis = normalized(by.to_world(axes.z));
    const Vec3 roll = by.to_world(axes.x);
    axes = Axes::of(axis, normalized(roll - axis * dot(roll, axis)));
  }

  static Motion draw_motion(const Physics& physics, std::uint32_t body, std::uint64_t draw,
                            double arm) {
    Random random(physics, Purpose::placement, body, draw);
    const Vec3 along = random.normal_vector(physics.box.flat());
    const Vec3 about = arm > 0 ? random.normal_vector() : Vec3{};
    return {along, physics.box.flat() ? Vec3{0, 0, about.z} : about};
  }

  static void set_pose(const Physics& physics, Body& body, Vec3 position, const Axes& axes) {
    body.position = into_box(physics.box, position);
    if (physics.species[body.species].has_axis()) {
      std::tie(body.axis, body.roll_axis) = std::pair(axes.z, axes.x);
    }
  }
};

/// For any shapes in any box. Each body is a mover, which turns as a whole.
struct RigidBodies : RigidMoves {
  using Neighbours = EndNeighbours<RigidBodies>;
  struct Pair {
    std::uint32_t own;
    std::uint32_t other;
    Vec3 shift;
  };
  struct Pose {
    const Species* kind;
    std::uint32_t body;
    std::size_t first_end;
    std::size_t stop_end;
    Vec3 position;
    Axes axes;
    double arm = 0;  ///< from the centre of mass to the furthest centre of a sphere
    double scale = 1;
  };
  static constexpr std::size_t chunk = 256;

  explicit RigidBodies(const Physics& gas) : physics(gas) {}

  const Physics& physics;
  Ends ends;  ///< whose owners are movers
  std::vector<Pose> poses;
  double scale = 1;  ///< of all bodies

  void add(const Species& kind, const Body& body, std::uint32_t number) {
    Pose pose{&kind,
              number,
              ends.size(),
              0,
              body.position,
              axes_of(body),
              kind.shape->longest_arm * body.scale,
              body.scale};
    ends.add(kind, body, static_cast<std::uint32_t>(size()));
    pose.stop_end = ends.size();
    ends.rods.resize(ends.size());
    place_ends(poses.emplace_back(pose));
  }

  void place_ends(const Pose& pose) {
    const double size = scale * pose.scale;
    for (std::size_t e = pose.first_end; e < pose.stop_end; ++e) {
      const auto& [centre, radius, half_length] = pose.kind->shape->parts[e - pose.first_end];
      ends.centres[e] = pose.position + pose.axes.to_world(centre * size);
      ends.radii[e] = (radius + half_length) * size;
      ends.rods[e] = {pose.axes.z * (half_length * size), radius * size};
    }
  }

  void resize(double new_scale) {
    scale = new_scale;
    for (const Pose& pose : poses) place_ends(pose);
  }

  std::size_t size() const { return poses.size(); }
  std::size_t end_count() const { return ends.size(); }
  std::size_t next_end() const { return ends.size(); }
  const Vec3& centre(std::size_t e) const { return ends.centres[e]; }
  double reach(std::size_t e) const { return ends.radii[e]; }
  std::size_t mover_of(std::size_t e) const { return ends.owners[e]; }
  std::uint32_t body_of(std::size_t m) const { return poses[m].body; }
  auto ends_of(std::size_t m) const { return std::pair(poses[m].first_end, poses[m].stop_end); }
  const Vec3& position(std::size_t m) const { return poses[m].position; }
  const Ends::Rod& rod(std::size_t e) const { return ends.rods[e]; }
  Pair pair(std::uint32_t own, std::uint32_t other, Vec3 by) const { return {own, other, by}; }

  void for_each_sphere(std::size_t m, auto&& each) const {
    const double size = scale * poses[m].scale;
    for (const Site& site : poses[m].kind->sites()) {
      each(poses[m].axes.to_world(site.position * size), site.radius * size);
    }
  }

  bool are_clear(std::size_t a, std::size_t b, Vec3 apart, double skin) const {
    return Ends::overlap(rod(a), rod(b), apart) < -skin * std::min(rod(a).radius, rod(b).radius);
  }

  Vec3 apart(std::size_t e, const Pair& pair) const {
    return ends.centres[pair.other] + pair.shift - ends.centres[e];
  }

  void accelerate(std::size_t m, std::span<Mover<Motion>> movers) const {
    divide_by_mass(movers[m], poses[m].arm, scale);
  }

  void advance(std::size_t m, const Motion& velocity, double step) {
    Pose& pose = poses[m];
    pose.position += velocity.along * step;
    turn(pose.axes, velocity, step, pose.arm, scale);
    place_ends(pose);
  }

  Motion random_motion(std::size_t m, std::uint64_t draw) const {
    return draw_motion(physics, poses[m].body, draw, poses[m].arm);
  }

  void write_back(std::size_t m, std::vector<Body>& bodies) const {
    set_pose(physics, bodies[poses[m].body], poses[m].position, poses[m].axes);
  }
};

}  // namespace rotorgas
