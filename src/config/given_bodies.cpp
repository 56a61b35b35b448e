#include "config/given_bodies.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>
#include <limits>

#include "config/limits.hpp"
#include "model/boundary.hpp"
#include "model/plane.hpp"
#include "overlap/body_search.hpp"
#include "overlap/sweeps.hpp"
#include "spatial/end_hash.hpp"

namespace rotorgas {
namespace {

/// Checks given bodies one by one, and names them as the user knows them.
class BodyChecker {
 public:
  BodyChecker(GivenBodies& given, const Physics& physics, Diagnostics& diagnostics, bool fit)
      : given_(given), physics_(physics), diagnostics_(diagnostics), fit_(fit) {
    // Far from the origin, the rounding of a coordinate is itself more than the usual allowance.
    const Vec3 size = physics.box.size;
    slack_ = limits::overlap * physics.diameter() + given.place_precision +
             0x1p-51 * std::max({size.x, size.y, physics.box.flat() ? 0 : size.z});
  }

  void tidy(std::size_t i) {
    GivenBody& body = given_.bodies[i];
    const Species& kind = physics_.species[body.species];
    const std::string& shape = kind.shape->design.kind;
    if (!kind.has_axis()) {
      body.axis = Body{}.axis;
      body.roll_axis = {};
    } else if (kind.has_frame()) {
      if (body.orientation == Quaternion{}) {
        return error(i, fmt::format("is a {}, so its orientation cannot be zero", shape));
      }
      set_orientation(kind, body, body.orientation);
    } else if (const auto axis = unit_vector(body.axis)) {
      body.axis = *axis;
    } else {
      return error(i, fmt::format("is a {}, so its axis cannot be zero", shape));
    }
    if (leaves_plane(physics_.box, kind, body)) return error(i, leaves_plane_note);
    const double along = dot(body.angular_velocity, body.axis);
    if (kind.held()) check_held(i);
    if (kind.axial_inertia() == 0 && !kind.held() && !warned_ &&
        std::abs(along) > 1e-3 * norm(body.angular_velocity)) {
      diagnostics_.warn(place(i), name(i),
                        "point ends cannot spin about the axis; that part is dropped");
      warned_ = true;
    }
    const double energy = translational_energy(kind, body) + rotational_energy(kind, body);
    if (!(energy < 1e10 * limits::magnitude)) error(i, "moves too fast to simulate");
    for (std::size_t k = 0; k < 3; ++k) {
      if (!physics_.box.periodic[k]) {
        body.image[k] = 0;
      } else if (k != 1 || !physics_.box.sheared() || is_lost(i, k)) {
        wrap(i, k);  // across a sheared boundary the engine does, since that changes its velocity
      }
    }
    for (std::size_t k = 0; k < 3 && kind.fixed; ++k) {
      if (!physics_.box.periodic[k] && is_lost(i, k)) return error(i, "is too far outside the box");
    }
    if (kind.fixed) return;
    for (const Boundary& wall : walls_) check_wall(i, wall);
  }

  void check_overlaps() {
    // Bodies in a heap would take time in the square of their number, here and in a fit.
    Overlaps found{.most_pairs = 100'000};
    for (const Body& body : given_.bodies) {
      found.most_pairs += 40 * physics_.species[body.species].shape->parts.size();
    }
    has_bulky_bodies(physics_) ? search_bodies(found) : search_ends(found);
    if (found.pairs > found.most_pairs) {
      diagnostics_.error({}, "",
                         "the bodies lie in a heap, each in very many others; are their "
                         "places in the units of the box and the radii?");
    } else if (!found.deepest.empty()) {
      report(found.deepest);
    }
  }

 private:
  struct Overlap {
    std::uint32_t body;
    std::uint32_t other;
    double depth;
  };

  struct Overlaps {
    std::size_t most_pairs;          ///< at which a search gives up
    std::size_t pairs = 0;           ///< each counts from both sides
    std::vector<Overlap> deepest{};  ///< of each end, or each body if some are bulky
  };

  const Species& kind_of(std::size_t i) const { return physics_.species[given_.bodies[i].species]; }
  /// Whether initial.fit could push a body.
  bool yields(std::size_t i) const { return !kind_of(i).held(); }

  /// No search starts from a fixed body, so its overlaps are all found from the other side.
  void count(Overlaps& found, Overlap& deepest, std::uint32_t other, double depth) const {
    const bool fixed = kind_of(other).fixed;
    found.pairs += depth > slack_ && !fixed ? 1 : 0;
    if (fit_ && (yields(deepest.body) || yields(other))) return;
    if ((fixed || other < deepest.body) && depth > deepest.depth)
      deepest = {deepest.body, other, depth};
  }

  void search_ends(Overlaps& found) const {
    Ends ends;
    for (std::uint32_t i = 0; i < given_.bodies.size(); ++i) {
      ends.add(physics_.species[given_.bodies[i].species], given_.bodies[i], i);
    }
    const EndHash hash(physics_.box, ends, 0);
    for (std::size_t e = 0; e < ends.size() && found.pairs <= found.most_pairs; ++e) {
      if (kind_of(ends.owners[e]).fixed) continue;
      Overlap deepest{ends.owners[e], 0, slack_};
      hash.for_each_near(ends.centres[e], ends.radii[e], [&](std::uint32_t near, Vec3 apart) {
        if (ends.owners[near] == deepest.body) return;
        count(found, deepest, ends.owners[near], Ends::overlap(ends.rod(e), ends.rod(near), apart));
      });
      if (deepest.depth > slack_) found.deepest.push_back(deepest);
    }
  }

  void search_bodies(Overlaps& found) const {
    std::vector<BodyPose> poses(given_.bodies.size());
    std::ranges::transform(given_.bodies, poses.begin(), BodyPose::of);
    const std::vector<PartTree> trees = part_trees(physics_);
    const BodySearch search(physics_.box, trees, poses);
    std::vector<NearParts> near;
    for (std::uint32_t i = 0; i < poses.size() && found.pairs <= found.most_pairs; ++i) {
      if (kind_of(i).fixed) continue;
      Overlap deepest{i, 0, slack_};
      const auto is_other = [i](std::uint32_t other) { return other != i; };
      search.find_near(poses[i], 0, is_other, near);
      for (const NearParts& parts : near) count(found, deepest, parts.body, -parts.gap);
      if (deepest.depth > slack_) found.deepest.push_back(deepest);
    }
  }

  void report(const std::vector<Overlap>& overlaps) {
    const Overlap deepest = std::ranges::max(overlaps, {}, &Overlap::depth);
    const int line = place(deepest.other).line;
    error(
        deepest.body,
        fmt::format(
            "overlaps {}{} by {:.3g}{}; {}", name(deepest.other),
            line > 0 ? fmt::format(" of line {}", line) : "", deepest.depth,
            overlaps.size() > 1 ? fmt::format(", the deepest of {} overlaps", overlaps.size()) : "",
            yields(deepest.body) || yields(deepest.other)
                ? "initial.fit = true pushes bodies apart"
                : "a body on an axle must start clear of all others"));
  }

  SourceLocation place(std::size_t i) const { return {given_.lines.empty() ? 0 : given_.lines[i]}; }
  std::string name(std::size_t i) const {
    const std::string& species = physics_.species[given_.bodies[i].species].name;
    return fmt::format("body {} ({})", i + 1, species);
  }
  void error(std::size_t i, const std::string& message) {
    diagnostics_.error(place(i), name(i), message);
  }

  bool is_lost(std::size_t i, std::size_t k) const {
    return std::abs(given_.bodies[i].position[k]) > limits::box_diameters * physics_.diameter();
  }

  void wrap(std::size_t i, std::size_t k) {
    Body& body = given_.bodies[i];
    const double size = physics_.box.size[k];
    double& x = body.position[k];
    if (is_lost(i, k)) {
      return error(i, "is so far outside the box that its place in it is lost to round-off");
    }
    if (x >= 0 && x < size) return;
    const double turns = std::floor(x / size);
    x = std::clamp(x - turns * size, 0.0, size * (1 - std::numeric_limits<double>::epsilon()));
    body.image[k] += static_cast<std::int64_t>(turns);
  }

  void check_held(std::size_t i) {
    const Body& body = given_.bodies[i];
    const Species& kind = kind_of(i);
    if (body.velocity != Vec3{}) {
      error(i, fmt::format("is {}, so its velocity must be zero",
                           kind.fixed ? "fixed" : "on an axle"));
    }
    if (!kind.axle) return;
    if (norm(cross(body.angular_velocity, *kind.axle)) > 1e-3 * norm(body.angular_velocity))
      error(i, "can turn only about its axle, so its angular_velocity must be along that");
    if (lacks_axle_inertia(kind, body))
      error(i, "has point ends that lie on its axle, and so no inertia about it");
  }

  void check_wall(std::size_t i, const Boundary& wall) {
    const Body& body = given_.bodies[i];
    const Species& kind = physics_.species[body.species];
    // A centre beyond a wall is more likely in another box than merely pressed in.
    const bool inside = yields(i) && wall.distance(body.position) > -slack_;
    for (int end = 0; end < kind.ends() && !(fit_ && inside); ++end) {
      const double depth =
          end_radius(kind, body, end) - wall.distance(end_position(kind, body, end));
      if (depth <= slack_) continue;
      const char* const hint = inside ? ", and initial.fit = true pushes a body off it" : "";
      if (wall.curved) {
        return error(i, fmt::format("reaches {:.3g} into the wall side, which has a radius of {:g} "
                                    "about the middle of the box{}",
                                    depth, wall.place, hint));
      }
      const auto [bottom, top] = wall_places(physics_, wall.axis, 0);
      return error(
          i, fmt::format("reaches {:.3g} into the wall {}; the box spans {:g} to {:g} along {}{}",
                         depth, wall.name, bottom, top, "xyz"[wall.axis], hint));
    }
  }

  GivenBodies& given_;
  const Physics& physics_;
  std::vector<Boundary> walls_ = boundaries(physics_);
  Diagnostics& diagnostics_;
  bool fit_;
  double slack_;
  bool warned_ = false;
};

}  // namespace

std::optional<Vec3> unit_vector(Vec3 v) {
  const double largest = std::max({std::abs(v.x), std::abs(v.y), std::abs(v.z)});
  if (largest == 0) return std::nullopt;
  return std::abs(dot(v, v) - 1) < 0x1p-48 ? v : normalized(v / largest);
}

void take_scales(const Physics& physics, GivenBodies& given) {
  std::vector<std::size_t> seen(physics.species.size());
  for (Body& body : given.bodies) {
    body.scale = physics.species[body.species].scale(seen[body.species]++);
  }
}

void take_checked_bodies(GivenBodies given, Diagnostics& diagnostics, Config& config) {
  InitialConfig& start = config.initial;
  BodyChecker checker(given, config.physics, diagnostics, start.fit);
  for (std::size_t i = 0; i < given.bodies.size() && !diagnostics.full(); ++i) checker.tidy(i);
  if (!diagnostics.full()) checker.check_overlaps();
  std::vector<GivenBody>& bodies = given.bodies;
  if (!std::ranges::is_sorted(bodies, {}, &Body::species)) {
    std::ranges::stable_sort(bodies, {}, &Body::species);
  }
  for (std::size_t i = 0; i < bodies.size(); ++i) {
    const bool first = i == 0 || bodies[i].species != bodies[i - 1].species;
    bodies[i].id = first ? config.physics.first_body(bodies[i].species) : bodies[i - 1].id + 1;
  }
  start.bodies.assign(bodies.begin(), bodies.end());
  start.orientations.clear();
  if (std::ranges::none_of(config.physics.species, &Species::has_frame)) return;
  for (const GivenBody& body : bodies) start.orientations.push_back(body.orientation);
}

}  // namespace rotorgas
